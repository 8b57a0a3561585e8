"""The volume binder and provisioner. On a real server, kube-controller-manager takes the binder's place."""

import pytest

from kvtest.api.core import PersistentVolume, PersistentVolumeClaim


@pytest.fixture(autouse=True)
def _started(cluster):
    cluster.start("kubernetes")


def claim(name, storage_class="", size="2Gi", **spec):
    spec |= {"accessModes": ["ReadWriteOnce"], "storageClassName": storage_class}
    return PersistentVolumeClaim(metadata={"name": name}, spec=spec | {"resources": {"requests": {"storage": size}}})


def volume(name, size):
    spec = {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": size}, "hostPath": {"path": f"/{name}"}}
    return PersistentVolume(metadata={"name": name}, spec=spec)


def provisioned(cluster, make, **options):
    storage_class = cluster.create(make.storage_class(**options))
    bound = cluster.wait_for(cluster.create(claim("first", storage_class.name)), phase="Bound")
    return bound, cluster.wait_for(PersistentVolume, bound.spec.volume_name, phase="Bound")


def test_a_claim_gets_a_volume_that_goes_with_it(cluster, make):
    first, made = provisioned(cluster, make)
    assert (made.name, made.spec.claim_ref.uid) == (f"pvc-{first.uid}", first.uid)
    assert first.status.capacity == {"storage": "2Gi"}

    cluster.delete(first)

    cluster.wait_for(made, "gone")


def test_a_retained_volume_is_released_and_remembers_its_claim(cluster, make):
    first, made = provisioned(cluster, make, reclaim_policy="Retain")

    cluster.delete(first)

    assert cluster.wait_for(made, phase="Released").spec.claim_ref.uid == first.uid


def test_a_claim_ref_moves_a_volume_whatever_its_mode(cluster, make):
    first, made = provisioned(cluster, make, reclaim_policy="Retain")
    second = cluster.create(claim("second", made.spec.storage_class_name, volumeName=made.name, volumeMode="Block"))
    cluster.settle()
    assert cluster.get(second).status.phase == "Pending"

    cluster.patch(made, {"spec": {"claimRef": second.as_claim_ref().raw}})

    cluster.wait_for(second, phase="Bound")
    cluster.wait_for(first, phase="Lost")


def test_a_claim_takes_the_smallest_free_volume_that_suits(cluster):
    for name, size in (("huge", "9Gi"), ("tiny", "1Gi"), ("snug", "3Gi")):
        cluster.wait_for(cluster.create(volume(name, size)), phase="Available")

    assert cluster.wait_for(cluster.create(claim("first")), phase="Bound").spec.volume_name == "snug"


def test_a_late_class_waits_for_a_node_to_be_chosen(cluster, make):
    late = cluster.create(make.storage_class(binding_mode="WaitForFirstConsumer"))
    first = cluster.create(claim("first", late.name))
    cluster.settle()
    assert cluster.list(PersistentVolume) == []

    cluster.patch(first, {"metadata": {"annotations": {"volume.kubernetes.io/selected-node": "node01"}}})

    cluster.wait_for(first, phase="Bound")


def test_a_claim_may_come_before_its_class(cluster, make):
    first = cluster.create(claim("first", "later"))
    cluster.settle()

    cluster.create(make.storage_class(name="later"))

    cluster.wait_for(first, phase="Bound")


def test_a_claim_outlasts_its_deletion_while_a_pod_uses_it(cluster, make):
    first, _ = provisioned(cluster, make)
    pod = make.pod(spec={"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "first"}}]})
    pod = cluster.wait_for(cluster.create(pod), phase="Running")
    cluster.delete(first)
    cluster.settle()
    assert cluster.get(first).deleting

    cluster.delete(pod)

    cluster.wait_for(first, "gone")
