import random
import threading
from contextlib import closing
from types import SimpleNamespace

import pytest

from kvtest.api.core import ConfigMap
from kvtest.runtime import Actor, Controller, run
from kvtest.runtime.recorder import ApiRecorder
from kvtest.runtime.threads import events
from kvtest.runtime.threads.events import EventQueue, QueuedRecorder

A, B = (ConfigMap(metadata={"name": name, "namespace": "default"}) for name in "ab")


class Clock:
    time = 1_700_000_000.0

    def now(self):
        return self.time


class SlowServer:
    """It takes the first event, and answers only when the test lets it."""

    def __init__(self):
        self.messages, self.asked, self.may_answer = [], threading.Event(), threading.Event()

    def write(self, event):
        self.asked.set()
        assert self.may_answer.wait(30)
        self.messages.append(event.message)


def test_each_object_has_its_own_burst_for_each_type():
    written = []
    with closing(EventQueue()) as queue:
        recorder = QueuedRecorder(SimpleNamespace(write=written.append), queue, Clock())
        for number in range(40):
            recorder.warning(A, "Trouble", str(number))
        recorder.normal(A, "Fine", "another type")
        recorder.warning(B, "Trouble", "another object")

    assert [event.message for event in written] == [*map(str, range(25)), "another type", "another object"]


@pytest.mark.parametrize(("seconds", "count"), [(299, 25), (300, 41)])
def test_after_five_minutes_one_more_is_written_and_counts_those_held_back(cluster, make, seconds, count):
    subject, clock = cluster.create(make.config_map()), Clock()
    with closing(EventQueue()) as queue:
        recorder = QueuedRecorder(ApiRecorder(cluster.client, "tester", clock, random.Random(0)), queue, clock)
        for _ in range(40):
            recorder.warning(subject, "Trouble", "again")
        clock.time += seconds
        recorder.warning(subject, "Trouble", "again")
        recorder.warning(subject, "Trouble", "again")

    assert [event.count for event in cluster.events.find(on=subject)] == [count]


def test_recording_waits_for_no_server_and_what_does_not_fit_is_dropped(monkeypatch, caplog):
    monkeypatch.setattr(events, "_QUEUED", 2)
    server = SlowServer()
    with closing(EventQueue()) as queue:
        recorder = QueuedRecorder(server, queue, Clock())
        recorder.normal(A, "Fine", "1")
        assert server.asked.wait(30)
        for message in "234":
            recorder.normal(A, "Fine", message)
        assert server.messages == []
        server.may_answer.set()

    assert server.messages == ["1", "2", "3"]
    assert "2 are waiting to be written" in caplog.text


def test_a_server_that_does_not_answer_cannot_prevent_a_stop(monkeypatch, caplog):
    monkeypatch.setattr(events, "_FLUSH_SECONDS", 0)
    server = SlowServer()
    with closing(EventQueue()) as queue:
        QueuedRecorder(server, queue, Clock()).normal(A, "Fine", "")
        assert server.asked.wait(30)
    server.may_answer.set()

    assert "dropped the events that could not be written" in caplog.text


def test_an_event_that_cannot_be_sent_stops_no_other():
    written = []
    with closing(EventQueue()) as queue:
        queue.offer(lambda: 1 / 0)
        queue.offer(lambda: written.append("next"))

    assert written == ["next"]


def test_run_limits_events_and_writes_the_rest_before_it_returns(cluster, make):
    subject, stop = cluster.create(make.config_map()), threading.Event()

    class Chatty(Controller):
        def __init__(self, context):
            super().__init__(context)
            self.enqueue(subject)

        def sync(self, key):
            for number in range(40):
                self.recorder.normal(subject, "Chatter", str(number))
            stop.set()

    run(Actor("chatty", Chatty), kubeconfig=cluster.kubeconfig, stop=stop)

    assert len(cluster.events.find(on=subject)) == 25
