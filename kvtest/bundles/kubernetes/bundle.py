"""The bundle's nodes, actors and mishaps."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial

from kvtest.api.core import Node, Pod
from kvtest.api.errors import UsageError
from kvtest.api.objects import Object
from kvtest.bundles.base import Mishap
from kvtest.bundles.kubernetes.factories import FACTORIES, ready_node
from kvtest.bundles.kubernetes.node_verbs import NodeVerbs
from kvtest.cluster.cluster import Cluster
from kvtest.fakes.actors.control_plane.abandoned_pods import AbandonedPods
from kvtest.fakes.actors.control_plane.census import Census, DiscoveryCensus, StoreCensus
from kvtest.fakes.actors.control_plane.disruption import DisruptionController
from kvtest.fakes.actors.control_plane.garbage_collector import GarbageCollector
from kvtest.fakes.actors.control_plane.namespaces import NamespaceController, ServiceAccountController
from kvtest.fakes.actors.control_plane.node_lifecycle import NodeLifecycle
from kvtest.fakes.actors.control_plane.scheduler import Scheduler
from kvtest.fakes.actors.control_plane.volume_binder import VolumeBinder
from kvtest.fakes.actors.control_plane.volume_provisioner import VolumeProvisioner
from kvtest.fakes.actors.control_plane.workloads.daemon_set import DaemonSetController
from kvtest.fakes.actors.control_plane.workloads.deployment import DeploymentController
from kvtest.fakes.actors.control_plane.workloads.job import JobController
from kvtest.fakes.actors.control_plane.workloads.job_cleaner import JobCleaner
from kvtest.fakes.actors.control_plane.workloads.replica_set import ReplicaSetController
from kvtest.fakes.actors.control_plane.workloads.stateful_set import StatefulSetController
from kvtest.fakes.actors.node.heartbeat import Heartbeat
from kvtest.fakes.actors.node.kubelet import Kubelet
from kvtest.fakes.apiserver import ApiServer
from kvtest.runtime.controller import Actor

_on_nodes = partial(Actor, process="simulation", role="node")
_in_control_plane = partial(Actor, process="simulation", role="control-plane")


class Kubernetes(NodeVerbs):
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
        virtual_time, machines = self.cluster.offers("virtual-clock"), self.machines
        logs = self._fake_server.logs if self._fake_server else None
        kubelet = partial(Kubelet, machines=machines, job_seconds=10 if virtual_time else 1, logs=logs)
        provisioner = partial(VolumeProvisioner, every_class=self.cluster.offers("own-controllers"))
        minor = int(self.cluster.k8s.split(".")[1])
        return [
            _on_nodes("node-lifecycle", NodeLifecycle),
            *([] if virtual_time else [_on_nodes("node-heartbeat", partial(Heartbeat, machines=machines))]),
            _on_nodes("scheduler", partial(Scheduler, fates=machines.fates)),
            _on_nodes("kubelet", kubelet),
            # With its node lifecycle controller off, as ours is, kube-controller-manager 1.29 evicts for no taint.
            _on_nodes("abandoned-pods", partial(AbandonedPods, own_cluster=self.cluster.offers("own-controllers"))),
            _on_nodes("volume-provisioner", provisioner),
            _in_control_plane("volume-binder", VolumeBinder),
            _in_control_plane("garbage-collector", lambda context: GarbageCollector(context, self._census)),
            _in_control_plane("namespace-controller", NamespaceController),
            _in_control_plane("service-account-controller", ServiceAccountController),
            _in_control_plane("disruption-controller", DisruptionController),
            _in_control_plane("deployment-controller", DeploymentController),
            _in_control_plane("replica-set-controller", ReplicaSetController),
            _in_control_plane("stateful-set-controller", StatefulSetController),
            _in_control_plane("daemon-set-controller", DaemonSetController),
            _in_control_plane("job-controller", partial(JobController, shows_verdicts=minor >= 31)),
            _in_control_plane("job-cleaner", JobCleaner),
        ]

    def mishaps(self) -> Sequence[Mishap]:
        def is_running(pod: Pod) -> bool:
            return pod.status.phase == "Running"

        def is_starting(pod: Pod) -> bool:
            return pod.status.phase == "Pending"

        def revive(node: Node) -> None:
            if node.name in self._deaths:
                self.revive_node(node)

        return [
            Mishap("pod-crash", Pod, self.crash, is_running),
            Mishap("pod-deletion", Pod, self._client.delete, lambda pod: not pod.deleting and not pod.finished),
            Mishap("pod-force-deletion", Pod, partial(self._client.delete, grace_period=0), is_running),
            Mishap("image-pull-failure", Pod, self.keep_pending, is_starting),
            Mishap("no-node-fits", Pod, self.keep_unschedulable, lambda pod: not pod.spec.node_name),
            Mishap("no-container-statuses", Pod, self.hide_container_statuses, is_starting),
            Mishap("node-death", Node, self.kill_node, lambda node: node.status.is_true("Ready"), undo=revive),
        ]

    @cached_property
    def _fake_server(self) -> ApiServer | None:
        """For the two things that its API does not offer: a pod's log to write to, and a census of kinds."""
        return self.cluster._backend.loop.server if self.cluster.offers("fake-server") else None

    @cached_property
    def _census(self) -> Census:
        return StoreCensus(self._fake_server) if self._fake_server else DiscoveryCensus()
