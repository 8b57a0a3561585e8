"""`status.stateChangeRequests`: the starts and stops that virt-api has asked for, to be met in their order."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.api.kubevirt import VirtualMachine, Vmi

START: Json = {"action": "Start"}
START_PAUSED: Json = {"action": "Start", "data": {"paused": "true"}}


def stop_of(vmi: Vmi) -> Json:
    return {"action": "Stop", "uid": vmi.uid}


def next_action(vm: VirtualMachine) -> str:
    """`Start`, `Stop` or nothing."""
    return str(_first(vm).get("action", ""))


def asks_to_stop(vm: VirtualMachine, vmi: Vmi) -> bool:
    return next_action(vm) == "Stop" and _first(vm).get("uid") == vmi.uid


def asks_to_start_paused(vm: VirtualMachine) -> bool:
    return next_action(vm) == "Start" and (_first(vm).get("data") or {}).get("paused") == "true"


def drop_met(vm: VirtualMachine, vmi: Vmi | None, *, has_started: bool) -> None:
    """A request stays until its effect has been seen, so that no crash or failed call can lose it."""
    while vm.status.state_change_requests:
        is_owed = not has_started if next_action(vm) == "Start" else vmi and asks_to_stop(vm, vmi)
        if is_owed:
            return
        vm.status.state_change_requests = vm.status.state_change_requests[1:]


def _first(vm: VirtualMachine) -> Json:
    return next(iter(vm.status.state_change_requests), {})
