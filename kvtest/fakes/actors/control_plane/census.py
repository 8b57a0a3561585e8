"""Keeps count of an owner's pods or nodes, so that a sync costs what has changed and not what there is.

- It changes only in `update`, so one sync sees one state, whatever arrives meanwhile.
- `touch` is for event handlers, on any thread. Call it before whatever wakes the sync.
"""

from __future__ import annotations

import heapq
import itertools
from bisect import bisect_left, insort
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from kvtest.api.objects import Object

Member = TypeVar("Member")
Tags = Mapping[Hashable, object]
"""A member is filed under those whose value is true."""


class _Entry(NamedTuple, Generic[Member]):
    member: Member
    tags: frozenset[Hashable]
    arrival: int


class Census(Generic[Member]):
    """Members go by keys that can be sorted."""

    def __init__(self, owner: Object) -> None:
        self._terms = _terms_of(owner)
        self._touched: deque[Any] = deque()
        self._entries: dict[Any, _Entry[Member]] = {}
        self._filed: dict[Hashable, list[Any]] = {}
        self._arrivals = itertools.count()
        self._timers: list[tuple[float, Any]] = []  # a heap; entries that `_due` has superseded are skipped
        self._due: dict[Any, float] = {}
        self._now = 0.0
        self._key: Any = None

    def is_for(self, owner: Object) -> bool:
        """Tags may depend on the owner's spec, so a new spec needs a new census."""
        return self._terms == _terms_of(owner)

    def touch(self, keys: Iterable[Any]) -> None:
        self._touched.extend(keys)

    @property
    def is_neglected(self) -> bool:
        """So much has been touched since its last update that a new one would be cheaper."""
        return len(self._touched) > 1000 + 4 * len(self)

    def update(self, find: Callable[[Any], Member | None], tags_of: Callable[[Member], Tags], now: float) -> None:
        self._now = now
        while (due := self.next_due()) is not None and due <= now:
            _, key = heapq.heappop(self._timers)
            del self._due[key]
            self._touched.append(key)
        for key in dict.fromkeys(self._touched.popleft() for _ in range(len(self._touched))):
            self._key = key
            self._due.pop(key, None)
            member = find(key)
            self._refile(key, member, {} if member is None else tags_of(member))

    def has_come(self, when: float) -> bool:
        """For use within `update`. If it has not, the member is looked at again then."""
        if self._now < when < self._due.get(self._key, float("inf")):
            self._due[self._key] = when
            heapq.heappush(self._timers, (when, self._key))
        return when <= self._now

    def next_due(self) -> float | None:
        while self._timers and self._due.get(self._timers[0][1]) != self._timers[0][0]:
            heapq.heappop(self._timers)
        return self._timers[0][0] if self._timers else None

    def __len__(self) -> int:
        return len(self._entries)

    def get(self, key: Any) -> Member | None:
        return self._entries[key].member if key in self._entries else None

    def __getitem__(self, key: Any) -> Member:
        return self._entries[key].member

    def tags(self) -> Iterable[Hashable]:
        return self._filed

    def keys(self, tag: Hashable) -> Sequence[Any]:
        """Sorted."""
        return self._filed.get(tag, ())

    def count(self, tag: Hashable) -> int:
        return len(self.keys(tag))

    def members(self, tag: Hashable) -> list[Member]:
        """In the order in which they arrived."""
        entries = sorted((self._entries[key] for key in self.keys(tag)), key=lambda entry: entry.arrival)
        return [entry.member for entry in entries]

    def lacking(self, tag: Hashable, numbers: range) -> Iterator[int]:
        """Those of some consecutive keys, rising or falling, that are not filed under the tag."""
        if not numbers:
            return
        low, high = sorted((numbers[0], numbers[-1]))
        filed = bisect_left(self.keys(tag), high + 1) - bisect_left(self.keys(tag), low)
        if not filed:
            yield from numbers
        elif filed < len(numbers):
            yield from self.lacking(tag, numbers[: len(numbers) // 2])
            yield from self.lacking(tag, numbers[len(numbers) // 2 :])

    def _refile(self, key: Any, member: Member | None, tags: Tags) -> None:
        old = self._entries.pop(key, None)
        before, after = old.tags if old else frozenset(), frozenset(tag for tag, holds in tags.items() if holds)
        for tag in before - after:
            del self._filed[tag][bisect_left(self._filed[tag], key)]
            if not self._filed[tag]:
                del self._filed[tag]
        for tag in after - before:
            insort(self._filed.setdefault(tag, []), key)
        if member is not None:
            self._entries[key] = _Entry(member, after, old.arrival if old else next(self._arrivals))


def _terms_of(owner: Object) -> object:
    return owner.uid, owner.metadata.generation, owner.raw.get("spec")
