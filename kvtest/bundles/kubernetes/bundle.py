"""The bundle's nodes and actors."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from kvtest.api.errors import UsageError
from kvtest.api.objects import Object
from kvtest.bundles.kubernetes.factories import FACTORIES, ready_node
from kvtest.bundles.kubernetes.pod_verbs import PodVerbs
from kvtest.cluster.cluster import Cluster
from kvtest.fakes.actors.kubelet.kubelet import Kubelet
from kvtest.fakes.actors.node_lifecycle import NodeLifecycle
from kvtest.fakes.actors.scheduler import Scheduler
from kvtest.runtime.controller import Actor

_on_nodes = partial(Actor, process="simulation", role="node")


class Kubernetes(PodVerbs):
    name = "kubernetes"
    factories = FACTORIES

    def __init__(self, cluster: Cluster, nodes: int = 3) -> None:
        super().__init__(cluster)
        if not isinstance(nodes, int) or nodes < 0:
            raise UsageError(f"`nodes` is how many nodes to start with, so it cannot be {nodes!r}")
        self._first_nodes = nodes

    def objects(self) -> Sequence[Object]:
        count = self._first_nodes if self.cluster.offers("simulated-nodes") else 0
        return [ready_node(f"node{number:02}", number) for number in range(1, count + 1)]

    def actors(self) -> Sequence[Actor]:
        job_seconds = 10 if self.cluster.offers("virtual-clock") else 1
        return [
            _on_nodes("node-lifecycle", NodeLifecycle),
            _on_nodes("scheduler", partial(Scheduler, fates=self.machines.fates)),
            _on_nodes("kubelet", partial(Kubelet, machines=self.machines, job_seconds=job_seconds)),
        ]
