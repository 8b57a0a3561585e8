import pytest

from kvtest.api.errors import Forbidden
from kvtest.api.frozen import thaw

GIGABYTE = {"cpu": "1", "memory": "1Gi"}
CLAIM = {"kind": "PersistentVolumeClaim", "name": "b"}

# Kind, what is sent, and what comes back.
CASES = {
    "pod": (
        "Pod",
        {},
        {
            "spec.restartPolicy": "Always",
            "spec.priority": 0,
            "spec.enableServiceLinks": True,
            "status": {"phase": "Pending", "qosClass": "BestEffort"},
        },
    ),
    "tagged image": ("Pod", {}, {"container.imagePullPolicy": "IfNotPresent"}),
    "untagged image": ("Pod", {"container.image": "host:5000/app"}, {"container.imagePullPolicy": "Always"}),
    "limits become requests": (
        "Pod",
        {"container.resources.limits": GIGABYTE},
        {"container.resources.requests": GIGABYTE, "status.qosClass": "Guaranteed"},
    ),
    "tiny request": (
        "Pod",
        {"container.resources.requests.cpu": "0.0001"},
        {"container.resources.requests.cpu": "1m", "status.qosClass": "Burstable"},
    ),
    "probe": (
        "Pod",
        {"container.livenessProbe.httpGet.port": 80},
        {"container.livenessProbe.periodSeconds": 10, "container.livenessProbe.httpGet.path": "/"},
    ),
    "host network": (
        "Pod",
        {"spec.hostNetwork": True, "container.ports": [{"containerPort": 80}]},
        {"container.ports.0.hostPort": 80},
    ),
    "bare volume": ("Pod", {"spec.volumes": [{"name": "a"}]}, {"spec.volumes.0.emptyDir": {}}),
    "short toleration of lost nodes": (
        "Pod",
        {},
        {"spec.tolerations.0.key": "node.kubernetes.io/not-ready", "spec.tolerations.1.tolerationSeconds": 300},
    ),
    "toleration of everything": (
        "Pod",
        {"spec.tolerations": [{"operator": "Exists"}]},
        {"spec.tolerations": [{"operator": "Exists"}]},
    ),
    "gated pod": ("Pod", {"spec.schedulingGates": [{"name": "a"}]}, {"status.conditions.0.reason": "SchedulingGated"}),
    "copied quality of service": (
        "Pod",
        {"status": {"phase": "Running", "qosClass": "Guaranteed"}},
        {"status": {"phase": "Pending", "qosClass": "Guaranteed"}},
    ),
    "template": (
        "Deployment",
        {"pod.containers.0.resources.limits": GIGABYTE},
        {"pod.containers.0.resources.requests": None, "pod.tolerations": None, "pod.dnsPolicy": "ClusterFirst"},
    ),
    "deployment": ("Deployment", {}, {"spec.replicas": 1, "spec.strategy.rollingUpdate.maxSurge": "25%"}),
    "stateful set": ("StatefulSet", {}, {"spec.updateStrategy.rollingUpdate.partition": 0, "status.replicas": 0}),
    "daemon set": ("DaemonSet", {}, {"metadata.annotations": {"deprecated.daemonset.template.generation": "1"}}),
    "job": ("Job", {}, {"spec.completions": 1, "spec.backoffLimit": 6, "metadata.labels.job-name": "a"}),
    "work queue": ("Job", {"spec.parallelism": 2}, {"spec.completions": None}),
    "cron job": ("CronJob", {}, {"spec.concurrencyPolicy": "Allow", "spec.jobTemplate.spec.backoffLimit": None}),
    "secret": ("Secret", {"stringData.k": "new"}, {"type": "Opaque", "data.k": "bmV3", "stringData": None}),
    "service": ("Service", {}, {"spec.ports.0.targetPort": 80, "spec.ipFamilies": ["IPv4"]}),
    "claim": (
        "PersistentVolumeClaim",
        {"spec.dataSource": CLAIM},
        {"spec.dataSourceRef.name": "b", "metadata.finalizers": ["kubernetes.io/pvc-protection"]},
    ),
    "volume": ("PersistentVolume", {}, {"spec.persistentVolumeReclaimPolicy": "Retain", "status.phase": "Pending"}),
    "node": (
        "Node",
        {"status.capacity.cpu": "4"},
        {"status.allocatable.cpu": "4", "spec.taints.0.key": "node.kubernetes.io/not-ready"},
    ),
    "binding": (
        "RoleBinding",
        {"subjects": [{"kind": "User", "name": "u"}]},
        {"subjects.0.apiGroup": "rbac.authorization.k8s.io"},
    ),
    "network policy": ("NetworkPolicy", {"spec.egress": [{}]}, {"spec.policyTypes": ["Ingress", "Egress"]}),
    "autoscaler": ("HorizontalPodAutoscaler", {}, {"spec.metrics.0.resource.target.averageUtilization": 80}),
}


@pytest.mark.parametrize(("kind", "sent", "expected"), CASES.values(), ids=CASES)
@pytest.mark.filterwarnings("ignore:.*the server ignored:kvtest.KvtestWarning")
def test_server_fills_in(objects, kind, sent, expected):
    assert objects.read(objects.create(kind, sent), expected) == expected


@pytest.mark.parametrize(("kind", "sent", "_"), CASES.values(), ids=CASES)
@pytest.mark.filterwarnings("ignore:.*the server ignored:kvtest.KvtestWarning")
def test_writing_back_what_was_filled_in_changes_nothing(cluster, objects, kind, sent, _):
    created = objects.create(kind, sent)

    written = thaw(cluster.update(created).raw)

    # Of the kinds here, a real server gives a new version for nothing only to claims and jobs.
    if kind in ("PersistentVolumeClaim", "Job"):
        written["metadata"]["resourceVersion"] = created["metadata"]["resourceVersion"]
    assert written == created


@pytest.mark.parametrize(
    ("minor", "path", "value"),
    [(33, "spec.hostUsers", False), (34, "spec.resourceClaims", [{"name": "a", "resourceClaimName": "a"}])],
)
def test_field_is_dropped_until_its_feature_is_switched_on(cluster, objects, minor, path, value):
    switched_on = int(cluster.k8s.split(".")[1]) >= minor

    assert objects.read(objects.create("Pod", {path: value}), [path]) == {path: value if switched_on else None}


def test_pod_takes_the_priority_of_its_class(objects):
    pod = objects.create("Pod", {"spec.priorityClassName": "system-node-critical"})

    assert pod["spec"]["priority"] == 2_000_001_000


@pytest.mark.parametrize(
    ("edits", "why"),
    [
        ({"spec.priorityClassName": "nope"}, "no PriorityClass with name nope was found"),
        ({"spec.priority": 1}, "priority admission controller computed 0"),
        ({"spec.runtimeClassName": "nope"}, 'RuntimeClass "nope" not found'),
    ],
)
def test_admission_refuses_a_pod(objects, edits, why):
    with pytest.raises(Forbidden, match=why):
        objects.create("Pod", edits)


def test_claim_without_a_class_gets_the_default_one(cluster, objects):
    cluster.need("fake-server")  # a real server's admission sees a new class only after a moment
    marked = {"metadata.annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}
    name = objects.create("StorageClass", marked)["metadata"]["name"]

    assert objects.create("PersistentVolumeClaim")["spec"]["storageClassName"] == name
    classless = objects.create("PersistentVolumeClaim", {"metadata.name": "b", "spec.storageClassName": ""})
    assert classless["spec"]["storageClassName"] == ""
