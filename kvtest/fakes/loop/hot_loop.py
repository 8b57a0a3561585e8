"""Tells a cluster that has much to do from one that will never be done.

Work comes in rounds: each round syncs the keys that the one before made ready. Two thousand guests starting at once
make wide rounds, but few. A great many within one virtual second come from a controller that keeps waking itself, or
from work that goes one object at a time. So rounds are counted from the last sign of progress, of which there can only
be so many: an object that was there at the start is first written to, or goes, or an owner that asks for many children
gets another.

A controller that makes objects faster than others deal with them widens each round, so that rounds hardly add up. So a
key is also allowed only as many syncs that delete what its controller has just made.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable

from kvtest.api.diffs import differences
from kvtest.api.errors import Failure
from kvtest.api.frozen import Json
from kvtest.api.objects import view_of
from kvtest.fakes.apiserver import Commit

MAX_ROUNDS = 1000
MAX_SYNCS = 250_000
"""For work that multiplies, whose rounds grow instead of adding up."""

_UNWATCHED_SYNCS = 100
"""Most bursts of work are over by then, and pay nothing. "The start" is after these."""
_FEW_CHILDREN = 50
"""`MAX_ROUNDS` is enough for these. If they counted, small owners that are made without end would pass."""
_GENERATIONS = 3
"""An owner may also replace its children."""
_LATE_OWNERS = 10
"""Of the large owners that are made once another has got many children, so many count. They too may have no end."""

_BOOKKEEPING = ("resourceVersion", "generation", "managedFields")


class HotLoop(Failure):
    """The cluster never settles."""


class _Progress:
    def __init__(self) -> None:
        self._written: set[str] = set()
        self._creators: dict[str, str] = {}
        self._wanted: dict[str, int] = {}
        self._children: Counter[tuple[str, str]] = Counter()
        self._has_large_family = False
        self._late_owners = 0

    def is_made_by(self, commit: Commit) -> bool:
        obj = commit.new or commit.old or {}
        uid = obj["metadata"].get("uid", "")
        is_first = uid not in self._written
        if is_first:
            self._written.add(uid)
            self._wanted[uid] = _children_wanted(obj)
        if commit.old:
            return uid not in self._creators and (is_first or not commit.new)
        self._creators[uid] = commit.caller.name
        if self._has_large_family and self._wanted[uid] > _FEW_CHILDREN:
            self._late_owners += 1
            if self._late_owners > _LATE_OWNERS:
                self._wanted[uid] = 0
        for owner in obj["metadata"].get("ownerReferences", ())[:1]:
            self._children[owner["uid"], obj["kind"]] += 1
            wanted, made = self._wanted.get(owner["uid"], 0), self._children[owner["uid"], obj["kind"]]
            if wanted > _FEW_CHILDREN and _FEW_CHILDREN < made <= _GENERATIONS * wanted:
                self._has_large_family = True
                return True
        return False

    def is_undone_by(self, commit: Commit) -> bool:
        """Whether the caller deletes an object that it made itself."""
        if commit.verb != "delete" or not commit.old:
            return False
        return self._creators.get(commit.old["metadata"].get("uid", "")) == commit.caller.name


def _children_wanted(obj: Json) -> int:
    spec = obj.get("spec")
    wanted = spec.get("replicas", spec.get("completions")) if isinstance(spec, dict) else None
    return wanted if isinstance(wanted, int) else 0


class HotLoopDetector:
    def __init__(self, count_ready: Callable[[], int]) -> None:
        self._count_ready = count_ready
        self._syncs: deque[tuple[str, str]] = deque(maxlen=100)
        self._writes: deque[Commit] = deque(maxlen=100)
        self._undoing_syncs: Counter[tuple[str, str]] = Counter()
        self.reset(0.0)

    def reset(self, now: float) -> None:
        self._since = now
        self._rounds = self._left_in_round = self._total = self._total_at_progress = 0
        self._progress: _Progress | None = None
        self._undoer = ""
        self._undoing_syncs.clear()
        self._writes.clear()

    def saw_write(self, commit: Commit) -> None:
        self._writes.append(commit)
        if self._total >= _UNWATCHED_SYNCS:
            self._progress = self._progress or _Progress()
            if self._progress.is_made_by(commit):
                self._rounds, self._total_at_progress = 0, self._total
                self._undoing_syncs.clear()
            elif self._progress.is_undone_by(commit):
                self._undoer = commit.caller.name

    def saw_sync(self, actor: str, key: str, now: float) -> None:
        if now >= self._since + 1:
            self.reset(now)
        self._syncs.append((actor, key))
        self._total += 1
        self._left_in_round -= 1
        if self._left_in_round <= 0:
            self._rounds += 1
            self._left_in_round = self._count_ready()
        if actor == self._undoer:
            self._undoer = ""
            self._undoing_syncs[actor, key] += 1
            self._rounds = max(self._rounds, self._undoing_syncs[actor, key])
        if self._rounds >= MAX_ROUNDS or self._total - self._total_at_progress >= MAX_SYNCS:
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
