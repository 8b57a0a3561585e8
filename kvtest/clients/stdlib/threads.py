"""Threads and thread pools: those that a program starts join its group."""

from __future__ import annotations

import copy
import queue
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from kvtest.clients.stdlib.swapping import Swap
from kvtest.fakes.loop.process import Crash
from kvtest.fakes.threads.group import ScheduledThread, ThreadGroup


def _start(thread: ScheduledThread, original: Any, other: threading.Thread) -> None:
    if thread.group.is_killed:
        raise Crash
    if other.ident is not None:
        original(other)  # which raises
    thread.group.start(other, original)


def _join(thread: ScheduledThread, _: Any, other: threading.Thread, timeout: float | None = None) -> None:
    __tracebackhide__ = True
    if other.ident is None or other is thread.thread:
        raise RuntimeError("cannot join the current thread, or one that has not been started")
    thread.wait(lambda: not other.is_alive(), timeout)


def _own_pool(group: ThreadGroup, pool: Any) -> Any:
    """A pool in a module's variable outlives the program, so each life has one like it, with threads of its own."""

    def make() -> Any:
        own = copy.copy(pool)
        own._work_queue, own._threads, own._idle_semaphore = queue.SimpleQueue(), set(), threading.Semaphore(0)
        own._shutdown_lock = threading.Lock()
        group.pools.append(group.own(own, lambda: own))
        return own

    return group.own(pool, make)


def _submit(thread: ScheduledThread, original: Any, pool: Any, /, *args: Any, **options: Any) -> Any:
    if thread.group.is_killed:
        raise Crash
    return original(_own_pool(thread.group, pool), *args, **options)


def _shutdown(thread: ScheduledThread, original: Any, pool: Any, *args: Any, **options: Any) -> None:
    original(_own_pool(thread.group, pool), *args, **options)


SWAPS = [
    Swap(threading, "main_thread", lambda thread, _: thread.group.main_thread),
    Swap(threading.Thread, "start", _start),
    Swap(threading.Thread, "join", _join),
    Swap(ThreadPoolExecutor, "submit", _submit),
    Swap(ThreadPoolExecutor, "shutdown", _shutdown),
]
