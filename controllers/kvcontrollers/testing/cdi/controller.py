"""CDI's controller: it gives each DataVolume a claim, and fills it.

- A claim that is marked as populated for the DataVolume is adopted, and nothing is copied.
- Any other DataVolume whose claim vanishes gets a new one, and is copied again.
- Nothing is fetched: a source is ready as soon as its claim is bound.
"""

from __future__ import annotations

from collections.abc import Callable

from kvcontrollers.api.cdi import POPULATED_FOR, PRE_POPULATED, DataVolume, DataVolumeStatus
from kvtest.api.core import PersistentVolumeClaim, StorageClass
from kvtest.api.objects import Metadata, Object
from kvtest.fakes.actors.control_plane.volume_binder import waits_for_consumer
from kvtest.runtime import Context, Controller


class Cdi(Controller):
    """A cluster has one CDI, so this one stands still once `is_replaced` says that a bundle has brought another."""

    def __init__(self, context: Context, is_replaced: Callable[[], bool] = lambda: False) -> None:
        super().__init__(context)
        self._is_replaced = is_replaced
        self._classes = self.watch(StorageClass)
        self._claims = self.watch(PersistentVolumeClaim)
        self.volumes = self.watch(DataVolume)
        self._claims.on_change(self._claim_changed)
        self.volumes.on_change(self.enqueue)

    def enqueue(self, obj: Object) -> None:
        if not self._is_replaced():
            super().enqueue(obj)

    def _claim_changed(self, claim: PersistentVolumeClaim) -> None:
        if self.volumes.get(claim.key):
            self.enqueue(claim)

    def sync(self, key: str) -> None:
        volume = self.volumes.get(key)
        if volume is None or volume.deleting or self._is_replaced():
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
        else:
            self._report(volume, self.transfer(volume, claim))

    def transfer(self, volume: DataVolume, claim: PersistentVolumeClaim) -> DataVolumeStatus:
        """How far the data has got into its bound claim."""
        return DataVolumeStatus(phase="Succeeded", progress="100.0%")

    def _still_exists(self, volume: DataVolume) -> bool:
        live = self.client.find(DataVolume, volume.key)
        return live is not None and live.uid == volume.uid and not live.deleting

    def _report(self, volume: DataVolume, status: DataVolumeStatus) -> None:
        status.claim_name = volume.name
        if status != volume.status:
            volume = volume.copy()
            volume.status = status
            self.client.update_status(volume)
