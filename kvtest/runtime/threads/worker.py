"""One controller as it runs on threads.

- No key is synced before every cache that the controller watches has been filled, or while it is paused.
- Once `pause` or `join` has returned, no sync is under way, other than the caller's own.
"""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable

from kvtest.runtime.controller import Actor, Controller

_PATIENCE_SECONDS = 30  # with a sync that does not end
_log = logging.getLogger(__name__)


class Observer:
    """Hears what a manager's threads do. This one suits production, where a bug is logged and its key retried."""

    def changed(self) -> None:
        """A cache took an event, or a sync ended."""

    def will_retry(self, actor: str, key: str, error: Exception) -> None:
        _log.info("%s will retry %s: %s", actor, key, error)

    def bug(self, bug: BaseException) -> None:
        _log.error("unexpected exception", exc_info=bug)


class Worker:
    def __init__(self, actor: Actor, controller: Controller, observer: Observer, after_sync: Callable[[], None]):
        self.actor = actor
        self.controller = controller
        self.paused = False
        self.failing: dict[str, BaseException] = {}
        """The keys whose last sync ended in an error."""
        self._observer = observer
        self._after_sync = after_sync
        self._state = threading.Condition()
        self._stopped = False
        self._syncing: dict[threading.Thread, str] = {}
        self._threads = [
            threading.Thread(target=self._run, name=actor.name, daemon=True) for _ in range(controller.workers)
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        with self._state:
            self._stopped = True
            self._state.notify_all()
        self.controller.queue.shut_down()

    def join(self) -> None:
        join_all(self._threads)

    def pause(self) -> None:
        with self._state:
            self.paused = True
            self._state.wait_for(lambda: self._syncing.keys() <= {threading.current_thread()}, _PATIENCE_SECONDS)

    def resume(self) -> None:
        self.paused = False
        self.wake()

    def wake(self) -> None:
        """For when a cache has been filled."""
        with self._state:
            self._state.notify_all()

    @property
    def may_sync(self) -> bool:
        return not self.paused and all(informer.has_synced for informer in self.controller.watched)

    @property
    def syncing(self) -> list[str]:
        with self._state:
            return list(self._syncing.values())

    @property
    def idle(self) -> bool:
        """It can do nothing now. To a caller in the middle of one of its syncs, it is idle."""
        with self._state:
            if threading.current_thread() in self._syncing:
                return True
            return not self._syncing and (not self.may_sync or self.controller.queue.idle)

    def _run(self) -> None:
        while (key := self.controller.queue.get()) is not None:
            with self._state:
                self._state.wait_for(lambda: self._stopped or self.may_sync)
                if self._stopped:
                    return
                self._syncing[threading.current_thread()] = key
            self._sync(key)
            self._after_sync()
            with self._state:
                del self._syncing[threading.current_thread()]
                self._state.notify_all()
            self._observer.changed()

    def _sync(self, key: str) -> None:
        try:
            error = self.controller.process(key)
        except BaseException as bug:
            bug.add_note(f"Raised by {self.actor.name} while syncing {key}.")
            self.failing[key] = bug
            self.controller.queue.add_rate_limited(key)
            self._observer.bug(bug)
            return
        if error:
            self.failing[key] = error
            self._observer.will_retry(self.actor.name, key, error)
        else:
            self.failing.pop(key, None)


def join_all(threads: list[threading.Thread]) -> None:
    for thread in threads:
        if thread.is_alive() and thread is not threading.current_thread():
            thread.join(_PATIENCE_SECONDS)
            if thread.is_alive():
                _log.warning("%s did not stop within %d seconds", thread.name, _PATIENCE_SECONDS)
