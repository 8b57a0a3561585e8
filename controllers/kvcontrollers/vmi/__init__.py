"""Gives each VirtualMachineInstance a launcher pod, and hands it to the node on which that pod lands."""

from kvcontrollers.vmi.controller import VmiController

__all__ = ["VmiController"]
