"""Starts and stops a VirtualMachine's VMI as its run strategy asks."""

from kvcontrollers.vm.controller import VmController

__all__ = ["VmController"]
