"""Lets a controller on the fake wait in the middle of a sync, as an async function does, by syncing on a thread.

The thread is a second runner of the controller's own process, so the two are killed together.
"""

from __future__ import annotations

import queue
from collections.abc import Callable, Iterable
from typing import Any

from kvtest.api.wire import Caller
from kvtest.operators.log import Log
from kvtest.operators.virtual.identity import in_memory
from kvtest.operators.virtual.life import Life, Recipe
from kvtest.operators.virtual.process import VirtualRunner
from kvtest.runtime.workqueue import WorkQueue


class SyncThread(VirtualRunner):
    keeps_ticking = False

    def __init__(
        self, host: Any, caller: Caller, process: str, work: WorkQueue, sync: Callable[[str], Exception | None]
    ) -> None:
        loop, name = host.loop, caller.name
        self._keys: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._work = work
        self._sync = sync
        self._failing: dict[str, Exception] = {}
        identity, forget = in_memory(host.endpoint)
        life = Life(
            Recipe(name, self._main), identity, Log(name, loop.on_error), loop.dice_for(name), loop.turn.borrowed
        )
        life.threads.after_kill.append(forget)
        super().__init__(loop, host.timeline, loop.processes[process], life, caller, on_end=self._raise_bug)
        self.name = f"{name}-calls"
        loop.add(self)

    def sync_later(self, key: str) -> None:
        self._keys.put(key)

    def busy(self, *, paused: bool) -> Iterable[str]:
        yield from (f"{self._caller.name} failed to sync {key}: {error}" for key, error in self._failing.items())
        yield from super().busy(paused=paused)

    def failing(self) -> Iterable[str]:
        return self._failing

    def retry(self, work: str) -> None:
        self._work.add(work)

    def _main(self) -> None:
        __tracebackhide__ = True
        while True:
            key = self._keys.get()
            self._failing.pop(key, None)
            if error := self._sync(key):
                self._failing[key] = error
                self._loop.on_error(self._caller.name, f"will retry {key}: {error}")

    def _raise_bug(self) -> None:
        __tracebackhide__ = True
        assert self._life.error
        raise self._life.error
