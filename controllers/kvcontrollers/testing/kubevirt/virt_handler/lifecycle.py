"""What a node reports of a guest that stays where it is: its start, its conditions, and its end."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from kvcontrollers.testing.kubevirt.virt_handler.domain import AGENT_CONNECTED, PAUSED, report_agent, report_pause
from kvcontrollers.testing.kubevirt.virt_handler.effects import GuestStop, IgnoredShutdown, NoGuestAgent, Step
from kvcontrollers.testing.kubevirt.virt_handler.guest import Guest, Write, exit_code, is_going_down, runs
from kvcontrollers.testing.kubevirt.virt_handler.interfaces import report_interfaces
from kvcontrollers.testing.kubevirt.virt_handler.migratability import Migratability, pruned
from kvcontrollers.vm.requests import START, stop_of
from kvtest.api.core import Node, PersistentVolumeClaim, Pod
from kvtest.api.kubevirt import KubeVirt, VirtualMachine, Vmi, VmiPhase
from kvtest.api.objects import Condition, join_key, oldest_first
from kvtest.api.syntax.times import parse_time
from kvtest.api.views import Untyped
from kvtest.fakes.actors.fates import Fates
from kvtest.runtime import Client, Informer

_DEFAULT_GRACE_SECONDS = 30
_RESTART_SECONDS = 2


class Lifecycle:
    def __init__(
        self,
        client: Client,
        nodes: Informer[Node],
        fates: Fates,
        has_come: Callable[[Vmi, float], bool],
        in_real_time: Callable[[], bool],
    ) -> None:
        """`has_come` says whether a time has come, and if not, has that VMI looked at again then."""
        self._client = client
        self._nodes = nodes
        self._fates = fates
        self._has_come = has_come
        self._in_real_time = in_real_time
        self._agentless: set[str] = set()  # the UIDs of the guests whose agents a fate has kept away

    def next_write(self, guest: Guest) -> Write | None:
        launcher, phase = guest.launcher, guest.vmi.status.phase
        if launcher is None:  # it is for the VMI controller to report a pod that has vanished
            return None
        if phase == VmiPhase.SCHEDULED and is_going_down(launcher):
            return _stop(guest, crashed=True)
        if phase == VmiPhase.SCHEDULED and runs(launcher) and not guest.vmi.deleting:
            return self._start(guest)
        if phase == VmiPhase.RUNNING:
            return self._stop_if_due(guest, launcher) or self._reassess(guest) or self._follow_agent(guest)
        return None

    def _start(self, guest: Guest) -> Write:
        vmi = guest.draft()
        vmi.status.enter(VmiPhase.RUNNING, guest.now)
        migratability = self._migratability(vmi)
        vmi.status.set_condition(Condition(migratability.condition()))
        vmi.status.migration_method = migratability.method()
        report_interfaces(vmi, guest.launcher)
        report_agent(vmi, self._has_agent(guest.vmi), guest.now)
        report_pause(vmi, vmi.spec.raw.get("startStrategy") == "Paused", guest.now)
        vmi.status.selinux_context = "none"  # KubeVirt makes no target pod until this has been reported
        return Write(
            Step.START_GUEST, vmi.status.node_name, vmi, ("Normal", "Started", "VirtualMachineInstance started.")
        )

    def _reassess(self, guest: Guest) -> Write | None:
        migratability = self._migratability(guest.vmi)
        if not migratability.is_outdated():
            return None
        vmi = guest.draft()
        vmi.status.set_condition(Condition(migratability.condition()))
        return Write(None, vmi.status.node_name, vmi)

    def _follow_agent(self, guest: Guest) -> Write | None:
        has_agent = self._has_agent(guest.vmi)
        if guest.vmi.uid not in self._agentless or has_agent == guest.vmi.status.is_true(AGENT_CONNECTED):
            return None
        vmi = guest.draft()
        report_agent(vmi, has_agent, guest.now)
        return Write(None, vmi.status.node_name, vmi)

    def _has_agent(self, vmi: Vmi) -> bool:
        if fate := self._fates.find(NoGuestAgent, vmi):
            self._agentless.add(vmi.uid)
        return fate is None

    def _stop_if_due(self, guest: Guest, launcher: Pod) -> Write | None:
        vmi = guest.vmi
        if guest.has_left and is_going_down(launcher) and not vmi.deleting:
            return None  # the target's handler takes over, whatever has become of the source
        if (code := exit_code(launcher)) is not None:
            return _stop(guest, crashed=code != 0)
        if fate := self._fates.find(GuestStop, vmi):
            return _stop(guest, crashed=fate.effect.crashes)
        # A real server shows a force-deleted pod for an instant before it vanishes. Its guest is asked nothing.
        is_asked_to_stop = launcher.deleting and launcher.metadata.deletion_grace_period_seconds != 0
        if not vmi.deleting and not is_asked_to_stop:
            return None
        if not self._fates.find(IgnoredShutdown, vmi):
            return None if self._is_shutting_down_to_restart(vmi) else _stop(guest, crashed=False)
        asked = min(
            parse_time(obj.metadata.deletion_timestamp) - (obj.metadata.deletion_grace_period_seconds or 0)
            for obj in (vmi, launcher)
            if obj.deleting
        )
        grace = vmi.spec.termination_grace_period_seconds
        patience_ends = asked + (_DEFAULT_GRACE_SECONDS if grace is None else grace)
        # Being killed is a failure only for a guest that was asked first, which takes some grace and ACPI.
        was_asked = grace != 0 and pruned(vmi.spec.domain).features.acpi.enabled is not False
        return _stop(guest, crashed=was_asked) if self._has_come(vmi, patience_ends) else None

    def _is_shutting_down_to_restart(self, vmi: Vmi) -> bool:
        """In real time that takes a moment: clients ask for a restart, and only then look up the old launcher."""
        if not (vmi.deleting and vmi.controller.kind == VirtualMachine.KIND.name and self._in_real_time()):
            return False
        vm = self._client.find(VirtualMachine, vmi.key)
        if vm is None or vm.status.state_change_requests != [stop_of(vmi), START]:
            return False
        return not self._has_come(vmi, parse_time(vmi.metadata.deletion_timestamp) + _RESTART_SECONDS)

    def _migratability(self, vmi: Vmi) -> Migratability:
        node = self._nodes.get(vmi.status.node_name)
        return Migratability(vmi, node, partial(self._access_modes, vmi.namespace), self._configuration)

    def _configuration(self) -> Untyped:
        installed = next(iter(oldest_first(self._client.list(KubeVirt))), KubeVirt())
        return pruned(installed.spec.configuration)

    def _access_modes(self, namespace: str, name: str) -> Sequence[str]:
        claim = self._client.find(PersistentVolumeClaim, join_key(namespace, name))
        return claim.spec.access_modes if claim else []


def _stop(guest: Guest, *, crashed: bool) -> Write:
    vmi = guest.draft()
    vmi.status.enter(VmiPhase.FAILED if crashed else VmiPhase.SUCCEEDED, guest.now)
    vmi.status.remove_condition(PAUSED)
    vmi.status.remove_condition(AGENT_CONNECTED)
    type, outcome = ("Warning", "crashed") if crashed else ("Normal", "was shut down")
    return Write(
        Step.STOP_GUEST, vmi.status.node_name, vmi, (type, "Stopped", f"The VirtualMachineInstance {outcome}.")
    )
