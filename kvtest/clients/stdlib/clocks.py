"""Time and chance: sleeping is waiting, the clocks are the group's, and the system's randomness is `random`'s."""

from __future__ import annotations

import os
import random
import time
from collections import deque
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, tzinfo
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from kvtest.clients.stdlib.swapping import StandIn, Swap
from kvtest.fakes.threads.group import ScheduledThread

_KEEP_REAL_TIME = ("kvtest.", "_pytest", "pluggy", "xdist", "execnet", "freezegun", "coverage", "pydevd", "_pydevd")
_CLOCK_MAKERS = ("time", "freezegun.api")
_READINGS_KEPT = 32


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


def _readings(thread: ScheduledThread) -> deque[object]:
    return thread.group.own(_readings, lambda: deque(maxlen=_READINGS_KEPT))


def _date_clock(read: Callable[..., object]) -> StandIn:
    clock = _clock(read)

    def stand_in(thread: ScheduledThread, *args: Any, **options: Any) -> object:
        _readings(thread).append(reading := clock(thread, *args, **options))
        return reading

    return stand_in


def _isoformat(thread: ScheduledThread, original: Any, date: datetime, sep: str = "T", timespec: str = "auto") -> Any:
    """A real clock's reading has a fraction of a second, and the server refuses a Lease or an Event without it."""
    is_a_reading = timespec == "auto" and any(date is each for each in _readings(thread))
    return original(date, sep, "microseconds" if is_a_reading else timespec)


def _random_bytes(thread: ScheduledThread, original: Any, size: int) -> object:
    return original(size) if thread.group.epoch is None else random.randbytes(size)


_steady = _clock(lambda now, _: now)
_steady_ns = _clock(lambda now, _: round(now * 1e9))

_OF_TIME: dict[str, StandIn] = {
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


def swaps_in(name: str, module: ModuleType) -> Iterator[Swap]:
    """For `from time import sleep` and its like, and for freezegun's classes."""
    if name == "freezegun.api":  # a program whose date stood still would never get to its retries
        yield from _of_dates(module.FakeDatetime, module.FakeDate)
    if module is time or name.startswith(_KEEP_REAL_TIME):
        return
    for attribute, value in list(vars(module).items()):
        is_a_clock = type(value) in (BuiltinFunctionType, FunctionType) and value.__module__ in _CLOCK_MAKERS
        if is_a_clock and (stand_in := _OF_TIME.get(value.__name__.removeprefix("fake_"))):
            yield Swap(module, attribute, stand_in, unless_mocked=True)


def _of_dates(datetime_class: type, date_class: type) -> list[Swap]:
    return [
        Swap(datetime_class, "now", _date_clock(_now)),
        Swap(
            datetime_class, "utcnow", _date_clock(lambda now, when, cls: _now(now, when, cls, UTC).replace(tzinfo=None))
        ),
        Swap(date_class, "today", _clock(lambda _, when, cls: cls.fromtimestamp(when))),
    ]


# The built-in classes, even if this module is imported while freezegun has put subclasses in their place.
_DATETIME, _DATE = (cls for cls in datetime.__mro__ if cls.__module__ == "datetime")

SWAPS = [
    *_of_dates(_DATETIME, _DATE),
    Swap(_DATETIME, "isoformat", _isoformat),
    *(Swap(time, name, stand_in, unless_mocked=True) for name, stand_in in _OF_TIME.items()),
    Swap(os, "urandom", _random_bytes, unless_mocked=True),  # for uuid
    Swap(random, "_urandom", _random_bytes, unless_mocked=True),  # for secrets
]
