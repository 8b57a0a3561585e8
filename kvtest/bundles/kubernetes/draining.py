"""A drain that is under way."""

from __future__ import annotations

from collections import deque
from functools import partial
from typing import TYPE_CHECKING

from kvtest.api.core import Pod
from kvtest.api.errors import WaitTimeout
from kvtest.fakes.actors.evictor import Eviction, Evictor
from kvtest.runtime import Actor, Client
from kvtest.timeline.summaries import summarise

if TYPE_CHECKING:
    from kvtest.cluster.cluster import Cluster

_MIRROR = "kubernetes.io/config.mirror"


class Drain:
    """Like `kubectl drain --ignore-daemonsets --force`, it is about the pods that were there when it began."""

    def __init__(self, cluster: Cluster, client: Client, node: str, actor: str) -> None:
        self._cluster = cluster
        self._client = client
        self._node = node
        pods = client.list(Pod, fields=f"spec.nodeName={node}")
        movable = [pod for pod in pods if pod.controller.kind != "DaemonSet" and _MIRROR not in pod.annotations]
        self._evictions = {pod.key: Eviction(pod) for pod in movable}
        self._awaited = deque(movable)
        retry_seconds = 5 if cluster.offers("virtual-clock") else 0.5
        evictor = partial(Evictor, evictions=self._evictions, retry_seconds=retry_seconds)
        cluster.start(Actor(actor, evictor, "simulation", "neighbour"))
        if movable and not cluster.backend.waiter.in_real_time:
            cluster.backend.doubts.at_end(partial(self._if_it_never_ran, cluster.backend.loop.chances))

    @property
    def done(self) -> bool:
        while self._awaited and not self._present(self._awaited[0]):
            self._awaited.popleft()
        return not self._awaited

    @property
    def refusals(self) -> dict[str, str]:
        """By pod name, why its latest eviction was refused."""
        return {each.pod.name: each.refusal for each in self._evictions.values() if each.refusal}

    def wait(self, *, timeout: float | None = None) -> None:
        """Until the pods are gone. Fails with what holds each of the others. The drain goes on even then."""
        __tracebackhide__ = True
        try:
            self._cluster.wait_until(lambda: self.done, timeout=timeout)
        except WaitTimeout:
            left = [found for pod in self._awaited if (found := self._present(pod))]
            lines = [f"  {pod}: {self._evictions[pod.key].refusal or summarise(pod)}" for pod in left]
            raise WaitTimeout("\n".join([f"The drain of {self._node} is blocked by:", *lines])) from None

    def cancel(self) -> None:
        """Evicts no more. The node stays cordoned."""
        for eviction in self._evictions.values():
            eviction.wanted = False

    def _if_it_never_ran(self, chances_at_start: int) -> str:
        backend, is_wanted = self._cluster.backend, any(each.wanted for each in self._evictions.values())
        if not is_wanted or backend.waiter.in_real_time or backend.loop.chances != chances_at_start:
            return ""
        return f"The drain of {self._node} never ran. Call its wait(), or cluster.settle(), before you assert."

    def _present(self, pod: Pod) -> Pod | None:
        found = self._client.find(Pod, pod.key)
        return found if found and found.uid == pod.uid else None
