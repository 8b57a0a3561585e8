import queue
import socket
import threading

import pytest
from kubernetes import client, dynamic, watch
from urllib3.exceptions import ReadTimeoutError

from kvtest import FakeCluster, UsageError
from kvtest.api.core import ConfigMap
from kvtest.api.errors import WaitTimeout
from kvtest.api.wire import Caller
from tests.clients.samples import WIDGET_CRD, WIDGETS, Stamper, config_map, widget

on_the_fake = pytest.mark.kvtest_needs("fake-server")


@pytest.fixture
def core(cluster):
    return client.CoreV1Api(cluster.api_client)


def test_typed_calls(cluster, core):
    created = core.create_namespaced_config_map(cluster.namespace, config_map("a"))
    core.patch_namespaced_config_map("a", cluster.namespace, {"metadata": {"labels": {"tier": "web"}}})
    [listed] = core.list_namespaced_config_map(cluster.namespace, label_selector="tier=web").items
    assert listed.metadata.uid == created.metadata.uid == cluster.get("ConfigMap", "a").uid

    with pytest.raises(client.ApiException) as conflict:
        core.replace_namespaced_config_map("a", cluster.namespace, created)
    core.delete_namespaced_config_map("a", cluster.namespace)
    with pytest.raises(client.ApiException) as missing:
        core.read_namespaced_config_map("a", cluster.namespace)
    assert (conflict.value.status, missing.value.status, missing.value.reason) == (409, 404, "Not Found")


def test_custom_objects(cluster):
    cluster.apply(WIDGET_CRD)
    custom, where = client.CustomObjectsApi(cluster.api_client), (*WIDGETS[:2], cluster.namespace, WIDGETS[2])
    custom.create_namespaced_custom_object(*where, widget("a"))
    custom.patch_namespaced_custom_object_status(*where, "a", {"status": {"phase": "Made"}})
    assert custom.get_namespaced_custom_object(*where, "a")["status"] == {"phase": "Made"}


def test_the_dynamic_client_discovers_and_watches(cluster, tmp_path):
    cluster.apply([WIDGET_CRD, widget("a")])
    discovering = dynamic.DynamicClient(cluster.api_client, cache_file=str(tmp_path / "discovery"))
    widgets = discovering.resources.get(api_version="clients.example.com/v1", kind="Widget")
    assert widgets.get(name="a", namespace=cluster.namespace).spec.size == 1
    assert [event["type"] for event in widgets.watch(namespace=cluster.namespace, timeout=1)] == ["ADDED"]


def test_one_clusters_discovery_is_not_cached_for_the_next():
    def has_cidrs(k8s):
        with FakeCluster(k8s) as cluster:
            return bool(dynamic.DynamicClient(cluster.api_client).resources.search(kind="ServiceCIDR"))

    assert [has_cidrs("1.34"), has_cidrs("1.29")] == [True, False]


@on_the_fake
def test_it_opens_no_socket_and_starts_no_thread(cluster, monkeypatch):
    threads = threading.enumerate()
    monkeypatch.setattr(socket.socket, "__init__", lambda *_, **__: pytest.fail("a socket was opened"))
    events = watch.Watch().stream(client.CoreV1Api(cluster.api_client).list_namespace, timeout_seconds=5)
    assert "default" in [event["object"].metadata.name for event in events]
    assert threading.enumerate() == threads


def test_faults_strike_its_calls(cluster, core):
    cluster.faults.fail("create", "ConfigMap", code=409)
    with pytest.raises(client.ApiException) as refusal:
        core.create_namespaced_config_map(cluster.namespace, config_map("a"))
    assert refusal.value.status == 409
    assert core.create_namespaced_config_map(cluster.namespace, config_map("a")).metadata.name == "a"


@on_the_fake
def test_a_client_can_be_made_for_any_caller_with_any_hook(cluster):
    backend, seen = cluster.backend, []

    def hook(request):
        seen.append((request.caller.name, request.verb))
        return backend.server.handle(request)

    core = client.CoreV1Api(backend.endpoint.api_client_as(Caller("reconciler"), hook))
    core.create_namespaced_config_map("default", config_map("a"))
    assert seen == [("reconciler", "create")]


@on_the_fake
def test_a_read_runs_the_loop_first_and_leaves_the_clock_alone(cluster, core):
    cluster.start(Stamper)
    core.create_namespaced_config_map("default", config_map("a"))
    assert core.read_namespaced_config_map("a", "default").data == {"stamped": "yes"}
    assert cluster.clock.elapsed == 0


@on_the_fake
def test_time_passes_for_code_that_polls(cluster, core):
    cluster.start(Stamper, after=600)
    core.create_namespaced_config_map("default", config_map("a"))
    assert any(core.read_namespaced_config_map("a", "default").data for _ in range(20))
    assert cluster.clock.elapsed == 600


@on_the_fake
def test_a_blocked_watch_runs_the_loop_and_the_clock(cluster, core):
    cluster.start(Stamper, after=600)
    cluster.create(config_map("a"))
    events = watch.Watch().stream(core.list_namespaced_config_map, "default", timeout_seconds=900)
    assert [(event["type"], cluster.clock.elapsed) for event in events] == [("ADDED", 0), ("MODIFIED", 600)]
    assert cluster.clock.elapsed == 900


@on_the_fake
def test_a_watch_that_would_block_for_ever_fails_instead(core):
    with pytest.raises(WaitTimeout, match="an event on a watch that has no timeout_seconds"):
        next(watch.Watch().stream(core.list_namespaced_config_map, "default"))


@on_the_fake
def test_a_read_timeout_ends_a_watch_as_on_a_socket(core):
    with pytest.raises(ReadTimeoutError):
        next(watch.Watch().stream(core.list_namespaced_config_map, "default", _request_timeout=(1, 5)))


@on_the_fake
def test_an_operator_on_a_thread_is_waited_for(cluster, core):
    watcher = watch.Watch()

    def operate():
        for event in watcher.stream(core.list_namespaced_config_map, "default"):
            if event["type"] == "ADDED":
                core.patch_namespaced_config_map(event["object"].metadata.name, "default", {"data": {"seen": "yes"}})

    thread = threading.Thread(target=operate)
    thread.start()
    try:
        for name in "ab":
            assert cluster.wait_for(cluster.create(config_map(name)), {"data": {"seen": "yes"}})
    finally:
        watcher.stop()
        cluster.close()
        thread.join()


@on_the_fake
def test_a_thread_that_never_watches_is_waited_for(cluster, core):
    hour_is_over = threading.Event()

    def operate():
        hour_is_over.wait()
        core.create_namespaced_config_map("default", config_map("late"))

    def probe():
        if cluster.clock.elapsed == 3600:
            hour_is_over.set()
        return cluster.list("ConfigMap")

    thread = threading.Thread(target=operate)
    thread.start()
    assert [found.name for found in cluster.wait_until(probe)] == ["late"]
    thread.join()


@on_the_fake
def test_actors_run_while_the_test_is_blocked_on_a_watching_thread(cluster, core):
    cluster.start(Stamper, after=0.01)
    found = queue.Queue()

    def look():
        events = watch.Watch().stream(core.list_namespaced_config_map, "default")
        found.put(next(event["object"].data for event in events if event["object"].data))

    thread = threading.Thread(target=look)
    thread.start()
    cluster.create(ConfigMap(metadata={"name": "a"}))
    assert found.get(timeout=30) == {"stamped": "yes"}
    thread.join()


def test_the_client_of_a_closed_cluster_says_so():
    with FakeCluster() as cluster:
        core = client.CoreV1Api(cluster.api_client)
    with pytest.raises(UsageError, match="has been closed"):
        core.list_namespace()
