"""When a CronJob is due. `cronsim` searches the calendar; the schedule is read as Kubernetes reads it."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo
from functools import lru_cache
from itertools import count
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from kvtest.api.syntax.times import parse_duration
from kvtest.fakes.apiserver.kinds.job.cronjob import schedule_fields


class Schedule:
    def __init__(self, text: str, time_zone: str | None) -> None:
        self.zone: tzinfo = ZoneInfo(time_zone) if time_zone else UTC
        every = text.startswith("@every ")
        self._period = max(1, int(parse_duration(text.removeprefix("@every ")))) if every else 0
        self._expression = "" if every else _plain(text)

    def after(self, start: float) -> Iterator[float]:
        """In order. There are none for a day that never comes, such as 30 February."""
        return count(int(start) + self._period, self._period) if self._period else self._search(start, reverse=False)

    def latest(self, start: float, now: float) -> float | None:
        """The last time after `start` that has come."""
        found: float
        if self._period:
            found = int(now) - (int(now) - int(start)) % self._period
        else:
            found = next(self._search(int(now) + 1, reverse=True), start)
        return found if found > start else None

    def _search(self, start: float, *, reverse: bool) -> Iterator[float]:
        try:
            times = CronSim(self._expression, datetime.fromtimestamp(start, self.zone), reverse=reverse)
        except CronSimError:
            return iter(())
        return (each.timestamp() for each in times)


@lru_cache(maxsize=256)
def _plain(text: str) -> str:
    """Numbers only. With a field for seconds, cronsim skips and repeats times when clocks change, like Kubernetes."""
    return " ".join(["0", *("*" if each is None else ",".join(map(str, each)) for each in schedule_fields(text))])
