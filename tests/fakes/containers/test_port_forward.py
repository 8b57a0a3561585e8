"""Port-forward through the official client, which needs no socket to the cluster."""

import socket
import threading

import pytest
from kubernetes import client, stream
from kubernetes.client import ApiException

from kvtest import UsageError


@pytest.fixture(autouse=True)
def the_clients_thread_has_ended():
    """Its `close` does not wait for it, and it would turn up in a later test's count of threads."""
    yield
    for thread in threading.enumerate():
        if thread.name.startswith("Kubernetes port forward proxy"):
            thread.join(30)


def forward(pod, port):
    call = client.CoreV1Api().connect_get_namespaced_pod_portforward
    return stream.portforward(call, pod.name, pod.namespace, ports=str(port))


def test_it_leads_to_the_local_port_and_is_recorded(cluster, kubernetes, pod, shouting_port):
    kubernetes.on_port_forward(pod, 80, to=shouting_port)
    forwarded = forward(pod, 80)
    with forwarded.socket(80).makefile("rwb") as file:
        file.write(b"hello" * 100_000 + b"\n")
        file.flush()
        assert file.readline() == b"HELLO" * 100_000 + b"\n"
    forwarded.close()

    assert [(each.pod.name, each.port) for each in kubernetes.port_forwards] == [("db", 80)]
    assert f"port-forward to Pod {pod.key}, port 80" in str(cluster.timeline)


def test_a_local_port_where_nothing_listens_refuses(kubernetes, pod):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        kubernetes.on_port_forward(pod, 80, to=unused.getsockname()[1])
        forwarded = forward(pod, 80)
    assert forwarded.socket(80).recv(1) == b""
    forwarded.close()
    assert "connection refused" in forwarded.error(80)


def test_a_port_that_nobody_scripted_shows_the_line_that_would(pod):
    with pytest.raises(ApiException, match=r"on_port_forward\(.*, 81, to="):
        forward(pod, 81)


def test_only_a_port_number_is_taken(kubernetes, pod):
    with pytest.raises(UsageError, match="leads only to 127"):
        kubernetes.on_port_forward(pod, 80, to="somewhere:80")
