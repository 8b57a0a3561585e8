"""Plays virt-operator: it deploys the controllers, upgrades them, and writes what only KubeVirt itself may."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from kvcontrollers.actors import PROCESS, Settings, kubevirt_actors
from kvcontrollers.testing.kubevirt.admission.vmis import NAMESPACE
from kvcontrollers.updater.controller import DELAY_SECONDS
from kvtest import Cluster
from kvtest.api.errors import UsageError, WaitTimeout
from kvtest.api.frozen import Json
from kvtest.api.kubevirt import KubeVirt, KubeVirtStatus, VirtualMachine, Vmi
from kvtest.api.objects import oldest_first
from kvtest.api.wire import Caller
from kvtest.bundles.replacement import Replacement
from kvtest.runtime import Actor, Client, Condition, Conflict, Context, Controller

OPERATOR = "virt-operator"

_FIRST_DEPLOYMENT = "initial"
_NAMED_GUESTS = 10


def first_installation() -> KubeVirt:
    deployed = KubeVirtStatus(
        phase="Deployed", observed_deployment_id=_FIRST_DEPLOYMENT, target_deployment_id=_FIRST_DEPLOYMENT
    )
    deployed.outdated_virtual_machine_instance_workloads = 0
    return KubeVirt(metadata={"namespace": NAMESPACE, "name": "kubevirt"}, spec={}, status=deployed)


class VirtOperator:
    def __init__(self, cluster: Cluster, launcher_image: str, on_start: Callable[[str, Controller], None]) -> None:
        self.binary = cluster.backend.binaries.get(PROCESS)
        """KubeVirt's own virt-controller, if that is what it deploys."""
        if self.binary:
            cluster.backend.withdraw("virtual-clock", f"the real {PROCESS} keeps its own time")
        self.settings = Settings(launcher_image, DELAY_SECONDS if cluster.offers("virtual-clock") else 0.2)
        self.outdated_gauge: int | None = None
        self._on_start = on_start
        self._cluster = cluster
        self._client = Client(cluster.backend.transport, Caller(OPERATOR))
        self._upgrades = 0

    def controllers(self) -> list[Actor]:
        actors = kubevirt_actors(self.settings, self._set_gauge)
        return [replace(actor, build=partial(self._build, actor.name)) for actor in actors]

    @property
    def runs_our_controllers(self) -> bool:
        return self._cluster.offers("own-controllers") and not self.binary

    def replacement(self) -> Replacement | None:
        if not self.binary:
            return None
        from kvcontrollers.testing.kubevirt.real_controller.program import virt_controller

        return virt_controller(self.binary, lambda: self.settings.launcher_image)

    @property
    def installation(self) -> KubeVirt:
        for found in oldest_first(self._cluster.client.list(KubeVirt)):
            return found.copy()
        raise UsageError("the cluster has no KubeVirt object")

    def roll_out(self, launcher_image: str) -> str:
        self._cluster.need("own-controllers", "whole-cluster")
        self._upgrades += 1
        deployment, installation = f"upgrade-{self._upgrades}", self.installation
        image = launcher_image or f"{re.sub(r'-upgrade-[0-9]+$', '', self.settings.launcher_image)}-{deployment}"

        self._client.patch(installation, {"status": {"targetDeploymentID": deployment}}, subresource="status")
        self.settings = replace(self.settings, launcher_image=image)
        self._cluster.faults.restart(PROCESS)
        rolled_out = {"observedDeploymentID": deployment, "phase": "Deployed"}
        self._client.patch(installation, {"status": rolled_out}, subresource="status")
        return image

    def wait_for_updates(self, timeout: float | None) -> None:
        __tracebackhide__ = True
        awaited, key = deque(self._client.list(Vmi)), self.installation.key

        def all_guests_are_up_to_date() -> bool:
            while awaited and not self._is_behind(awaited[0]):
                awaited.popleft()
            if awaited:
                return False
            return self._client.get(KubeVirt, key).status.outdated_virtual_machine_instance_workloads == 0

        try:
            self._cluster.wait_until(all_guests_are_up_to_date, timeout=timeout)
        except WaitTimeout as timed_out:
            left = [vmi.key for vmi in awaited if self._is_behind(vmi)]
            more = f" and {len(left) - _NAMED_GUESTS} more" if len(left) > _NAMED_GUESTS else ""
            names = ", ".join(left[:_NAMED_GUESTS]) or "none"
            raise WaitTimeout(f"Guests still on an old launcher: {names}{more}.\n{timed_out}") from None

    def patch_guest(self, guest: Vmi | VirtualMachine, change: Json) -> Vmi:
        return self._client.patch(self._vmi_of(guest), change).copy()

    def replace_conditions(self, guest: Vmi | VirtualMachine, types: list[str], new: list[Condition]) -> Vmi:
        while True:
            vmi = self._vmi_of(guest).copy()
            vmi.status.conditions = [*(each for each in vmi.status.conditions if each.type not in types), *new]
            with suppress(Conflict):  # the nodes and the controllers write to it too
                return self._client.update(vmi).copy()

    def _build(self, name: str, context: Context) -> Controller:
        """Each start takes the settings of the latest upgrade."""
        actors = {actor.name: actor for actor in kubevirt_actors(self.settings, self._set_gauge)}
        controller = actors[name].build(context)
        self._on_start(name, controller)
        return controller

    def _set_gauge(self, count: int) -> None:
        self.outdated_gauge = count

    def _is_behind(self, earlier: Vmi) -> bool:
        vmi = self._client.find(Vmi, earlier.key)
        if vmi is None or vmi.uid != earlier.uid or vmi.final:
            return False
        return vmi.status.launcher_container_image_version != self.settings.launcher_image

    def _vmi_of(self, guest: Vmi | VirtualMachine) -> Vmi:
        self._cluster.need("own-controllers")
        return self._client.get(Vmi, f"{guest.namespace or self._cluster.namespace}/{guest.name}")
