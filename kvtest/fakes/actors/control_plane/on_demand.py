"""A controller that is imported and built only once the fake server has stored an object of its kind."""

from __future__ import annotations

from collections.abc import Callable

from kvtest.fakes.actors.control_plane.watched_kinds import StoredKinds
from kvtest.runtime import Context, Controller


class OnDemand(Controller):
    """Until then it has no cache and takes no turn. What `build` returns must look `self.queue` up at each use."""

    def __init__(self, context: Context, stored: StoredKinds, kind: str, build: Callable[[Context], Controller]):
        super().__init__(context)
        self._context = context
        self._build = build
        self._built: Controller | None = None
        stored.when_first_seen(kind, lambda: self.queue.add(kind))

    def sync(self, key: str) -> None:
        if self._built:
            self._built.sync(key)
            return
        self._built = built = self._build(self._context)
        for queued in built.queue.ready:
            self.queue.add(queued)
        built.queue, self.watched = self.queue, built.watched
