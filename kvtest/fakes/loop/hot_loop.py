"""Tells a cluster that has much to do from one that will never be done.

Work comes in rounds: each round syncs the keys that the one before made ready. Two thousand guests starting at once
make wide rounds, but few. Only a controller that keeps waking itself makes a great many within one virtual second.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable

from kvtest.api.diffs import differences
from kvtest.api.errors import Failure
from kvtest.api.objects import view_of
from kvtest.fakes.apiserver import Commit

MAX_ROUNDS = 1000
MAX_SYNCS = 250_000
"""For work that multiplies, whose rounds grow instead of adding up."""

_BOOKKEEPING = ("resourceVersion", "generation", "managedFields")


class HotLoop(Failure):
    """The cluster never settles."""


class HotLoopDetector:
    def __init__(self, count_ready: Callable[[], int]) -> None:
        self._count_ready = count_ready
        self._syncs: deque[tuple[str, str]] = deque(maxlen=100)
        self._writes: deque[Commit] = deque(maxlen=100)
        self.reset(0.0)

    def reset(self, now: float) -> None:
        self._since = now
        self._rounds = self._left_in_round = self._total = 0
        self._writes.clear()

    def saw_write(self, commit: Commit) -> None:
        self._writes.append(commit)

    def saw_sync(self, actor: str, key: str, now: float) -> None:
        if now >= self._since + 1:
            self.reset(now)
        self._syncs.append((actor, key))
        self._total += 1
        self._left_in_round -= 1
        if self._left_in_round <= 0:
            self._rounds += 1
            self._left_in_round = self._count_ready()
        if self._rounds >= MAX_ROUNDS or self._total >= MAX_SYNCS:
            raise HotLoop(self._report())

    def _report(self) -> str:
        (actor, key), _ = Counter(self._syncs).most_common(1)[0]
        lines = [f"Hot loop: {self._total} syncs within one virtual second, and {actor} is still syncing {key}."]
        repeats = Counter(map(_describe, self._writes)).most_common(5)
        if not repeats:
            return f"{lines[0]} It writes nothing, but keeps requeueing itself."
        lines.append(f"Writes that repeat, among the last {len(self._writes)}:")
        return "\n".join(lines + [f"  {count:3}x {write}" for write, count in repeats])


def _describe(commit: Commit) -> str:
    obj = view_of(commit.new or commit.old or {})
    name = f"{obj.metadata.generate_name}*" if obj.metadata.generate_name else obj.name
    write = f"{commit.caller.name} {commit.verb} {obj.kind} {name}"
    if not (commit.old and commit.new):
        return write
    changes = differences(commit.old, commit.new)
    return f"{write}: " + ", ".join(change.field for change in changes if not set(change.path) & set(_BOOKKEEPING))
