"""Time and chance: sleeping is waiting, the clocks are the group's, and the system's randomness is `random`'s."""

from __future__ import annotations

import os
import random
import time
from collections.abc import Callable
from datetime import UTC, datetime, tzinfo
from typing import Any

from kvtest.clients.stdlib.swapping import StandIn, Swap
from kvtest.fakes.threads.group import ScheduledThread


def _sleep(thread: ScheduledThread, original: Any, seconds: float) -> None:
    __tracebackhide__ = True
    if seconds < 0:
        original(seconds)  # which raises
    thread.wait(bool, seconds)


def _clock(read: Callable[..., object]) -> StandIn:
    """`read` takes the steady time, the date, and the function's own arguments."""

    def stand_in(thread: ScheduledThread, original: Any, *args: Any, **options: Any) -> object:
        now, epoch = thread.group.now, thread.group.epoch
        return original(*args, **options) if epoch is None else read(now, epoch + now, *args, **options)

    return stand_in


def _taking_a_date(thread: ScheduledThread, original: Any, when: float | None = None) -> object:
    epoch = thread.group.epoch
    return original(epoch + thread.group.now if when is None and epoch is not None else when)


def _strftime(thread: ScheduledThread, original: Any, template: str, *when: object) -> object:
    return original(template, *(when or [time.localtime()]))


def _now(_: float, when: float, cls: type[datetime], tz: tzinfo | None = None) -> datetime:
    return cls.fromtimestamp(when, tz)


def _random_bytes(thread: ScheduledThread, original: Any, size: int) -> object:
    return original(size) if thread.group.epoch is None else random.randbytes(size)


_steady = _clock(lambda now, _: now)
_steady_ns = _clock(lambda now, _: round(now * 1e9))

IMPORTED_BY_NAME: dict[str, StandIn] = {
    "sleep": _sleep,
    "time": _clock(lambda _, when: when),
    "time_ns": _clock(lambda _, when: round(when * 1e9)),
    "monotonic": _steady,
    "monotonic_ns": _steady_ns,
    "perf_counter": _steady,
    "perf_counter_ns": _steady_ns,
    "strftime": _strftime,
    **dict.fromkeys(("gmtime", "localtime", "ctime"), _taking_a_date),
}

# The built-in classes, even if this module is imported while freezegun has put subclasses in their place.
_DATETIME, _DATE = (cls for cls in datetime.__mro__ if cls.__module__ == "datetime")

SWAPS = [
    Swap(_DATETIME, "now", _clock(_now)),
    Swap(_DATETIME, "utcnow", _clock(lambda now, when, cls: _now(now, when, cls, UTC).replace(tzinfo=None))),
    Swap(_DATE, "today", _clock(lambda _, when, cls: cls.fromtimestamp(when))),
    Swap(os, "urandom", _random_bytes, unless_mocked=True),  # for uuid
    Swap(random, "_urandom", _random_bytes, unless_mocked=True),  # for secrets
]
