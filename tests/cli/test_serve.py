import json
import signal
import socket
import stat
import subprocess
import sys
import time

import pytest

from kvtest.api.kubeconfigs import kubeconfig_text
from kvtest.api.syntax.times import parse_time
from tests.clients.samples import DEPLOYMENT, WIDGET_CRD, BareClient, config_map


def refusal(*arguments):
    command = [sys.executable, "-m", "kvtest", "serve", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1
    [message] = done.stderr.splitlines()
    return message


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_it_serves_on_the_wall_clock_and_stops_cleanly(serve, stop):
    started = int(time.time())
    server = serve()
    https = BareClient(server.kubeconfig)
    assert stat.S_IMODE(server.kubeconfig.stat().st_mode) == 0o600
    _, created = https.call("POST", "/api/v1/namespaces/default/configmaps", config_map("a"))
    assert started <= parse_time(created["metadata"]["creationTimestamp"]) <= time.time()
    assert https.call("GET", "/api/v1/nodes")[1]["items"] == []

    with https.open("GET", "/api/v1/pods?watch=true") as watching:
        watching.getresponse()
        server.send_signal(stop)
        assert (server.wait(), server.stderr.read()) == (0, "")
    assert not server.kubeconfig.exists()


def test_version_crds_and_bundles_are_as_asked_and_its_own_old_file_is_replaced(serve, tmp_path):
    (tmp_path / "crds.yaml").write_text(WIDGET_CRD)
    (tmp_path / "old").write_text(kubeconfig_text("https://127.0.0.1:0", "kvtest-old", "default"))
    arguments = ("--k8s", "1.31", "--crds", tmp_path / "crds.yaml", "--with", "kubevirt")
    https = BareClient(serve(*arguments, kubeconfig=tmp_path / "old").kubeconfig)

    assert https.call("GET", "/version")[1]["minor"] == "31"
    assert https.call("GET", "/apis/clients.example.com/v1/widgets")[0] == 200
    assert len(https.call("GET", "/api/v1/nodes")[1]["items"]) == 3


@pytest.mark.parametrize(
    "text", [kubeconfig_text("https://127.0.0.1:0", "precious", "default"), "notes: [", "just text"], ids=list("abc")
)
def test_somebody_elses_file_is_left_alone(tmp_path, text):
    (tmp_path / "config").write_text(text)
    assert "is not a kubeconfig of kvtest's, so it is left alone" in refusal("--kubeconfig", tmp_path / "config")
    assert (tmp_path / "config").read_text() == text


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert f"cannot listen on 127.0.0.1:{port}" in refusal("--kubeconfig", tmp_path / "config", "--port", port)
    assert not (tmp_path / "config").exists()


def test_a_mistyped_bundle_names_the_nearest(tmp_path):
    assert "Did you mean 'kubevirt'?" in refusal("--kubeconfig", tmp_path / "config", "--with", "kubvirt")


@pytest.mark.slow
@pytest.mark.parametrize("k8s", ["1.34", "1.31", "1.29"])
def test_every_answer_is_the_one_recorded_from_a_real_server(shared, serve, k8s):
    command = [sys.executable, shared / "fidelity/probe.py", "--kubeconfig", serve("--k8s", k8s).kubeconfig]
    probed = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert probed.returncode == 0, probed.stdout + probed.stderr


@pytest.mark.real_server
def test_the_real_controller_manager_and_scheduler_run_a_deployment(program, tool, serve, spawn, tmp_path):
    programs = [
        (program("kube-controller-manager"), "--flex-volume-plugin-dir", tmp_path),
        (program("kube-scheduler"),),
    ]
    kubeconfig = serve().kubeconfig
    kubectl = tool("kubectl", kubeconfig)
    for command in programs:
        spawn(*command, "--kubeconfig", kubeconfig, "--secure-port=0", stdout=None, stderr=None)
    status = {"allocatable": {"cpu": "4", "pods": "110"}, "conditions": [{"type": "Ready", "status": "True"}]}
    node = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "worker"}, "status": status}
    kubectl("create -f -", json.dumps(node))

    # With no kubelet to confirm, only a pod that has no grace period goes.
    kubectl("create -f -", DEPLOYMENT.replace("{containers", "{terminationGracePeriodSeconds: 0, containers"))
    kubectl("wait deployment/web --for jsonpath={.status.replicas}=2 --timeout 90s")
    kubectl("wait pods --all --for jsonpath={.spec.nodeName}=worker --timeout 90s")

    kubectl("delete deployment web --cascade=foreground")
    assert kubectl("get replicasets,pods -o name") == ""


def test_a_route_names_a_service_and_a_port(tmp_path):
    assert '"namespace/name"' in refusal("--kubeconfig", tmp_path / "config", "--route-service", "hooks=9443")
