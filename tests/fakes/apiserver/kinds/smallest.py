"""The smallest sound object of each kind, and edits to it by dotted path."""

import json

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
FLOW_CONTROL = "flowcontrol.apiserver.k8s.io/v1"
ADMISSION_KINDS = (
    *("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"),
    *("ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"),
)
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
    "PodTemplate": ("v1", {"template": {"spec": {"containers": CONTAINERS}}}),
    "ReplicationController": ("v1", {"spec": {"template": WORKLOAD["spec"]["template"]}}),
    "ControllerRevision": ("apps/v1", {"data": {}}),
    "ClusterRole": (RBAC, {}),
    "ClusterRoleBinding": (RBAC, {"roleRef": {"kind": "ClusterRole", "name": "r"}}),
    "IngressClass": ("networking.k8s.io/v1", {"spec": {"controller": "example.com/ingress"}}),
    "RuntimeClass": ("node.k8s.io/v1", {"handler": "a"}),
    **dict.fromkeys(("CSIDriver", "CSINode", "VolumeAttachment"), ("storage.k8s.io/v1", {"spec": {}})),
    "FlowSchema": (FLOW_CONTROL, {"spec": {"priorityLevelConfiguration": {"name": "a"}}}),
    "PriorityLevelConfiguration": (
        FLOW_CONTROL,
        {"spec": {"type": "Limited", "limited": {"limitResponse": {"type": "Reject"}}}},
    ),
    **dict.fromkeys(ADMISSION_KINDS, ("admissionregistration.k8s.io/v1", {})),
    "APIService": (
        "apiregistration.k8s.io/v1",
        {
            "metadata": {"name": "v1.a.example"},
            "spec": {"group": "a.example", "version": "v1", "groupPriorityMinimum": 1, "versionPriority": 1},
        },
    ),
    "CustomResourceDefinition": (
        "apiextensions.k8s.io/v1",
        {
            "metadata": {"name": "things.a.example"},
            "spec": {
                "group": "a.example",
                "scope": "Namespaced",
                "names": {"kind": "Thing", "plural": "things"},
                "versions": [
                    {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
                ],
            },
        },
    ),
}
CLUSTER_SCOPED = (
    *("APIService", "CSIDriver", "CSINode", "ClusterRole", "ClusterRoleBinding", "CustomResourceDefinition"),
    *("IngressClass", "Namespace", "Node", "PersistentVolume", "PriorityClass", "RuntimeClass", "StorageClass"),
    *("VolumeAttachment", "FlowSchema", "PriorityLevelConfiguration", *ADMISSION_KINDS),
)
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


def smallest(kind, name):
    api_version, content = SMALLEST.get(kind, ("v1", {}))
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **content}
