"""The nodes' part in a live migration, from the hand-off on.

    prepare-target -> start-transfer -> finish-transfer -> switch-node -> complete -> clean-up
                                     -> fail-transfer ------------------------------> clean-up
                   (or from here)    -> start-abort -> finish-abort ----------------> clean-up

Once the transfer has finished, it can neither fail nor be aborted.
"""

from __future__ import annotations

from collections.abc import Callable

from kvcontrollers.testing.kubevirt.virt_handler.effects import FailedMemoryHotplug, FailedTransfer, Hold, Step
from kvcontrollers.testing.kubevirt.virt_handler.guest import Guest, Write, runs
from kvcontrollers.testing.kubevirt.virt_handler.interfaces import report_interfaces
from kvtest.api.kubevirt import Label, Vmi, VmiPhase
from kvtest.api.objects import Condition
from kvtest.api.syntax.times import format_time
from kvtest.fakes.actors.fates import Fates

_PORTS = {"40001": 0, "40002": 49152, "40003": 49153}


class Transfer:
    def __init__(self, guest: Guest, fates: Fates) -> None:
        self._guest = guest
        self._fates = fates
        self._state = guest.vmi.status.migration_state
        self._now = format_time(guest.now)

    def next_write(self, *, time_is_up: Callable[[], bool]) -> Write | None:
        vmi, state = self._guest.vmi, self._state
        if state.completed or state.failed:
            return self._clean_up() if Label.MIGRATION_TARGET_NODE in vmi.labels else None
        if vmi.status.phase != VmiPhase.RUNNING or not state.target_node:
            return None
        for hold in self._fates.every(Hold, vmi):
            hold.is_excused = True  # it keeps this migration open, which may well end another way first
        if state.end_timestamp:
            return self._complete()
        if state.target_node_domain_detected:
            return self._switch_node()
        if state.abort_requested:
            return self._finish_abort() if state.abort_status else self._start_abort()
        if not state.target_node_address:
            return self._prepare_target() if vmi.labels.get(Label.MIGRATION_TARGET_NODE) == state.target_node else None
        if not runs(self._guest.launcher):
            return None
        if not state.start_timestamp:
            return self._start_transfer()
        return self._fail_transfer() or (self._finish_transfer() if time_is_up() else None)

    def _prepare_target(self) -> Write | None:
        target = self._guest.target
        if target is None or not runs(target):
            return None
        vmi = self._guest.draft()
        vmi.status.migration_state.target_node_address = target.status.raw.get("hostIP", self._state.target_node)
        vmi.status.migration_state.target_direct_migration_node_ports = _PORTS
        event = ("Normal", "PreparingTarget", "VirtualMachineInstance Migration Target Prepared.")
        return Write(Step.PREPARE_TARGET, self._state.target_node, vmi, event)

    def _start_transfer(self) -> Write:
        vmi = self._guest.draft()
        vmi.status.migration_state.start_timestamp = self._now
        vmi.status.migration_state.mode = "PreCopy"
        event = ("Normal", "Migrating", "VirtualMachineInstance is migrating.")
        return Write(Step.START_TRANSFER, vmi.status.node_name, vmi, event)

    def _finish_transfer(self) -> Write:
        vmi = self._guest.draft()
        vmi.status.migration_state.target_node_domain_detected = True
        vmi.status.migration_state.target_node_domain_ready_timestamp = self._now
        return Write(Step.FINISH_TRANSFER, self._state.target_node, vmi)

    def _switch_node(self) -> Write:
        vmi, node = self._guest.draft(), self._state.target_node
        vmi.status.migration_state.end_timestamp = self._now
        vmi.status.node_name = vmi.labels[Label.NODE_NAME] = node
        vmi.status.launcher_container_image_version = vmi.status.evacuation_node_name = ""
        vmi.labels.pop(Label.OUTDATED_LAUNCHER, None)
        report_interfaces(vmi, self._guest.target)
        event = ("Normal", "Migrated", f"The VirtualMachineInstance migrated to node {node}.")
        return Write(Step.SWITCH_NODE, node, vmi, event)

    def _complete(self) -> Write:
        vmi = self._guest.draft()
        vmi.status.migration_state.completed = True
        vmi.status.remove_condition("HotVCPUChange")
        if vmi.status.condition("HotMemoryChange") and self._fates.find(FailedMemoryHotplug, self._guest.vmi):
            failure = Condition({"lastProbeTime": None}, type="HotMemoryChange", status="False")
            failure.reason, failure.last_transition_time = "Memory Hotplug Failed", self._now
            vmi.status.set_condition(failure)
        else:
            vmi.status.remove_condition("HotMemoryChange")
        return Write(Step.COMPLETE, self._state.target_node, vmi)

    def _clean_up(self) -> Write:
        vmi = self._guest.draft()
        return Write(Step.CLEAN_UP, vmi.labels.pop(Label.MIGRATION_TARGET_NODE), vmi)

    def _fail_transfer(self) -> Write | None:
        if not runs(self._guest.target):
            return self._failure(Step.FAIL_TRANSFER, self._guest.draft(), "Live migration failed: lost the target")
        # Admission lets a migration through until the node has judged the guest, which is when it starts.
        if (migratable := self._guest.vmi.status.condition("LiveMigratable")).status == "False":
            reason = f"Live migration failed: {migratable.message}"
            return self._failure(Step.FAIL_TRANSFER, self._guest.draft(), reason)
        fate = self._fates.find(FailedTransfer, self._guest.vmi)
        if fate and fate.effect.strikes(self._state.migration_uid):
            return self._failure(Step.FAIL_TRANSFER, self._guest.draft(), fate.effect.reason)
        return None

    def _start_abort(self) -> Write:
        vmi = self._guest.draft()
        vmi.status.migration_state.abort_status = "Aborting"
        event = ("Normal", "Migrating", "VirtualMachineInstance is aborting migration.")
        return Write(Step.START_ABORT, vmi.status.node_name, vmi, event)

    def _finish_abort(self) -> Write:
        vmi = self._guest.draft()
        vmi.status.migration_state.abort_status = "Succeeded"
        return self._failure(Step.FINISH_ABORT, vmi, "Live migration has been aborted")

    def _failure(self, step: Step, vmi: Vmi, reason: str) -> Write:
        state = vmi.status.migration_state
        state.failed = state.completed = True
        state.end_timestamp, state.failure_reason = self._now, reason
        message = f"VirtualMachineInstance migration uid {state.migration_uid} failed. reason:{reason}"
        return Write(step, vmi.status.node_name, vmi, ("Warning", "Migrated", message))
