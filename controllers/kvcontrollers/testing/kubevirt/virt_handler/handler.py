"""One controller plays the virt-handlers of all nodes.

- A sync makes at most one write, with the resourceVersion that it read, so a step that has been overtaken is dropped.
- A node that is down makes none.
- A launcher exits only after the write that leaves it without a guest.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from kvcontrollers.testing.kubevirt.virt_handler.domain import AGENT_CONNECTED, PAUSED, report_agent, report_pause
from kvcontrollers.testing.kubevirt.virt_handler.effects import (
    GuestStop,
    Hold,
    IgnoredShutdown,
    Lingering,
    NoGuestAgent,
    Step,
)
from kvcontrollers.testing.kubevirt.virt_handler.guest import Guest, Write, exit_code, is_going_down, runs
from kvcontrollers.testing.kubevirt.virt_handler.interfaces import report_interfaces
from kvcontrollers.testing.kubevirt.virt_handler.migratability import Migratability, pruned
from kvcontrollers.testing.kubevirt.virt_handler.transfer import Transfer
from kvcontrollers.vm.requests import START, stop_of
from kvtest.api.core import Node, PersistentVolumeClaim, Pod
from kvtest.api.kubevirt import KubeVirt, Label, VirtualMachine, Vmi, VmiPhase
from kvtest.api.objects import Condition, join_key, oldest_first
from kvtest.api.syntax.times import parse_time
from kvtest.api.views import Untyped
from kvtest.fakes.actors.node.machines import Machines
from kvtest.runtime import Context, Controller
from kvtest.runtime.clock import date_offset

_DEFAULT_GRACE_SECONDS = 30
_RESTART_SECONDS = 2


def _vmi_of(pod: Pod) -> list[str]:
    owner = pod.controller
    return [join_key(pod.namespace, owner.name)] if owner.kind == Vmi.KIND.name else []


def _nodes_of(vmi: Vmi) -> list[str]:
    return [vmi.status.node_name, vmi.labels.get(Label.MIGRATION_TARGET_NODE, "")]


class VirtHandler(Controller):
    def __init__(
        self,
        context: Context,
        machines: Machines,
        *,
        transfer_seconds: float,
        launcher_seconds: float = 0,
        in_real_time: Callable[[], bool],
    ) -> None:
        """A launcher that a migration leaves idle exits no sooner than `launcher_seconds` after its creation."""
        super().__init__(context)
        self._machines = machines
        self._fates = machines.fates
        self._transfer_seconds = transfer_seconds
        self._launcher_seconds = launcher_seconds
        self._in_real_time = in_real_time
        self._transfer_ends: dict[str, tuple[str, float]] = {}  # by VMI; the state's own time is in whole seconds
        self._agentless: set[str] = set()  # the UIDs of the guests whose agents a fate has kept away
        self._vmis = self.watch(Vmi)
        self._nodes = self.watch(Node)
        pods = self.watch(Pod)
        self._pods_of = pods.index(_vmi_of)
        self._vmis_on = self._vmis.index(_nodes_of)
        self._vmis.on_change(self._vmi_changed)
        self._nodes.on_change(self._node_changed)
        pods.on_change(self._pod_changed)
        self._fates.follow("virt-handler", self._vmis, self.queue)

    def sync(self, key: str) -> None:
        vmi = self._vmis.get(key)
        own = []
        for pod in self._pods_of[key]:
            if vmi and pod.controller.uid == vmi.uid:
                own.append(pod)
            elif self._machines.is_occupied(pod):
                self._machines.exit(pod, 0)
        if vmi is None or not vmi.status.node_name:
            self._transfer_ends.pop(key, None)
            return
        guest = Guest(vmi, own, self.clock.now())
        if vmi.status.phase == VmiPhase.RUNNING and (launcher := guest.launcher):
            self._machines.occupy(launcher)
        if not self._make(self._guest_write(guest), guest) and not self._make(self._transfer_write(guest), guest):
            self._dismiss_launchers(guest)

    def _make(self, write: Write | None, guest: Guest) -> bool:
        if write is None or not self._machines.is_up(self._nodes.get(write.node)):
            return False
        if self._fates.find(Hold, guest.vmi, lambda hold: hold.before == write.step):
            return False
        new_home = write.step and {Step.START_GUEST: guest.launcher, Step.SWITCH_NODE: guest.target}.get(write.step)
        if new_home:
            self._machines.occupy(new_home)
        self.client.update(write.vmi)
        if write.event:
            self.recorder.record(guest.vmi, *write.event)
        return True

    def _guest_write(self, guest: Guest) -> Write | None:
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
        vm = self.client.find(VirtualMachine, vmi.key)
        if vm is None or vm.status.state_change_requests != [stop_of(vmi), START]:
            return False
        return not self._has_come(vmi, parse_time(vmi.metadata.deletion_timestamp) + _RESTART_SECONDS)

    def _transfer_write(self, guest: Guest) -> Write | None:
        vmi = guest.vmi

        def time_is_up() -> bool:
            migration, offset = vmi.status.migration_state.migration_uid, date_offset(self.clock)
            if vmi.key not in self._transfer_ends or self._transfer_ends[vmi.key][0] != migration:
                self._transfer_ends[vmi.key] = (migration, guest.now - offset + self._transfer_seconds)
            return self._has_come(vmi, self._transfer_ends[vmi.key][1] + offset)

        return Transfer(guest, self._fates).next_write(time_is_up=time_is_up)

    def _dismiss_launchers(self, guest: Guest) -> None:
        vmi = guest.vmi
        for pod in guest.pods:
            if not pod.finished and self._is_idle(pod, guest) and not self._fates.find(Lingering, vmi):
                crashed = vmi.status.phase == VmiPhase.FAILED and pod is guest.launcher
                if vmi.final or self._has_lived_long_enough(vmi, pod):
                    self._machines.exit(pod, 1 if crashed else 0)

    def _has_lived_long_enough(self, vmi: Vmi, pod: Pod) -> bool:
        seconds = self._launcher_seconds
        return not seconds or self._has_come(vmi, parse_time(pod.metadata.creation_timestamp) + seconds)

    def _is_idle(self, pod: Pod, guest: Guest) -> bool:
        """Whether the launcher has no guest, and awaits none."""
        state = guest.vmi.status.migration_state
        if guest.vmi.final:
            return True
        if pod is guest.launcher:
            return False
        if pod is guest.target:
            return state.failed
        return self._machines.is_occupied(pod) or pod.name == state.source_pod

    def _has_come(self, vmi: Vmi, when: float) -> bool:
        if when <= self.clock.now():
            return True
        self.queue.add_at(vmi.key, when)
        return False

    def _migratability(self, vmi: Vmi) -> Migratability:
        node = self._nodes.get(vmi.status.node_name)
        return Migratability(vmi, node, partial(self._access_modes, vmi.namespace), self._configuration)

    def _configuration(self) -> Untyped:
        installed = next(iter(oldest_first(self.client.list(KubeVirt))), KubeVirt())
        return pruned(installed.spec.configuration)

    def _access_modes(self, namespace: str, name: str) -> Sequence[str]:
        claim = self.client.find(PersistentVolumeClaim, join_key(namespace, name))
        return claim.spec.access_modes if claim else []

    def _vmi_changed(self, vmi: Vmi) -> None:
        if vmi.status.node_name:
            self.enqueue(vmi)

    def _pod_changed(self, pod: Pod) -> None:
        if pod.status.phase != "Pending" or pod.deleting:
            for key in _vmi_of(pod):
                self.queue.add(key)

    def _node_changed(self, node: Node) -> None:
        for vmi in self._vmis_on[node.name]:
            self.enqueue(vmi)


def _stop(guest: Guest, *, crashed: bool) -> Write:
    vmi = guest.draft()
    vmi.status.enter(VmiPhase.FAILED if crashed else VmiPhase.SUCCEEDED, guest.now)
    vmi.status.remove_condition(PAUSED)
    vmi.status.remove_condition(AGENT_CONNECTED)
    type, outcome = ("Warning", "crashed") if crashed else ("Normal", "was shut down")
    return Write(
        Step.STOP_GUEST, vmi.status.node_name, vmi, (type, "Stopped", f"The VirtualMachineInstance {outcome}.")
    )
