import pytest


@pytest.fixture
def kubernetes(cluster):
    cluster.need("simulated-nodes", "whole-cluster")
    bundle = cluster.start("kubernetes")
    cluster.settle()
    return bundle


@pytest.fixture
def running(cluster, kubernetes):
    """Creates a pod and returns it once it is ready."""
    return lambda pod: cluster.wait_for(cluster.create(pod), condition="Ready")
