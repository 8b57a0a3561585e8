"""Deletes what has lost its owners, and sees foreground and orphaning deletions through.

- Nothing is deleted on a cache's word: owners are read live, and the delete names the version that was judged.
- An owner of a kind that is not served is never taken for gone, unless it was seen to go.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from typing import Literal

from kvtest.api.errors import NoSuchKind, NotFound
from kvtest.api.objects import Object, OwnerReference, join_key
from kvtest.fakes.actors.control_plane.watched_kinds import FOREGROUND, NEW_KINDS, ORPHAN, WatchedKinds, group_kind
from kvtest.fakes.actors.edits import patch_metadata, remove_finalizer
from kvtest.runtime import Context, Controller, Informer, Tombstone, last_state


class _Owner(Enum):
    PRESENT = auto()
    WAITING = auto()  # for its dependents to go first
    GONE = auto()


def _owners(obj: Object) -> list[str]:
    return [owner["uid"] for owner in obj.raw["metadata"].get("ownerReferences", ())]


def _blocked_owners(obj: Object) -> list[str]:
    return [owner.uid for owner in obj.metadata.owner_references if owner.block_owner_deletion]


def _waits(obj: Object, finalizer: str) -> bool:
    return obj.deleting and finalizer in obj.metadata.finalizers


class GarbageCollector(Controller):
    workers = 1

    def __init__(self, context: Context, watched_kinds: WatchedKinds) -> None:
        super().__init__(context)
        self._watched_kinds = watched_kinds
        self._open_cache = context.caches.informer  # unlike `watch`, a kind that is withdrawn then holds nothing up
        self._cache_of: dict[str, Informer[Object]] = {}
        self._seen_to_go: set[str] = set()  # owners that still have dependents
        watched_kinds.report_to(self)

    def sync(self, key: str) -> None:
        if key == NEW_KINDS:
            self._watch_new_kinds()
            return
        kind, _, name = key.partition(" ")
        obj = self._cache_of[kind].get(name)
        if obj is None:
            return
        with suppress(NotFound):
            if _waits(obj, ORPHAN):
                self._orphan_dependents(obj)
            elif _waits(obj, FOREGROUND):
                self._release_if_unblocked(obj)
            elif obj.metadata.owner_references and not obj.deleting:
                self._collect(obj)

    def _watch_new_kinds(self) -> None:
        for name, api_version in self._watched_kinds.kinds(self.client):
            with suppress(NoSuchKind):
                self._cache(name, api_version)

    def _cache(self, name: str, api_version: str) -> Informer[Object]:
        kind = group_kind(name, api_version)
        if kind not in self._cache_of:
            cache = self._open_cache(self.client.resolve(name, api_version))
            self._cache_of = {**self._cache_of, kind: cache}  # handlers on other threads walk the old one
            cache.subscribe(on_add=self._arrived, on_update=self._changed, on_delete=self._left)
        return self._cache_of[kind]

    def _collect(self, obj: Object) -> None:
        owners = obj.metadata.owner_references
        states = [self._state_of(owner, obj) for owner in owners]
        if _Owner.PRESENT in states:
            kept = [owner.raw for owner, state in zip(owners, states, strict=True) if state is _Owner.PRESENT]
            if len(kept) < len(owners):
                patch_metadata(self.client, obj, ownerReferences=kept)
        elif _Owner.WAITING in states and (dependents := self._dependents(obj.uid)):
            if any(_waits(dependent, FOREGROUND) for dependent in dependents):  # a cycle would wait for ever
                unblocked = [{**owner.raw, "blockOwnerDeletion": False} for owner in owners]
                obj = patch_metadata(self.client, obj, ownerReferences=unblocked)
            self.client.delete(obj, if_unchanged=True, propagation="Foreground")
        else:
            self.client.delete(obj, if_unchanged=True, propagation=_own_policy(obj))

    def _state_of(self, owner: OwnerReference, dependent: Object) -> _Owner:
        if owner.uid in self._seen_to_go:
            return _Owner.GONE
        cache = self._cache(owner.kind, owner.api_version)
        if cache.kind.KIND.namespaced and not dependent.namespace:
            self.recorder.warning(dependent, "OwnerRefInvalidNamespace", f"its owner {owner.name} is in a namespace")
            return _Owner.PRESENT
        found = self._cached(owner, dependent)
        if found is None or found.deleting:
            found = self.client.find(cache.kind, join_key(dependent.namespace, owner.name))
        if found is None or found.uid != owner.uid:
            return _Owner.GONE
        if not cache.has_synced:  # an owner that goes before its cache is filled causes no event
            self.queue.add_after(self._key(dependent), 0.05)
        return _Owner.WAITING if _waits(found, FOREGROUND) else _Owner.PRESENT

    def _cached(self, owner: OwnerReference, dependent: Object) -> Object | None:
        cache = self._cache_of.get(group_kind(owner.kind, owner.api_version))
        if cache is None:
            return None
        found = cache.get(join_key(dependent.namespace if cache.kind.KIND.namespaced else "", owner.name))
        return found if found is not None and found.uid == owner.uid else None

    def _orphan_dependents(self, owner: Object) -> None:
        """They are listed live, since one that was missed would be deleted."""
        for dependent in self._live_dependents(owner):
            kept = [each.raw for each in dependent.metadata.owner_references if each.uid != owner.uid]
            with suppress(NotFound):
                patch_metadata(self.client, dependent, ownerReferences=kept)
        remove_finalizer(self.client, owner, ORPHAN)

    def _release_if_unblocked(self, owner: Object) -> None:
        if any(cache.index(_blocked_owners).count(owner.uid) for cache in self._cache_of.values()):
            return
        unseen = self._live_dependents(owner, uncached_only=True)
        if not any(owner.uid in _blocked_owners(dependent) for dependent in unseen):
            remove_finalizer(self.client, owner, FOREGROUND)

    def _live_dependents(self, owner: Object, *, uncached_only: bool = False) -> Iterator[Object]:
        self._watch_new_kinds()
        for cache in self._cache_of.values():
            if not (uncached_only and cache.has_synced):
                with suppress(NoSuchKind):
                    yield from (
                        obj for obj in self.client.list(cache.kind, owner.namespace) if owner.uid in _owners(obj)
                    )

    def _dependents(self, uid: str) -> list[Object]:
        return [obj for cache in self._cache_of.values() for obj in cache.index(_owners)[uid]]

    def _key(self, obj: Object) -> str:
        return f"{group_kind(obj.kind, obj.api_version)} {obj.key}"

    def _arrived(self, obj: Object) -> None:
        if _owners(obj) or obj.deleting:
            self.queue.add(self._key(obj))
        if _waits(obj, FOREGROUND):
            self._wake_dependents(obj)

    def _changed(self, old: Object, new: Object) -> None:
        if old.uid != new.uid:
            self._left(old)
            self._arrived(new)
            return
        before, after = old.raw["metadata"], new.raw["metadata"]
        if before.get("ownerReferences") != after.get("ownerReferences"):
            self._wake_owners(old)
            self._arrived(new)
        elif new.deleting and new.metadata.finalizers:
            self._arrived(new)

    def _left(self, deleted: Object | Tombstone[Object]) -> None:
        obj = last_state(deleted)
        if self._wake_dependents(obj):
            self._seen_to_go.add(obj.uid)
        self._wake_owners(obj)

    def _wake_dependents(self, owner: Object) -> bool:
        dependents = self._dependents(owner.uid)
        for dependent in dependents:
            self.queue.add(self._key(dependent))
        return bool(dependents)

    def _wake_owners(self, former_dependent: Object) -> None:
        for reference in former_dependent.metadata.owner_references:
            if (owner := self._cached(reference, former_dependent)) and _waits(owner, FOREGROUND):
                self.queue.add(self._key(owner))
            elif not any(cache.index(_owners).count(reference.uid) for cache in self._cache_of.values()):
                self._seen_to_go.discard(reference.uid)


def _own_policy(obj: Object) -> Literal["Background", "Foreground", "Orphan"]:
    finalizers = obj.metadata.finalizers
    return "Orphan" if ORPHAN in finalizers else "Foreground" if FOREGROUND in finalizers else "Background"
