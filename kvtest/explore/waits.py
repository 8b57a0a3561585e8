"""Keeps a fault from cutting a test's wait short.

A wait returns early if its condition ends again, which is how a test catches a passing phase. But a fault can also make
a lasting state flicker, as when a restarted controller redoes old work, and the test would then look too soon.
"""

from __future__ import annotations

import inspect
import os
import traceback
from collections.abc import Hashable
from itertools import islice
from pathlib import Path

OUR_CODE = f"{Path(__file__).parents[1]}{os.sep}"
_CALLERS = 2
"""A helper and the test, or the test and what runs it. Further out, the reported run differs from the rest."""
_MOST_FLICKERS = 50


class Waits:
    """Those of one run. A wait is known by the lines of the test that lead to it."""

    def __init__(self, lasting: dict[Hashable, bool], *, learning: bool) -> None:
        """The undisturbed run is `learning`, and fills in `lasting` for the others."""
        self._lasting = lasting
        self._learning = learning
        self._flickers = 0

    def may_end(self, lasted: bool) -> bool:
        if self._learning:
            place = _place_in_test()
            self._lasting[place] = lasted and self._lasting.get(place, True)
        elif not lasted and self._lasting.get(_place_in_test()):
            self._flickers += 1
            return self._flickers > _MOST_FLICKERS
        return True


def _place_in_test() -> Hashable:
    frames = ((frame.f_code.co_filename, line) for frame, line in traceback.walk_stack(inspect.currentframe()))
    return tuple(islice((frame for frame in frames if not frame[0].startswith(OUR_CODE)), _CALLERS))
