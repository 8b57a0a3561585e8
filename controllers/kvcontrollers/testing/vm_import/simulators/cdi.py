"""The Containerized Data Importer: it gives each DataVolume a claim, and fills it.

- A claim that is marked as populated for the DataVolume is adopted, and nothing is copied.
- Any other DataVolume whose claim vanishes gets a new one, and is copied again.
- A copy from vSphere takes `copy_seconds`, in four steps. Any other source is ready as soon as its claim is bound.
"""

from __future__ import annotations

import math

from kvcontrollers.api.cdi import POPULATED_FOR, PRE_POPULATED, DataVolume, DataVolumeStatus
from kvcontrollers.api.vsphere import VCenter, VmFaults
from kvcontrollers.testing.vm_import.simulators.vsphere import Copies, Copy, Vsphere, bios_uuid
from kvtest.api.admission import Review, Webhook
from kvtest.api.core import PersistentVolumeClaim, StorageClass
from kvtest.api.errors import Invalid
from kvtest.api.objects import Condition, Metadata, join_key
from kvtest.fakes.actors.control_plane.volume_binder import waits_for_consumer
from kvtest.runtime import Client, Context, Controller
from kvtest.runtime.clock import steady

_STEPS = 4


def admission(client: Client) -> Webhook:
    def refuse_taken_claim(review: Review) -> None:
        claim = client.find(PersistentVolumeClaim, join_key(review.namespace, review.name)) if review.name else None
        if claim and claim.controller.kind != "DataVolume" and claim.annotations.get(POPULATED_FOR) != review.name:
            raise Invalid(f"Destination PVC {claim.key} already exists")

    kind = DataVolume.KIND
    return Webhook(
        "datavolume-validate.cdi.kubevirt.io", kind.api_version, kind.resource, ("CREATE",), refuse_taken_claim
    )


def _unfinished(volume: DataVolume) -> list[str]:
    return [] if volume.status.phase == "Succeeded" else ["unfinished"]


class Cdi(Controller):
    def __init__(self, context: Context, vsphere: Vsphere, copies: Copies, copy_seconds: float) -> None:
        super().__init__(context)
        self._vsphere = vsphere
        self._copies = copies
        self._step_seconds = copy_seconds / _STEPS
        self._classes = self.watch(StorageClass)
        self._claims = self.watch(PersistentVolumeClaim)
        self._volumes = self.watch(DataVolume)
        self._unfinished = self._volumes.index(_unfinished)
        self._claims.on_change(self._claim_changed)
        self._volumes.on_change(self.enqueue)
        self.watch(VCenter).on_change(self._wake_unfinished)

    def _claim_changed(self, claim: PersistentVolumeClaim) -> None:
        if self._volumes.get(claim.key):
            self.enqueue(claim)

    def _wake_unfinished(self, _: VCenter) -> None:
        for volume in self._unfinished["unfinished"]:
            self.enqueue(volume)

    def sync(self, key: str) -> None:
        volume = self._volumes.get(key)
        if volume is None or volume.deleting:
            return
        claim = self._claims.get(key)
        if claim is None:
            self._create_claim(volume)
        elif claim.annotations.get(POPULATED_FOR) == volume.name:
            self._adopt(volume, claim)
        elif claim.controller.uid == volume.uid and not claim.deleting:
            self._fill(volume, claim)

    def _create_claim(self, volume: DataVolume) -> None:
        # In this order, and live: whoever deletes the DataVolume and then its claim must not get a second copy.
        if PRE_POPULATED in volume.annotations or self.client.find(PersistentVolumeClaim, volume.key):
            return
        if not self._still_exists(volume):
            return
        wanted = volume.spec.storage or volume.spec.pvc
        metadata = Metadata(name=volume.name, namespace=volume.namespace, owner_references=[volume.as_owner()])
        metadata.labels, metadata.annotations = volume.labels, volume.annotations
        claim = PersistentVolumeClaim(metadata=metadata)
        claim.spec.access_modes = wanted.access_modes or ["ReadWriteMany"]
        claim.spec.volume_mode = wanted.volume_mode or "Block"
        claim.spec.storage_class_name = wanted.storage_class_name or None
        claim.spec.resources = wanted.resources
        self.client.create(claim)

    def _adopt(self, volume: DataVolume, claim: PersistentVolumeClaim) -> None:
        if not claim.controller:
            if self._still_exists(volume):
                claim = claim.copy()
                claim.metadata.owner_references.append(volume.as_owner())
                self.client.update(claim)
        elif volume.status.phase != "Succeeded":
            self._report(volume, DataVolumeStatus(phase="Succeeded"))
        elif claim.status.phase == "Bound" and PRE_POPULATED not in volume.annotations:
            volume = volume.copy()
            volume.annotations[PRE_POPULATED] = volume.name
            self.client.update(volume)

    def _fill(self, volume: DataVolume, claim: PersistentVolumeClaim) -> None:
        if claim.status.phase != "Bound":
            late = waits_for_consumer(claim, self._classes.get(claim.spec.storage_class_name or ""))
            self._report(volume, DataVolumeStatus(phase="WaitForFirstConsumer" if late else "Pending"))
        elif volume.status.phase in ("", "Pending", "WaitForFirstConsumer"):
            self._report(volume, DataVolumeStatus(phase="ImportScheduled"))
        elif volume.spec.source.vddk:
            self._report(volume, self._copy(volume, claim))
        else:
            self._report(volume, DataVolumeStatus(phase="Succeeded", progress="100.0%"))

    def _copy(self, volume: DataVolume, claim: PersistentVolumeClaim) -> DataVolumeStatus:
        disk, now = volume.spec.source.vddk.backing_file, steady(self.clock).now()
        copy = self._copies.begin(Copy(disk, claim.spec.volume_name, volume.labels.get("plan", ""), now))
        faults = VmFaults() if copy.finished else self._faults(volume)
        if faults is None:
            return _failing(0, f"Unable to open {disk}")
        steps = math.floor((now - copy.started) / self._step_seconds + 1e-6)
        percent = min(100, steps * 100 // _STEPS)
        if faults.copy_error_at is not None and percent >= faults.copy_error_at:
            return _failing(faults.copy_error_at, f"Unable to read {disk}: input/output error")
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

    def _still_exists(self, volume: DataVolume) -> bool:
        live = self.client.find(DataVolume, volume.key)
        return live is not None and live.uid == volume.uid and not live.deleting

    def _report(self, volume: DataVolume, status: DataVolumeStatus) -> None:
        status.claim_name = volume.name
        if status != volume.status:
            volume = volume.copy()
            volume.status = status
            self.client.update_status(volume)


def _copying(percent: int) -> DataVolumeStatus:
    return DataVolumeStatus(phase="ImportInProgress", progress=f"{percent:.2f}%")


def _failing(percent: int, message: str) -> DataVolumeStatus:
    """CDI never gives up: it restarts its importer, and leaves the verdict to whoever is watching."""
    status = _copying(percent)
    status.restart_count = 1
    status.set_condition(Condition(type="Running", status="False", reason="Error", message=message))
    return status
