"""Selectors, and with them asyncio: an ordinary event loop is a thread that waits in `select`.

When its program is killed, a loop's tasks are cancelled at every turn until none is left. So they unwind, and none gets
further with its clean-up than its first `await`.
"""

from __future__ import annotations

import asyncio
import inspect
import math
import select
import selectors
from contextlib import suppress
from typing import Any

from kvtest.clients.stdlib.swapping import Swap
from kvtest.fakes.loop.process import Crash
from kvtest.fakes.threads.group import ScheduledThread, ThreadGroup

_RESOLUTION = 1e-6
"""The cluster's clock counts from 1970, so a float cannot tell finer steps apart."""
_TURNS_TO_UNWIND = 200
_SELECTORS = ("SelectSelector", "PollSelector", "EpollSelector", "KqueueSelector")


def _select(thread: ScheduledThread, _: Any, selector: Any, timeout: float | None = None) -> list[Any]:
    __tracebackhide__ = True
    group = thread.group
    if not group.is_killed:
        if events := _events(group, selector):
            return events
        with suppress(Crash):
            return _events(group, selector) if thread.wait(lambda: _events(group, selector), timeout) else []
    _unwind(thread, selector)
    return []


def _events(group: ThreadGroup, selector: Any) -> list[tuple[selectors.SelectorKey, int]]:
    keys, in_memory, poll, found = selector._fd_to_key.copy(), group.connections.by_descriptor, select.poll(), []
    for descriptor, key in keys.items():
        reads, writes = key.events & selectors.EVENT_READ, key.events & selectors.EVENT_WRITE
        if (connection := in_memory.get(descriptor)) is None:
            poll.register(descriptor, (reads and select.POLLIN) | (writes and select.POLLOUT))
        elif events := writes | (reads if connection.readable_since else 0):
            found.append((connection.readable_since, key, events))
    found.sort(key=lambda each: each[0])
    for descriptor, happened in poll.poll(0):
        events = (happened & ~select.POLLOUT and selectors.EVENT_READ) | (
            happened & ~select.POLLIN and selectors.EVENT_WRITE
        )
        found.append((0, keys[descriptor], events & keys[descriptor].events))
    return [(key, events) for _, key, events in found]


def _unwind(thread: ScheduledThread, selector: Any) -> None:
    loop: Any = asyncio._get_running_loop()
    if loop is None or getattr(loop, "_selector", None) is not selector:
        raise Crash
    loop.set_exception_handler(lambda *_: None)
    for transport in list(loop._transports.values()):
        getattr(transport, "abort", transport.close)()
    tasks = asyncio.all_tasks(loop)
    turns = thread.group.own((loop, "turns"), lambda: iter(range(_TURNS_TO_UNWIND)))
    if not (tasks or loop._ready) or next(turns, None) is None:
        raise Crash
    for task in tasks:
        # One that never started would leave the coroutines that it was given unawaited.
        if not inspect.iscoroutine(task.get_coro()) or task.get_coro().cr_suspended:  # type: ignore[union-attr]
            task.cancel()
    if not loop._ready or len(thread.group.threads):
        thread.give_way(bool, math.inf)  # a task may be waiting for another thread to end


def _init(thread: ScheduledThread, original: Any, loop: Any, *args: Any, **options: Any) -> None:
    original(loop, *args, **options)
    group = thread.group
    if group.epoch is not None:
        loop.time, loop._clock_resolution = lambda: group.now, _RESOLUTION
        group.event_loop_timers.append(lambda: [timer.when() for timer in loop._scheduled if not timer.cancelled()])
    group.after_kill.append(lambda: loop.is_running() or loop.close())


def _add_signal_handler(thread: ScheduledThread, _: Any, loop: Any, number: int, *call: Any) -> None:
    thread.group.signal_handlers[number] = lambda: loop.call_soon_threadsafe(*call)


def _remove_signal_handler(thread: ScheduledThread, _: Any, _loop: Any, number: int) -> bool:
    return bool(thread.group.signal_handlers.pop(number, None))


SWAPS = [
    *(Swap(getattr(selectors, name), "select", _select) for name in _SELECTORS if hasattr(selectors, name)),
    Swap(asyncio.selector_events.BaseSelectorEventLoop, "__init__", _init),
    Swap(asyncio.SelectorEventLoop, "add_signal_handler", _add_signal_handler),
    Swap(asyncio.SelectorEventLoop, "remove_signal_handler", _remove_signal_handler),
]
