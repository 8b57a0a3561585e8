"""A VirtualMachine's status, which is also all that the controller remembers of the VMIs that it has deleted."""

from __future__ import annotations

from kvcontrollers.migrations import is_migrating
from kvcontrollers.vm.requests import START, drop_met
from kvcontrollers.vm.strategy import RunStrategy, run_strategy, wants_stop
from kvtest.api.kubevirt import StartFailure, VirtualMachine, Vmi, VmiPhase
from kvtest.api.syntax.times import format_time
from kvtest.runtime import Condition

LONGEST_BACK_OFF_SECONDS = 300


def reflect(vm: VirtualMachine, vmi: Vmi | None, now: float) -> None:
    """Edits `vm`. `vmi` is its own one."""
    _record_strategy(vm, vmi)
    _record_start_failure(vm, vmi, now)
    ready = _readiness(vmi)
    vm.status.created = vmi is not None
    vm.status.ready = ready.status == "True"
    vm.status.set_condition(ready)
    if vmi and vmi.status.is_true("Paused"):
        vm.status.set_condition(_copied(vmi.status.condition("Paused")))
    else:
        vm.status.remove_condition("Paused")
    vm.status.printable_status = _summary(vm, vmi, now)


def changes_memory(vm: VirtualMachine, vmi: Vmi, now: float) -> bool:
    """Whether `reflect` would change what no later sync could work out again."""
    updated = vm.copy()
    _record_strategy(updated, vmi)
    _record_start_failure(updated, vmi, now)
    return updated.status != vm.status


def _record_strategy(vm: VirtualMachine, vmi: Vmi | None) -> None:
    strategy, status = run_strategy(vm), vm.status
    is_halted = strategy == RunStrategy.HALTED
    if is_halted and status.run_strategy not in ("", strategy):  # a rerun or a restart would set it to run again
        status.state_change_requests = [each for each in status.state_change_requests if each != START]
    drop_met(vm, vmi, has_started=vmi is not None and not vmi.deleting and not (is_halted and vmi.final))
    if strategy != RunStrategy.RERUN_ON_FAILURE:
        status.run_strategy = strategy
    # A start stays owed until its VMI has been seen, so that no crash or failed create can lose it.
    elif vmi and not vmi.deleting:
        status.run_strategy = strategy
        if vmi.status.phase == VmiPhase.FAILED and not status.state_change_requests:
            status.state_change_requests = [START]


def _record_start_failure(vm: VirtualMachine, vmi: Vmi | None, now: float) -> None:
    earlier = vm.status.start_failure
    has_run = vmi is not None and VmiPhase.RUNNING in (vmi.status.phase, *vmi.status.phases)
    if has_run or run_strategy(vm) in (RunStrategy.HALTED, RunStrategy.MANUAL):
        if earlier:
            del vm.status.raw["startFailure"]
    elif vmi and vmi.final and vmi.uid != earlier.last_failed_vmi_uid:
        count = earlier.consecutive_fail_count + 1
        retry_after = format_time(now + min(LONGEST_BACK_OFF_SECONDS, 10 * count**2))
        vm.status.start_failure = StartFailure(
            consecutive_fail_count=count, last_failed_vmi_uid=vmi.uid, retry_after_timestamp=retry_after
        )


def _readiness(vmi: Vmi | None) -> Condition:
    if vmi is None:
        return Condition(type="Ready", status="False", reason="VMINotExists", message="VMI does not exist")
    message = "VMI is missing the Ready condition"
    unknown = Condition(type="Ready", status="False", reason="VMIConditionMissing", message=message)
    return _copied(vmi.status.condition("Ready") or unknown)


def _copied(theirs: Condition) -> Condition:
    """The server drops nulls, so a copy of one would look like a change in every sync."""
    return Condition({name: value for name, value in theirs.raw.items() if value is not None})


def _summary(vm: VirtualMachine, vmi: Vmi | None, now: float) -> str:
    if vmi is None or vmi.final:
        is_retrying = vm.status.start_failure and run_strategy(vm) != RunStrategy.ONCE
        return "CrashLoopBackOff" if is_retrying else "Stopped"
    if vmi.deleting or wants_stop(vm, vmi):
        return "Stopping"
    if vmi.status.phase != VmiPhase.RUNNING:
        return "Starting"
    if is_migrating(vmi, now):
        return "Migrating"
    return "Paused" if vmi.status.is_true("Paused") else "Running"
