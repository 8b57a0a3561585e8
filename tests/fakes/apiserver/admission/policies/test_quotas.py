"""ResourceQuota admission. The tests write each quota's status themselves, as its controller would."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from kvtest.api.admission import Webhook
from kvtest.api.errors import Forbidden


@pytest.fixture
def quotas(api):
    return api.resource("v1", "resourcequotas", "ResourceQuota")


@pytest.fixture
def limit(api, quotas, verdict):
    """Sets up a quota, and returns a function that reads what it has used."""

    def set_up(name, hard, **spec):
        quotas.create(name, spec={"hard": hard, **spec})
        quotas.patch({"status": {"hard": hard, "used": dict.fromkeys(hard, "0")}}, f"{name}/status")

    def create(hard, name="q", **spec):
        set_up(name, hard, **spec)
        set_up(f"{name}-last", {"count/leases.coordination.k8s.io": "0"})  # once it is in force, so is the other
        api.wait_until(lambda: "exceeded quota" in verdict(api.leases))
        quotas.delete(f"{name}-last")
        api.wait_until(lambda: not verdict(api.leases))
        return lambda: quotas.get(name)["status"]["used"]

    return create


def test_pods_are_charged_until_one_does_not_fit(api, limit, refusal, pod_with):
    used = limit({"pods": "5", "requests.cpu": "1", "limits.memory": "1Gi"})
    spec = pod_with(resources={"limits": {"cpu": "600m", "memory": "768Mi"}})
    api.pods.create("a", spec=spec)

    error = refusal(api.pods.create, "b", spec=spec)

    assert (error.code, error.message) == (
        403,
        'pods "b" is forbidden: exceeded quota: q, requested: limits.memory=768Mi,requests.cpu=600m, '
        "used: limits.memory=768Mi,requests.cpu=600m, limited: limits.memory=1Gi,requests.cpu=1",
    )
    assert used() == {"pods": "1", "requests.cpu": "600m", "limits.memory": "768Mi"}


def test_every_container_must_name_what_is_limited(api, limit, verdict):
    limit({"cpu": "1", "limits.memory": "1Gi"})

    assert verdict(api.pods).endswith("failed quota: q: must specify cpu for: main; limits.memory for: main")


def test_a_dry_run_is_free_and_a_taken_name_is_not(api, limit, verdict, refusal):
    used = limit({"configmaps": "2"})

    assert verdict(api.configmaps) == []
    api.configmaps.create()
    assert [refusal(api.configmaps.create).code for _ in range(2)] == [409, 403]
    assert used() == {"configmaps": "2"}


def test_custom_objects_are_counted(api, limit, verdict):
    widgets = api.define("Widget")
    limit({"count/widgets.tests.kvtest.example": "0"})

    assert verdict(widgets).startswith('widgets.tests.kvtest.example "a" is forbidden: exceeded quota: q')


def test_an_update_pays_for_what_it_adds(api, limit, refusal):
    used = limit({"services.nodeports": "1", "services.loadbalancers": "0"})
    services = api.resource("v1", "services", "Service")
    services.create(spec={"ports": [{"port": 80}]})

    services.patch({"spec": {"type": "NodePort"}})

    assert used() == {"services.nodeports": "1", "services.loadbalancers": "0"}
    assert "requested: services.loadbalancers=1," in refusal(services.patch, {"spec": {"type": "LoadBalancer"}}).message


def test_claims_are_charged_by_class(api, limit):
    by_class = "gold.storageclass.storage.k8s.io/requests.storage"
    used = limit({"requests.storage": "9Gi", by_class: "9Gi"})
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "2Gi"}}}

    for name in ("gold", "tin"):
        api.resource("v1", "persistentvolumeclaims", "PersistentVolumeClaim").create(
            name, spec=spec | {"storageClassName": name}
        )

    assert used() == {"requests.storage": "4Gi", by_class: "2Gi"}


def test_overhead_is_charged_with_the_pod(api, limit, verdict, pod_with):
    runtimes = api.resource("node.k8s.io/v1", "runtimeclasses", "RuntimeClass").but(namespace="")
    runtimes.create(api.namespace, handler="a", overhead={"podFixed": {"cpu": "250m"}})
    used = limit({"cpu": "2", "limits.cpu": "2"})

    api.pods.create(spec=pod_with(resources={"limits": {"cpu": "1"}}) | {"runtimeClassName": api.namespace})

    assert used() == {"cpu": "1250m", "limits.cpu": "1250m"}


def test_devices_and_attributes_classes(cluster, api, limit, verdict):
    if cluster.k8s < "1.34":
        pytest.skip("both are served from 1.34 on")
    fast = {"scopeName": "VolumeAttributesClass", "operator": "In", "values": ["fast"]}
    limit({"persistentvolumeclaims": "0"}, name="p", scopeSelector={"matchExpressions": [fast]})
    limit({"gpu.deviceclass.resource.k8s.io/devices": "1"})
    volumes = api.resource("v1", "persistentvolumeclaims", "PersistentVolumeClaim")
    volume = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    requests = [
        {"name": "a", "exactly": {"deviceClassName": "gpu", "allocationMode": "All"}},
        {"name": "b", "exactly": {"deviceClassName": "gpu", "allocationMode": "ExactCount", "count": 2}},
    ]

    assert verdict(volumes, spec=volume) == []
    assert "exceeded quota: p" in verdict(volumes, spec=volume | {"volumeAttributesClassName": "fast"})
    assert "requested: gpu.deviceclass.resource.k8s.io/devices=34," in verdict(
        api.resource("resource.k8s.io/v1", "resourceclaims", "ResourceClaim"), spec={"devices": {"requests": requests}}
    )


ELSEWHERE = {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "a", "namespaces": ["b"]}]}
CRITICAL = {"scopeName": "PriorityClass", "operator": "In", "values": ["system-node-critical"]}


@pytest.mark.parametrize(
    ("scope", "inside"),
    [
        ({"scopes": ["Terminating"]}, {"activeDeadlineSeconds": 5}),
        (
            {"scopes": ["NotBestEffort"]},
            {"initContainers": [{"name": "a", "image": "a", "resources": {"limits": {"cpu": "1"}}}]},
        ),
        ({"scopes": ["CrossNamespacePodAffinity"]}, {"affinity": {"podAntiAffinity": ELSEWHERE}}),
        ({"scopeSelector": {"matchExpressions": [CRITICAL]}}, {"priorityClassName": "system-node-critical"}),
    ],
)
def test_a_scope_picks_its_pods(api, limit, verdict, pod_with, scope, inside):
    limit({"pods": "0"}, **scope)

    assert verdict(api.pods) == []
    assert "exceeded quota" in verdict(api.pods, spec=pod_with() | inside)


def test_scopes_are_validated(quotas, refusal):
    expressions = [{"scopeName": "Terminating", "operator": "In"}, {"scopeName": "Other", "operator": "Exists"}]
    spec = {"hard": {"cpu": "1"}, "scopes": ["BestEffort"], "scopeSelector": {"matchExpressions": expressions}}
    quotas.create("b", spec={"scopes": ["Terminating"]})

    assert [field for field, _ in refusal(quotas.create, spec=spec).causes] == [
        *(f"spec.scopeSelector.matchExpressions.{key}" for key in ("operator", "scopeName", "values")),
        "spec.scopes",
    ]
    assert "field is immutable" in refusal(quotas.patch, {"spec": {"scopes": ["NotTerminating"]}}, "b").message


def test_creates_side_by_side_do_not_overdraw(server):
    quotas, hard = server.api.resource("v1", "resourcequotas", "ResourceQuota"), {"configmaps": "3"}
    quotas.create(spec={"hard": hard})
    quotas.patch({"status": {"hard": hard, "used": {"configmaps": "0"}}}, "a/status")
    all_admitted = Barrier(8)
    server.add_webhook(Webhook("meet", "v1", "configmaps", ("CREATE",), lambda review: all_admitted.wait(10)))

    with ThreadPoolExecutor(8) as threads:
        errors = [
            each.exception() for each in [threads.submit(server.api.configmaps.create, name) for name in "abcdefgh"]
        ]

    assert [type(error) for error in errors if error] == [Forbidden] * 5
    assert len(server.api.configmaps.names()) == 3
    assert quotas.get()["status"]["used"] == hard


def test_a_quota_with_no_status_is_warned_of(server, verdict):
    server.api.resource("v1", "resourcequotas", "ResourceQuota").create(spec={"hard": {"pods": "0"}})

    [warning] = verdict(server.api.pods)

    assert "which has no status yet" in warning
    assert verdict(server.api.configmaps) == []
