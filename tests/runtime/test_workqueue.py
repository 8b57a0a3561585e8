from concurrent.futures import ThreadPoolExecutor

import pytest

from kvtest.fakes.loop.clock import VirtualClock
from kvtest.runtime.backoff import BackOff
from kvtest.runtime.workqueue import WorkQueue


@pytest.fixture
def clock():
    return VirtualClock(0)


@pytest.fixture
def queue(clock):
    return WorkQueue(clock)


def wait_out(queue, clock):
    started = clock.now()
    clock.move_to(queue.next_due())
    queue.release_due()
    queue.done(queue.pop())
    return clock.now() - started


def test_a_waiting_key_is_held_once_and_keeps_its_place(queue):
    for key in "aba":
        queue.add(key)
    assert list(queue.ready) == ["a", "b"]


def test_a_key_added_while_it_runs_waits_and_then_runs_again(queue):
    queue.add("a")
    queue.pop()
    queue.add("a")
    assert not queue.ready
    assert not queue.idle
    queue.done("a")
    assert queue.pop() == "a"


def test_a_delayed_add_can_be_withdrawn(queue):
    queue.add_after("a", 10)
    queue.add_after("b", 20)
    queue.cancel_delayed("a")
    assert (queue.next_due(), queue.delayed) == (20, {"b": 20})


def test_the_earliest_delayed_add_wins(queue, clock):
    for seconds in (30, 10, 20):
        queue.add_after("a", seconds)
    assert wait_out(queue, clock) == 10
    assert queue.next_due() is None


def test_back_off_doubles_to_its_cap_and_is_reset_by_forget(clock):
    queue = WorkQueue(clock, BackOff(first=1, longest=5))
    waits = []
    for attempt in range(6):
        if attempt == 5:
            queue.forget("a")
        queue.add_rate_limited("a")
        waits.append(wait_out(queue, clock))
    assert waits == [1, 2, 4, 5, 5, 1]


def test_past_the_burst_all_keys_share_one_rate(queue):
    for key in range(102):
        queue.add_rate_limited(str(key))
    assert [queue.delayed[key] for key in ("99", "100", "101")] == pytest.approx([0.005, 0.1, 0.2])


def test_blocked_workers_wake_for_a_key_and_for_shutdown(queue):
    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(queue.get)
        queue.add("a")
        assert first.result() == "a"
        second = pool.submit(queue.get)
        queue.shut_down()
        assert second.result() is None
