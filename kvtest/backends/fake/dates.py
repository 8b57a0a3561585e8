"""Moves a fake cluster to today's date, for programs that compare its timestamps with the wall clock.

Its past moves with it, so every object keeps its age, and every deadline its distance. Nothing is written, no
resourceVersion changes and no actor is woken. Timers are on the steady clock, which does not move.
"""

from __future__ import annotations

import math
import re
import time
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any

from kvtest.api.errors import UsageError
from kvtest.api.frozen import Json, freeze
from kvtest.api.syntax.times import format_time, parse_time
from kvtest.fakes.loop.scheduler import Loop

_TIME = re.compile(r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)((?:\.\d+)?(?:Z|\+00:00))")
_NAMED_LIKE_A_TIME = ("Time", "Timestamp", "At", "Added", "Until")
_CONTENT = ("data", "template", "schema")
"""Nobody's clock wrote these, and a change to a template would start a rollout."""
_NEARBY = timedelta(days=30).total_seconds()
"""A time further than this from the cluster's life is taken to mean that very date."""


def start_of(given: date | str) -> float:
    """The seconds since the epoch of a start date, which is in UTC unless it names a zone."""
    with suppress(ValueError, TypeError, OverflowError):
        start = datetime.fromisoformat(given.isoformat() if isinstance(given, date) else given)
        if 1970 < start.year < 9000:
            return (start if start.tzinfo else start.replace(tzinfo=UTC)).timestamp()
    raise UsageError(f"a start date is written like 2030-06-01 or 2030-06-01T12:00:00Z, after 1970, not {given!r}")


def move_to_today(loop: Loop, start: float) -> None:
    now = loop.clock.now()
    if not (seconds := math.floor(time.time() - now)):
        return

    def moved(value: Any, is_a_time: bool = False) -> Any:
        if isinstance(value, dict):
            return {
                name: item
                if name in _CONTENT
                else moved(item, is_a_time or name in ("metadata", "status") or name.endswith(_NAMED_LIKE_A_TIME))
                for name, item in value.items()
            }
        if isinstance(value, list):
            return [moved(item, is_a_time) for item in value]
        if is_a_time and isinstance(value, str) and (found := _TIME.fullmatch(value)):
            with suppress(ValueError):
                if start - _NEARBY <= (when := parse_time(f"{found[1]}Z")) <= now + _NEARBY:
                    return format_time(when + seconds).removesuffix("Z") + found[2]
        return value

    def redated(obj: Json) -> Json:
        return freeze(moved(obj))  # type: ignore[no-any-return]

    def move() -> None:
        loop.clock.calendar.offset = seconds
        loop.server.redate(redated, seconds)
        for process in loop.processes.values():
            for feed in process.feeds:
                feed.redate(redated)

    loop.turn.run_soon(move)
