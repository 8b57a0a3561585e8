"""A suite that was written for kind, in which the tests share one Deployment."""

import pytest


@pytest.fixture(scope="module")
def kubectl(kind_cluster):
    kind_cluster.load_docker_image("web:1")
    kind_cluster.kubectl("create", "deployment", "web", "--image=web:1", "--replicas=2")
    yield kind_cluster.kubectl
    kind_cluster.kubectl("delete", "deployment", "web")


def test_it_rolls_out(kubectl):
    assert "successfully rolled out" in kubectl("rollout", "status", "deployment/web", "--timeout=60s")


def test_it_scales(kubectl):
    kubectl("scale", "deployment/web", "--replicas=3")
    kubectl("rollout", "status", "deployment/web", "--timeout=60s")

    assert kubectl("get", "deployment/web", "--output=jsonpath={.status.readyReplicas}") == "3"
