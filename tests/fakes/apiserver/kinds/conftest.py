"""Tables here give each case as edits to the smallest sound object of a kind, by dotted path."""

import json

import pytest

from kvtest.api.errors import Invalid
from kvtest.api.frozen import thaw

CONTAINERS = [{"name": "main", "image": "app:1"}]
SELECTOR = {"matchLabels": {"app": "a"}}
WORKLOAD = {
    "spec": {
        "selector": SELECTOR,
        "template": {"metadata": {"labels": {"app": "a"}}, "spec": {"containers": CONTAINERS}},
    }
}
JOB = {"spec": {"template": {"spec": {"restartPolicy": "Never", "containers": CONTAINERS}}}}
RBAC = "rbac.authorization.k8s.io/v1"
SMALLEST = {
    "Pod": ("v1", {"spec": {"containers": CONTAINERS}}),
    "Service": ("v1", {"spec": {"ports": [{"port": 80}]}}),
    "PersistentVolumeClaim": (
        "v1",
        {"spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}},
    ),
    "PersistentVolume": (
        "v1",
        {"spec": {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}, "hostPath": {"path": "/a"}}},
    ),
    "StorageClass": ("storage.k8s.io/v1", {"provisioner": "example.com/disk"}),
    **dict.fromkeys(("Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"), ("apps/v1", WORKLOAD)),
    "Job": ("batch/v1", JOB),
    "CronJob": ("batch/v1", {"spec": {"schedule": "@daily", "jobTemplate": JOB}}),
    "PodDisruptionBudget": ("policy/v1", {"spec": {"minAvailable": 1, "selector": SELECTOR}}),
    "Lease": ("coordination.k8s.io/v1", {}),
    "Role": (RBAC, {}),
    "RoleBinding": (RBAC, {"roleRef": {"kind": "Role", "name": "r"}}),
    "PriorityClass": ("scheduling.k8s.io/v1", {"value": 7}),
    "EndpointSlice": ("discovery.k8s.io/v1", {"addressType": "IPv4"}),
    "NetworkPolicy": ("networking.k8s.io/v1", {"spec": {"podSelector": {}}}),
    "Ingress": ("networking.k8s.io/v1", {"spec": {"rules": [{"host": "example.com"}]}}),
    "HorizontalPodAutoscaler": (
        "autoscaling/v2",
        {"spec": {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "a"}, "maxReplicas": 2}},
    ),
}
SHORTHANDS = {"container": "spec.containers.0", "pod": "spec.template.spec"}


def keys(path):
    head, dot, rest = path.partition(".")
    return [int(key) if key.isdigit() else key for key in f"{SHORTHANDS.get(head, head)}{dot}{rest}".split(".")]


def edited(obj, edits):
    """A copy with each path set. None removes the field."""
    obj = json.loads(json.dumps(obj))
    for path, value in edits.items():
        node, (*parents, last) = obj, keys(path)
        for key in parents:
            node = node[key] if isinstance(key, int) else node.setdefault(key, {})
        node[last] = value
    return obj


class Objects:
    def __init__(self, cluster):
        self._cluster = cluster

    def new(self, kind, edits=()):
        api_version, content = SMALLEST.get(kind, ("v1", {}))
        name = self._cluster.namespace if kind in ("Node", "PersistentVolume", "StorageClass", "PriorityClass") else "a"
        return edited({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **content}, dict(edits))

    def create(self, kind, edits=()):
        return thaw(self._cluster.create(self.new(kind, edits)).raw)

    def update(self, obj, edits):
        """Edits to the status go to the status subresource."""
        part = "status" if all(path.startswith("status") for path in edits) else ""
        return thaw(self._cluster.update(edited(obj, edits), subresource=part).raw)

    @staticmethod
    def read(obj, paths):
        """The value at each path, or None."""
        found = {}
        for path in paths:
            node = obj
            for key in keys(path):
                node = node.get(key) if isinstance(node, dict) else node and node[key]
            found[path] = node
        return found

    @staticmethod
    def assert_refused(expected, write, *args):
        """`write` must fail for one cause, whose field and message begin with `expected`."""
        with pytest.raises(Invalid) as caught:
            write(*args)
        causes = {f"{cause['field']}: {cause['message']}" for cause in caught.value.details["causes"]}
        assert {cause[: len(expected)] for cause in causes} == {expected}


@pytest.fixture
def objects(cluster):
    return Objects(cluster)
