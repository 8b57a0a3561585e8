import pytest

from kvtest.api.core import Pod
from kvtest.api.frozen import ReadOnlyError
from kvtest.api.wire import WatchEvent
from kvtest.runtime import Informer, Tombstone


def pod(name, node="a"):
    return Pod(metadata={"name": name, "namespace": "ns"}, spec={"nodeName": node})


def by_node(pod):
    return [pod.spec.node_name]


@pytest.fixture
def heard():
    return []


@pytest.fixture
def informer(heard):
    informer = Informer(Pod)
    informer.replace([pod("one"), pod("two")])
    informer.subscribe(
        on_add=lambda new: heard.append(("add", new)),
        on_update=lambda old, new: heard.append(("update", old, new)),
        on_delete=lambda gone: heard.append(("delete", gone)),
    )
    return informer


def test_a_late_handler_hears_of_what_is_cached_already(informer, heard):
    assert heard == [("add", pod("one")), ("add", pod("two"))]


def test_the_cache_is_updated_before_handlers_are_called(informer):
    seen = []
    informer.subscribe(on_update=lambda old, new: seen.append(informer.get(new.key)))
    informer.deliver(WatchEvent("MODIFIED", pod("one", "b").raw))
    assert seen == [pod("one", "b")]


def test_a_relist_reports_missed_deletes_as_tombstones(informer, heard):
    informer.replace([pod("two", "b"), pod("three")])
    assert heard[2:] == [
        ("update", pod("two"), pod("two", "b")),
        ("add", pod("three")),
        ("delete", Tombstone(pod("one"))),
    ]


def test_on_change_looks_inside_tombstones(informer):
    names = []
    informer.on_change(lambda obj: names.append(obj.name))
    informer.replace([])
    assert names == ["one", "two", "one", "two"]


def test_a_resync_reports_each_object_as_updated_to_itself(informer, heard):
    informer.resync()
    assert heard[2:] == [("update", pod(name), pod(name)) for name in ("one", "two")]


def test_an_index_follows_every_change(informer):
    on_node = informer.index(by_node)
    informer.deliver(WatchEvent("MODIFIED", pod("one", "b").raw))
    assert (on_node["a"], on_node["b"]) == ([pod("two")], [pod("one", "b")])
    informer.deliver(WatchEvent("DELETED", pod("two").raw))
    assert (on_node["a"], on_node.count("b")) == ([], 1)
    assert informer.index(by_node) is on_node


def test_cached_objects_are_read_only(informer):
    with pytest.raises(ReadOnlyError):
        informer.get("ns/one").spec.node_name = "b"
