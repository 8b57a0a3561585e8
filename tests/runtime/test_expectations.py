import pytest

from kvtest.api.core import ConfigMap
from kvtest.fakes.loop.clock import VirtualClock
from kvtest.runtime import AlreadyExists, Expectations
from kvtest.runtime.workqueue import WorkQueue


@pytest.fixture
def clock():
    return VirtualClock(0)


@pytest.fixture
def queue(clock):
    return WorkQueue(clock)


@pytest.fixture
def expectations(cluster, clock, queue):
    return Expectations(cluster.client, clock, queue)


@pytest.fixture
def child(cluster):
    return lambda name: ConfigMap(metadata={"name": name, "namespace": cluster.namespace})


def test_creates_and_deletes_add_up_until_each_is_seen(expectations, child):
    first, second = (expectations.create("key", child(name)) for name in "ab")
    expectations.saw_create("key")
    assert expectations.any_create_open()
    expectations.saw_create("key")
    assert not expectations.hold_back("key")

    expectations.delete("key", first)
    expectations.delete("key", second)
    expectations.saw_delete("key", second)
    assert expectations.hold_back("key")
    expectations.saw_delete("key", first)
    assert not expectations.hold_back("key")


def test_a_call_that_changes_nothing_is_not_waited_for(cluster, expectations, child):
    cluster.create(child("taken"))
    with pytest.raises(AlreadyExists):
        expectations.create("key", child("taken"))
    assert expectations.delete("key", child("absent")) is False
    assert not expectations.hold_back("key")


def test_a_held_sync_comes_round_when_the_expectation_lapses(expectations, child, clock, queue):
    expectations.create("key", child("a"))
    clock.move_to(100)
    assert expectations.hold_back("key")
    assert queue.delayed == {"key": 300}
    clock.move_to(300)
    assert not expectations.hold_back("key")
