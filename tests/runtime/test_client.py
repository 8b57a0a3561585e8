import random

import pytest

from kvtest.api.core import ConfigMap, Pod
from kvtest.fakes.loop.clock import VirtualClock
from kvtest.runtime import Conflict, Invalid, NoSuchKind
from kvtest.runtime.patches import swap
from kvtest.runtime.recorder import ApiRecorder


def config_map(name="a", **data):
    return ConfigMap(metadata={"name": name}, data=data)


def test_a_delete_spares_a_successor_of_the_same_name(cluster):
    predecessor = cluster.create(config_map())
    assert cluster.client.delete(predecessor) is True
    assert cluster.client.delete(predecessor) is False
    successor = cluster.create(config_map())
    with pytest.raises(Conflict):
        cluster.client.delete(predecessor)
    assert cluster.get(successor) == successor


def test_a_list_is_read_page_by_page(cluster):
    made = [cluster.create(config_map(name)) for name in "abcde"]
    assert cluster.client.snapshot(ConfigMap, cluster.namespace, page_size=2)[0] == made


@pytest.mark.parametrize("name", ["Pod", "pod", "pods", "po"])
def test_kinds_are_named_as_for_kubectl(cluster, name):
    assert cluster.client.resolve(name) is Pod


@pytest.mark.parametrize(
    ("kind", "api_version", "hint"),
    [("Deploymnet", "", "Did you mean 'Deployment'"), ("Deployment", "v1", "served in apps/v1"), ("Zzyzx", "", "CRD")],
)
def test_an_unknown_kind_gets_a_hint(cluster, kind, api_version, hint):
    with pytest.raises(NoSuchKind, match=hint):
        cluster.client.resolve(kind, api_version)


@pytest.mark.parametrize(("before", "after"), [({}, {"a": "1"}), ({"a": "1"}, {"a": "2"}), ({"a": "1"}, {})])
def test_a_swap_applies_only_to_what_was_read(cluster, before, after):
    read = cluster.create(config_map(**before))
    operations = swap("/data", read, config_map(**after))
    assert cluster.patch(read, operations).data == after
    cluster.patch(read, {"data": {"a": "someone else's"}})
    with pytest.raises(Invalid):
        cluster.patch(read, operations)


def test_a_repeated_event_raises_the_count_of_the_first(cluster):
    subject = cluster.create(config_map())
    recorder = ApiRecorder(cluster.client, "tester", VirtualClock(), random.Random(0))
    for message in ("again", "once", "again"):
        recorder.warning(subject, "Trouble", message)
    assert {event.message: event.count for event in cluster.events.find(on=subject)} == {"again": 2, "once": 1}


def test_an_event_that_cannot_be_written_fails_nothing(cluster):
    cluster.faults.fail("create", "Event", by="test")
    ApiRecorder(cluster.client, "tester", VirtualClock(), random.Random(0)).normal(config_map(), "Fine", "")
    assert not cluster.events.find()
