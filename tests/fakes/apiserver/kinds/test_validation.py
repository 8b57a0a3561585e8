import pytest

MAIN = "spec.containers[0]"
AFFINITY = "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution"
GROWN = {"spec.resources.requests.storage": "2Gi"}

# Kind, edits, and how the one cause begins.
AT_CREATION = [
    ("Pod", {"spec.containers": []}, "spec.containers: Required value"),
    ("Pod", {"container.image": None}, f"{MAIN}.image: Required value"),
    (
        "Pod",
        {"spec.initContainers": [{"name": "main", "image": "a"}]},
        'spec.initContainers[0].name: Duplicate value: "main"',
    ),
    (
        "Pod",
        {"container.ports": [{"containerPort": 70000}]},
        f"{MAIN}.ports[0].containerPort: Invalid value: 70000: must be",
    ),
    (
        "Pod",
        {"container.env": [{"name": "A", "valueFrom": {}}]},
        f'{MAIN}.env[0].valueFrom: Invalid value: "": must specify',
    ),
    ("Pod", {"container.livenessProbe": {}}, f"{MAIN}.livenessProbe: Required value: must specify a handler type"),
    (
        "Pod",
        {"container.resources": {"requests": {"cpu": "2"}, "limits": {"cpu": "1"}}},
        f'{MAIN}.resources.requests: Invalid value: "2": must be less than or equal to cpu limit of 1',
    ),
    ("Pod", {"container.resources.requests": {"example.com/gpu": "1"}}, f"{MAIN}.resources.limits: Required value"),
    (
        "Pod",
        {"container.volumeMounts": [{"name": "a", "mountPath": "/a"}]},
        f'{MAIN}.volumeMounts[0].name: Not found: "a"',
    ),
    (
        "Pod",
        {"spec.volumes": [{"name": "a", "emptyDir": {}, "hostPath": {"path": "/"}}]},
        "spec.volumes[0].hostPath: Forbidden: may not specify more than 1 volume type",
    ),
    ("Pod", {AFFINITY: {}}, f"{AFFINITY}.nodeSelectorTerms: Required value"),
    (
        "Pod",
        {"spec.tolerations": [{"value": "a"}]},
        'spec.tolerations[0].operator: Invalid value: "": operator must be Exists',
    ),
    ("Pod", {"spec.securityContext.runAsUser": -1}, "spec.securityContext.runAsUser: Invalid value: -1"),
    ("Pod", {"spec.dnsPolicy": "None"}, "spec.dnsConfig: Required value"),
    ("ConfigMap", {"data": {"a/b": ""}}, 'data[a/b]: Invalid value: "a/b": a valid config key'),
    ("ConfigMap", {"data.k": "x" * (2**20 + 1)}, "[]: Too long"),
    ("Secret", {"type": "kubernetes.io/tls", "data": {"tls.crt": ""}}, "data[tls.key]: Required value"),
    ("Service", {"metadata.name": "1a"}, 'metadata.name: Invalid value: "1a": a DNS-1035 label'),
    ("Service", {"spec.ports": [{"port": 80, "name": "a"}, {"port": 81}]}, "spec.ports[1].name: Required value"),
    ("Service", {"spec.ports.0.nodePort": 30001}, "spec.ports[0].nodePort: Forbidden"),
    ("Service", {"spec.ipFamilies": ["IPv6"]}, 'spec.ipFamilies[0]: Invalid value: "IPv6": not configured'),
    ("PersistentVolumeClaim", {"spec.resources": {}}, "spec.resources[storage]: Required value"),
    ("PersistentVolume", {"spec.hostPath": None}, "spec: Required value: must specify a volume type"),
    ("StorageClass", {"reclaimPolicy": "Recycle"}, 'reclaimPolicy: Unsupported value: "Recycle"'),
    ("Node", {"spec.taints": [{"key": "a"}]}, "metadata.taints[0].effect: Required value"),
    ("Namespace", {"metadata.name": "a.b"}, 'metadata.name: Invalid value: "a.b": must not contain dots'),
    ("Event", {"involvedObject.namespace": "elsewhere"}, "involvedObject.namespace: Invalid value"),
    ("Deployment", {"spec.template.metadata.labels.app": "b"}, "spec.template.metadata.labels: Invalid value"),
    ("Deployment", {"pod.restartPolicy": "Never"}, 'spec.template.spec.restartPolicy: Unsupported value: "Never"'),
    (
        "Deployment",
        {"spec.strategy.rollingUpdate": {"maxSurge": 0, "maxUnavailable": "0%"}},
        "spec.strategy.rollingUpdate.maxUnavailable: Invalid value",
    ),
    ("ReplicaSet", {"spec.replicas": -1}, "spec.replicas: Invalid value: -1: must be greater than or equal to 0"),
    ("StatefulSet", {"spec.podManagementPolicy": "Any"}, 'spec.podManagementPolicy: Invalid value: "Any"'),
    (
        "DaemonSet",
        {"spec.updateStrategy.rollingUpdate.maxSurge": 1},
        "spec.updateStrategy.rollingUpdate.maxSurge: Invalid value",
    ),
    ("Job", {"pod.restartPolicy": None}, "spec.template.spec.restartPolicy: Required value"),
    ("Job", {"spec.completionMode": "Indexed", "spec.parallelism": 2}, "spec.completions: Required value"),
    ("CronJob", {"spec.schedule": "61 * * * *"}, 'spec.schedule: Invalid value: "61 * * * *": end of range (61) above'),
    ("CronJob", {"spec.timeZone": "Nowhere"}, 'spec.timeZone: Invalid value: "Nowhere": unknown time zone'),
    ("PodDisruptionBudget", {"spec.maxUnavailable": 1}, "spec: Invalid value"),
    ("Lease", {"spec.leaseDurationSeconds": 0}, "spec.leaseDurationSeconds: Invalid value: 0: must be greater than 0"),
    ("Role", {"rules": [{"verbs": ["get"], "nonResourceURLs": ["/a"]}]}, "rules[0].nonResourceURLs: Invalid value"),
    ("RoleBinding", {"subjects": [{"kind": "Robot", "name": "a"}]}, 'subjects[0].kind: Unsupported value: "Robot"'),
    ("PriorityClass", {"value": 2 * 10**9}, "value: Forbidden: maximum allowed value"),
    ("EndpointSlice", {"endpoints": [{"addresses": []}]}, "endpoints[0].addresses: Required value"),
    ("Ingress", {"spec.rules": None}, "spec: Invalid value"),
    ("NetworkPolicy", {"spec.ingress": [{"from": [{}]}]}, "spec.ingress[0].from[0]: Required value"),
    ("HorizontalPodAutoscaler", {"spec.minReplicas": 3}, "spec.maxReplicas: Invalid value: 2"),
]

# Kind, edits at creation, edits in the update, and how the one cause begins.
ON_UPDATE = [
    ("Pod", {}, {"spec.nodeName": "n1"}, "spec: Forbidden: pod updates may not change fields other than"),
    ("Pod", {"spec.tolerations": [{"operator": "Exists"}]}, {"spec.tolerations": None}, "spec.tolerations: Forbidden"),
    (
        "Pod",
        {"spec.activeDeadlineSeconds": 5},
        {"spec.activeDeadlineSeconds": 6},
        "spec.activeDeadlineSeconds: Invalid",
    ),
    ("Pod", {}, {"spec.schedulingGates": [{"name": "a"}]}, "spec.schedulingGates[0].name: Forbidden"),
    ("ConfigMap", {"immutable": True}, {"data.k": "v"}, "data: Forbidden: field is immutable when `immutable` is set"),
    ("Secret", {}, {"type": "other"}, 'type: Invalid value: "other": field is immutable'),
    ("Service", {}, {"spec.clusterIP": "None"}, "spec.clusterIPs[0]: Invalid value"),
    ("PersistentVolumeClaim", {}, GROWN, "spec: Forbidden: spec is immutable after creation"),
    ("PersistentVolume", {}, {"spec.hostPath.path": "/b"}, "spec.persistentvolumesource: Forbidden"),
    ("StorageClass", {}, {"parameters.k": "v"}, "parameters: Forbidden"),
    ("Node", {"spec.providerID": "a"}, {"spec.providerID": "b"}, "spec.providerID: Forbidden"),
    (
        "Deployment",
        {},
        {"spec.selector.matchLabels.app": "b", "spec.template.metadata.labels.app": "b"},
        "spec.selector: Invalid value",
    ),
    ("Deployment", {}, {"status.readyReplicas": 1}, "status.readyReplicas: Invalid value: 1: cannot be greater"),
    ("StatefulSet", {}, {"spec.serviceName": "b"}, "spec: Forbidden: updates to statefulset spec"),
    ("Job", {}, {"pod.containers.0.image": "app:2"}, "spec.template: Invalid value"),
    ("Job", {}, {"status.active": -1}, "status.active: Invalid value: -1"),
    ("RoleBinding", {}, {"roleRef.name": "other"}, "roleRef: Invalid value"),
    ("PriorityClass", {}, {"value": 8}, "value: Forbidden"),
]

# Kind, edits at creation, and edits that an update may make.
ALLOWED = [
    ("Pod", {}, {"container.image": "app:2", "spec.activeDeadlineSeconds": 5}),
    ("Pod", {"spec.schedulingGates": [{"name": "a"}]}, {"spec.schedulingGates": None, "spec.nodeSelector.zone": "a"}),
    ("ConfigMap", {"immutable": True}, {"metadata.labels.a": "b"}),
    ("PersistentVolumeClaim", {}, {"spec.volumeName": "a", "spec.storageClassName": "a"}),
    ("Node", {}, {"spec.podCIDR": "10.1.0.0/24"}),
    ("StatefulSet", {}, {"spec.replicas": 3, "pod.containers.0.image": "app:2"}),
    ("Job", {"spec.suspend": True}, {"pod.nodeSelector.zone": "a"}),
]


@pytest.mark.parametrize(
    ("kind", "edits", "cause"), AT_CREATION, ids=[f"{row[0]} {row[2][:60]}" for row in AT_CREATION]
)
def test_unsound_object_is_refused(objects, kind, edits, cause):
    objects.assert_refused(cause, objects.create, kind, edits)


@pytest.mark.parametrize(
    ("kind", "first", "then", "cause"), ON_UPDATE, ids=[f"{row[0]} {row[3][:60]}" for row in ON_UPDATE]
)
def test_update_is_refused(objects, kind, first, then, cause):
    objects.assert_refused(cause, objects.update, objects.create(kind, first), then)


@pytest.mark.parametrize(("kind", "first", "then"), ALLOWED, ids=[f"{row[0]} {min(row[2])}" for row in ALLOWED])
def test_update_is_allowed(objects, kind, first, then):
    assert objects.read(objects.update(objects.create(kind, first), then), then) == then


def test_finished_container_cannot_run_again(objects):
    container = {"name": "main", "state": {"terminated": {"exitCode": 0}}}
    pod = objects.update(
        objects.create("Pod", {"spec.restartPolicy": "Never"}), {"status.containerStatuses": [container]}
    )

    revived = {"status.containerStatuses.0.state": {"running": {}}}
    objects.assert_refused("status.containerStatuses[0].state: Forbidden", objects.update, pod, revived)


def test_bound_claim_grows_only_if_its_class_allows(objects, refusal):
    claim = objects.update(objects.create("PersistentVolumeClaim"), {"status.phase": "Bound"})

    assert "must support resize" in refusal(objects.update, claim, GROWN).message


def test_ephemeral_containers_are_added_only_through_their_subresource(cluster, objects):
    pod, debugger = objects.create("Pod"), {"name": "debug", "image": "tools:1"}
    objects.assert_refused("spec: Forbidden", objects.update, pod, {"spec.ephemeralContainers": [debugger]})

    patch = {"spec": {"ephemeralContainers": [debugger], "activeDeadlineSeconds": 5}}
    spec = cluster.patch(pod, patch, subresource="ephemeralcontainers").raw["spec"]

    assert spec["ephemeralContainers"][0]["name"] == "debug"
    assert "activeDeadlineSeconds" not in spec


@pytest.mark.kvtest_min_k8s("1.33")
def test_resize_keeps_the_quality_of_service(cluster, objects):
    pod = objects.create(
        "Pod", {"container.resources": {"requests": {"cpu": "1"}, "limits": {"cpu": "2", "memory": "1"}}}
    )

    def resize(cpu):
        patch = [{"op": "replace", "path": "/spec/containers/0/resources/requests/cpu", "value": cpu}]
        return cluster.patch(pod, patch, subresource="resize").raw

    assert resize("500m")["spec"]["containers"][0]["resources"]["requests"]["cpu"] == "500m"
    objects.assert_refused('spec: Invalid value: "Burstable": Pod QOS Class may not change', resize, "2")
