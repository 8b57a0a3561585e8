import pytest
from controllers.cache import reconcile

CACHE = {"apiVersion": "example.com/v1", "kind": "Cache", "metadata": {"name": "sessions"}, "spec": {"replicas": 2}}


@pytest.fixture(autouse=True)
def operator(cluster, pytestconfig):
    cluster.start("kubernetes")
    cluster.apply(pytestconfig.rootpath / "config/rbac.yaml")
    cluster.start(reconcile, watch="Cache", owns=["Deployment"], service_account="cache-operator")


def test_a_cache_is_ready_once_its_pods_are(cluster):
    cluster.wait_for(cluster.create(CACHE), phase="Ready")

    assert [pod.status.phase for pod in cluster.list("Pod", labels="cache=sessions")] == ["Running", "Running"]


def test_a_cache_can_grow(cluster):
    cache = cluster.wait_for(cluster.create(CACHE), phase="Ready")

    cluster.patch(cache, {"spec": {"replicas": 3}})

    cluster.wait_for(cache, {"status": {"phase": "Ready", "ready": 3}})


def test_a_lost_reply_does_no_harm(cluster):
    cluster.faults.lose_reply("create", "Deployment", by="reconcile")

    cluster.wait_for(cluster.create(CACHE), phase="Ready")

    assert len(cluster.list("Deployment")) == 1


def test_its_deployment_goes_with_it(cluster):
    cache = cluster.wait_for(cluster.create(CACHE), phase="Ready")
    deployment = cluster.get("Deployment", "sessions")

    cluster.delete(cache)

    cluster.wait_for(deployment, "gone")
