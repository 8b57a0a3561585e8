"""One list that a probe asks for again and again, kept up to date by a watch on the fake server."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable

from kvtest.api.frozen import freeze
from kvtest.api.objects import Object
from kvtest.api.wire import WatchEvent
from kvtest.schema.checked_views import for_reading


class Listing:
    """An object is copied once for each of its versions, unless the probe turns out to edit its copies."""

    def __init__(self, kind: type[Object], found: Iterable[Object], copy: Callable[[Object], Object]) -> None:
        self.is_broken = False
        """Its watch has ended, as it does when the kind's CRD changes."""
        self._kind = kind
        self._copy = copy
        self._is_edited = False
        self._first = list(found)
        self._events: list[tuple[int, WatchEvent]] = []
        self.rewind()

    def rewind(self) -> None:
        """Back to the first list, from which `at` can go through the same moments again."""
        self._keys = [obj.key for obj in self._first]  # sorted, as the server lists them
        self._views = [self._copy(obj) for obj in self._first]
        self._stored = dict(zip(self._keys, self._first, strict=True))
        self._unchecked = dict(zip(self._keys, self._views, strict=True))
        self._applied = 0

    def record(self, moment: int, event: WatchEvent) -> None:
        if event.type == "ERROR":
            self.is_broken = True
        else:
            self._events.append((moment, event))

    def at(self, moment: int) -> list[Object]:
        """Moments must not go back."""
        self._replace_edited()
        while self._applied < len(self._events) and self._events[self._applied][0] <= moment:
            event = self._events[self._applied][1]
            self._applied += 1
            self._put(self._kind(freeze(event.object)), is_gone=event.type == "DELETED")
        return self._views.copy()

    def _put(self, obj: Object, *, is_gone: bool = False) -> None:
        key = obj.key
        start = bisect_left(self._keys, key)
        place = slice(start, start + (self._keys[start : start + 1] == [key]))
        if is_gone:
            del self._keys[place], self._views[place], self._stored[key]
            self._unchecked.pop(key, None)
        else:
            view = self._copy(obj)
            self._keys[place], self._views[place] = [key], [view]
            self._stored[key], self._unchecked[key] = obj, view

    def _replace_edited(self) -> None:
        """A copy that came through its first use unchanged is trusted, until any other did not."""
        for key in [key for key, view in self._unchecked.items() if for_reading(view) is view]:
            self._is_edited |= self._unchecked.pop(key).raw != self._stored[key].raw
        if self._is_edited:
            self._views = [self._copy(self._stored[key]) for key in self._keys]
