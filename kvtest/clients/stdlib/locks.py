"""Locks, conditions and all that is built on them: events, semaphores, barriers, timers, queues and futures.

The classes themselves are patched, so it makes no difference when a lock was made.
"""

from __future__ import annotations

import math
import threading
from _thread import LockType, RLock, allocate_lock
from queue import SimpleQueue
from typing import Any

from kvtest.clients.stdlib.swapping import Swap
from kvtest.fakes.threads.group import ScheduledThread

_BRIEFLY = 0.02
_native_acquire: dict[type, Any] = {LockType: LockType.acquire, RLock: RLock.acquire}


def _acquire(thread: ScheduledThread, _: Any, lock: Any, blocking: bool = True, timeout: float = -1) -> bool:
    __tracebackhide__ = True
    acquire = _native_acquire[LockType if type(lock) is LockType else RLock]
    if acquire(lock, False):
        return True
    if not blocking:
        return False
    group = thread.group
    # A thread that is no program's, such as the test's, holds a lock for an instant and must not be outrun.
    if threading.active_count() > len(group.threads) + 2 and acquire(lock, timeout=_BRIEFLY):
        return True
    due = math.inf if timeout < 0 else group.now + timeout
    while thread.wait(lambda: _is_free(lock), due - group.now):
        if acquire(lock, False):
            return True
    return False


def _is_free(lock: object) -> bool:
    return "<unlocked " in repr(lock)  # an RLock has no other way to tell before Python 3.14


def _wait(thread: ScheduledThread, original: Any, condition: Any, timeout: float | None = None) -> bool:
    __tracebackhide__ = True
    if not condition._is_owned():
        original(condition, timeout)  # which raises
    waiter = allocate_lock()
    waiter.acquire()
    condition._waiters.append(waiter)
    held = condition._release_save()
    try:
        return thread.wait(lambda: not waiter.locked(), timeout)
    finally:
        if waiter.locked():
            condition._waiters.remove(waiter)
        # Even a dying thread must have its lock back, and taking it would block for real.
        while type(condition._lock) is RLock and not _is_free(condition._lock):
            thread.give_way(lambda: _is_free(condition._lock), math.inf)
        condition._acquire_restore(held)


def _get(thread: ScheduledThread, original: Any, queue: Any, block: bool = True, timeout: float | None = None) -> Any:
    __tracebackhide__ = True
    if block:
        thread.wait(queue.qsize, timeout)
    return original(queue, False)


SWAPS = [
    *(Swap(kind, name, _acquire) for kind in (LockType, RLock) for name in ("acquire", "__enter__")),
    Swap(threading.Condition, "wait", _wait),
    Swap(SimpleQueue, "get", _get),
]
