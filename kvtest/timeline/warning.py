"""Issues a cluster's warnings, from wherever they arise: an operator's call, a server's thread, the test itself.

- A warning meets Python's filters at once, so `pytest.warns` and `filterwarnings` work as usual.
- It names the line that the test was at, whichever thread it arose on.
- Where a filter makes it an error, nothing is raised there and then, since an operator might catch it. It is held until
  the test's own code can be interrupted.
"""

from __future__ import annotations

import sys
import sysconfig
import threading
import warnings
from collections import deque
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from types import FrameType

from kvtest.api.errors import KvtestWarning


class Warner:
    def __init__(self) -> None:
        self._test_thread = threading.get_ident()
        self._held: deque[tuple[Warning, str]] = deque()

    def issue(self, warning: KvtestWarning) -> None:
        frame = _line_of_the_test(sys._current_frames().get(self._test_thread)) or sys._getframe()
        file, line = frame.f_code.co_filename, frame.f_lineno
        try:
            warnings.warn_explicit(warning, type(warning), file, line, frame.f_globals.get("__name__", file))
        except KvtestWarning as error:
            self._held.append((error.with_traceback(None), f"{file}:{line}"))

    def drop_held(self) -> None:
        self._held.clear()

    def raise_held(self) -> None:
        """Raises the first, with the others as its notes."""
        __tracebackhide__ = True
        if held := [self._held.popleft() for _ in range(len(self._held))]:
            (first, place), *others = held
            first.add_note(f"The test was at {place}.")
            for other, place in others:
                first.add_note(f"Also, at {place}: {other}")
            raise first

    def raise_held_in_the_test(self) -> None:
        """Does nothing on another thread, or in code that kvtest called, such as a reconcile function."""
        __tracebackhide__ = True
        if self._held and threading.get_ident() == self._test_thread:
            callers = [_package(frame) == "kvtest" for frame in _stack(sys._getframe())]
            if callers == sorted(callers, reverse=True):
                self.raise_held()


def _line_of_the_test(innermost: FrameType | None) -> FrameType | None:
    """The test function's frame; in a script, that of the code which called kvtest."""
    stack = list(_stack(innermost))
    if stack and stack[-1].f_back:  # pytest called it
        return next((frame for frame in reversed(stack) if _is_users(frame)), None)
    outside = list(takewhile(lambda frame: _package(frame) != "kvtest", reversed(stack)))
    return next((frame for frame in reversed(outside) if _is_users(frame)), None)


def _stack(frame: FrameType | None) -> Iterator[FrameType]:
    """From the inside out, as far as pytest."""
    while frame and _package(frame) not in ("_pytest", "pluggy"):
        yield frame
        frame = frame.f_back


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _is_users(frame: FrameType) -> bool:
    return _package(frame) != "kvtest" and not frame.f_code.co_filename.startswith(_libraries())


@cache
def _libraries() -> tuple[str, ...]:
    return ("<frozen", *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")))
