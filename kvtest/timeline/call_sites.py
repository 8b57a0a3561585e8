"""The line of a test that a warning is about."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import NamedTuple


class Call(NamedTuple):
    """One of kvtest's functions, and the line that called it."""

    function: str
    place: str

    def __str__(self) -> str:
        return f"{self.function}() at {self.place}"


def call_from_the_test(inside: tuple[type, ...] = ()) -> Call:
    """The call that is under way. Methods of the classes in `inside` count as kvtest's own."""
    frame, function = sys._getframe(), ""
    while frame.f_back and (
        str(frame.f_globals.get("__name__")).startswith("kvtest.")
        or (inside and isinstance(frame.f_locals.get("self"), inside))
    ):
        function = frame.f_code.co_name
        frame = frame.f_back
    return Call(function, f"{Path(frame.f_code.co_filename).name}:{frame.f_lineno}")
