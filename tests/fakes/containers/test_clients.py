"""Each client that can exec or forward a port, from the test and from the code under test."""

import asyncio
import gc
import socket
import subprocess
import threading
import warnings

import kr8s
import lightkube
import pytest
from kubernetes import client, config, stream
from kubernetes_asyncio import client as async_client
from kubernetes_asyncio import config as async_config
from kubernetes_asyncio.stream import WsApiClient

from kvtest import ExecResult

ROLE = """
{apiVersion: v1, kind: ServiceAccount, metadata: {name: operator}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: operator}
rules:
- {apiGroups: [""], resources: [pods], verbs: [get, list, watch]}
- {apiGroups: [""], resources: [pods/exec], verbs: [VERB]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: operator}
subjects: [{kind: ServiceAccount, name: operator, namespace: default}]
"""


@pytest.fixture
def kubectl(cluster, tool):
    return tool("kubectl", cluster.kubeconfig)


def shout_at(port):
    with socket.create_connection(("127.0.0.1", port), timeout=10) as connection, connection.makefile("rb") as file:
        connection.sendall(b"hello\n")
        return file.readline()


@pytest.mark.parametrize("websockets", ["true", "false"], ids=["websocket", "spdy"])
def test_kubectl_exec(kubernetes, pod, kubectl, websockets):
    kubernetes.on_exec(pod, lambda call: ExecResult(call.stdin.upper(), call.command[0], exit_code=3))
    environment = kubectl.environment | {"KUBECTL_REMOTE_COMMAND_WEBSOCKETS": websockets}
    command, text = [kubectl.path, "exec", "-i", "db", "--", "shout"], b"hello" * 100_000
    done = subprocess.run(command, input=text, env=environment, capture_output=True, timeout=30, check=False)
    assert (done.returncode, done.stderr) == (3, b"shoutcommand terminated with exit code 3\n")
    assert done.stdout == text.upper()


def test_kubectl_shows_how_to_script_an_exec(pod, kubectl):
    assert "cluster.kubernetes.on_exec(" in kubectl("exec db -- ls", status=1)


@pytest.mark.parametrize("websockets", ["true", "false"], ids=["websocket", "spdy"])
def test_kubectl_port_forward(kubernetes, pod, kubectl, spawn, shouting_port, websockets):
    kubernetes.on_port_forward(pod, 80, to=shouting_port)
    environment = kubectl.environment | {"KUBECTL_PORT_FORWARD_WEBSOCKETS": websockets}
    forwarding = spawn(kubectl.path, "port-forward", "--address=127.0.0.1", "db", ":80", env=environment)
    port = int(forwarding.stdout.readline().split()[2].partition(":")[2])
    assert [shout_at(port), shout_at(port)] == [b"HELLO\n"] * 2


def test_kubectl_follows_a_log(kubernetes, pod, kubectl, spawn):
    kubernetes.log(pod, "first")
    following = spawn(kubectl.path, "logs", "-f", "db", env=kubectl.environment)
    assert following.stdout.readline() == "first\n"
    kubernetes.log(pod, "second")
    assert following.stdout.readline() == "second\n"
    kubernetes.crash(pod)
    assert following.wait(30) == 0


async def exec_with_asyncio():
    await async_config.load_kube_config()
    async with WsApiClient() as api:
        run = async_client.CoreV1Api(api).connect_get_namespaced_pod_exec
        return await run("db", "default", command=["echo", "pong"], stdout=True)


def exec_with_official():
    config.load_kube_config()
    run = client.CoreV1Api().connect_get_namespaced_pod_exec
    return stream.stream(run, "db", "default", command=["echo", "pong"], stdout=True)


EXECS = {
    "official": exec_with_official,
    "kubernetes-asyncio": lambda: asyncio.run(exec_with_asyncio()),
    "kr8s": lambda: kr8s.objects.Pod.get("db").exec(["echo", "pong"]).stdout.decode(),
    "lightkube": lambda: lightkube.Client().exec("db", command=["echo", "pong"], stdout=True).stdout,
}


@pytest.mark.parametrize("library", EXECS)
def test_exec_from_the_test(kubernetes, pod, library):
    kubernetes.on_exec(pod, lambda call: call.command[1])
    with warnings.catch_warnings(action="ignore", category=ResourceWarning):
        assert EXECS[library]() == "pong"
        if library == "kubernetes-asyncio":  # aiohttp lets its loop end without waiting for the server's TLS goodbye
            gc.collect()


@pytest.mark.parametrize("library", EXECS)
def test_exec_from_an_operator_in_virtual_time(cluster, kubernetes, pod, library):
    kubernetes.on_exec(pod, lambda call: call.command[1])
    answers = []
    cluster.spawn(lambda: answers.append(EXECS[library]()), name="operator")
    cluster.wait_until(lambda: answers)
    assert (answers, kubernetes.execs[0].by) == (["pong"], "operator")


def test_exec_from_a_reconcile_function(cluster, kubernetes, pod):
    kubernetes.on_exec(pod, lambda call: call.command[1])
    answers = []

    def reconcile(obj):
        answers.append(exec_with_official())

    cluster.start(reconcile, watch="Pod", name="operator")
    cluster.wait_until(lambda: answers)
    assert (answers[0], kubernetes.execs[0].by) == ("pong", "operator")


def forward_with_official():
    config.load_kube_config()
    forwarded = stream.portforward(
        client.CoreV1Api().connect_get_namespaced_pod_portforward, "db", "default", ports="80"
    )
    forwarded.socket(80).sendall(b"hello\n")
    answer = forwarded.socket(80).recv(100)
    forwarded.close()
    return answer, forwarded


async def forward_with_kr8s():
    pod = await kr8s.asyncio.objects.Pod.get("db")
    async with pod.portforward(80, local_port="auto") as port:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(b"hello\n")
        answer = await reader.readline()
        writer.close()
        return answer


def test_kr8s_forwards_a_port(kubernetes, pod, shouting_port):
    kubernetes.on_port_forward(pod, 80, to=shouting_port)
    assert asyncio.run(forward_with_kr8s()) == b"HELLO\n"


def test_port_forward_from_an_operator_in_virtual_time(cluster, kubernetes, pod, shouting_port):
    kubernetes.on_port_forward(pod, 80, to=shouting_port)
    results = []

    def main():
        results.append(forward_with_official())
        threading.Event().wait()

    cluster.spawn(main, name="operator")
    [(answer, forwarded)] = cluster.wait_until(lambda: results)
    assert answer == b"HELLO\n"
    cluster.wait_until(lambda: not forwarded.connected)  # the client's thread leaks a socket if it is stopped sooner
    cluster.clock.advance(1)  # this warns if an answer is still awaited from the closed port


@pytest.mark.parametrize(("verb", "answer"), [("get", "pong"), ("create", "403")])
def test_a_websocket_needs_the_right_to_get(cluster, kubernetes, pod, verb, answer):
    kubernetes.on_exec(pod, lambda call: "pong")
    cluster.apply(ROLE.replace("VERB", verb))
    answers = []

    def reconcile(obj):
        try:
            answers.append(exec_with_official())
        except client.ApiException as refusal:
            answers.append(refusal.reason)

    cluster.start(reconcile, watch="Pod", service_account="operator")
    cluster.wait_until(lambda: answers)
    assert answer in answers[0]
