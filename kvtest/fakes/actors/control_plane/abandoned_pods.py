"""Deletes the pods that their node no longer wants: it has a `NoExecute` taint, or does not exist at all."""

from __future__ import annotations

import math
from contextlib import suppress

from kvtest.api.core import Node, Pod
from kvtest.api.errors import NotFound
from kvtest.api.frozen import Json
from kvtest.fakes.actors.control_plane.scheduler.constraints import covers
from kvtest.fakes.actors.node.kubelet import node_of
from kvtest.runtime import Client, Context, Controller
from kvtest.runtime.clock import steady

_QUARANTINE_SECONDS = 60
"""How long a node may be missing, in case it is only late."""


def _evicting_taints(node: Node) -> list[Json]:
    return [taint for taint in node.spec.raw.get("taints", ()) if taint["effect"] == "NoExecute"]


def _seconds_tolerated(pod: Pod, taint: Json) -> float:
    matching = [each for each in pod.spec.raw.get("tolerations", ()) if covers(each, taint)]
    return float(matching[0].get("tolerationSeconds", math.inf)) if matching else 0


class AbandonedPods(Controller):
    workers = 1

    def __init__(self, context: Context, *, own_cluster: bool) -> None:
        """On somebody else's cluster, the pods of missing nodes are not ours to delete."""
        super().__init__(context)
        self._quarantine = _QUARANTINE_SECONDS if own_cluster else math.inf
        self._noticed: dict[str, tuple[str, float]] = {}  # by key: which pod it was, and when
        self._pods = self.watch(Pod)
        self._nodes = self.watch(Node)
        self._pods_on = self._pods.index(node_of)
        self._pods.on_change(self._pod_changed)
        self._nodes.on_change(self._node_changed)

    def sync(self, key: str) -> None:
        pod = self._pods.get(key)
        if pod is None or (patience := self._patience_with(pod)) == math.inf:
            self._noticed.pop(key, None)
            return
        if key not in self._noticed or self._noticed[key][0] != pod.uid:
            self._noticed[key] = (pod.uid, steady(self.clock).now())
        if (due := self._noticed[key][1] + patience) > steady(self.clock).now():
            self.queue.add_at_steady(key, due)
        elif self._nodes.get(pod.spec.node_name):
            self.client.delete(pod)
        elif not self.client.find(Node, pod.spec.node_name):
            force_delete(self.client, pod)

    def _patience_with(self, pod: Pod) -> float:
        if not pod.spec.node_name or pod.metadata.deletion_grace_period_seconds == 0:
            return math.inf
        node = self._nodes.get(pod.spec.node_name)
        if node is None:
            return self._quarantine
        taints = [] if pod.deleting else _evicting_taints(node)
        return min((_seconds_tolerated(pod, taint) for taint in taints), default=math.inf)

    def _pod_changed(self, pod: Pod) -> None:
        if pod.key in self._noticed or self._patience_with(pod) < math.inf:
            self.enqueue(pod)

    def _node_changed(self, node: Node) -> None:
        for pod in self._pods_on[node.name]:
            self._pod_changed(pod)


def force_delete(client: Client, pod: Pod) -> None:
    """For a pod whose kubelet will never confirm."""
    with suppress(NotFound):
        if pod.metadata.finalizers and not pod.finished:  # it will linger, and must not seem to run
            client.patch(pod, {"status": {"phase": "Failed"}}, subresource="status")
        client.delete(pod, grace_period=0)
