"""CDI's controller: it gives each DataVolume a claim, and fills it.

- A claim that is marked as populated for the DataVolume is adopted, and nothing is copied.
- Any other DataVolume whose claim vanishes gets a new one, and is copied again.
- Nothing is fetched: the data is there as soon as the claim is bound. A clone also waits for its source.
"""

from __future__ import annotations

from collections.abc import Callable

from kvcontrollers.api.cdi import POPULATED_FOR, PRE_POPULATED, DataVolume, DataVolumeStatus
from kvcontrollers.testing.cdi.effects import FailedImport, HeldImport
from kvcontrollers.testing.cdi.status import UNBOUND, completed, failing
from kvtest.api.core import Node, PersistentVolumeClaim, StorageClass
from kvtest.api.objects import Metadata, Object, join_key
from kvtest.fakes.actors.control_plane.volume_binder import SELECTED_NODE, waits_for_consumer
from kvtest.fakes.actors.fates import Fates
from kvtest.runtime import Context, Controller, Retry

_BIND_AT_ONCE = "cdi.kubevirt.io/storage.bind.immediate.requested"


def _clone_source(volume: DataVolume) -> list[str]:
    source = volume.spec.source.pvc
    return [join_key(source.namespace, source.name)] if source else []


class Cdi(Controller):
    """A cluster has one CDI, so this one stands still once `is_replaced` says that a bundle has brought another."""

    def __init__(self, context: Context, fates: Fates, is_replaced: Callable[[], bool] = lambda: False) -> None:
        super().__init__(context)
        self._fates = fates
        self._is_replaced = is_replaced
        self._classes = self.watch(StorageClass)
        self._claims = self.watch(PersistentVolumeClaim)
        self.volumes = self.watch(DataVolume)
        self._clones_of = self.volumes.index(_clone_source)
        self._claims.on_change(self._changed)
        self.volumes.on_change(self._changed)
        fates.follow(context.client.caller.name, self.volumes, self.queue)

    def _changed(self, obj: Object) -> None:
        """A DataVolume and its claim have one key."""
        if not self._is_replaced():
            for volume in filter(None, (self.volumes.get(obj.key), *self._clones_of[obj.key])):
                self.enqueue(volume)

    def sync(self, key: str) -> None:
        volume = self.volumes.get(key)
        if volume is None or volume.deleting or self._is_replaced():
            return
        claim = self._claims.get(key)
        if claim is None:
            self._create_claim(volume)
        elif claim.annotations.get(POPULATED_FOR) == volume.name:
            self._adopt(volume, claim)
        elif not claim.controller and volume.may_adopt_claim and not claim.deleting:
            self._adopt(volume, claim)
        elif claim.controller.uid == volume.uid and not claim.deleting:
            self._fill(volume, claim)

    def transfer(self, volume: DataVolume, claim: PersistentVolumeClaim) -> DataVolumeStatus:
        """How far the data has got into its bound claim."""
        if volume.status.phase != "Succeeded":
            under_way = DataVolumeStatus(phase=f"{_operation(volume)}InProgress", progress="0.00%")
            if fate := self._fates.find(FailedImport, volume):
                return failing(under_way, fate.effect.message)
            if self._fates.find(HeldImport, volume):
                return under_way
        return DataVolumeStatus(phase="Succeeded", progress="100.0%")

    def _create_claim(self, volume: DataVolume) -> None:
        # In this order, and live: whoever deletes the DataVolume and then its claim must not get a second copy.
        if PRE_POPULATED in volume.annotations or self.client.find(PersistentVolumeClaim, volume.key):
            return
        if not self._still_exists(volume):
            return
        wanted = volume.spec.storage or volume.spec.pvc
        metadata = Metadata(name=volume.name, namespace=volume.namespace, owner_references=[volume.as_owner()])
        metadata.labels, metadata.annotations = volume.labels, volume.annotations
        claim = PersistentVolumeClaim(metadata=metadata, spec=wanted.raw)
        if not volume.spec.pvc:  # what a StorageProfile would say, of a class that can do everything
            claim.spec.access_modes = wanted.access_modes or ["ReadWriteMany"]
            claim.spec.volume_mode = wanted.volume_mode or "Block"
        for key in _clone_source(volume):
            if (source := self._claims.get(key)) is None:
                message = f"The source pvc {volume.spec.source.pvc.name} doesn't exist"
                self.recorder.warning(volume, "CloneWithoutSource", message)
                return
            claim.spec.resources.requests = wanted.resources.requests or source.spec.resources.requests
        self.client.create(claim)

    def _adopt(self, volume: DataVolume, claim: PersistentVolumeClaim) -> None:
        if not claim.controller:
            if self._still_exists(volume):
                claim = claim.copy()
                claim.metadata.owner_references.append(volume.as_owner())
                claim.annotations[POPULATED_FOR] = volume.name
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
            if late and _BIND_AT_ONCE in volume.annotations:
                self._consume(claim)
            else:
                self._report(volume, DataVolumeStatus(phase="WaitForFirstConsumer" if late else "Pending"))
        elif volume.status.phase in UNBOUND:
            self._report(volume, DataVolumeStatus(phase=f"{_operation(volume)}Scheduled"))
        elif volume.status.phase != "CloneScheduled" or all(map(self._has_data, _clone_source(volume))):
            self._report(volume, self.transfer(volume, claim))

    def _consume(self, claim: PersistentVolumeClaim) -> None:
        """Does what the scheduler would do for CDI's own importer pod."""
        if not (nodes := self.client.list(Node)):
            raise Retry("there is no node for the importer")
        self.client.patch(claim, {"metadata": {"annotations": {SELECTED_NODE: nodes[0].name}}})

    def _has_data(self, key: str) -> bool:
        claim, volume = self._claims.get(key), self.volumes.get(key)
        if claim is None or claim.status.phase != "Bound":
            return False
        return claim.controller.kind != DataVolume.KIND.name or (volume is not None and volume.is_filled)

    def _still_exists(self, volume: DataVolume) -> bool:
        live = self.client.find(DataVolume, volume.key)
        return live is not None and live.uid == volume.uid and not live.deleting

    def _report(self, volume: DataVolume, status: DataVolumeStatus) -> None:
        if completed(status, volume.name) != volume.status:
            volume = volume.copy()
            volume.status = status
            self.client.update_status(volume)


def _operation(volume: DataVolume) -> str:
    return "Clone" if volume.spec.source.pvc else "Import"
