"""Stands in for the storage driver of every class: it makes a volume for each claim, and removes released ones."""

from __future__ import annotations

from kvtest.api.core import PersistentVolume, PersistentVolumeClaim, StorageClass
from kvtest.fakes.actors.control_plane.volume_binder import claim_key, free, suits, waits_for_consumer
from kvtest.runtime import Context, Controller

_PROVISIONED_BY = "pv.kubernetes.io/provisioned-by"
DRIVER = "simulation.kvtest.io"


def _awaited_class(claim: PersistentVolumeClaim) -> list[str]:
    return [] if claim.spec.volume_name else [claim.spec.storage_class_name or ""]


class VolumeProvisioner(Controller):
    """A key with a slash is a claim's, and any other a volume's.

    On a cluster that may have real drivers, `every_class` is off, and it serves only the classes that name it.
    """

    def __init__(self, context: Context, every_class: bool) -> None:
        super().__init__(context)
        self._every_class = every_class
        self._classes = self.watch(StorageClass)
        self._claims = self.watch(PersistentVolumeClaim)
        self._volumes = self.watch(PersistentVolume)
        self._awaiting = self._claims.index(_awaited_class)
        self._reserved_for = self._volumes.index(claim_key)
        self._free = self._volumes.index(free)
        self._claims.on_change(self._claim_changed)
        self._volumes.on_change(self._volume_changed)
        self._classes.on_change(lambda storage_class: self._wake(storage_class.name))

    def _claim_changed(self, claim: PersistentVolumeClaim) -> None:
        if not claim.spec.volume_name:
            self.enqueue(claim)

    def _volume_changed(self, volume: PersistentVolume) -> None:
        if volume.status.phase == "Released":
            self.enqueue(volume)
        elif volume.spec.claim_ref and volume.status.phase == "Available":  # others may have been counting on it
            self._wake(volume.spec.storage_class_name)

    def _wake(self, storage_class: str) -> None:
        for claim in self._awaiting[storage_class]:
            self.enqueue(claim)

    def sync(self, key: str) -> None:
        if "/" not in key:
            if (volume := self._volumes.get(key)) and _is_garbage(volume):
                self.client.delete(volume, if_unchanged=True)
        elif (claim := self._claims.get(key)) and (storage_class := self._class_to_provision(claim)):
            self._provision(claim, storage_class)

    def _class_to_provision(self, claim: PersistentVolumeClaim) -> StorageClass | None:
        storage_class = self._classes.get(claim.spec.storage_class_name or "")
        if storage_class is None or storage_class.provisioner == "kubernetes.io/no-provisioner":
            return None
        if storage_class.provisioner != DRIVER and not self._every_class:
            return None
        if claim.spec.volume_name or claim.deleting or waits_for_consumer(claim, storage_class):
            return None
        reserved = any(volume.spec.claim_ref.uid in ("", claim.uid) for volume in self._reserved_for[claim.key])
        return None if reserved or any(suits(volume, claim) for volume in self._free["free"]) else storage_class

    def _provision(self, claim: PersistentVolumeClaim, storage_class: StorageClass) -> None:
        name = f"pvc-{claim.uid}"
        volume = PersistentVolume(metadata={"name": name, "annotations": {_PROVISIONED_BY: storage_class.provisioner}})
        volume.spec.access_modes = claim.spec.access_modes
        volume.spec.capacity = {"storage": claim.spec.resources.requests["storage"]}
        volume.spec.claim_ref = claim.as_claim_ref()
        volume.spec.csi = {"driver": DRIVER, "volumeHandle": name}
        volume.spec.reclaim_policy = storage_class.reclaim_policy
        volume.spec.storage_class_name = storage_class.name
        volume.spec.volume_mode = claim.spec.volume_mode
        if not self.client.find(PersistentVolume, name):
            self.client.create(volume)


def _is_garbage(volume: PersistentVolume) -> bool:
    ours = (volume.spec.csi or {}).get("driver") == DRIVER
    return ours and volume.status.phase == "Released" and volume.spec.reclaim_policy == "Delete" and not volume.deleting
