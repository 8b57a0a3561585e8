"""Threads and thread pools: what guarded code starts stays guarded, however long it runs."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import wraps
from typing import Any
from weakref import WeakKeyDictionary

from kvtest.clients import guard
from kvtest.clients.patching import Patch, Patches

_lock = threading.RLock()
_started: WeakKeyDictionary[Any, Callable[[Any], bool]] = WeakKeyDictionary()
"""Threads and futures, each with the way to ask whether it is still running."""


def any_still_running() -> bool:
    with _lock:
        for work, is_running in list(_started.items()) if _started else ():
            if not is_running(work):
                del _started[work]
        return bool(_started)


def _keep_track(work: object, is_running: Callable[[Any], bool]) -> None:
    with _lock:
        _started[work] = is_running


def _threading(module: Any, patches: Patches) -> None:
    def start(original: Any, thread: Any) -> None:
        if thread.ident is None:  # or else starting it raises
            run = thread.run

            def run_guarded() -> None:
                del thread.run
                with guard.overridden(True):
                    run()

            thread.run = run_guarded
        original(thread)
        _keep_track(thread, threading.Thread.is_alive)

    patches.wrap(module.Thread, "start", start)


def _thread_pools(module: Any, patches: Patches) -> None:
    """A pool's threads serve many tests, so a job is guarded by who gave it, and not by who started its thread."""
    original = module.ThreadPoolExecutor.submit

    @wraps(original)
    def submit(pool: object, job: Callable[..., object], /, *args: object, **options: object) -> object:
        guarded = guard.is_on() or None
        future = original(pool, guard.overridden(guarded)(lambda: job(*args, **options)))
        if guarded:
            _keep_track(future, lambda future: not future.done())
        return future

    patches.set(module.ThreadPoolExecutor, "submit", submit)


PATCHES: dict[str, Patch] = {"threading": _threading, "concurrent.futures.thread": _thread_pools}
