"""What each sync of our controllers could have known, so that no write is blamed for a stale cache or a lost race.

- A sync *could have asked* about a guest if nobody else has written to that guest since the sync began. The server
  would then have told it the present truth, so what cannot be undone must agree with that truth.
- It *knew* about a guest if, besides, its caches of the kinds in question had caught up when it began.

Only the controllers that the bundle itself builds are followed, so these rules say nothing of anybody else's.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from kvcontrollers.testing.kubevirt.invariants.directory import guest_key
from kvtest import Cluster, Invariant, World
from kvtest.api.kubevirt import KubeVirt
from kvtest.fakes.loop.following import enclose_syncs
from kvtest.runtime import Controller, Object
from kvtest.timeline.entries import Note

VMIS, MIGRATIONS, BUDGETS = "vmi-controller", "migration-controller", "budget-controller"
EVACUATIONS, UPDATER, VMS = "evacuation-controller", "workload-updater", "vm-controller"
EXPECTATION_SECONDS = 300
_LIE = re.compile("refused with 404|^create .* refused with 409")


@dataclass(eq=False)
class Life:
    """A controller, from one start to the next."""

    began: float
    has_synced: bool = False
    is_in_doubt: bool = False
    """After an error, or a start from an old list, it cannot be sure of what it has created."""
    created: dict[str, float] = field(default_factory=dict)
    """When it created each migration or budget that still exists, by UID."""


@dataclass(eq=False)
class Sync:
    actor: str
    life: Life
    began: float
    stale_kinds: set[str]
    raced: set[str] = field(default_factory=set)
    """The guests to which others have written meanwhile. The KubeVirt object counts as a guest with no name."""
    created_by_others: set[str] = field(default_factory=set)
    """UIDs."""
    writes: int = 0
    creates: int = 0

    def could_ask(self, guest: str) -> bool:
        return self.raced.isdisjoint((guest, ""))

    def knew(self, guest: str, *kinds: type[Object]) -> bool:
        return self.could_ask(guest) and self.stale_kinds.isdisjoint(kind.KIND.name for kind in kinds)

    def remembers(self, obj: Object) -> bool:
        """Whether the controller has created it so lately that it must be waiting for its cache to show it."""
        created = self.life.created.get(obj.uid)
        return created is not None and self.began < created + EXPECTATION_SECONDS and not self.life.is_in_doubt

    @property
    def knew_everything(self) -> bool:
        return not self.raced and not self.stale_kinds


class Syncs:
    def __init__(self, cluster: Cluster) -> None:
        self.lives: dict[str, Life] = {}
        self._backend = cluster.backend
        self._open: list[Sync] = []  # outermost first, as one that is overtaken waits inside a call

    def follow(self, actor: str, controller: Controller) -> None:
        if "deterministic-loop" in self._backend.offers:
            self.lives[actor] = Life(self._backend.clock.now())
            enclose_syncs(controller, lambda: self.during(actor))

    @contextmanager
    def during(self, actor: str) -> Iterator[None]:
        feeds = self._backend.loop.runner(actor).process.feeds
        stale = {feed.kind.name for feed in feeds if feed.pending or feed.error}
        self._open.append(sync := Sync(actor, self.lives[actor], self._backend.clock.now(), stale))
        sync.life.is_in_doubt |= bool(stale) and not sync.life.has_synced
        sync.life.has_synced = True
        try:
            yield
        except Exception:
            sync.life.is_in_doubt = True
            raise
        finally:
            self._open.remove(sync)

    def unless_misled(self, invariant: Invariant) -> Invariant:
        """A test's fault may say that an object is missing or exists when that is not so, and is rightly believed."""

        def check(world: World) -> None:
            try:
                invariant.check(world)
            except AssertionError:
                faults = (each for each in self._backend.timeline if isinstance(each, Note) and each.kind == "fault")
                if not any(fault.actor in self.lives and _LIE.search(fault.text) for fault in faults):
                    raise

        return replace(invariant, check=check)

    def of(self, world: World) -> Sync | None:
        """The one that made the write."""
        return self._open[-1] if self._open and self._open[-1].actor == world.actor else None

    def note(self, world: World) -> None:
        """To be called after every write to an object of a guest, or to the KubeVirt object."""
        writer, written = self.of(world), world.new or world.old
        if writer:
            writer.writes += 1
            writer.creates += not world.old
        if (key := guest_key(written)) or isinstance(written, KubeVirt):
            for sync in self._open:
                if sync is not writer:
                    sync.raced.add(key)
                    sync.created_by_others.update(() if world.old else [written.uid])
        if not world.new:
            for life in self.lives.values():
                life.created.pop(written.uid, None)
        elif writer and not world.old and writer.actor in (BUDGETS, EVACUATIONS, UPDATER):
            writer.life.created[written.uid] = self._backend.clock.now()
