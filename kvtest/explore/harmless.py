"""Learns which fields vary between harmless runs: those with another seed, and those in which actors are only slow.

The runs depend on nothing but the seed and the faults that are about to be reported, so a replay can repeat them. They
are made one at a time, and only while a field differs, since what they teach can only excuse a run.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence

from kvtest.explore.effects import STALL_ALL
from kvtest.explore.oracles.comparison import Run
from kvtest.explore.oracles.end_state import Noise, noise_between
from kvtest.explore.plans import Plan, Point, Strike, echoing

_OTHER_SEEDS = 3
_SHARES_REORDERED = (0.05, 0.15, 0.3, 0.5)
_REORDERING = ("stall", "overtake all", "resync")


class Learner:
    def __init__(self) -> None:
        self.known: frozenset[Noise] = frozenset()
        self._runs_made = 0

    @property
    def is_done(self) -> bool:
        return self._runs_made == _OTHER_SEEDS + len(_SHARES_REORDERED)

    def learn_more(self, undisturbed: Run, seed: int, run: Callable[[int, Plan | None], Run | None]) -> None:
        """Makes the next harmless run. `run` takes a seed and a plan, and gives None if the test fails."""
        self._runs_made += 1
        if is_reordered := self._runs_made > _OTHER_SEEDS:
            share = _SHARES_REORDERED[self._runs_made - _OTHER_SEEDS - 1]
            other = run(seed, _reordering(share, random.Random(f"{seed}/{share}")))
        else:
            other = run(seed + self._runs_made, None)
        self.learn_from(undisturbed, other, is_reordered=is_reordered)

    def learn_from(self, undisturbed: Run, other: Run | None, *, is_reordered: bool) -> None:
        if other:
            self.known = self.known.union(noise_between(undisturbed, other, is_reordered=is_reordered))


def merely_slow(strikes: Sequence[Strike], points: Sequence[Point]) -> Plan:
    """Keeps the harmless strikes. In place of each other one, all controllers stall at the nearest turn."""
    harmless = echoing(strike for strike in strikes if strike.effect in _REORDERING)
    places = [_start_of(strike.point, points) for strike in strikes if strike.effect not in _REORDERING]

    def plan(point: Point) -> str | None:
        if places and places[0] <= point.place and "stall" in point.effects:
            del places[0]
            return STALL_ALL
        return harmless(point)

    return plan


def _start_of(point: Point, points: Sequence[Point]) -> int:
    """A call belongs to the turn before it."""
    turns = (each.place for each in reversed(points[: point.place]) if "stall" in each.effects)
    return next(turns, 0) if point.is_call else point.place


def _reordering(share: float, dice: random.Random) -> Plan:
    def plan(point: Point) -> str | None:
        effects = [effect for effect in point.effects if effect in _REORDERING]
        return dice.choice(effects) if effects and dice.random() < share else None

    return plan
