"""What the loop is holding back: lagging caches, broken watches and slow actors.

A delay is as long as it can be without time passing: it lasts until nothing else can run. Retries that are waiting out
their back-off go first, so that they too meet the stale cache. Then actors resume, and caches catch up one event at a
time. No deadline is crossed, and `settle` leaves the same calm behind as it would have without the delay.

A controller may keep itself busy for as long as a delay lasts, so every delay also ends once one key has spun a while.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from kvtest.api.objects import Kind
from kvtest.fakes.loop.feed import Feed, is_same_resource
from kvtest.fakes.loop.process import Runner

_EARLY_RETRIES = 2
_SPINS = 25


class Delays:
    def __init__(self, runners: Mapping[str, Runner]) -> None:
        self._frozen: dict[object, tuple[str, Kind]] = {}
        """The process and kind of each cache that a test holds. It is replaced and never edited."""
        self.gaps = 0
        """How often a watch has broken, so that a cache may have missed events."""
        self.hid_an_object = False
        """One came and went within a gap, so that a controller's cache never showed it."""
        self._runners = runners
        self._lagging: dict[Feed, None] = {}
        self._broken: dict[Feed, None] = {}
        self._stalled: dict[str, None] = {}
        self._asleep: set[str] = set()
        self._endings: list[tuple[float, Callable[[], object]]] = []
        self._retried: Counter[tuple[str, str]] | None = None
        self._spins: Counter[tuple[str, str]] = Counter()

    @contextmanager
    def freeze(self, process: str, kind: Kind) -> Iterator[None]:
        """Holds all of the process's feeds of that kind, later ones too, for the block or until the process dies."""
        self._frozen = {**self._frozen, (hold := object()): (process, kind)}
        try:
            yield
        finally:
            self._frozen = {other: cache for other, cache in self._frozen.items() if other is not hold}

    def thaw(self, process: str) -> None:
        self._frozen = {hold: cache for hold, cache in self._frozen.items() if cache[0] != process}

    def lag(self, feed: Feed) -> None:
        self._lagging[feed] = None
        self.hasten_retries()

    def break_watch(self, feed: Feed) -> None:
        """The events are lost, and the cache lists again instead."""
        self._broken[feed] = None
        self.gaps += 1
        self.hasten_retries()

    def stall(self, actor: str, *, until: float | None = None) -> None:
        """With `until`, the stall outlasts the calm, and may cross deadlines."""
        if until is None:
            self._stalled[actor] = None
        else:
            self._asleep.add(actor)
            self.end_at(until, lambda: self._asleep.discard(actor))
        self.hasten_retries()

    def end_stall(self, actor: str) -> None:
        self._stalled.pop(actor, None)
        self._asleep.discard(actor)

    def end_at(self, when: float, end: Callable[[], object]) -> None:
        """For a disturbance that lasts until a time on the clock."""
        self._endings.append((when, end))

    def hasten_retries(self) -> None:
        """From now on, failing keys get a few more tries before the loop is idle, without waiting for the clock."""
        self._retried = Counter()

    def catch_up(self, feed: Feed) -> None:
        self._lagging.pop(feed, None)
        self._broken.pop(feed, None)

    @property
    def holding(self) -> bool:
        return bool(self._lagging or self._broken or self._stalled)

    def holds_feed(self, feed: Feed) -> bool:
        if feed in self._lagging or feed in self._broken:
            return True
        return bool(self._frozen) and any(
            process == feed.process and is_same_resource(kind, feed.kind) for process, kind in self._frozen.values()
        )

    def holds_actor(self, actor: str) -> bool:
        return actor in self._stalled or actor in self._asleep

    def next_due(self) -> float | None:
        return min((when for when, _ in self._endings), default=None)

    def release_due(self, now: float) -> None:
        for ending in [ending for ending in self._endings if ending[0] <= now]:
            self._endings.remove(ending)
            ending[1]()

    def saw_step(self, actor: str, key: str) -> None:
        if self.holding:
            self._spins[actor, key] += 1
            if self._spins[actor, key] >= _SPINS:
                self._end_all()
        elif self._spins:
            self._spins.clear()

    def let_one_go(self) -> bool:
        """Called when nothing else can run. False if nothing is held."""
        if self._retry_early():
            return True
        if self._stalled:
            del self._stalled[next(iter(self._stalled))]
        elif self._broken:
            self._broken.popitem()[0].relist()
        elif self._lagging:
            self._trickle(next(iter(self._lagging)))
            if self._lagging:
                return True
        else:
            return False
        self.hasten_retries()
        return True

    def _end_all(self) -> None:
        self._stalled.clear()
        self._lagging.clear()
        while self._broken:
            self._broken.popitem()[0].relist()

    def _trickle(self, feed: Feed) -> None:
        if feed.pending:
            feed.deliver_one()
        if not feed.pending:
            del self._lagging[feed]

    def _retry_early(self) -> bool:
        if self._retried is None:
            return False
        for name, runner in self._runners.items():
            for key in runner.failing():
                if self._retried[name, key] < _EARLY_RETRIES:
                    self._retried[name, key] += 1
                    runner.retry(key)
                    return True
        return False
