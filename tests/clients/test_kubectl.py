"""Real kubectl, with no flag that it would not need for any other cluster."""

import json
import os

import pytest

from kvtest import FakeCluster
from tests.api.yaml_samples import DOCUMENTS, HEAD, WORDS
from tests.clients.samples import DEPLOYMENT, WIDGET_CRD, config_map, widget

POD = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec: {containers: [{name: app, image: 'app:1'}]}\n"


@pytest.fixture
def kubectl(cluster, tool):
    return tool("kubectl", cluster.kubeconfig)


def test_get_shows_the_servers_columns(cluster, kubectl):
    cluster.apply([POD, WIDGET_CRD, widget("a")])
    header, row = (line.split() for line in kubectl("get pods -o wide").splitlines())
    assert header[:7] == ["NAME", "READY", "STATUS", "RESTARTS", "AGE", "IP", "NODE"]
    assert row[:4] == ["web", "0/1", "Pending", "0"]
    assert kubectl("get widgets").split() == ["NAME", "SIZE", "a", "1"]


def test_get_watches(cluster, kubectl, spawn):
    cluster.create(config_map("first"))
    watching = spawn(kubectl.path, "get", "configmaps", "-w", "--no-headers", env=kubectl.environment)
    assert watching.stdout.readline().startswith("first")
    cluster.create(config_map("second"))
    assert watching.stdout.readline().startswith("second")


def test_describe_includes_events(cluster, kubectl):
    [pod] = cluster.apply(POD)
    about = {"kind": "Pod", "name": "web", "namespace": pod.namespace, "uid": pod.uid}
    event = {"involvedObject": about, "reason": "Noticed", "message": "by the test"}
    cluster.create({"apiVersion": "v1", "kind": "Event", "metadata": {"name": "web.1"}} | event)
    described = kubectl("describe pod web")
    assert "app:1" in described
    assert "by the test" in described


def test_create_from_a_file_and_from_flags(cluster, kubectl):
    kubectl("create -f -", POD)
    kubectl("create configmap settings --from-literal level=3")
    assert cluster.get("Pod", "web").spec.containers[0].image == "app:1"
    assert cluster.get("ConfigMap", "settings").data == {"level": "3"}
    assert 'unknown field "spec.container"' in kubectl("create -f -", POD.replace("containers", "container"), status=1)


@pytest.mark.parametrize("apply", ["apply -f -", "apply --server-side -f -"])
def test_apply_updates_and_removes_fields(cluster, kubectl, apply):
    kubectl(apply, DEPLOYMENT.replace("replicas: 2", "replicas: 2\n  minReadySeconds: 5"))
    assert "Warning" not in kubectl(apply, DEPLOYMENT.replace("app:1", "app:2"))
    spec = cluster.get("Deployment", "web").raw["spec"]
    assert (spec["template"]["spec"]["containers"][0]["image"], spec.get("minReadySeconds")) == ("app:2", None)


def test_server_side_apply_names_a_conflict(kubectl):
    kubectl("apply --server-side -f -", DEPLOYMENT)
    kubectl("scale deployment web --replicas 5")
    assert ".spec.replicas" in kubectl("apply --server-side -f -", DEPLOYMENT, status=1)


def test_diff_changes_nothing(cluster, kubectl):
    kubectl("apply -f -", DEPLOYMENT)
    assert kubectl("diff -f -", DEPLOYMENT) == ""
    assert "+  replicas: 3" in kubectl("diff -f -", DEPLOYMENT.replace("replicas: 2", "replicas: 3"), status=1)
    assert cluster.get("Deployment", "web").spec.replicas == 2


def test_patch_label_and_scale(cluster, kubectl):
    [web] = cluster.apply(DEPLOYMENT)
    kubectl('patch deployment web -p {"spec":{"minReadySeconds":5}}')
    kubectl('patch deployment web --type json -p [{"op":"add","path":"/spec/paused","value":true}]')
    kubectl("label deployment web tier=front")
    kubectl("scale deployment web --replicas 4")
    web = cluster.get(web)
    assert (web.spec.min_ready_seconds, web.spec.paused, web.labels, web.spec.replicas) == (
        5,
        True,
        {"tier": "front"},
        4,
    )


def test_wait_and_delete_with_simulated_nodes(cluster, kubectl):
    cluster.start("kubernetes")
    kubectl("create -f -", POD)
    assert "condition met" in kubectl("wait pod/web --for condition=Ready")
    kubectl("delete pod web")
    assert not cluster.list("Pod")


def test_drain_evicts_pods(cluster, kubectl):
    cluster.start("kubernetes")
    pod = cluster.wait_for(cluster.apply(POD)[0], phase="Running")
    assert "pod/web evicted" in kubectl(f"drain {pod.spec.node_name} --force")
    assert cluster.get("Node", pod.spec.node_name).spec.unschedulable


def test_explain_knows_built_in_and_custom_fields(cluster, kubectl):
    cluster.apply(WIDGET_CRD)
    assert "image <string>" in " ".join(kubectl("explain pod.spec.containers").split())
    # A real server publishes a CRD's schema a little after it has begun to serve it.
    cluster.wait_until(lambda: "How big it is." in kubectl("explain widget.spec.size", status=None))


def test_a_test_that_has_not_asked_for_the_kubeconfig_is_told_to(tool):
    with FakeCluster():
        refusal = tool("kubectl", os.environ["KUBECONFIG"])("get pods", status=1)
    assert "once-the-test-reads-cluster.kubeconfig" in refusal


def test_kubectl_reads_the_yaml_samples_as_we_do(kubectl):
    samples = WORDS | DOCUMENTS
    text = "".join(f"---\n{HEAD}spec: {sample}\n" for sample in samples)
    printed = kubectl(r'label --local -f - a=b -o jsonpath={@}{"\n"}', text)
    read = [json.dumps(json.loads(line)["spec"], sort_keys=True) for line in printed.splitlines()]
    assert read == [json.dumps(value, sort_keys=True) for value in samples.values()]
