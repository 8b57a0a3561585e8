"""The scheduler as it treats claims: it binds no pod before they are bound."""

from __future__ import annotations

from collections.abc import Collection

from kvtest.api.core import Node, PersistentVolumeClaim, Pod, StorageClass
from kvtest.fakes.actors.control_plane.scheduler.scheduler import Scheduler
from kvtest.fakes.actors.control_plane.volume_binder import SELECTED_NODE
from kvtest.fakes.actors.edits import patch_metadata
from kvtest.fakes.actors.fates import Fates
from kvtest.runtime import Context, Retry


def _claims_awaited(pod: Pod) -> list[str]:
    volumes = () if pod.spec.node_name else pod.spec.raw.get("volumes", ())
    claims = (volume["persistentVolumeClaim"] for volume in volumes if "persistentVolumeClaim" in volume)
    return [f"{pod.namespace}/{claim['claimName']}" for claim in claims]


class ClaimAwareScheduler(Scheduler):
    """With `only`, it minds the claims of just the pods that have one of those labels, and watches none before then."""

    def __init__(self, context: Context, fates: Fates, only: Collection[tuple[str, str]] | None = None) -> None:
        super().__init__(context, fates)
        self._only = only
        self._is_watching = False
        if only is None:
            self._watch_storage()

    def _watch_storage(self) -> None:
        self._is_watching = True
        self._awaiting = self._pods.index(_claims_awaited)
        self._classes = self.watch(StorageClass)
        self._claims = self.watch(PersistentVolumeClaim)
        self._claims.on_change(self._claim_changed)
        self._classes.on_change(lambda _: self._retry("room"))

    def _minded(self, pod: Pod) -> list[str]:
        is_minded = self._only is None or any(label in self._only for label in pod.labels.items())
        return _claims_awaited(pod) if is_minded else []

    def _objection_to_all(self, pod: Pod) -> str:
        for key in self._minded(pod):
            if not self._is_watching:
                self._watch_storage()
            if not (self._claims.has_synced and self._classes.has_synced):
                raise Retry("claims have yet to be listed")
            claim = self._claims.get(key)
            if claim is None:
                return f'persistentvolumeclaim "{key.partition("/")[2]}" not found'
            if claim.deleting:
                return f'persistentvolumeclaim "{claim.name}" is being deleted'
            if claim.status.phase != "Bound" and not self._binds_late(claim):
                return "pod has unbound immediate PersistentVolumeClaims"
        return ""

    def _bind(self, pod: Pod, node: Node) -> None:
        """A claim that waits for its first consumer is told the node. The pod is tried again once that is bound."""
        claims = filter(None, (self._claims.get(key) for key in self._minded(pod)))
        if not (unbound := [claim for claim in claims if claim.status.phase != "Bound"]):
            super()._bind(pod, node)
            return
        with self._lock:
            self._ledger.remove(pod)
        for claim in unbound:
            if SELECTED_NODE not in claim.annotations:
                patch_metadata(self.client, claim, annotations={SELECTED_NODE: node.name})

    def _binds_late(self, claim: PersistentVolumeClaim) -> bool:
        storage_class = self._classes.get(claim.spec.storage_class_name or "")
        return storage_class is not None and storage_class.volume_binding_mode == "WaitForFirstConsumer"

    def _claim_changed(self, claim: PersistentVolumeClaim) -> None:
        for pod in self._awaiting[claim.key]:
            self.enqueue(pod)
