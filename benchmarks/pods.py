"""The smallest piece of work, which several rows share."""

from kvtest import FakeCluster
from kvtest.api.frozen import Json


def small_pod(name: str = "web", **spec: object) -> Json:
    spec = {"containers": [{"name": "main", "image": "nginx:1.27"}], **spec}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "labels": {"app": name}}, "spec": spec}


def use_a_fresh_cluster() -> None:
    with FakeCluster() as cluster:
        cluster.create(small_pod())
