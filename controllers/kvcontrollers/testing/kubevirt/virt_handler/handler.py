"""One controller plays the virt-handlers of all nodes.

- A sync makes at most one write, with the resourceVersion that it read, so a step that has been overtaken is dropped.
- A node that is down makes none.
- A launcher exits only after the write that leaves it without a guest.
"""

from __future__ import annotations

from collections.abc import Callable

from kvcontrollers.testing.kubevirt.virt_handler.effects import Hold, Lingering, Step
from kvcontrollers.testing.kubevirt.virt_handler.guest import Guest, Write
from kvcontrollers.testing.kubevirt.virt_handler.lifecycle import Lifecycle
from kvcontrollers.testing.kubevirt.virt_handler.transfer import Transfer
from kvtest.api.core import Node, Pod
from kvtest.api.kubevirt import Label, Vmi, VmiPhase
from kvtest.api.objects import join_key
from kvtest.api.syntax.times import parse_time
from kvtest.fakes.actors.node.machines import Machines
from kvtest.runtime import Context, Controller
from kvtest.runtime.clock import date_offset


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
        self._transfer_ends: dict[str, tuple[str, float]] = {}  # by VMI; the state's own time is in whole seconds
        self._vmis = self.watch(Vmi)
        self._nodes = self.watch(Node)
        self._lifecycle = Lifecycle(self.client, self._nodes, self._fates, self._has_come, in_real_time)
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
        if self._make(self._lifecycle.next_write(guest), guest):
            return
        if not self._make(self._transfer_write(guest), guest):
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
