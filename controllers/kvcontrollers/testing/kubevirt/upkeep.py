"""What an administrator does to KubeVirt and to its running guests, in one line each."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Literal

from kvcontrollers.actors import PROCESS, Settings, kubevirt_actors
from kvcontrollers.testing.kubevirt.invariants.upkeep import UPDATER, BatchRule
from kvcontrollers.testing.kubevirt.nodes import KubeVirtNodes
from kvcontrollers.updater.controller import DELAY_SECONDS
from kvcontrollers.updater.standing import CPU_CHANGE, MEMORY_CHANGE
from kvtest.api.errors import UsageError, WaitTimeout, did_you_mean
from kvtest.api.kubevirt import KubeVirt, KubeVirtSpec, VirtualMachine, Vmi
from kvtest.api.objects import oldest_first
from kvtest.api.times import format_time, parse_duration
from kvtest.api.wire import Caller
from kvtest.cluster.cluster import backend_of
from kvtest.cluster.needs import Lacking
from kvtest.runtime import Actor, Client, Condition, Conflict, Context, Controller

if TYPE_CHECKING:
    from kvtest import Cluster

OPERATOR = "virt-operator"
"""Under whose name the verbs write what only KubeVirt may."""

_METHODS = ("LiveMigrate", "Evict")
_EVICTION_STRATEGIES = ("None", "LiveMigrate", "LiveMigrateIfPossible", "External")
_HOT_PLUGS = {"cpu": CPU_CHANGE, "memory": MEMORY_CHANGE}
_NAMED_GUESTS = 10


class KubeVirtUpkeep(KubeVirtNodes):
    def __init__(self, cluster: Cluster, launcher_image: str) -> None:
        super().__init__(cluster)
        self.settings = Settings(launcher_image, DELAY_SECONDS if cluster.offers("virtual-clock") else 0.2)
        self.outdated_gauge: int | None = None
        """The metric `kubevirt_vmi_number_of_outdated`, once the updater has set it."""
        self._operator = Client(backend_of(cluster).transport, Caller(OPERATOR))
        self._upgrades = 0
        self._batches = BatchRule(self._now)

    def actors(self) -> Sequence[Actor]:
        controllers = kubevirt_actors(self.settings, self._set_gauge)
        return [*super().actors(), *(replace(each, build=partial(self._build, each.name)) for each in controllers)]

    @property
    def installation(self) -> KubeVirt:
        """The KubeVirt object as it is now."""
        for found in oldest_first(self.cluster.client.list(KubeVirt)):
            return found.copy()
        raise UsageError("the cluster has no KubeVirt object")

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
            chosen = [_one_of(_METHODS, method, "update method") for method in methods]
            spec.raw.setdefault("workloadUpdateStrategy", {})["workloadUpdateMethods"] = chosen
        if batch_interval is not None:
            updates.batch_eviction_interval = _duration(batch_interval)
        limits.parallel_migrations_per_cluster = migrations_per_cluster
        limits.parallel_outbound_migrations_per_node = migrations_per_node
        if eviction_strategy is not None:
            spec.configuration.eviction_strategy = _one_of(_EVICTION_STRATEGIES, eviction_strategy, "eviction strategy")
        return self.cluster.client.patch(self.installation, {"spec": spec.raw}).copy()

    def upgrade(self, launcher_image: str = "", *, wait: bool = True, timeout: float | None = None) -> str:
        """Rolls out controllers that use a new launcher image, by default a made-up one, and returns that image.

        If update methods are configured, it waits until every guest has been moved or stopped and none is counted.
        """
        __tracebackhide__ = True
        self.cluster.need("own-controllers", "whole-cluster")
        self._upgrades += 1
        deployment, installation = f"upgrade-{self._upgrades}", self.installation
        image = launcher_image or f"{re.sub(r'-upgrade-[0-9]+$', '', self.settings.launcher_image)}-{deployment}"

        self._operator.patch(installation, {"status": {"targetDeploymentID": deployment}}, subresource="status")
        self.settings = replace(self.settings, launcher_image=image)
        self.cluster.faults.restart(PROCESS)
        rolled_out = {"observedDeploymentID": deployment, "phase": "Deployed"}
        self._operator.patch(installation, {"status": rolled_out}, subresource="status")
        if wait and installation.spec.workload_update_strategy.workload_update_methods:
            self.wait_for_updates(timeout=timeout)
        return image

    def wait_for_updates(self, *, timeout: float | None = None) -> None:
        """Until each present guest has the present launcher or has ended, and the count is zero."""
        __tracebackhide__ = True
        awaited, key = deque(self._operator.list(Vmi)), self.installation.key

        def all_guests_are_up_to_date() -> bool:
            while awaited and not self._is_behind(awaited[0]):
                awaited.popleft()
            if awaited:
                return False
            return self._operator.get(KubeVirt, key).status.outdated_virtual_machine_instance_workloads == 0

        try:
            self.cluster.wait_until(all_guests_are_up_to_date, timeout=timeout)
        except WaitTimeout as timed_out:
            left = [vmi.key for vmi in awaited if self._is_behind(vmi)]
            more = f" and {len(left) - _NAMED_GUESTS} more" if len(left) > _NAMED_GUESTS else ""
            names = ", ".join(left[:_NAMED_GUESTS]) or "none"
            raise WaitTimeout(f"Guests still on an old launcher: {names}{more}.\n{timed_out}") from None

    def hot_plug(self, vmi: Vmi | VirtualMachine, resource: Literal["cpu", "memory"] = "cpu") -> Vmi:
        """Gives a running guest the condition with which KubeVirt asks for a larger launcher. Its spec stays."""
        change = Condition({"lastProbeTime": None}, type=_HOT_PLUGS[_one_of(list(_HOT_PLUGS), resource, "resource")])
        change.status, change.last_transition_time = "True", format_time(self._now())
        return self._replace_conditions(vmi, [change.type], [change])

    def withdraw_hot_plug(self, vmi: Vmi | VirtualMachine) -> Vmi:
        """Takes back the changes that are pending."""
        return self._replace_conditions(vmi, list(_HOT_PLUGS.values()), [])

    def change_eviction_strategy(self, vmi: Vmi | VirtualMachine, strategy: str) -> Vmi:
        """Edits the spec of a VMI, which admission lets only KubeVirt itself do."""
        change = {"spec": {"evictionStrategy": _one_of(_EVICTION_STRATEGIES, strategy, "eviction strategy")}}
        return self._operator.patch(self._vmi_of(vmi), change).copy()

    def need_version_before(self, version: str, reason: str) -> None:
        """Skips the test where the cluster runs KubeVirt's own controllers, at this version (`"1.6"`) or later."""
        if self.cluster.offers("own-controllers"):
            return
        found = self.installation.status.raw.get("observedKubeVirtVersion") or "of an unknown version"
        if not (release := _release(found)) or release >= _release(version):
            raise Lacking(f"needs KubeVirt before v{version}, since {reason}; the cluster has KubeVirt {found}")

    def _build(self, name: str, context: Context) -> Controller:
        """Each start takes the settings of the latest upgrade."""
        actors = {actor.name: actor for actor in kubevirt_actors(self.settings, self._set_gauge)}
        controller = actors[name].build(context)
        if name == UPDATER:
            self._batches.follow(controller)
        return controller

    def _now(self) -> float:
        return self.cluster.clock.now().timestamp()

    def _set_gauge(self, count: int) -> None:
        self.outdated_gauge = count

    def _is_behind(self, earlier: Vmi) -> bool:
        vmi = self._operator.find(Vmi, earlier.key)
        if vmi is None or vmi.uid != earlier.uid or vmi.final:
            return False
        return vmi.status.launcher_container_image_version != self.settings.launcher_image

    def _vmi_of(self, guest: Vmi | VirtualMachine) -> Vmi:
        self.cluster.need("own-controllers")
        return self._operator.get(Vmi, f"{guest.namespace or self.cluster.namespace}/{guest.name}")

    def _replace_conditions(self, guest: Vmi | VirtualMachine, types: list[str], new: list[Condition]) -> Vmi:
        while True:
            vmi = self._vmi_of(guest).copy()
            vmi.status.conditions = [*(each for each in vmi.status.conditions if each.type not in types), *new]
            with suppress(Conflict):  # the nodes and the controllers write to it too
                return self._operator.update(vmi).copy()


def _one_of(known: Sequence[str], value: str, what: str) -> str:
    if value not in known:
        hint = did_you_mean(str(value), known) or f" There are: {', '.join(known)}."
        raise UsageError(f"there is no {what} {value!r}.{hint}")
    return value


def _duration(text: str) -> str:
    try:
        parse_duration(str(text))
    except ValueError as error:
        raise UsageError(f"batch_interval: {error}") from None
    return str(text)


def _release(version: str) -> tuple[int, ...]:
    found = re.match(r"v?([0-9]+)\.([0-9]+)", version)
    return tuple(map(int, found.groups())) if found else ()
