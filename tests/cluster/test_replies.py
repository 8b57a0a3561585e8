import shutil
import subprocess
from contextlib import suppress

import pytest
from kubernetes.client import ApiException, CoreV1Api

from kvtest import ApiError, FakeCluster, KvtestWarning
from kvtest.api.core import Pod
from kvtest.runtime import Controller

FAILED = {"status": {"phase": "Failed"}}


def test_an_unknown_field_is_named_with_the_nearest_known_one(cluster, make):
    with pytest.warns(KvtestWarning, match=r"Deployment web \(create by test\).*spec.replica.*Did you mean 'replicas'"):
        web = cluster.create(make.deployment(name="web", spec={"replica": 3}))
    with pytest.raises(KvtestWarning, match="patch by test"):  # this project makes errors of warnings
        cluster.patch(web, {"spec": {"replica": 0}})


def test_a_refusal_carries_the_warning_that_explains_it(cluster, make):
    with pytest.raises(ApiError, match=r'also warned: unknown field "spec\.contianers"') as refusal:
        cluster.create(make.pod(spec={"containers": None, "contianers": [{"name": "web"}]}))

    assert refusal.value.warnings == ('unknown field "spec.contianers"',)


def test_seeding_warns_of_unknown_fields_but_not_of_the_status(cluster, make):
    cluster.seed(make.pod(**FAILED))
    with pytest.warns(KvtestWarning, match="nodeNam"):
        cluster.seed(make.pod(spec={"nodeNam": "a"}))


@pytest.mark.parametrize(
    "write",
    [
        lambda cluster, pod: cluster.patch(pod, FAILED),
        lambda cluster, pod: cluster.patch(pod, [{"op": "replace", "path": "/status/phase", "value": "Failed"}]),
        lambda cluster, pod: cluster.update(pod.raw | FAILED),
    ],
    ids=["merge patch", "JSON patch", "update"],
)
def test_a_status_sent_without_its_subresource(cluster, make, write):
    with pytest.warns(KvtestWarning, match="ignored status.phase.*pass subresource='status'"):
        assert write(cluster, cluster.create(make.pod())).status.phase == "Pending"


def test_a_status_on_a_new_object(cluster, make):
    with pytest.warns(KvtestWarning, match=r"ignored status.phase.*cluster.seed\(obj\)"):
        cluster.create(make.pod(**FAILED))


def test_a_spec_sent_to_the_status_subresource(cluster, make):
    with pytest.warns(KvtestWarning, match="ignored spec.activeDeadlineSeconds"):
        cluster.patch(cluster.create(make.pod()), {"spec": {"activeDeadlineSeconds": 5}}, subresource="status")


def test_unchanged_and_empty_fields_are_no_loss(cluster, make):
    empty = {"status": {"replicas": 0, "conditions": []}, "spec": {"newerField": {"items": []}}}
    cluster.create(make.deployment(**empty))
    pod, api = cluster.seed(make.pod(status={"startTime": "2025-01-01T00:00:00Z"}))[0], CoreV1Api(cluster.api_client)
    pod.labels["edited"] = "yes"
    cluster.update(cluster.update(pod), subresource="status")
    api.replace_namespaced_pod(pod.name, pod.namespace, api.read_namespaced_pod(pod.name, pod.namespace))
    assert "WARNING" not in str(cluster.timeline)


def test_the_official_client_is_warned_of(cluster, make):
    pod = cluster.create(make.pod())
    with pytest.warns(KvtestWarning, match="patch by api-client.*spec.nodeNam"):
        CoreV1Api(cluster.api_client).patch_namespaced_pod(pod.name, pod.namespace, {"spec": {"nodeNam": "a"}})


def test_what_is_stored_but_not_enforced():
    slow = {"apiVersion": "flowcontrol.apiserver.k8s.io/v1", "kind": "FlowSchema", "metadata": {"name": "slow"}}
    with FakeCluster() as cluster, pytest.warns(KvtestWarning, match="FlowSchema slow.*does not enforce"):
        cluster.create(slow | {"spec": {"priorityLevelConfiguration": {"name": "exempt"}}})


@pytest.mark.filterwarnings("ignore:.*spec.replica:kvtest.KvtestWarning")
def test_one_line_accepts_a_warning_which_stays_on_the_timeline(cluster, make):
    cluster.create(make.deployment(spec={"replica": 3}))
    assert "spec.replica" in str(cluster.timeline)


class Finisher(Controller):
    def __init__(self, context, subresources):
        super().__init__(context)
        self.subresources = subresources
        self.pods = self.watch(Pod)
        self.pods.subscribe(on_add=lambda pod: self.queue.add(pod.key))

    def sync(self, key):
        for subresource in self.subresources:
            with suppress(Exception):
                self.client.patch(self.pods.get(key), FAILED, subresource=subresource)


def run_finisher(pod, *subresources):
    with FakeCluster() as cluster:
        cluster.start(Finisher, subresources=subresources)
        cluster.create(pod)
        cluster.settle()
        return cluster.get(pod).status.phase


def test_an_operator_cannot_swallow_the_warning(make):
    with pytest.raises(KvtestWarning, match=r"patch by finisher.*ignored status.phase"):
        run_finisher(make.pod(), "")


def test_an_operator_may_send_one_body_to_both_sides(make):
    assert run_finisher(make.pod(), "", "status") == "Failed"


def test_swallowed_refusals_are_on_the_timeline_once_unless_routine(cluster, make):
    def reconcile(name, namespace, core_v1):
        for each in ("BAD_NAME", "BAD_NAME", name):
            with suppress(ApiException):
                core_v1.create_namespaced_config_map(namespace, {"metadata": {"name": each}})

    cluster.start(reconcile, watch="ConfigMap")
    cluster.create(make.config_map())
    cluster.settle()
    with pytest.raises(ApiException):
        CoreV1Api(cluster.api_client).create_namespaced_config_map(cluster.namespace, {"metadata": {"name": "A_B"}})
    refusals = [line.split()[1] for line in str(cluster.timeline).splitlines() if "was refused" in line]
    assert refusals == ["reconcile", "api-client"]


@pytest.mark.skipif(not shutil.which("kubectl"), reason="needs kubectl")
@pytest.mark.kvtest_needs("fake-server")
def test_kubectl_is_warned_of_and_its_refusals_are_noted(cluster, make):
    cluster.create(make.pod(name="db"))
    kubectl = ["kubectl", "--kubeconfig", cluster.kubeconfig]
    with pytest.warns(KvtestWarning, match="patch by kubectl.*ignored status.phase"):
        subprocess.run([*kubectl, "patch", "pod", "db", "-p", '{"status": {"phase": "Failed"}}'], check=True)
    subprocess.run([*kubectl, "get", "--raw", "/api/v1/namespaces/default/pods/db/proxy"], check=False)
    assert "get pods/db/proxy was refused with 501" in str(cluster.timeline)
