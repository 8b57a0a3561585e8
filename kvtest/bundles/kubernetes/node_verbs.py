"""What a test can do to nodes."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import Any

from kvtest.api.core import Node, Pod
from kvtest.api.errors import UsageError, did_you_mean
from kvtest.api.times import format_time
from kvtest.bundles.kubernetes.draining import Drain
from kvtest.bundles.kubernetes.factories import CPU, MEMORY, READY, ready_node
from kvtest.bundles.kubernetes.pod_verbs import PodVerbs
from kvtest.cluster.cluster import Cluster
from kvtest.fakes.actors.control_plane.abandoned_pods import force_delete
from kvtest.fakes.actors.fates import Fate
from kvtest.fakes.actors.node.effects import Dead

_SILENT = {"status": "Unknown", "reason": "NodeStatusUnknown", "message": "Kubelet stopped posting node status."}


class NodeVerbs(PodVerbs):
    """`node` is a Node or its name."""

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._client = cluster.client
        self._drains: dict[str, list[Drain]] = {}
        self._deaths: dict[str, Fate[Any]] = {}

    @property
    def nodes(self) -> list[str]:
        return [node.name for node in self._client.list(Node)]

    def add_node(
        self, name: str = "", *, labels: Mapping[str, str] | None = None, cpu: str = CPU, memory: str = MEMORY
    ) -> Node:
        """Returns once it takes pods."""
        self.cluster.need("simulated-nodes", "whole-cluster")
        taken = set(self.nodes)
        number = next(number for number in itertools.count(len(taken) + 1) if f"node{number:02}" not in taken)
        node = ready_node(name or f"node{number:02}", number, cpu=cpu, memory=memory)
        node.labels.update(labels or {})
        self._client.create(node)
        self.cluster.settle()
        return self._client.get(Node, node.name).copy()

    def cordon(self, node: Node | str) -> None:
        self._client.patch(self._existing(node), {"spec": {"unschedulable": True}})

    def uncordon(self, node: Node | str) -> None:
        """Also cancels its drain."""
        node = self._existing(node)
        for drain in self._drains.get(node.name, ()):
            drain.cancel()
        self._client.patch(node, {"spec": {"unschedulable": None}})

    def drain(self, node: Node | str, *, wait: bool = True, timeout: float | None = None) -> Drain:
        """Cordons the node and evicts its pods, all but DaemonSets', trying again every 5 s where that is refused."""
        __tracebackhide__ = True
        node = self._existing(node)
        self.cordon(node)
        earlier = self._drains.setdefault(node.name, [])
        for drain in earlier:
            drain.cancel()
        actor = f"drain-{node.name}" + (f"-{len(earlier) + 1}" if earlier else "")
        drain = Drain(self.cluster, self._client, node.name, actor)
        earlier.append(drain)
        if wait:
            drain.wait(timeout=timeout)
        return drain

    def kill_node(self, node: Node | str, *, delete_pods: bool = True) -> None:
        """It falls silent and unreachable. Its pods are force-deleted, or else stay as they were last reported."""
        node = self._existing(node)
        if node.name not in self._deaths:
            self._deaths[node.name] = self.decree(Dead(), Node, node)
        self._report_readiness(node, _SILENT)
        for pod in self._client.list(Pod, fields=f"spec.nodeName={node.name}") if delete_pods else ():
            force_delete(self._client, pod)

    def revive_node(self, node: Node | str) -> None:
        node = self._existing(node)
        if node.name not in self._deaths:
            raise UsageError(f"{node.name} cannot be revived, since kill_node has not been called on it")
        self._deaths.pop(node.name).release()
        self._report_readiness(node, READY)

    def _report_readiness(self, node: Node, readiness: Mapping[str, str]) -> None:
        now = format_time(self.cluster.clock.now().timestamp())
        conditions = [{"type": "Ready", **readiness, "lastTransitionTime": now}]
        self._client.patch(node, {"status": {"conditions": conditions}}, subresource="status", strategic=True)

    def _existing(self, node: Node | str) -> Node:
        self.cluster.need("whole-cluster")
        name = node if isinstance(node, str) else node.name
        if found := name and self._client.find(Node, name):
            return found
        hint = did_you_mean(name, self.nodes) or f" There are: {', '.join(self.nodes) or 'none'}."
        raise UsageError(f"there is no node {name!r}.{hint}")
