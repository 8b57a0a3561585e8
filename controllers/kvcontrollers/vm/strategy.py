"""What each run strategy asks for."""

from __future__ import annotations

from enum import StrEnum

from kvcontrollers.vm import requests
from kvtest.api.kubevirt import VirtualMachine, Vmi


class RunStrategy(StrEnum):
    ALWAYS = "Always"
    RERUN_ON_FAILURE = "RerunOnFailure"
    ONCE = "Once"
    MANUAL = "Manual"
    HALTED = "Halted"


def run_strategy(vm: VirtualMachine) -> str:
    return vm.spec.run_strategy or (RunStrategy.ALWAYS if vm.spec.running else RunStrategy.HALTED).value


def wants_start(vm: VirtualMachine) -> bool:
    """Asked of a VM that has no VMI."""
    strategy = run_strategy(vm)
    if requests.next_action(vm) == "Start":
        return True
    if strategy == RunStrategy.RERUN_ON_FAILURE:
        return vm.status.run_strategy != strategy
    return strategy in (RunStrategy.ALWAYS, RunStrategy.ONCE)


def wants_stop(vm: VirtualMachine, vmi: Vmi) -> bool:
    strategy = run_strategy(vm)
    if requests.asks_to_stop(vm, vmi):
        return True
    if strategy in (RunStrategy.ALWAYS, RunStrategy.RERUN_ON_FAILURE):
        return vmi.final
    return strategy == RunStrategy.HALTED
