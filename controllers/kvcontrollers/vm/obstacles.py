"""The values of `printableStatus` that say why a VirtualMachine does not run yet."""

from __future__ import annotations

from collections.abc import Sequence

from kvcontrollers.api.cdi import DataVolume
from kvcontrollers.disks import Disk
from kvcontrollers.vm.strategy import wants_start
from kvcontrollers.vmi.disk_status import CLAIM_NOT_FOUND
from kvtest.api.kubevirt import VirtualMachine, Vmi


def obstacle(vm: VirtualMachine, vmi: Vmi | None, disks: Sequence[Disk]) -> str:
    """The first that applies, in KubeVirt's order; empty if none does."""
    guest = (vmi or Vmi()).status
    volumes = [disk.data_volume for disk in disks if disk.data_volume and disk.volume.data_volume]
    if guest.condition("Synchronized").reason == CLAIM_NOT_FOUND:
        return "ErrorPvcNotFound"
    if any(map(_is_in_error, volumes)):
        return "DataVolumeError"
    if guest.condition("PodScheduled").reason == "Unschedulable":
        return "ErrorUnschedulable"
    if any(not each.is_filled and each.status.phase != "WaitForFirstConsumer" for each in volumes):
        return "Provisioning"
    is_to_run = not vmi.final if vmi else wants_start(vm)
    if is_to_run and any(disk.claim and disk.claim.status.phase != "Bound" for disk in disks):
        return "WaitingForVolumeBinding"
    return ""


def _is_in_error(volume: DataVolume) -> bool:
    running = volume.status.condition("Running")
    has_stopped = running.status == "False" and running.reason in ("Error", "ImagePullFailed")
    return has_stopped or volume.status.phase == "Failed"
