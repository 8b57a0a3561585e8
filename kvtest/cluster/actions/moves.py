"""A draw, written down. It is plain data, so that it can be repeated, cut short and put in a replay token."""

from __future__ import annotations

import random
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

_WEIGHTS = (0, 0, 1, 1, 3)
"""Each draw leaves some actions out and favours others, as in swarm testing: together, they hinder each other."""
_MOST_WRITES = 60
ALL_WRITES = 1000


class Move(NamedTuple):
    """One action, and the pause after it."""

    call: int
    """Which of the test's calls of `draw_actions` it belongs to."""
    action: int
    """The `code_of` its name."""
    luck: int
    """Decides what it picks."""
    races: bool
    """The syncs that are due have read their caches already, and do not see it."""
    writes: int
    """The pause ends after this many entries on the timeline,"""
    seconds: int
    """or else when nothing is left to do within this time."""


Script: TypeAlias = tuple[Move, ...]


def code_of(name: str) -> int:
    return zlib.crc32(name.encode()) & 0x1FFFFF


def random_moves(call: int, names: Sequence[str], dice: random.Random, *, swarms: bool) -> Iterator[Move]:
    weights = [dice.choice(_WEIGHTS) if swarms else 1 for _ in names]
    while sum(map(bool, weights)) < min(2, len(names)):
        weights[dice.randrange(len(names))] = 1
    while True:
        [name] = dice.choices(names, weights)
        yield Move(call, code_of(name), dice.randrange(128), dice.random() < 0.5, *_random_pause(dice))


def _random_pause(dice: random.Random) -> tuple[int, int]:
    """Most end in the middle of the controllers' work. A few let their short timers fire, or their long ones."""
    soon, later = dice.randrange(8), dice.randrange(_MOST_WRITES)
    long = dice.choice((10, 60, 400))
    return dice.choices([(soon, 0), (later // 2, 10), (later, 60), (ALL_WRITES, long)], (3, 3, 2, 2))[0]
