"""Keeps each node's taints true to its readiness and its cordon. The server gives every new node `not-ready`."""

from __future__ import annotations

from kvtest.api.core import Node
from kvtest.api.frozen import Json
from kvtest.runtime import Context, Controller

_CORDONED, _NOT_READY, _UNREACHABLE = (
    f"node.kubernetes.io/{name}" for name in ("unschedulable", "not-ready", "unreachable")
)
_ALL = "nodes"


def _true_taints(node: Node) -> list[Json]:
    readiness = {"True": [], "Unknown": [_UNREACHABLE]}.get(node.status.condition("Ready").status, [_NOT_READY])
    keys = [*readiness, _CORDONED] if node.spec.unschedulable else readiness
    ours = [{"key": key, "effect": "NoSchedule"} for key in keys]
    kept = [
        taint
        for taint in node.spec.raw.get("taints", ())
        if taint["key"] not in (_CORDONED, _NOT_READY, _UNREACHABLE) or taint["key"] in keys
    ]
    present = [{"key": taint["key"], "effect": taint["effect"]} for taint in kept]
    return kept + [taint for taint in ours if taint not in present]


def _untrue(node: Node) -> list[str]:
    return [_ALL] if _true_taints(node) != node.spec.raw.get("taints", []) else []


class NodeLifecycle(Controller):
    """One sync serves all nodes, so that a fresh cluster is whole before its first pod is scheduled."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        nodes = self.watch(Node)
        self._untrue = nodes.index(_untrue)
        nodes.on_change(self._node_changed)

    def sync(self, key: str) -> None:
        for node in self._untrue[_ALL]:
            self.client.update(Node({**node.raw, "spec": {**node.spec.raw, "taints": _true_taints(node)}}))

    def _node_changed(self, _: Node) -> None:
        if self._untrue.count(_ALL):
            self.queue.add(_ALL)
