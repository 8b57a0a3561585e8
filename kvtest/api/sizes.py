"""Roughly how much memory the past versions of objects take up, for whatever must bound them by bytes."""

from __future__ import annotations

from itertools import zip_longest
from typing import Any

from kvtest.api.frozen import Json

_CONTAINER, _TEXT = 200, 50
_ONE_IN = 8
_GOLDEN_RATIO = 0.6180339887
"""Its multiples fall into step with no rhythm of writes."""
_LARGE = 32_000
_CAREFUL_WRITES = 5000


class Scales:
    """Weighs each write by what it takes out of the store, since only the past then holds on to that.

    While writes are small it weighs one in eight, and counts it eightfold. A large one has the next 5,000 all weighed.
    """

    def __init__(self) -> None:
        self._writes = self._careful_until = 0

    def weigh(self, old: Json | None, new: Json | None) -> int:
        self._writes += 1
        is_careful = self._writes < self._careful_until
        if old is None or not (is_careful or self._writes * _GOLDEN_RATIO % 1 < 1 / _ONE_IN):
            return 0
        size = _unshared(old, new)
        if size >= _LARGE:
            self._careful_until = self._writes + _CAREFUL_WRITES
        return size if is_careful or size >= _LARGE else size * _ONE_IN


def _unshared(before: Json, after: Json | None) -> int:
    size = 0
    pairs: list[tuple[Any, Any]] = [(before, after)]
    for old, new in pairs:  # it grows meanwhile
        if old is new:
            continue
        if isinstance(old, str):
            size += _TEXT + len(old)
        elif isinstance(old, dict):
            size += _CONTAINER + _TEXT * len(old)
            pairs += zip_longest(old.values(), map(new.get, old) if isinstance(new, dict) else ())
        elif isinstance(old, list):
            size += _CONTAINER + 8 * len(old)
            pairs += zip_longest(old, new if isinstance(new, list) else ())
    return size
