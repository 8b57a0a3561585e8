"""When the VM controller may write."""

from __future__ import annotations

from kvcontrollers.testing.kubevirt.invariants.grounds.decisions import Decision, Rule
from kvcontrollers.testing.kubevirt.invariants.syncs import VMS
from kvtest.api.kubevirt import VirtualMachine, Vmi
from kvtest.api.syntax.times import parse_time


def _start_is_wanted(decision: Decision) -> None:
    if not decision.could_ask:
        return
    vm, strategy = decision.guest.vm, decision.guest.run_strategy
    assert vm.uid == decision.new.controller.uid, f"{decision.new} is for a VM that has gone"
    assert not vm.deleting, f"{vm} is being deleted"
    if vm.status.state_change_requests and strategy != "RerunOnFailure":
        return
    is_first_run = vm.status.run_strategy != strategy
    is_owed = strategy == "RerunOnFailure" and (is_first_run or vm.status.state_change_requests)
    assert is_owed or strategy in ("Always", "Once"), f"{vm} is {strategy}, and nobody has asked for a start"
    if retry_after := vm.status.start_failure.retry_after_timestamp:
        assert decision.now >= parse_time(retry_after), f"{vm} should back off until {retry_after}"


def _stop_is_wanted(decision: Decision) -> None:
    if not decision.could_ask:
        return
    vmi, vm, strategy = decision.old, decision.guest.vm, decision.guest.run_strategy
    assert vmi.controller.uid == vm.uid, f"{vmi} is not this VM's"
    is_asked = any(request.get("action") == "Stop" for request in vm.status.state_change_requests)
    is_spent = vmi.final and strategy in ("Always", "RerunOnFailure")
    assert is_asked or is_spent or strategy == "Halted", f"{vm} is {strategy}, and {vmi} is {vmi.status.phase}"
    if strategy == "RerunOnFailure" and not is_asked:
        will_rerun = bool(vm.status.state_change_requests)
        assert will_rerun or vmi.status.phase != "Failed", f"{vmi} failed, and no new start is on record"


def _only_orphans_are_adopted(decision: Decision) -> None:
    vmi, vm = decision.old, decision.guest.vm
    assert not vmi.controller, f"{vmi} has a controller already"
    if decision.could_ask and decision.new:
        assert decision.new.controller.uid == vm.uid, f"{vmi} was given to a VM that has gone"
        assert not vm.deleting, f"{vm} is being deleted"


def _failures_are_counted_once(decision: Decision) -> None:
    if not decision.new:
        return
    before, after = decision.old.status.start_failure, decision.new.status.start_failure
    if after == before or not decision.could_ask:
        return
    vm, vmi = decision.new, decision.guest.vmi
    has_run = "Running" in vmi.status.phases
    if not after:
        assert has_run or decision.guest.run_strategy in ("Halted", "Manual"), f"{vm} forgot its failures"
        return
    count = after.consecutive_fail_count
    assert before.last_failed_vmi_uid != after.last_failed_vmi_uid == vmi.uid, f"{vm} counted a failure again"
    assert vmi.final, f"{vmi} has not ended"
    assert not has_run, f"{vmi} did start"
    assert count == before.consecutive_fail_count + 1, f"{vm} went from {before.consecutive_fail_count} to {count}"
    wait = parse_time(after.retry_after_timestamp) - decision.now
    assert abs(wait - min(300, 10 * count**2)) < 5, f"{vm} backs off for {wait:g} s after {count} failures"


RULES = [
    Rule("a VM starts only when its strategy says", VMS, "creates", Vmi, _start_is_wanted),
    Rule("a VM stops only when its strategy says", VMS, "deletes", Vmi, _stop_is_wanted),
    Rule("a VM adopts only an orphan", VMS, "changes", Vmi, _only_orphans_are_adopted),
    Rule("each failed start is counted once", VMS, "changes", VirtualMachine, _failures_are_counted_once),
]
