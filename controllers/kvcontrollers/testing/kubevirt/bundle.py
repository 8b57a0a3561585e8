"""The `kubevirt` bundle: our controllers, with KubeVirt's CRDs, admission and simulated virt-handlers around them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Literal

from kvcontrollers.actors import LAUNCHER_IMAGE, PROCESS, Settings
from kvcontrollers.api.cdi import DataVolume
from kvcontrollers.api.instancetype import KINDS as INSTANCETYPE_KINDS
from kvcontrollers.testing.cdi.actors import cdi_actors
from kvcontrollers.testing.cdi.admission import data_volume_webhook
from kvcontrollers.testing.cdi.crds import data_volume_crd
from kvcontrollers.testing.cdi.factories import data_volume
from kvcontrollers.testing.kubevirt import fates
from kvcontrollers.testing.kubevirt.admission.evictions import EvictionAdmission
from kvcontrollers.testing.kubevirt.admission.vmis import NAMESPACE, Admission
from kvcontrollers.testing.kubevirt.admission.vms import vm_webhooks
from kvcontrollers.testing.kubevirt.arguments import (
    EVICTION_STRATEGIES,
    UPDATE_METHODS,
    batch_duration,
    one_of,
    release_of,
)
from kvcontrollers.testing.kubevirt.crds import kubevirt_crds
from kvcontrollers.testing.kubevirt.factories import instancetype, migration, preference, vm, vmi
from kvcontrollers.testing.kubevirt.invariants.all import kubevirt_invariants
from kvcontrollers.testing.kubevirt.invariants.syncs import Syncs
from kvcontrollers.testing.kubevirt.styles import STYLES
from kvcontrollers.testing.kubevirt.virt_api.client import Subresources
from kvcontrollers.testing.kubevirt.virt_api.group import VIRT_API, default_grant, subresources
from kvcontrollers.testing.kubevirt.virt_handler.actors import node_actors
from kvcontrollers.testing.kubevirt.virt_handler.domain import Commands
from kvcontrollers.testing.kubevirt.virt_handler.guest import Guest
from kvcontrollers.testing.kubevirt.virt_operator import OPERATOR, VirtOperator, first_installation
from kvcontrollers.testing.roles import shipped_roles
from kvcontrollers.updater.categories import CPU_CHANGE, MEMORY_CHANGE
from kvtest.api.core import CustomResourceDefinition, Namespace, Pod
from kvtest.api.kubevirt import KubeVirt, KubeVirtSpec, Label, Migration, VirtualMachine, Vmi
from kvtest.api.objects import oldest_first
from kvtest.api.syntax.times import format_time
from kvtest.api.wire import Caller
from kvtest.bundles.base import Bundle, Mishap
from kvtest.cluster.bundle_parts import actors_of
from kvtest.cluster.needs import Lacking
from kvtest.runtime import Actor, Client, Condition

if TYPE_CHECKING:
    from kvtest import ApiGroup, Cluster, Invariant, Webhook
    from kvtest.api.frozen import Json
    from kvtest.bundles.replacement import Replacement
    from kvtest.runtime import Object

_HOT_PLUGS = {"cpu": CPU_CHANGE, "memory": MEMORY_CHANGE}


class KubeVirtBundle(Bundle):
    """`admission_refusals=False` lets through what virt-api would refuse or undo, and `admission_defaults=False`
    stores objects just as they are sent. Both serve to reach the branches of a controller that admission shields.

    Each verb for guests returns a `Fate`, which holds for present and future guests until it is released. `vmis` is a
    VMI, its VirtualMachine, a label selector or a predicate. Without it, all guests are meant. The verbs for launcher
    pods as pods are those of `cluster.kubernetes`.
    """

    name = "kubevirt"
    requires = ("kubernetes",)
    views = (DataVolume, *INSTANCETYPE_KINDS)
    styles = STYLES
    factories: ClassVar[Mapping[str, Callable[..., Object]]] = {
        "vmi": vmi,
        "vm": vm,
        "migration": migration,
        "instancetype": instancetype,
        "preference": preference,
        "data_volume": data_volume,
    }

    TARGET_PODS = Label.MIGRATION_UID
    """A label selector for the target pods of all migrations."""

    def __init__(
        self,
        cluster: Cluster,
        *,
        launcher_image: str = LAUNCHER_IMAGE,
        admission_refusals: bool = True,
        admission_defaults: bool = True,
    ) -> None:
        super().__init__(cluster)
        self._syncs = Syncs(cluster)
        self._operator = VirtOperator(cluster, launcher_image, self._syncs.follow)
        self._subresources = Subresources(cluster)
        self._refusals = admission_refusals
        self._defaults = admission_defaults

    @classmethod
    def crds(cls) -> Sequence[Json]:
        return *kubevirt_crds(), data_volume_crd()

    @classmethod
    def is_deployed(cls, client: Client) -> bool:
        """KubeVirt runs without CDI too."""
        is_defined = all(client.find(CustomResourceDefinition, crd["metadata"]["name"]) for crd in kubevirt_crds())
        return is_defined and any(found.status.phase == "Deployed" for found in client.list(KubeVirt))

    def objects(self) -> Sequence[Object]:
        return [*super().objects(), Namespace(metadata={"name": NAMESPACE}), first_installation(), *default_grant()]

    def roles(self) -> Sequence[Json]:
        return shipped_roles("kubevirt")

    def webhooks(self, client: Client) -> Sequence[Webhook]:
        components = {
            client.caller.username,
            OPERATOR,
            VIRT_API,
            *(actor.caller().username for actor in actors_of(self)),
        }
        return [
            *Admission(client, self._now, components, defaults=self._defaults, refusals=self._refusals).webhooks(),
            *EvictionAdmission(client, marks=self._defaults, refusals=self._refusals).webhooks(),
            *vm_webhooks(client, defaults=self._defaults, refusals=self._refusals),
            data_volume_webhook(client),
        ]

    def api_groups(self, client: Client) -> Sequence[ApiGroup]:
        machines = self.cluster.kubernetes.machines
        handler = Commands(Client(client.transport, Caller("virt-handler")), machines, self._now)
        self.cluster.backend.replies.simulated.add(VIRT_API)  # what it is warned of goes no further, as in KubeVirt
        return [subresources(client, handler, self.cluster.k8s)]

    def actors(self) -> Sequence[Actor]:
        return [*node_actors(self.cluster, self.is_deployed), *self._operator.controllers(), *cdi_actors(self.cluster)]

    def invariants(self) -> Sequence[Invariant]:
        """They rely on admission's defaults, and on seeing the cluster just as a write left it, as on the fake."""
        if not (self._defaults and self.cluster.offers("fake-server")):
            return ()
        components = {f"{self.name}-admission", OPERATOR, VIRT_API, PROCESS, *(actor.name for actor in actors_of(self))}
        return kubevirt_invariants(self.cluster, self._operator, self._syncs, components, refusals=self._refusals)

    def mishaps(self) -> Sequence[Mishap]:
        return fates.mishaps(self)

    def _replacement(self) -> Replacement | None:
        return self._operator.replacement()

    # What an administrator sees and does

    @property
    def installation(self) -> KubeVirt:
        """The KubeVirt object as it is now."""
        return self._operator.installation

    @property
    def settings(self) -> Settings:
        """Those with which the controllers start."""
        return self._operator.settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self._operator.settings = settings

    @property
    def outdated_gauge(self) -> int | None:
        """The metric `kubevirt_vmi_number_of_outdated`, once the updater has set it."""
        return self._operator.outdated_gauge

    @outdated_gauge.setter
    def outdated_gauge(self, count: int | None) -> None:
        self._operator.outdated_gauge = count

    def configure(
        self,
        *,
        update_methods: Sequence[str] | None = None,
        batch_size: int | None = None,
        batch_interval: str | None = None,
        eviction_strategy: str | None = None,
        migrations_per_cluster: int | None = None,
        migrations_per_node: int | None = None,
    ) -> KubeVirt:
        """Sets these fields of the KubeVirt object, and leaves the others. `batch_interval` is like `"1m30s"`."""
        self.cluster.need("whole-cluster")
        spec = KubeVirtSpec()
        updates, limits = spec.workload_update_strategy, spec.configuration.migrations
        updates.batch_eviction_size = batch_size
        if update_methods is not None:
            methods = [update_methods] if isinstance(update_methods, str) else update_methods
            chosen = [one_of(UPDATE_METHODS, method, "update method") for method in methods]
            spec.raw.setdefault("workloadUpdateStrategy", {})["workloadUpdateMethods"] = chosen
        if batch_interval is not None:
            updates.batch_eviction_interval = batch_duration(batch_interval)
        limits.parallel_migrations_per_cluster = migrations_per_cluster
        limits.parallel_outbound_migrations_per_node = migrations_per_node
        if eviction_strategy is not None:
            spec.configuration.eviction_strategy = one_of(EVICTION_STRATEGIES, eviction_strategy, "eviction strategy")
        return self.cluster.client.patch(self.installation, {"spec": spec.raw}).copy()

    def upgrade(self, launcher_image: str = "", *, wait: bool = True, timeout: float | None = None) -> str:
        """Rolls out controllers that use a new launcher image, by default a made-up one, and returns that image.

        If update methods are configured, it waits until every guest has been moved or stopped and none is counted.
        """
        __tracebackhide__ = True
        image = self._operator.roll_out(launcher_image)
        if wait and self.installation.spec.workload_update_strategy.workload_update_methods:
            self.wait_for_updates(timeout=timeout)
        return image

    def wait_for_updates(self, *, timeout: float | None = None) -> None:
        """Until each present guest has the present launcher or has ended, and the count is zero."""
        __tracebackhide__ = True
        self._operator.wait_for_updates(timeout)

    def hot_plug(self, vmi: Vmi | VirtualMachine, resource: Literal["cpu", "memory"] = "cpu") -> Vmi:
        """Gives a running guest the condition with which KubeVirt asks for a larger launcher. Its spec stays."""
        change = Condition({"lastProbeTime": None}, type=_HOT_PLUGS[one_of(list(_HOT_PLUGS), resource, "resource")])
        change.status, change.last_transition_time = "True", format_time(self._now())
        return self._operator.replace_conditions(vmi, [change.type], [change])

    def withdraw_hot_plug(self, vmi: Vmi | VirtualMachine) -> Vmi:
        """Takes back the changes that are pending."""
        return self._operator.replace_conditions(vmi, list(_HOT_PLUGS.values()), [])

    def change_eviction_strategy(self, vmi: Vmi | VirtualMachine, strategy: str) -> Vmi:
        """Edits the spec of a VMI, which admission lets only KubeVirt itself do."""
        change = {"spec": {"evictionStrategy": one_of(EVICTION_STRATEGIES, strategy, "eviction strategy")}}
        return self._operator.patch_guest(vmi, change)

    def need_version_before(self, version: str, reason: str) -> None:
        """Skips the test where the cluster runs KubeVirt's own controllers, at this version (`"1.6"`) or later."""
        if self._operator.runs_our_controllers:
            return
        found = self.installation.status.raw.get("observedKubeVirtVersion") or "of an unknown version"
        if not (release := release_of(found)) or release >= release_of(version):
            raise Lacking(f"needs KubeVirt before v{version}, since {reason}; the cluster has KubeVirt {found}")

    def need_our_controllers(self, reason: str) -> None:
        """Skips the test where KubeVirt's own virt-controller runs, of whatever version."""
        if not self._operator.runs_our_controllers:
            raise Lacking(f"needs our controllers rather than KubeVirt's own, since {reason}")

    # What virtctl does. Each returns once virt-api has accepted the call, and raises its refusal as an `ApiError`.

    def start(self, vm: VirtualMachine, *, paused: bool = False) -> None:
        self._subresources.put_vm(vm, "start", paused=paused)

    def stop(self, vm: VirtualMachine, *, grace_period: int | None = None) -> None:
        self._subresources.put_vm(vm, "stop", gracePeriod=grace_period)

    def restart(self, vm: VirtualMachine, *, force: bool = False) -> None:
        self._subresources.put_vm(vm, "restart", gracePeriodSeconds=0 if force else None)

    def migrate(self, vm: VirtualMachine, *, node_selector: Mapping[str, str] | None = None) -> Migration:
        """Returns the new migration. `node_selector` narrows the choice of its target."""
        return self._subresources.migrate(vm, node_selector)

    def pause(self, vmi: Vmi | VirtualMachine) -> None:
        self._subresources.put_vmi(vmi, "pause")

    def unpause(self, vmi: Vmi | VirtualMachine) -> None:
        self._subresources.put_vmi(vmi, "unpause")

    def cancel_evacuation(self, vmi: Vmi | VirtualMachine) -> None:
        """Takes away the mark that an eviction left. A migration that has been created goes on."""
        self._subresources.cancel_evacuation(vmi)

    def guest_os_info(self, vmi: Vmi | VirtualMachine) -> Json:
        """What the guest's agent says."""
        return self._subresources.guest_os_info(vmi)

    def version(self) -> str:
        """virt-api's, such as `v1.9.0`."""
        return self._subresources.version()

    # Guests and their launchers

    def launcher_pod(self, vmi: Vmi) -> Pod:
        """The pod on the VMI's present node. Waits until the VMI has one."""
        __tracebackhide__ = True
        vmi = self.cluster.wait_for(vmi, lambda vmi: vmi.status.node_name)
        pods = self.cluster.list(Pod, f"{Label.CREATED_BY}={vmi.uid}", namespace=vmi.namespace)
        launcher = Guest(vmi, pods, 0).launcher
        if launcher is None:
            raise AssertionError(f"{vmi} has no launcher pod on {vmi.status.node_name}")
        return launcher

    def target_pod(self, migration: Migration) -> Pod:
        """The migration's target. Waits until it has one."""
        __tracebackhide__ = True

        def target_pods() -> list[Pod]:
            return self.cluster.list(Pod, f"{Label.MIGRATION_UID}={migration.uid}", namespace=migration.namespace)

        return oldest_first(self.cluster.wait_until(target_pods))[0]

    # What befalls guests and disks

    hold_handler = fates.hold_handler
    hold_transfer = fates.hold_transfer
    fail_transfer = fates.fail_transfer
    fail_memory_hotplug = fates.fail_memory_hotplug
    crash_guest = fates.crash_guest
    shut_down_guest = fates.shut_down_guest
    ignore_shutdown = fates.ignore_shutdown
    disconnect_agent = fates.disconnect_agent
    linger = fates.linger
    crash_compute = fates.crash_compute
    hold_import = fates.hold_import
    fail_import = fates.fail_import

    def _now(self) -> float:
        return self.cluster.clock.now().timestamp()
