"""Moves one copied volume from Forklift's claim to the claim that a VMDisk expects.

- The volume is `Retain` from before the old claim is deleted until the new one has it for good.
- Its `claimRef` goes from one claim to the other in a single write, so that no third claim can take it.
- Every step is skipped if it has been done, so a run may stop after any write and another may finish.
- If somebody deletes the claim that has the volume, the import ends. A volume that is `Retain` by then stays so.
"""

from __future__ import annotations

from kvcontrollers.api.cdi import DataVolume
from kvcontrollers.api.cozystack import data_volume_name
from kvcontrollers.api.forklift import VmTransfer
from kvcontrollers.vmimport.errors import Refusal
from kvcontrollers.vmimport.forklift.reports import came_after_the_copy
from kvcontrollers.vmimport.outputs import Outputs, is_blank
from kvtest.api.core import PersistentVolume, PersistentVolumeClaim, StorageClass
from kvtest.api.objects import join_key
from kvtest.runtime import Client, Retry


class Rebinding:
    def __init__(self, client: Client, outputs: Outputs, transfer: VmTransfer, old_claim: str, disk: str) -> None:
        self._client = client
        self._outputs = outputs
        self._transfer = transfer
        self._old_key = join_key(outputs.namespace, old_claim)
        self._disk = disk

    def run(self) -> bool:
        """Does what is left to do, and says whether the disk has settled."""
        claim = self._outputs.find(PersistentVolumeClaim, data_volume_name(self._disk))
        if claim:
            self._resume(claim)
        else:
            claim = self._begin()
        self._outputs.ensure_disk(self._disk, claim)
        return self._settle(claim.key)

    def _begin(self) -> PersistentVolumeClaim:
        old = self._client.find(PersistentVolumeClaim, self._old_key)
        if old is None:
            raise self._lost("claim")
        if not old.spec.volume_name:
            raise Refusal("TransferFailed", f'the transferred claim "{old.name}" is not bound to a volume')
        if came_after_the_copy(old, self._transfer):
            raise self._lost("claim")
        volume = self._volume_of(old)
        self._detach(old)
        self._set_policy(volume, "Retain")
        claim = self._outputs.create_claim(data_volume_name(self._disk), volume)
        self._switch(old, claim)
        return claim

    def _resume(self, claim: PersistentVolumeClaim) -> None:
        """That the new claim exists does not mean that it has the volume."""
        if claim.deleting or is_blank(claim):
            raise self._lost("claim")
        volume = self._volume_of(claim)
        if old := self._old_claim(volume):
            self._detach(old)
        if not volume.is_reserved_for(claim):
            self._set_policy(volume, "Retain")
        self._switch(old, claim)

    def _detach(self, old: PersistentVolumeClaim) -> None:
        """The old claim must not go with its owners, and a DataVolume that outlived it would copy the disk again."""
        if old.metadata.owner_references:
            orphan = old.copy()
            orphan.metadata.owner_references = []
            self._client.update(orphan)
        if data_volume := self._client.find(DataVolume, self._old_key):
            self._client.delete(data_volume)

    def _switch(self, old: PersistentVolumeClaim | None, claim: PersistentVolumeClaim) -> None:
        if old and not old.deleting:
            self._client.delete(old)
        # Read afresh: the binder answers that deletion with a write to the volume.
        current = self._outputs.find(PersistentVolumeClaim, claim.name)
        if current is None:
            raise Retry(f"{claim} was deleted before it had its volume")
        volume = self._client.get(PersistentVolume, claim.spec.volume_name)
        if not volume.is_reserved_for(current):
            volume = volume.copy()
            volume.spec.claim_ref = current.as_claim_ref()
            self._client.update(volume)
        self._outputs.ensure_data_volume(current)

    def _settle(self, key: str) -> bool:
        claim = self._client.get(PersistentVolumeClaim, key)
        volume = self._client.get(PersistentVolume, claim.spec.volume_name)
        data_volume = self._outputs.find(DataVolume, claim.name)
        bound = claim.status.phase == volume.status.phase == "Bound" and volume.is_reserved_for(claim)
        adopted = data_volume and [owner.uid for owner in claim.metadata.owner_references] == [data_volume.uid]
        if not bound or not adopted or self._old_claim(volume):
            return False
        self._set_policy(volume, self._class_policy(volume.spec.storage_class_name))
        return True

    def _volume_of(self, claim: PersistentVolumeClaim) -> PersistentVolume:
        volume = self._client.find(PersistentVolume, claim.spec.volume_name)
        if volume is None:
            raise self._lost("volume")
        return volume

    def _lost(self, what: str) -> Refusal:
        return Refusal("DiskDeleted", f'the {what} with the data of "{self._disk}" was deleted after the copy')

    def _old_claim(self, volume: PersistentVolume) -> PersistentVolumeClaim | None:
        """A later claim of that name, for some other volume, is none of our business."""
        old = self._client.find(PersistentVolumeClaim, self._old_key)
        return old if old and old.spec.volume_name == volume.name else None

    def _class_policy(self, name: str) -> str:
        storage_class = self._client.find(StorageClass, name) if name else None
        return (storage_class.reclaim_policy if storage_class else "") or "Delete"

    def _set_policy(self, volume: PersistentVolume, policy: str) -> None:
        if volume.spec.reclaim_policy != policy:
            volume = volume.copy()
            volume.spec.reclaim_policy = policy
            self._client.update(volume)
