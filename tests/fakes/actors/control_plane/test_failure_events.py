"""What the control plane records when it cannot do its job."""

import pytest

from kvtest.api.core import PersistentVolumeClaim


def claim(storage_class):
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    return PersistentVolumeClaim(metadata={"name": "data"}, spec={**spec, "storageClassName": storage_class})


@pytest.mark.parametrize(
    ("storage_class", "what", "message"),
    [
        ("", "Normal FailedBinding", "no persistent volumes available for this claim and no storage class is set"),
        ("absent", "Warning ProvisioningFailed", 'storageclass.storage.k8s.io "absent" not found'),
        ("late", "Normal WaitForFirstConsumer", "waiting for first consumer to be created before binding"),
    ],
)
def test_a_pending_claim_says_why(cluster, make, kubernetes, storage_class, what, message):
    cluster.create(make.storage_class(name="late", binding_mode="WaitForFirstConsumer"))

    cluster.events.expect(what, on=cluster.create(claim(storage_class)), message=message)


def test_a_claim_says_that_it_has_lost_its_volume(cluster, make, kubernetes):
    cluster.create(make.storage_class(name="fast", reclaim_policy="Retain"))
    bound = cluster.wait_for(cluster.create(claim("fast")), phase="Bound")
    volume = cluster.get("PersistentVolume", bound.spec.volume_name)

    cluster.delete(volume)
    cluster.patch(volume, {"metadata": {"finalizers": None}})

    cluster.events.expect("Warning ClaimLost", on=bound, message="Data on the volume is lost!")


def test_a_budget_says_that_it_has_no_pods(cluster, make, kubernetes):
    budget = cluster.create(make.disruption_budget({"app": "none"}))

    cluster.events.expect("Normal NoPods", on=budget, message="No matching pods found")


def test_a_budget_says_that_it_cannot_count_its_pods(cluster, make, running):
    owner = cluster.create(make.config_map())
    running(make.pod(labels={"app": "bare"}))
    owned = make.pod(labels={"app": "owned"})
    owned.metadata.owner_references = [owner.as_owner()]
    running(owned)

    for app, reason in {"bare": "UnmanagedPods", "owned": "CalculateExpectedPodCountFailed"}.items():
        budget = cluster.create(make.disruption_budget({"app": app}, max_unavailable=1))
        cluster.events.expect(f"Warning {reason}", on=budget)
