"""The bundle's simulated nodes and control plane."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from kvtest.fakes.actors.control_plane.abandoned_pods import AbandonedPods
from kvtest.fakes.actors.control_plane.disruption import DisruptionController
from kvtest.fakes.actors.control_plane.garbage_collector import GarbageCollector
from kvtest.fakes.actors.control_plane.namespaces import NamespaceController, ServiceAccountController
from kvtest.fakes.actors.control_plane.node_lifecycle import NodeLifecycle
from kvtest.fakes.actors.control_plane.on_demand import OnDemand
from kvtest.fakes.actors.control_plane.resource_quota import ResourceQuotaController
from kvtest.fakes.actors.control_plane.scheduler.claims import ClaimAwareScheduler
from kvtest.fakes.actors.control_plane.volume_binder import VolumeBinder
from kvtest.fakes.actors.control_plane.volume_provisioner import VolumeProvisioner
from kvtest.fakes.actors.control_plane.watched_kinds import ServedKinds, StoredKinds, WatchedKinds
from kvtest.fakes.actors.control_plane.workloads.daemon_set import DaemonSetController
from kvtest.fakes.actors.control_plane.workloads.deployment import DeploymentController
from kvtest.fakes.actors.control_plane.workloads.job import JobController
from kvtest.fakes.actors.control_plane.workloads.job_cleaner import JobCleaner
from kvtest.fakes.actors.control_plane.workloads.replica_set import ReplicaSetController
from kvtest.fakes.actors.control_plane.workloads.stateful_set import StatefulSetController
from kvtest.fakes.actors.node.heartbeat import Heartbeat
from kvtest.fakes.actors.node.kubelet import Kubelet
from kvtest.fakes.actors.node.machines import Machines
from kvtest.fakes.apiserver import ApiServer
from kvtest.runtime.controller import Actor, Context, Controller

if TYPE_CHECKING:
    from kvtest.cluster.cluster import Cluster

_on_nodes = partial(Actor, process="simulation", role="node")
_in_control_plane = partial(Actor, process="simulation", role="control-plane")
_DRAW_APART = frozenset({"endpoints-controller", "endpoint-slice-controller", "volume-binder", "disruption-controller"})
"""Released seeds and replay tokens date from when these created nothing, not even events."""


def _complete_parts(minor: int) -> tuple[Callable[..., Kubelet], list[Actor]]:
    """The kubelet and the further actors of `complete=True`."""
    from kvtest.fakes.actors.control_plane.network.load_balancer import LoadBalancer
    from kvtest.fakes.actors.control_plane.root_ca import RootCaPublisher
    from kvtest.fakes.actors.node.complete_kubelet import CompleteKubelet

    # The real kube-controller-manager is run without either, so these two go with the simulated nodes.
    extras = [
        _on_nodes("load-balancer", LoadBalancer, component="service-controller"),
        _on_nodes("root-ca-publisher", RootCaPublisher, housekeeper=True),
    ]
    return partial(CompleteKubelet, minor=minor), extras


def _endpoints(context: Context, minor: int) -> Controller:
    from kvtest.fakes.actors.control_plane.network.endpoints import EndpointsController

    return EndpointsController(context, minor)


def _endpoint_slices(context: Context) -> Controller:
    from kvtest.fakes.actors.control_plane.network.endpoint_slices import EndpointSliceController

    return EndpointSliceController(context)


class Simulation:
    def __init__(self, cluster: Cluster, machines: Machines, *, complete: bool) -> None:
        self._cluster = cluster
        self._machines = machines
        self._complete = complete
        if self._fake_server:
            self._fake_server.draw_apart(_DRAW_APART)

    def actors(self) -> Sequence[Actor]:
        virtual_time, machines = self._cluster.offers("virtual-clock"), self._machines
        logs = self._fake_server.logs if self._fake_server else None
        minor = int(self._cluster.k8s.split(".")[1])
        kubelet, extras = _complete_parts(minor) if self._complete else (Kubelet, [])
        minded = None if self._complete else machines.waiting_for_claims
        kubelet = partial(kubelet, machines=machines, job_seconds=10 if virtual_time else 1, logs=logs)
        provisioner = partial(VolumeProvisioner, every_class=self._cluster.offers("own-controllers"))
        return [
            _on_nodes("node-lifecycle", NodeLifecycle, housekeeper=True),
            *([] if self._fake_server else [_on_nodes("node-heartbeat", partial(Heartbeat, machines=machines))]),
            _on_nodes("scheduler", partial(ClaimAwareScheduler, fates=machines.fates, only=minded)),
            _on_nodes("kubelet", kubelet),
            # With its node lifecycle controller off, as ours is, kube-controller-manager 1.29 evicts for no taint.
            _on_nodes("abandoned-pods", partial(AbandonedPods, own_cluster=self._cluster.offers("own-controllers"))),
            _on_nodes("volume-provisioner", provisioner),
            _in_control_plane("volume-binder", VolumeBinder),
            _in_control_plane("garbage-collector", lambda context: GarbageCollector(context, self._watched_kinds)),
            _in_control_plane("namespace-controller", NamespaceController),
            _in_control_plane("service-account-controller", ServiceAccountController, housekeeper=True),
            _in_control_plane("disruption-controller", DisruptionController),
            _in_control_plane("deployment-controller", DeploymentController),
            _in_control_plane("replica-set-controller", ReplicaSetController),
            _in_control_plane("stateful-set-controller", StatefulSetController),
            _in_control_plane("daemon-set-controller", DaemonSetController),
            _in_control_plane("job-controller", partial(JobController, shows_verdicts=minor >= 31)),
            _in_control_plane("job-cleaner", JobCleaner),
            _in_control_plane("resource-quota-controller", ResourceQuotaController),
            self._on_demand("endpoints-controller", "Service", partial(_endpoints, minor=minor)),
            self._on_demand("endpoint-slice-controller", "Service", _endpoint_slices),
            self._on_demand("cron-job-controller", "CronJob", partial(self._cron_jobs, minor=minor)),
            *extras,
        ]

    def _on_demand(self, name: str, kind: str, build: Callable[[Context], Controller]) -> Actor:
        def build_when_needed(context: Context) -> Controller:
            kinds = self._watched_kinds
            return OnDemand(context, kinds, kind, build) if isinstance(kinds, StoredKinds) else build(context)

        return _in_control_plane(name, build_when_needed)

    def _cron_jobs(self, context: Context, minor: int) -> Controller:
        from kvtest.fakes.actors.control_plane.workloads.cron_job import CronJobController

        is_held = self._cluster.backend.loop.holds_schedules if self._fake_server else lambda: False
        return CronJobController(context, minor, is_held)

    @cached_property
    def _fake_server(self) -> ApiServer | None:
        """For the two things that its API does not offer: a pod's log to write to, and the kinds that it has stored."""
        return self._cluster.backend.fake_server

    @cached_property
    def _watched_kinds(self) -> WatchedKinds:
        return StoredKinds(self._fake_server) if self._fake_server else ServedKinds()
