"""The objects, and their recent past.

- Stored objects are frozen, and every change has a revision greater than all before it, in any table.
- A table remembers its last `HISTORY` changes, or fewer if they pass `HISTORY_BYTES`, so memory stays flat.
- A selection that names a label or a field's value costs what its matches cost, once that index has been built.
- `ObjectStore.get`, `all`, `has_any` and `holder` are safe without the lock, for admission. Everything else needs it.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from itertools import takewhile
from operator import itemgetter
from typing import NamedTuple

from kvtest.api.frozen import Json
from kvtest.api.sizes import Scales
from kvtest.fakes.apiserver.storage.query import Query, Reader, Term

HISTORY = 1000
HISTORY_BYTES = 24_000_000
_MOST_INDEXES = 32
_WORTH_INDEXING = 16


def key_of(namespace: str, name: str) -> str:
    """Keys sort as they do in etcd."""
    return f"{namespace}/{name}"


class Change(NamedTuple):
    revision: int
    key: str
    old: Json | None
    new: Json | None


class _Index:
    """The keys of the objects that have each value of one label or field."""

    def __init__(self, read: Reader) -> None:
        self._read = read
        self.keys: dict[str, set[str]] = {}

    def move(self, key: str, old: Json | None, new: Json | None) -> None:
        before = self._read(old) if old else None
        after = self._read(new) if new else None
        if before == after:
            return
        if before is not None:
            self.keys[before].remove(key)
            if not self.keys[before]:
                del self.keys[before]
        if after is not None:
            self.keys.setdefault(after, set()).add(key)


class Table:
    """The objects of one resource, whichever version they are asked for in."""

    def __init__(self, forgotten: int, objects: dict[str, Json] | None = None) -> None:
        self.objects = objects or {}
        self.forgotten = forgotten
        """Changes up to this revision are no longer known."""
        self._history: deque[Change] = deque()
        self._sizes: deque[int] = deque()
        self._bytes = 0
        self._scales = Scales()
        self._indexes: dict[str, _Index] = {}
        self._paged: tuple[Hashable, list[tuple[str, Json]]] = (None, [])

    def record(self, change: Change) -> None:
        if change.new is None:
            del self.objects[change.key]
        else:
            self.objects[change.key] = change.new
        for index in self._indexes.values():
            index.move(change.key, change.old, change.new)
        self._history.append(change)
        self._sizes.append(self._scales.weigh(change.old, change.new))
        self._bytes += self._sizes[-1]
        while len(self._history) > HISTORY or self._bytes > HISTORY_BYTES:
            self._bytes -= self._sizes.popleft()
            self.forgotten = self._history.popleft().revision

    def rewrite(self, objects: dict[str, Json]) -> None:
        """Change how the same objects read, with no revision spent."""
        self.objects = objects
        self._indexes.clear()

    def changes_since(self, revision: int) -> list[Change]:
        return list(takewhile(lambda change: change.revision > revision, reversed(self._history)))[::-1]

    def select(self, query: Query, revision: int | None = None) -> list[tuple[str, Json]]:
        """The matches in key order, as they are now or as they were at `revision`."""
        found: dict[str, Json | None] = {key: self.objects[key] for key in self._candidates(query)}
        if revision is not None and self._history and self._history[-1].revision > revision:
            found.update((change.key, change.old) for change in reversed(self.changes_since(revision)))
        return [(key, obj) for key in sorted(found) if (obj := found[key]) and query.matches(obj)]

    def page(
        self, selection: Hashable, query: Query, revision: int, after: str, limit: int
    ) -> tuple[list[tuple[str, Json]], int]:
        """Some of the matches, and how many follow them. Pages of one `selection` share the cost of finding them."""
        found = self._paged[1] if self._paged[0] == (selection, revision) else self.select(query, revision)
        start = bisect_right(found, after, key=itemgetter(0))
        end = min(start + limit, len(found)) if limit else len(found)
        self._paged = ((selection, revision), found) if end < len(found) else (None, [])
        return found[start:end], len(found) - end

    def _candidates(self, query: Query) -> Iterable[str]:
        if len(self.objects) < _WORTH_INDEXING:
            return self.objects
        choices = [self._buckets(term) for term in query.terms if term.requirement.operator in ("In", "Exists")]
        if not choices:
            return self.objects
        return (key for bucket in min(choices, key=_size) for key in bucket)

    def _buckets(self, term: Term) -> Collection[set[str]]:
        index = self._indexes.pop(term.dimension, None) or self._build_index(term.read)
        self._indexes[term.dimension] = index  # last, as the most recently used
        if term.requirement.operator == "Exists":
            return index.keys.values()
        return [index.keys[value] for value in term.requirement.values if value in index.keys]

    def _build_index(self, read: Reader) -> _Index:
        if len(self._indexes) == _MOST_INDEXES:
            del self._indexes[next(iter(self._indexes))]
        index = _Index(read)
        for key, obj in self.objects.items():
            index.move(key, None, obj)
        return index


def _size(buckets: Collection[set[str]]) -> int:
    # Counting through very many buckets would cost more than the narrowest term is likely to.
    return sum(map(len, buckets)) if len(buckets) < 100 else len(buckets)


class ObjectStore:
    def __init__(self) -> None:
        self.revision = 1
        self._tables: dict[tuple[str, str], Table] = {}
        self._holders: dict[str, Json] = {}

    def copy(self) -> ObjectStore:
        """An independent store with the same objects and no past."""
        copy = ObjectStore()
        copy.revision = self.revision
        copy._tables = {name: Table(self.revision, dict(table.objects)) for name, table in self._tables.copy().items()}
        copy._holders = dict(self._holders)
        return copy

    def table(self, group: str, resource: str) -> Table:
        table = self._tables.get((group, resource))
        if table is None:
            table = self._tables.setdefault((group, resource), Table(0))
        return table

    def compact(self) -> None:
        self._tables = {name: Table(self.revision, table.objects) for name, table in self._tables.copy().items()}

    def rewrite(self, change: Callable[[Json], Json]) -> None:
        for table in self._tables.copy().values():
            table.rewrite({key: change(obj) for key, obj in table.objects.items()})

    def drop(self, group: str, resource: str) -> None:
        self._tables.pop((group, resource), None)

    def get(self, group: str, resource: str, namespace: str, name: str) -> Json | None:
        table = self._tables.get((group, resource)) or self.table(group, resource)
        return table.objects.get(key_of(namespace, name))

    def has_any(self, table: tuple[str, str]) -> bool:
        return table in self._tables and bool(self._tables[table].objects)

    def all(self, group: str, resource: str) -> Iterator[Json]:
        return iter(list(self.table(group, resource).objects.values()))

    def everything(self) -> list[Json]:
        return [obj for table in self._tables.copy().values() for obj in table.objects.values()]

    def holder(self, claim: str) -> Json | None:
        return self._holders.get(claim)

    def release(self, claims: Iterable[str]) -> None:
        for claim in claims:
            self._holders.pop(claim, None)

    def hold(self, claims: Iterable[str], obj: Json) -> None:
        for claim in claims:
            self._holders[claim] = obj
