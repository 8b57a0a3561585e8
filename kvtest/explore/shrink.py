"""Cuts a failing run down to the fewest disturbances that give the same failure."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

from kvtest.explore.attempt import Attempt
from kvtest.explore.plans import Plan, Strike, echoing, following

_EVERY_SUBSET_UP_TO = 2
_SHIFTS = (-1, 1, -2, -3)


def shrink(failed: Attempt, run: Callable[[Plan], Attempt]) -> Attempt:
    for plan in _smaller_plans(failed.strikes):
        attempt = run(plan)
        if attempt.failure and attempt.symptom == failed.symptom:
            return shrink(attempt, run)
    return failed


def _smaller_plans(strikes: Sequence[Strike]) -> Iterator[Plan]:
    """A strike that is dropped had added or saved calls, so there is more than one guess at where the rest now go."""
    for subset in _subsets(strikes):
        yield echoing(subset)
        yield following(tuple(strike.disturbance for strike in subset))
        if any(point.repeat for point, _ in subset):
            yield echoing(Strike(point._replace(repeat=max(0, point.repeat - 1)), effect) for point, effect in subset)
    for later in (strike.disturbance for strike in strikes[1:]):
        yield from (following((later._replace(nth=later.nth + by),)) for by in _SHIFTS if later.nth + by >= 0)


def _subsets(strikes: Sequence[Strike]) -> Iterator[Sequence[Strike]]:
    """Most failures need one or two, and more often the latest than the first."""
    for size in range(1, len(strikes)):
        if size <= _EVERY_SUBSET_UP_TO or size == len(strikes) - 1:
            yield from reversed(list(combinations(strikes, size)))
