"""Learns which fields vary between harmless runs: those with another seed, and those in which actors are only slow.

The runs depend on nothing but the seed, so a search and a replay learn the same. They are made only once a field has
differed, since what they teach can only excuse a run.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator

from kvtest.explore.oracles.comparison import Run
from kvtest.explore.oracles.end_state import Noise, noise_between
from kvtest.explore.plans import Plan, Point

_OTHER_SEEDS = 3
_SHARES_REORDERED = (0.05, 0.15, 0.3, 0.5)
_REORDERING = ("stall", "overtake all", "resync")


def noise_of(undisturbed: Run, seed: int, run: Callable[[int, Plan | None], Run | None]) -> Iterator[Noise]:
    """`run` takes a seed and a plan, and gives None if the test fails."""
    for other in range(seed + 1, seed + 1 + _OTHER_SEEDS):
        if reseeded := run(other, None):
            yield from noise_between(undisturbed, reseeded, is_reordered=False)
    for share in _SHARES_REORDERED:
        if reordered := run(seed, _reordering(share, random.Random(f"{seed}/{share}"))):
            yield from noise_between(undisturbed, reordered, is_reordered=True)


def _reordering(share: float, dice: random.Random) -> Plan:
    def plan(point: Point) -> str | None:
        effects = [effect for effect in point.effects if effect in _REORDERING]
        return dice.choice(effects) if effects and dice.random() < share else None

    return plan
