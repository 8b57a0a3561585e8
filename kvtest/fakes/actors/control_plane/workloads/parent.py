"""What the workload controllers share: an owner, the children that it selects, and the wait for its own writes.

- An owner adopts the orphans that it selects, and releases children that it no longer does.
- It is not reconciled while the cache has yet to show a child that it created or deleted.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any, Generic, TypeVar

from kvtest.api.core import Pod
from kvtest.api.errors import ApiError, NotFound
from kvtest.api.objects import Object
from kvtest.api.syntax.times import parse_time
from kvtest.api.workloads import Workload
from kvtest.fakes.actors.control_plane.census import Census, Member, Tags
from kvtest.fakes.actors.control_plane.selecting import selected_by, selecting, selects
from kvtest.fakes.actors.control_plane.workloads.pods import is_ready
from kvtest.fakes.actors.edits import patch_metadata
from kvtest.runtime import Context, Controller, Expectations, Retry, Tombstone, last_state

Owner = TypeVar("Owner", bound=Workload)
Child = TypeVar("Child", bound=Object)


def _controller_uid(child: Object) -> list[str]:
    return [child.controller.uid]


class Parent(Controller, Generic[Owner, Child]):
    workers = 2

    def __init__(self, context: Context, owner: type[Owner], child: type[Child]) -> None:
        super().__init__(context)
        self.owners = self.watch(owner)
        self.children = self.watch(child)
        self._expectations = Expectations(self.client, self.clock, self.queue)
        self._unsure: set[str] = set()  # owners that may have a child to adopt or release
        self._following = False
        self.censuses: dict[str, Census[Any]] = {}
        """By the owner's UID."""
        self.owners.subscribe(on_add=self._owner_arrived, on_update=self._owner_changed, on_delete=self._owner_left)

    @abstractmethod
    def reconcile(self, owner: Owner) -> None: ...

    def sync(self, key: str) -> None:
        owner = self.owners.get(key)
        if owner is None or self._expectations.hold_back(key):
            return
        if key in self._unsure and not owner.deleting:
            self._unsure.remove(key)
            try:
                if self._claim(owner):
                    return
            except (ApiError, Retry):
                self._unsure.add(key)
                raise
        self.reconcile(owner)

    def children_of(self, owner: Owner) -> list[Child]:
        return self.children.index(_controller_uid)[owner.uid]

    def place_of(self, child: Child) -> Any:
        """The key by which a census knows the child."""
        return child.key

    def places(self, owner: Owner) -> Iterable[Any]:
        """The keys that a new census starts with."""
        return map(self.place_of, self.children_of(owner))

    def census(
        self,
        owner: Owner,
        find: Callable[[Owner, Any], Member | None],
        tags_of: Callable[[Owner, Member], Tags],
    ) -> Census[Member]:
        """The owner's, brought up to date. The owner is requeued for when time alone will change it."""
        census = self.censuses.get(owner.uid)
        if census is None or not census.is_for(owner):
            census = self.censuses[owner.uid] = Census(owner)
            census.touch(list(self.places(owner)))
        census.update(partial(find, owner), partial(tags_of, owner), self.clock.now())
        if (due := census.next_due()) is not None:
            self.queue.add_at(owner.key, due)
        return census

    def child_at(self, owner: Owner, key: str) -> Child | None:
        child = self.children.get(key)
        return child if child and child.controller.uid == owner.uid else None

    def is_available(self, owner: Owner, pod: Pod) -> bool:
        """Whether it has been ready for the owner's `minReadySeconds`. For use while its census is updated."""
        if not is_ready(pod) or not owner.spec.min_ready_seconds:
            return is_ready(pod)
        since = pod.status.condition("Ready").last_transition_time or pod.metadata.creation_timestamp
        census = self.censuses.get(owner.uid)  # the owner may have left just now
        return census is not None and census.has_come(parse_time(since) + owner.spec.min_ready_seconds)

    def create_child(self, owner: Owner, child: Child) -> Child:
        child.metadata.namespace = owner.namespace
        child.metadata.owner_references = [owner.as_owner()]
        try:
            return self._expectations.create(owner.key, child)
        except ApiError as error:
            self.report_refusal(owner, child, error)
            raise

    def report_refusal(self, owner: Owner, child: Child, error: ApiError) -> None:
        self.recorder.warning(owner, "FailedCreate", f"Error creating: {error}")

    def delete_child(self, owner: Owner, child: Child) -> None:
        if not child.deleting:
            self._expectations.delete(owner.key, child)

    def _claim(self, owner: Owner) -> bool:
        """True if there was anything to adopt or release. The events that follow wake the owner again."""
        strays = [child for child in self.children_of(owner) if not selects(owner, child)]
        orphans = [child for child in selected_by(owner, self.children) if not child.controller and not child.deleting]
        if not strays and not orphans:
            return False
        live = self.client.get(type(owner), owner.key)
        if live.uid != owner.uid or live.deleting:
            raise Retry(f"{owner} has just been deleted")
        for child in [*strays, *orphans]:
            others = [each.raw for each in child.metadata.owner_references if each.uid != owner.uid]
            own = [] if child.controller else [owner.as_owner().raw]
            with suppress(NotFound):
                patch_metadata(self.client, child, ownerReferences=others + own)
        self._unsure.add(owner.key)
        return True

    def _owner_arrived(self, owner: Owner) -> None:
        if not self._following:  # most tests have no workloads, and need not pay for each pod's every event
            self._following = True
            self.children.subscribe(
                on_add=self._child_arrived, on_update=self._child_changed, on_delete=self._child_left
            )
        self._unsure.add(owner.key)
        self.enqueue(owner)

    def _owner_changed(self, old: Owner, new: Owner) -> None:
        if old.uid != new.uid:
            self._owner_left(old)
            self._unsure.add(new.key)
        self.enqueue(new)

    def _owner_left(self, deleted: Owner | Tombstone[Owner]) -> None:
        self._expectations.drop(last_state(deleted).key)
        self._unsure.discard(last_state(deleted).key)
        self.censuses.pop(last_state(deleted).uid, None)

    def _child_arrived(self, child: Child) -> None:
        self._recount(child)
        self._reconsider(child)
        if owner := self._owner_of(child):
            self._expectations.saw_create(owner.key)
            self.enqueue(owner)

    def _child_changed(self, old: Child, new: Child) -> None:
        self._recount(old)
        self._recount(new)
        if old.uid != new.uid:
            self._child_left(old)
            self._child_arrived(new)
            return
        if old.labels != new.labels or old.controller != new.controller:
            self._reconsider(new)
        if new.deleting or old.controller != new.controller:
            self._child_left(old)
        if owner := self._owner_of(new):
            self.enqueue(owner)

    def _child_left(self, deleted: Child | Tombstone[Child]) -> None:
        child = last_state(deleted)
        self._recount(child)
        if owner := self._owner_of(child):
            self._expectations.saw_delete(owner.key, child)
            self.enqueue(owner)
        elif not child.controller:
            self._reconsider(child)

    def _recount(self, child: Child) -> None:
        if self.censuses and (census := self.censuses.get(child.controller.uid)) is not None:
            census.touch([self.place_of(child)])
            if census.is_neglected:
                self.censuses.pop(child.controller.uid, None)

    def _reconsider(self, child: Child) -> None:
        owner = self._owner_of(child)
        if not child.controller:
            concerned = selecting(child, self.owners)
        else:
            concerned = [owner] if owner and not selects(owner, child) else []
        for each in concerned:
            self._unsure.add(each.key)
            self.enqueue(each)

    def _owner_of(self, child: Child) -> Owner | None:
        reference = child.controller
        owner = self.owners.get(f"{child.namespace}/{reference.name}")
        return owner if owner and owner.uid == reference.uid else None
