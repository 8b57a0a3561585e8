"""Cuts a failing schedule down to the fewest disturbances that give the same failure."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import combinations

from kvtest.explore.attempt import Attempt
from kvtest.explore.schedule import Schedule

_NEARBY = (-1, -2, 1)


def shrink(failed: Attempt, run: Callable[[Schedule], Attempt]) -> Attempt:
    for candidate in _smaller(failed.struck):
        attempt = run(candidate)
        if attempt.failure and attempt.symptom == failed.symptom:
            return shrink(attempt, run)
    return failed


def _smaller(schedule: Schedule) -> Iterator[Schedule]:
    """Shortest first. An earlier disturbance adds or saves calls, so without it the last one may need to shift."""
    for size in range(1, len(schedule)):
        subsets = list(combinations(schedule, size))
        yield from subsets
        for *earlier, last in subsets:
            if last != schedule[size - 1]:
                yield from ((*earlier, last._replace(nth=last.nth + by)) for by in _NEARBY if last.nth + by >= 0)
