"""Races inside one controller: between its workers, and between a sync and its handlers."""

import contextlib
import threading

import pytest

from kvtest.api.core import ConfigMap, Secret
from kvtest.runtime import AlreadyExists, Controller
from tests.copier import original
from tests.explore.test_exploration import explore, faults_of


class Elector(Controller):
    """Gives a Secret to one original only. It asks the server, so no stale cache can mislead it."""

    def __init__(self, context):
        super().__init__(context)
        self.watch(ConfigMap, labels="copy").on_change(self.enqueue)

    def sync(self, key):
        if not self.client.list(Secret, "default"):
            with contextlib.suppress(AlreadyExists):
                self.client.create(Secret(metadata={"generateName": "winner-", "namespace": "default"}))


class ElectorWithOneWorker(Elector):
    workers = 1


class ElectorWithALock(Elector):
    lock = threading.Lock()

    def sync(self, key):
        with self.lock:
            super().sync(key)


class ElectorWithAReentrantLock(Elector):
    lock = threading.RLock()

    def sync(self, key):
        self.lock.acquire()
        try:
            super().sync(key)
        finally:
            self.lock.release()


def electing(controller):
    def scenario(cluster):
        cluster.create(original("a"))
        cluster.create(original("b"))
        cluster.start(controller, name="elector")
        cluster.wait_until(lambda: cluster.list(Secret))
        cluster.settle()
        assert len(cluster.list(Secret)) == 1

    return scenario


def test_two_workers_race_between_a_read_and_a_write():
    _, final = explore(electing(Elector))
    assert faults_of(final) == ["create Secret is slow to arrive, and its other workers go first"]


@pytest.mark.parametrize("controller", [ElectorWithOneWorker, ElectorWithALock, ElectorWithAReentrantLock])
def test_syncs_that_cannot_overlap_on_a_real_cluster_never_do(controller):
    exploration, final = explore(electing(controller), runs=2)
    assert exploration.found == ()
    assert final.points
    assert not any("overlap" in point.effects for point in final.points)


def test_an_event_can_beat_the_reply():
    class ExpectsTooLate(Controller):
        def __init__(self, context):
            super().__init__(context)
            self.awaited = set()
            self.watch(ConfigMap, labels="copy").on_change(self.enqueue)
            self.watch(Secret).subscribe(on_add=self.arrived)

        def arrived(self, secret):
            self.awaited.discard(secret.key)
            self.queue.add(secret.key)

        def sync(self, key):
            if key in self.awaited:
                return
            if self.client.find(Secret, key):
                self.client.patch(original(namespace="default"), {"data": {"state": "copied"}})
            else:
                self.awaited.add(self.client.create(Secret(metadata={"name": "a", "namespace": "default"})).key)

    def scenario(cluster):
        cluster.start(ExpectsTooLate)
        cluster.wait_for(cluster.create(original()), {"data": {"state": "copied"}})

    _, final = explore(scenario)
    assert faults_of(final) == ["create Secret is applied, but its event and all that follows beat the reply"]
