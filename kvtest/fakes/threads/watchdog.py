"""Gives up on a thread that neither waits nor ends, and names its line. One in a debugger is never given up on."""

from __future__ import annotations

import ctypes
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from kvtest.api.errors import Failure
from kvtest.fakes.loop.process import Crash
from kvtest.fakes.threads.stacks import line_of

LOOK_SECONDS = 1.0
_LOOKS_WHILE_BLOCKED, _LOOKS_WHILE_BUSY = 10, 60
_DEBUGGERS = ("bdb", "pydevd")


class Blocked(Failure):
    """A program's thread waits, or works without end, where kvtest cannot take its turn away."""


def await_turns_end(name: str, thread: threading.Thread, ends_within: Callable[[float], bool]) -> Blocked | None:
    """Returns what to raise if the turn does not end."""
    place, blocked, busy = None, 0, 0
    while not ends_within(LOOK_SECONDS):
        if (frame := sys._current_frames().get(thread.ident or 0)) is None:
            continue
        files = (Path(each.f_code.co_filename).stem for each, _ in traceback.walk_stack(frame))
        if any(file.startswith(_DEBUGGERS) for file in files):
            blocked = busy = 0
            continue
        blocked = blocked + 1 if place == (place := (frame, frame.f_lasti)) else 1
        busy += 1
        if blocked >= _LOOKS_WHILE_BLOCKED or busy >= _LOOKS_WHILE_BUSY:
            return Blocked(
                f"{name} has been at {line_of(thread)} for {busy * LOOK_SECONDS:g} real seconds, where kvtest "
                "cannot see what it waits for, so nothing else can run. Mock that call, or run the operator in "
                "real time: as a command, or for kopf with virtual_time=False."
            )
    return None


def interrupt(thread: threading.Thread) -> None:
    """It raises `Crash` as soon as it runs Python code, so that it does not work on during later tests."""
    raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc
    with suppress(_Delivered):
        raise_in(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(Crash))
        # On CPython 3.11, an exception that a blocked thread cannot take yet stops every thread that runs under a
        # tracer, such as coverage's. Taking one ourselves ends that, and the other thread still gets its own.
        raise_in(ctypes.c_ulong(threading.get_ident()), ctypes.py_object(_Delivered))
        while True:
            pass


class _Delivered(BaseException):
    pass
