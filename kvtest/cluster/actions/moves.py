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
    aim: int
    """Decides its first pick. Moves in a row often share it, and so strike the same object."""
    luck: int
    """Decides its other picks."""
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
    aim = dice.randrange(128)
    while True:
        [name] = dice.choices(names, weights)
        aim = dice.choice((aim, dice.randrange(128)))
        yield Move(call, code_of(name), aim, dice.randrange(128), dice.random() < 0.5, *_random_pause(dice))


def _random_pause(dice: random.Random) -> tuple[int, int]:
    """Most end in the middle of the controllers' work. A few let their short timers fire, or their long ones."""
    writes, long = 1 + dice.randrange(_MOST_WRITES), dice.choice((10, 60, 400))
    pauses = [(0, 0), (1 + writes // 6, 0), (1 + writes // 2, 10), (writes, 60), (ALL_WRITES, long)]
    return dice.choices(pauses, (4, 4, 5, 4, 3))[0]
