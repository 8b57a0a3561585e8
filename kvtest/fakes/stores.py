"""Informer stores that a test fills by hand, with no server behind them."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from typing import Any

from kvtest.api.errors import KvtestWarning
from kvtest.api.objects import Object
from kvtest.api.syntax.selectors import parse_labels
from kvtest.api.wire import WatchEvent
from kvtest.runtime.controller import Caches
from kvtest.runtime.informer import Informer


class FakeCaches(Caches):
    """Build the controller first, so that its caches exist. An object goes to each one that would have selected it."""

    def fill(self, *objects: Object) -> None:
        """Puts objects in the caches and tells no handler."""
        if objects and not self.informers:
            _warn("There are no caches to fill yet, so the objects are dropped. Build the controller first.")
        for informer in self.informers:
            informer.has_synced = True
        for obj in objects:
            for informer, selected in self._informers_of(obj):
                if selected:
                    informer.put(informer.kind(obj.raw))

    def change(self, obj: Object) -> None:
        """Delivers an add or an update, as a watch would."""
        if not any(self._informers_of(obj)):
            _warn(_unwatched(obj))
        for informer, selected in self._informers_of(obj):
            informer.deliver(WatchEvent("MODIFIED" if selected else "DELETED", obj.raw))

    def delete(self, obj: Object, *, missed: bool = False) -> None:
        """Delivers a delete; a `missed` one arrives as a tombstone."""
        if not any(self._informers_of(obj)):
            _warn(_unwatched(obj))
        for informer, _ in self._informers_of(obj):
            if missed:
                informer.forget(obj.key)
            else:
                informer.deliver(WatchEvent("DELETED", obj.raw))

    def _informers_of(self, obj: Object) -> Iterator[tuple[Informer[Any], bool]]:
        for informer in self.informers:
            if (informer.kind.KIND.api_version, informer.kind.KIND.name) == (obj.api_version, obj.kind):
                yield informer, parse_labels(informer.labels).matches(obj.labels)


def _unwatched(obj: Object) -> str:
    return f"No handler hears of {obj}, since nothing watches its kind. Build a controller that does, first."


def _warn(text: str) -> None:
    warnings.warn(text, KvtestWarning, stacklevel=3)
