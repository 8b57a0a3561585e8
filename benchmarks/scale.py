"""How cost grows: with a cluster's size, with a store's size, and with the length of a run."""

from __future__ import annotations

import gc
import itertools
import statistics
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

from benchmarks.figures import Figure, size, within
from benchmarks.pods import small_pod, use_a_fresh_cluster
from benchmarks.timing import Effort, in_new_process, resident_bytes, timed
from kvtest import Cluster, FakeCluster, Make
from kvtest.api.core import Pod
from kvtest.api.wire import Request, WatchEvent
from kvtest.backends.fake.backend import FakeBackend

_PODS_A_NODE = 10
_PODS_A_WATCHER = 100
_A_WEEK = 7 * 24 * 3600


def upgrade(effort: Effort) -> Iterator[Figure]:
    few, many = effort.size(((100, 5), (1000, 50)), ((1, 2), (4, 2)))
    # The small one runs before and after, since a machine's speed drifts in the minute that the large one takes.
    before, (time, memory), after = (in_new_process(_upgrade_cost, *each) for each in (few, many, few))
    small_time, small_memory = map(statistics.mean, zip(before, after, strict=True))
    large, small = (f"{guests:,} VMIs on {nodes} nodes" for guests, nodes in (many, few))
    yield within(f"start and upgrade {large}", time, small, small_time, times=13)
    yield within("the memory that they add", memory, small, small_memory, times=13, show=size)


def selection(effort: Effort) -> Iterator[Figure]:
    few, many = effort.size((1000, 100_000), (100, 200))
    for what, (large, small) in in_new_process(_selection_costs, effort, few, many).items():
        yield within(f"{what} among {many:,} Pods", large, f"among {few:,}", small, times=2)


def memory(effort: Effort) -> Iterator[Figure]:
    writes, clusters = effort.size((50_000, 10_000), (10, 5))
    for what, job, count in (("writes to one object", _many_writes, writes), ("clusters", _many_clusters, clusters)):
        early, late = in_new_process(job, count)
        yield within(f"after {count:,} {what}", late, f"after {count // 5:,}", early, times=1.05, show=size)


def _upgrade_cost(guests: int, nodes: int) -> tuple[float, int]:
    with FakeCluster() as warm_up:
        _start_and_upgrade(warm_up, 1, 2)
    before = resident_bytes()
    with FakeCluster() as cluster:
        seconds = timed(partial(_start_and_upgrade, cluster, guests, nodes))
        return seconds, max(resident_bytes() - before, 1)


def _start_and_upgrade(cluster: Cluster, guests: int, nodes: int) -> None:
    make, kubevirt = Make(1), cluster.start("kubevirt", nodes=nodes)
    kubevirt.configure(update_methods=["LiveMigrate"])
    for number in range(guests):
        cluster.create(make.vmi(name=f"guest-{number}"))
    cluster.settle()
    image = kubevirt.upgrade(timeout=_A_WEEK)
    vmis = cluster.client.list(cluster.client.resolve("vmi"))
    statuses = [vmi.raw["status"] for vmi in vmis]
    if [(each["phase"], each["launcherContainerImageVersion"]) for each in statuses] != [("Running", image)] * guests:
        raise AssertionError("not every guest runs in the new launcher")


def _selection_costs(effort: Effort, few: int, many: int) -> dict[str, list[float]]:
    with closing(_Crowd(many)) as large, closing(_Crowd(few)) as small:
        jobs = {
            "list by label": _Crowd.list_by_label,
            "list by field": _Crowd.list_by_field,
            "write and deliver one event": _Crowd.deliver_an_event,
        }
        return {
            what: effort.medians(partial(job, large), partial(job, small), rounds=9, batch=100)
            for what, job in jobs.items()
        }


class _Crowd:
    """Pods on nodes, and watchers that each care about one node. Their number grows with that of the pods."""

    def __init__(self, pods: int) -> None:
        self._backend = FakeBackend()
        self._client = self._backend.admin
        self._events: list[WatchEvent] = []
        self._serials = itertools.count()
        for number in range(pods):
            pod = Pod(small_pod(f"pod-{number}", nodeName=f"node-{number // _PODS_A_NODE}"))
            pod.metadata.namespace = "default"
            self._client.create(pod)
        for number in range(pods // _PODS_A_WATCHER):
            params = {"fieldSelector": f"spec.nodeName=node-{number}"}
            self._backend.server.watch(
                Request(self._client.caller, "watch", "v1", "pods", params=params), self._events.append
            )

    def list_by_label(self) -> None:
        assert len(self._client.list(Pod, "default", labels="app=pod-7")) == 1

    def list_by_field(self) -> None:
        assert len(self._client.list(Pod, fields="spec.nodeName=node-7")) == _PODS_A_NODE

    def deliver_an_event(self) -> None:
        self._events.clear()
        pod = Pod(metadata={"namespace": "default", "name": "pod-0"})
        self._client.patch(pod, {"metadata": {"annotations": {"serial": str(next(self._serials))}}})
        assert len(self._events) == 1

    def close(self) -> None:
        self._backend.close()


def _many_writes(count: int) -> tuple[int, int]:
    with FakeCluster() as cluster:
        pod, serials = cluster.create(small_pod()), itertools.count()
        return _growth(lambda: cluster.patch(pod, {"metadata": {"labels": {"serial": str(next(serials))}}}), count)


def _many_clusters(count: int) -> tuple[int, int]:
    return _growth(use_a_fresh_cluster, count)


def _growth(job: Callable[[], object], count: int) -> tuple[int, int]:
    """The process's memory after a fifth of the calls, and after all."""

    def after(calls: int) -> int:
        for _ in range(calls):
            job()
        gc.collect()
        return resident_bytes()

    return after(count // 5), after(count - count // 5)
