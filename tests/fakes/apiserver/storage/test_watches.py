from contextlib import closing
from itertools import islice

import pytest
from kubernetes import client, watch

from kvtest.api.wire import WatchEvent
from kvtest.fakes.apiserver.storage.store import HISTORY

STREAMED = {"sendInitialEvents": "true", "resourceVersionMatch": "NotOlderThan", "allowWatchBookmarks": "true"}


def story(events):
    return [(event.type, event.object["metadata"].get("name")) for event in events]


def relabel(resource, value, name="a"):
    return resource.patch({"metadata": {"labels": {"l": value}}}, name)


@pytest.fixture
def replay(cluster):
    """The first `count` events about leases after a version, through the official client."""

    def events(since, count, **options):
        leases = client.CoordinationV1Api(cluster.api_client).list_namespaced_lease
        version = since["metadata"]["resourceVersion"]
        stream = watch.Watch().stream(leases, cluster.namespace, resource_version=version, timeout_seconds=9, **options)
        with closing(stream):
            return [WatchEvent(event["type"], event["raw_object"]) for event in islice(stream, count)]

    return events


def test_watch_replays_what_changed_after_a_version(api, replay):
    start = api.leases.create("b")
    api.leases.create("a")
    relabel(api.leases, "x")
    relabel(api.leases, "x")
    api.leases.delete()

    events = replay(start, 3)

    assert story(events) == [("ADDED", "a"), ("MODIFIED", "a"), ("DELETED", "a")]
    assert len({event.object["metadata"]["resourceVersion"] for event in events}) == 3


def test_leaving_a_selection_shows_the_last_state_within_it(api, replay):
    start = api.leases.create()
    relabel(api.leases, "in")
    relabel(api.leases, "out")

    events = replay(start, 2, label_selector="l=in")

    assert story(events) == [("ADDED", "a"), ("DELETED", "a")]
    assert events[1].object["metadata"]["labels"] == {"l": "in"}


def test_removal_of_the_last_finalizer_is_not_seen(api, replay):
    start = api.leases.create(metadata={"finalizers": ["kvtest.example/hold"]})
    api.leases.delete()
    api.leases.patch({"metadata": {"finalizers": None}})

    events = replay(start, 2)

    assert story(events) == [("MODIFIED", "a"), ("DELETED", "a")]
    assert events[1].object["metadata"]["finalizers"] == ["kvtest.example/hold"]


def test_watch_starts_with_what_exists_and_then_follows(server):
    configmaps = server.api.configmaps
    configmaps.create("b")
    events = server.events(configmaps)

    configmaps.create("a")
    relabel(configmaps, "x")
    relabel(configmaps, "x")
    configmaps.delete()

    assert story(events) == [("ADDED", "b"), ("ADDED", "a"), ("MODIFIED", "a"), ("DELETED", "a")]
    versions = [int(event.object["metadata"]["resourceVersion"]) for event in events]
    assert versions == sorted(set(versions))


def test_watch_replays_from_a_version(server):
    configmaps = server.api.configmaps
    version = configmaps.create("a")["metadata"]["resourceVersion"]
    configmaps.create("b")
    configmaps.but(namespace="kube-system").create("elsewhere")

    assert story(server.events(configmaps, resourceVersion=version)) == [("ADDED", "b")]


@pytest.mark.parametrize("selector", ["l=in", "l in (in, also)", "l,l!=out"])
def test_object_enters_and_leaves_a_selection(server, selector):
    configmaps = server.api.configmaps
    configmaps.create()
    events = server.events(configmaps, labelSelector=selector)

    relabel(configmaps, "in")
    relabel(configmaps, "out")

    assert story(events) == [("ADDED", "a"), ("DELETED", "a")]
    assert events[1].object["metadata"]["labels"] == {"l": "in"}


def test_stopped_watch_hears_nothing(server):
    events = []
    stop = server.watch(server.api.configmaps.request("watch"), events.append)

    stop()
    stop()
    server.api.configmaps.create()

    assert events == []


def test_events_stay_in_order_when_a_sink_writes(server):
    configmaps = server.api.configmaps
    server.watch(configmaps.request("watch"), lambda event: event.type == "ADDED" and relabel(configmaps, "x"))
    events = server.events(configmaps)

    configmaps.create()

    assert story(events) == [("ADDED", "a"), ("MODIFIED", "a")]


def test_streamed_list_ends_with_a_bookmark(server, new_server, refusal):
    server.api.configmaps.create()

    events = server.events(server.api.configmaps, **STREAMED)

    assert story(events) == [("ADDED", "a"), ("BOOKMARK", None)]
    assert events[1].object["metadata"]["annotations"] == {"k8s.io/initial-events-end": "true"}
    older = new_server("1.31")
    assert refusal(older.events, older.api.configmaps, **STREAMED).causes == [
        ("sendInitialEvents", "FieldValueForbidden")
    ]


def test_history_is_bounded(server, refusal):
    configmaps = server.api.configmaps
    version = configmaps.create("a")["metadata"]["resourceVersion"]
    configmaps.create("b")
    token = configmaps.list(limit=1)["metadata"]["continue"]

    for number in range(HISTORY + 1):
        relabel(configmaps, str(number))

    [event] = server.events(configmaps, resourceVersion=version)
    assert (event.type, event.object["code"], event.object["reason"]) == ("ERROR", 410, "Expired")
    assert refusal(configmaps.list, resourceVersion=version, resourceVersionMatch="Exact").code == 410
    fresh_token = refusal(configmaps.list, **{"continue": token}).status["metadata"]["continue"]
    assert configmaps.names(**{"continue": fresh_token}) == ["b"]


def test_compaction_expires_all_but_the_present(server):
    old = server.api.configmaps.create("a")["metadata"]["resourceVersion"]
    server.api.configmaps.create("b")

    server.compact()

    assert [event.type for event in server.events(server.api.configmaps, resourceVersion=old)] == ["ERROR"]
    assert server.events(server.api.configmaps, resourceVersion=server.revision) == []


def test_deleting_a_crd_ends_its_watches(server):
    widgets = server.api.define("Widget")
    widgets.create()
    events = server.events(widgets)

    server.api.crds.delete("widgets.tests.kvtest.example")

    assert [event.type for event in events] == ["ADDED", "DELETED", "ERROR"]
