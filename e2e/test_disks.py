"""Guests and their disks: claims, DataVolumes and the templates of a VM."""

import pytest

from e2e.guests import claim
from kvtest.runtime import Invalid


@pytest.fixture
def kubevirt(cluster):
    return cluster.start("kubevirt")


@pytest.fixture
def storage(cluster, kubevirt, make):
    """A storage class for the simulated CDI, which somebody else's cluster does not have."""
    cluster.need("own-controllers")
    return cluster.create(make.storage_class())


def says(status):
    return lambda vm: vm.status.printable_status == status


def claims_of(pod):
    return [each.persistent_volume_claim.claim_name for each in pod.spec.volumes if each.persistent_volume_claim]


def test_a_vm_makes_its_disk_and_takes_it_along_when_deleted(cluster, kubevirt, make, storage):
    root = make.data_volume("https://images.example.com/cirros.qcow2", name="root", storage_class=storage)

    vm = cluster.wait_for(cluster.create(make.vm(data_volumes=[root])), condition="Ready")

    root, vmi = cluster.get("DataVolume", "root"), cluster.get("vmi", vm.name)
    assert (root.status.phase, root.controller.uid) == ("Succeeded", vm.uid)
    assert vmi.status.is_true("DataVolumesReady")
    assert claims_of(kubevirt.launcher_pod(vmi)) == ["root"]
    cluster.delete(vm)
    cluster.wait_until(lambda: not cluster.list("PersistentVolumeClaim"))


def test_a_vm_has_no_guest_until_its_disk_is_filled(cluster, kubevirt, make, storage):
    root = make.data_volume("docker://registry.example.com/cirros", storage_class=storage)
    with kubevirt.hold_import():
        vm = cluster.wait_for(cluster.create(make.vm(data_volumes=[root])), says("Provisioning"))
        cluster.wait_until(lambda: cluster.get("DataVolume", root.name).status.phase == "ImportInProgress")
        with kubevirt.fail_import():
            cluster.wait_for(vm, says("DataVolumeError"))
        assert not cluster.list("vmi")

    cluster.wait_for(vm, says("Running"))


def test_a_guest_waits_for_a_claim_that_does_not_exist(cluster, kubevirt, make, storage):
    vm = cluster.wait_for(cluster.create(make.vm(make.vmi(disks=["data"]))), says("ErrorPvcNotFound"))

    status = cluster.get("vmi", vm.name).status
    assert (status.phase, status.condition("Synchronized").reason) == ("Pending", "FailedPvcNotFound")
    assert not cluster.list("Pod")
    cluster.create(claim("data", storage.name))
    cluster.wait_for(vm, says("Running"))


def test_a_launcher_waits_for_a_claim_that_is_unbound(cluster, kubevirt, make, storage):
    late = make.storage_class()
    cluster.create(claim("data", late.name))

    vm = cluster.wait_for(cluster.create(make.vm(make.vmi(disks=["data"]))), says("ErrorUnschedulable"))

    assert "unbound immediate" in cluster.get("vmi", vm.name).status.condition("PodScheduled").message
    cluster.create(late)
    cluster.wait_for(vm, says("Running"))


def test_a_disk_that_waits_for_its_first_consumer_is_bound_once_its_vm_starts(cluster, kubevirt, make, storage):
    late = cluster.create(make.storage_class(binding_mode="WaitForFirstConsumer"))
    root = make.data_volume(storage_class=late)
    vm = cluster.create(make.vm(data_volumes=[root], run_strategy="Halted"))
    cluster.wait_until(lambda: [each.status.phase for each in cluster.list("dv")] == ["WaitForFirstConsumer"])

    cluster.patch(vm, {"spec": {"runStrategy": "Always"}})

    cluster.wait_for(vm, says("Running"))
    assert cluster.get("DataVolume", root.name).status.phase == "Succeeded"
    cluster.wait_until(lambda: len(cluster.list("Pod")) == 1)


def test_a_guest_on_a_clone_waits_for_the_source_and_can_then_migrate(cluster, kubevirt, make, storage):
    golden = make.data_volume(storage_class=storage, namespace=cluster.namespace)
    clone = cluster.create(make.data_volume(golden, storage_class=storage))
    vmi = cluster.create(make.vmi(disks=[clone]))
    cluster.events.expect("Warning CloneWithoutSource", on=clone)

    cluster.create(golden)

    cluster.wait_for(vmi, phase="Running")
    migration = cluster.wait_for(cluster.create(make.migration(vmi)), phase="Succeeded")
    assert claims_of(kubevirt.target_pod(migration)) == [clone.name]


def test_a_template_that_no_volume_uses_is_refused(cluster, kubevirt, make):
    vm = make.vm(data_volumes=[make.data_volume()])
    vm.spec.template.spec = make.vmi().spec

    with pytest.raises(Invalid, match="must be referenced in the VMI template's 'volumes' list"):
        cluster.create(vm)
