"""The CDI of an import, which can also copy a disk from vSphere. That takes `copy_seconds`, in four steps."""

from __future__ import annotations

import math

from kvcontrollers.api.cdi import DataVolume, DataVolumeStatus
from kvcontrollers.api.vsphere import VCenter, VmFaults
from kvcontrollers.testing.cdi.controller import Cdi
from kvcontrollers.testing.cdi.status import failing
from kvcontrollers.testing.vm_import.simulators.vsphere import Copies, Copy, Vsphere, bios_uuid
from kvtest.api.core import PersistentVolumeClaim
from kvtest.fakes.actors.fates import Fates
from kvtest.runtime import Context
from kvtest.runtime.clock import steady

_STEPS = 4


def _unfinished(volume: DataVolume) -> list[str]:
    return [] if volume.status.phase == "Succeeded" else ["unfinished"]


class VddkCdi(Cdi):
    def __init__(self, context: Context, fates: Fates, vsphere: Vsphere, copies: Copies, copy_seconds: float) -> None:
        super().__init__(context, fates)
        self._vsphere = vsphere
        self._copies = copies
        self._step_seconds = copy_seconds / _STEPS
        self._unfinished = self.volumes.index(_unfinished)
        self.watch(VCenter).on_change(self._wake_unfinished)

    def _wake_unfinished(self, _: VCenter) -> None:
        for volume in self._unfinished["unfinished"]:
            self.enqueue(volume)

    def transfer(self, volume: DataVolume, claim: PersistentVolumeClaim) -> DataVolumeStatus:
        return self._copy(volume, claim) if volume.spec.source.vddk else super().transfer(volume, claim)

    def _copy(self, volume: DataVolume, claim: PersistentVolumeClaim) -> DataVolumeStatus:
        disk, now = volume.spec.source.vddk.backing_file, steady(self.clock).now()
        copy = self._copies.begin(Copy(disk, claim.spec.volume_name, volume.labels.get("plan", ""), now))
        faults = VmFaults() if copy.finished else self._faults(volume)
        if faults is None:
            return failing(_copying(0), f"Unable to open {disk}")
        steps = math.floor((now - copy.started) / self._step_seconds + 1e-6)
        percent = min(100, steps * 100 // _STEPS)
        if faults.copy_error_at is not None and percent >= faults.copy_error_at:
            return failing(_copying(faults.copy_error_at), f"Unable to read {disk}: input/output error")
        if faults.stall_at is not None and percent >= faults.stall_at:
            return _copying(faults.stall_at)
        if percent < 100:
            self.queue.add_at_steady(volume.key, copy.started + (steps + 1) * self._step_seconds)
            return _copying(percent)
        copy.finished = True
        return DataVolumeStatus(phase="Succeeded", progress="100.0%")

    def _faults(self, volume: DataVolume) -> VmFaults | None:
        """`None` if there is no such VM. One that was removed mid-copy keeps its open disks."""
        source = volume.spec.source.vddk
        vcenter = self._vsphere.at(source.url, volume.namespace)
        return next((vm.faults for vm in vcenter.spec.vms if bios_uuid(vm) == source.uuid), None) if vcenter else None


def _copying(percent: int) -> DataVolumeStatus:
    return DataVolumeStatus(phase="ImportInProgress", progress=f"{percent:.2f}%")
