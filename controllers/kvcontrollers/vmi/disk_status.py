"""What a VMI that has yet to get its launcher says about its disks."""

from __future__ import annotations

from kvcontrollers.disks import Disk
from kvcontrollers.vmi.status import set_condition
from kvtest.api.kubevirt import Vmi
from kvtest.runtime import Condition

CLAIM_NOT_FOUND = "FailedPvcNotFound"


def missing_claim(disks: list[Disk]) -> str:
    """In words; empty if every claim is there."""
    key = next((disk.key for disk in disks if disk.claim is None), "")
    return key and f"PVC {key} does not exist, waiting for it to appear"


def reflect_disks(vmi: Vmi, disks: list[Disk], now: float) -> None:
    """Edits `vmi`."""
    if message := missing_claim(disks):
        for type, reason in (("PodScheduled", "Unschedulable"), ("Synchronized", CLAIM_NOT_FOUND)):
            set_condition(vmi, Condition(type=type, status="False", reason=reason, message=message), now)
    else:
        vmi.status.remove_condition("PodScheduled")
        vmi.status.remove_condition("Synchronized")

    if any(disk.awaits_consumer for disk in disks):
        set_condition(vmi, Condition(type="Provisioning", status="True"), now)

    if readiness := [disk.data_volume.status.is_true("Ready") for disk in disks if disk.data_volume]:
        set_condition(vmi, _all_ready() if all(readiness) else _not_all_ready(), now)


def _all_ready() -> Condition:
    message = "All of the VMI's DVs are bound and ready"
    return Condition(type="DataVolumesReady", status="True", reason="AllDVsReady", message=message)


def _not_all_ready() -> Condition:
    message = "Not all of the VMI's DVs are ready"
    return Condition(type="DataVolumesReady", status="False", reason="NotAllDVsReady", message=message)
