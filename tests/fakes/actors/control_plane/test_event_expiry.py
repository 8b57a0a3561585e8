import pytest

from kvtest.api.core import Event
from kvtest.fakes.actors.control_plane import event_expiry

pytestmark = pytest.mark.kvtest_needs("virtual-clock")


def record(cluster, name):
    about = {"kind": "Pod", "namespace": cluster.namespace, "name": "web"}
    return cluster.create(Event(metadata={"name": name}, involved_object=about))


def names(cluster):
    return [event.name for event in cluster.list("Event")]


def test_a_test_keeps_its_events(cluster):
    cluster.start("kubernetes")
    record(cluster, "a")
    cluster.clock.advance(hours=3)
    assert "a" in names(cluster)


def test_an_event_lasts_an_hour_from_its_last_write(cluster):
    cluster.start(event_expiry.EventExpiry)
    repeated, _ = record(cluster, "a"), record(cluster, "b")
    cluster.clock.advance(minutes=59)
    cluster.patch(repeated, {"count": 2})
    assert names(cluster) == ["a", "b"]
    cluster.clock.advance(minutes=1)
    assert names(cluster) == ["a"]
    cluster.clock.advance(minutes=59)
    assert names(cluster) == []


def test_past_a_number_the_oldest_go_early(cluster, monkeypatch):
    monkeypatch.setattr(event_expiry, "MOST_EVENTS", 2)
    cluster.start(event_expiry.EventExpiry)
    for name in "cab":
        record(cluster, name)
    cluster.settle()
    assert names(cluster) == ["a", "b"]
