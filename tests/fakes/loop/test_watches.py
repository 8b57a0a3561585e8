import json
from functools import partial

import pytest

from kvtest.api.errors import UsageError
from kvtest.api.wire import Caller
from kvtest.backends.fake.backend import FakeBackend
from kvtest.cluster.cluster import Cluster
from kvtest.cluster.harness import Harness
from kvtest.fakes.apiserver.http.handler import respond
from kvtest.fakes.loop.process import Process
from kvtest.fakes.loop.watches import WatchFeed


class Watcher(Process):
    def __init__(self, loop):
        super().__init__("op")
        self.loop = loop
        loop.processes[self.name] = self

    def watch(self):
        server = self.loop.server
        target = f"/api/v1/configmaps?watch=1&allowWatchBookmarks=1&resourceVersion={server.revision}"
        return respond(server, Caller(self.name), "GET", target, {}, watch=partial(WatchFeed, self.loop, self))

    def start_again(self, stale): ...

    def resync(self): ...


@pytest.fixture
def backend():
    return FakeBackend()


@pytest.fixture
def cluster(backend):
    with Cluster(Harness(backend)) as cluster:
        yield cluster


@pytest.fixture
def op(backend):
    return Watcher(backend.loop)


def create(cluster, name="a"):
    cluster.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}})


def types(stream):
    return [json.loads(line)["type"] for line in stream.read().splitlines()]


def test_events_wait_for_the_loop(cluster, op):
    stream = op.watch()
    create(cluster)
    assert types(stream) == []
    cluster.settle()
    assert types(stream) == ["ADDED"]


def test_a_lag_holds_a_watch_that_opens_later_and_nothing_overtakes_its_events(cluster, op):
    with cluster.faults.lag("op", "ConfigMap"):
        stream = op.watch()
        create(cluster)
        stream.bookmark()
        stream.expire()
        cluster.settle()
        assert (types(stream), stream.ended) == ([], False)
    cluster.settle()
    assert (types(stream), stream.ended, op.feeds) == (["ADDED"], True, [])


def test_a_gap_ends_the_watch_with_410(cluster, op):
    stream = op.watch()
    with cluster.faults.watch_gap("op", "ConfigMap"):
        create(cluster)
        cluster.settle()
    assert json.loads(stream.read())["object"]["code"] == 410
    assert stream.ended


@pytest.mark.parametrize(("fault", "code"), [("fail", 500), ("lose_reply", 504)])
def test_a_fault_strikes_the_opening(cluster, op, fault, code):
    getattr(cluster.faults, fault)("watch", "ConfigMap")
    assert (op.watch().code, op.feeds) == (code, [])
    assert op.watch().code == 200


def test_the_watches_of_a_dead_process_end(backend, op):
    stream = op.watch()
    backend.loop.kill("op")
    assert (types(stream), stream.ended) == ([], True)


def test_holding_a_kind_that_is_never_watched_is_an_error(cluster, op):
    op.watch()
    with pytest.raises(UsageError, match="It watches: ConfigMap"), cluster.faults.lag("op", "Pod"):
        cluster.settle()
