"""kube-controller-manager's part in storage: it binds claims to volumes, releases volumes, and protects both.

- A volume's `claimRef` decides. A claim is `Bound` while the volume that it names points back at its UID, `Pending`
  before that, and `Lost` afterwards.
- No volume is released on a cache's word alone.
- It makes and removes no volumes: as on a real cluster, that is the provisioner's job.
"""

from __future__ import annotations

from bisect import bisect_left, insort
from typing import Any

from kvtest.api.core import PersistentVolume, PersistentVolumeClaim, Pod, StorageClass
from kvtest.api.objects import Object, join_key
from kvtest.api.syntax.quantity import parse_quantity
from kvtest.api.syntax.selectors import Selector
from kvtest.runtime import Context, Controller

CLAIM_PROTECTION = "kubernetes.io/pvc-protection"
VOLUME_PROTECTION = "kubernetes.io/pv-protection"
SELECTED_NODE = "volume.kubernetes.io/selected-node"
_BIND_COMPLETED = "pv.kubernetes.io/bind-completed"
_IN_USE_POLL = 2
_NO_VOLUME = "no persistent volumes available for this claim and no storage class is set"
_NO_CONSUMER = "waiting for first consumer to be created before binding"
_LOST = ("ClaimLost", "Bound claim has lost its PersistentVolume. Data on the volume is lost!")
_MISBOUND = ("ClaimMisbound", "Two claims are bound to the same volume, this one is bound incorrectly")


def claim_key(volume: PersistentVolume) -> list[str]:
    reference = volume.spec.claim_ref
    return [join_key(reference.namespace, reference.name)] if reference else []


def waits_for_consumer(claim: PersistentVolumeClaim, storage_class: StorageClass | None) -> bool:
    late = storage_class is not None and storage_class.volume_binding_mode == "WaitForFirstConsumer"
    return late and SELECTED_NODE not in claim.annotations


def suits(volume: PersistentVolume, claim: PersistentVolumeClaim) -> bool:
    """Whether a free volume could be given to a claim that names none."""
    return (
        not volume.deleting
        and volume.spec.storage_class_name == (claim.spec.storage_class_name or "")
        and volume.spec.volume_mode == claim.spec.volume_mode
        and set(claim.spec.access_modes) <= set(volume.spec.access_modes)
        and parse_quantity(volume.spec.capacity["storage"]) >= parse_quantity(claim.spec.resources.requests["storage"])
        and (claim.spec.selector is None or Selector.from_json(claim.spec.selector).matches(volume.labels))
    )


def free(volume: PersistentVolume) -> list[str]:
    return [] if volume.spec.claim_ref else ["free"]


def _volume_name(claim: PersistentVolumeClaim) -> list[str]:
    return [claim.spec.volume_name]


class VolumeBinder(Controller):
    """A key with a slash is a claim's, and any other a volume's."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._classes = self.watch(StorageClass)
        self._claims = self.watch(PersistentVolumeClaim)
        self._volumes = self.watch(PersistentVolume)
        self._claims_naming = self._claims.index(_volume_name)
        self._reserved_for = self._volumes.index(claim_key)
        self._free: list[tuple[Any, str]] = []
        """The size and name of each free volume, sorted."""
        self._size_of_free: dict[str, Any] = {}
        self._claims.on_change(self._claim_changed)
        self._volumes.on_change(self._volume_changed)

    def _claim_changed(self, claim: PersistentVolumeClaim) -> None:
        for obj in (claim, *self._reserved_for[claim.key]):
            self.enqueue(obj)

    def _volume_changed(self, volume: PersistentVolume) -> None:
        self._refile(volume.name)
        hopeful = [] if volume.spec.claim_ref else self._claims_naming[""]
        for obj in (volume, *self._claims_naming[volume.name], *hopeful):
            self.enqueue(obj)
        for key in claim_key(volume):
            self.queue.add(key)

    def _refile(self, name: str) -> None:
        if name in self._size_of_free:
            del self._free[bisect_left(self._free, (self._size_of_free.pop(name), name))]
        if (volume := self._volumes.get(name)) and free(volume):
            self._size_of_free[name] = parse_quantity(volume.spec.capacity["storage"])
            insort(self._free, (self._size_of_free[name], name))

    def sync(self, key: str) -> None:
        if "/" not in key:
            if volume := self._volumes.get(key):
                self._sync_volume(volume)
        elif claim := self._claims.get(key):
            self._sync_claim(claim)

    def _sync_claim(self, claim: PersistentVolumeClaim) -> None:
        if claim.deleting:
            self._let_go(claim)
            return
        volume = self._volumes.get(claim.spec.volume_name) if claim.spec.volume_name else self._match(claim)
        if volume and volume.is_reserved_for(claim):
            self._complete(claim, volume)
        elif volume and not volume.spec.claim_ref.uid and claim_key(volume) in ([], [claim.key]):
            volume = volume.copy()
            volume.spec.claim_ref = claim.as_claim_ref()
            self.client.update(volume)
        elif claim.status.phase == "Bound":
            volume = self.client.find(PersistentVolume, claim.spec.volume_name)
            if volume is None or not volume.is_reserved_for(claim):
                self.client.update_status(PersistentVolumeClaim({**claim.raw, "status": {"phase": "Lost"}}))
                self.recorder.warning(claim, *(_MISBOUND if volume else _LOST))
        elif not claim.spec.volume_name:
            self._say_why_pending(claim)

    def _say_why_pending(self, claim: PersistentVolumeClaim) -> None:
        name = claim.spec.storage_class_name or ""
        if not name:
            self.recorder.normal(claim, "FailedBinding", _NO_VOLUME)
        elif (storage_class := self._classes.get(name)) is None:
            self.recorder.warning(claim, "ProvisioningFailed", f'storageclass.storage.k8s.io "{name}" not found')
        elif waits_for_consumer(claim, storage_class):
            self.recorder.normal(claim, "WaitForFirstConsumer", _NO_CONSUMER)

    def _match(self, claim: PersistentVolumeClaim) -> PersistentVolume | None:
        for volume in self._reserved_for[claim.key]:
            if volume.spec.claim_ref.uid in ("", claim.uid):
                return volume
        if waits_for_consumer(claim, self._classes.get(claim.spec.storage_class_name or "")):
            return None
        large_enough = self._free[
            bisect_left(self._free, (parse_quantity(claim.spec.resources.requests["storage"]),)) :
        ]
        volumes = (self._volumes.get(name) for _, name in large_enough)
        return next((volume for volume in volumes if volume and free(volume) and suits(volume, claim)), None)

    def _complete(self, claim: PersistentVolumeClaim, volume: PersistentVolume) -> None:
        claim = claim.copy()
        if _BIND_COMPLETED not in claim.annotations or not claim.spec.volume_name:
            claim.spec.volume_name = volume.name
            claim.annotations[_BIND_COMPLETED] = "yes"
            self.client.update(claim)
        elif claim.status.phase != "Bound":
            claim.status.phase = "Bound"
            claim.status.access_modes = volume.spec.access_modes
            claim.status.capacity = volume.spec.capacity
            self.client.update_status(claim)

    def _let_go(self, claim: PersistentVolumeClaim) -> None:
        if CLAIM_PROTECTION not in claim.metadata.finalizers:
            return
        if any(_uses(pod, claim) for pod in self.client.list(Pod, claim.namespace)):
            self.queue.add_after(claim.key, _IN_USE_POLL)
        else:
            self._unprotect(claim, CLAIM_PROTECTION)

    def _sync_volume(self, volume: PersistentVolume) -> None:
        phase = self._phase(volume)
        if phase != volume.status.phase:
            volume = volume.copy()
            volume.status.phase = phase
            self.client.update_status(volume)
        elif volume.deleting and phase != "Bound" and VOLUME_PROTECTION in volume.metadata.finalizers:
            self._unprotect(volume, VOLUME_PROTECTION)

    def _phase(self, volume: PersistentVolume) -> str:
        if not volume.spec.claim_ref.uid:
            return "Available"
        (key,) = claim_key(volume)
        claim = self._claims.get(key)
        if claim is None or not volume.is_reserved_for(claim):
            claim = self.client.find(PersistentVolumeClaim, key)
        kept = claim is not None and volume.is_reserved_for(claim) and claim.spec.volume_name in ("", volume.name)
        return "Bound" if kept else "Released"

    def _unprotect(self, obj: Object, finalizer: str) -> None:
        obj = obj.copy()
        obj.metadata.finalizers.remove(finalizer)
        self.client.update(obj)


def _uses(pod: Pod, claim: PersistentVolumeClaim) -> bool:
    mounted = (volume.get("persistentVolumeClaim", {}).get("claimName") for volume in pod.spec.raw.get("volumes", ()))
    return bool(pod.spec.node_name) and claim.name in mounted
