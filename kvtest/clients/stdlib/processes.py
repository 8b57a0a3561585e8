"""Subprocesses, which are real and are waited for, and signals, which must never reach the test's own process."""

from __future__ import annotations

import os
import signal
from subprocess import Popen
from typing import Any

from kvtest.clients.stdlib.swapping import Swap
from kvtest.fakes.loop.process import Crash
from kvtest.fakes.threads.group import ScheduledThread


def _popen(thread: ScheduledThread, original: Any, child: Any, *args: Any, **options: Any) -> None:
    __tracebackhide__ = True
    group = thread.group
    if group.is_killed:
        raise Crash
    original(child, *args, **options)
    group.outside.expect(child, group.outside.here("the end of a subprocess"), lambda: _has_ended(child.pid))
    group.at_kill.append(child.kill)
    group.after_kill.append(child.wait)


def _has_ended(pid: int) -> bool:
    """Leaves its status for the program to collect."""
    try:
        return os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None
    except ChildProcessError:
        return True


def _waitpid(thread: ScheduledThread, original: Any, pid: int, flags: int) -> Any:
    __tracebackhide__ = True
    if pid > 0 and not flags & os.WNOHANG:
        thread.wait(lambda: _has_ended(pid))
    return original(pid, flags)


def _signal(thread: ScheduledThread, _: Any, number: int, handler: Any) -> object:
    if callable(handler):
        thread.group.signal_handlers[number] = lambda: handler(number, None)
    else:
        thread.group.signal_handlers.pop(number, None)
    return signal.SIG_DFL


def _pause(thread: ScheduledThread, _: Any) -> None:
    handlers = thread.group.signal_handlers
    had = set(handlers)
    thread.wait(lambda: had - handlers.keys())  # a handler is removed as it is called


def _exit(thread: ScheduledThread, _: Any, status: object) -> None:
    thread.group.on_exit(SystemExit(status))
    thread.wait(bool)


def _raise_signal(thread: ScheduledThread, original: Any, number: int) -> None:
    if handler := thread.group.signal_handlers.get(number):
        handler()
    elif number:
        _exit(thread, original, f"it sent itself {signal.Signals(number).name}")


def _kill(thread: ScheduledThread, original: Any, pid: int, number: int) -> None:
    if pid == os.getpid():
        _raise_signal(thread, original, number)
    else:
        original(pid, number)


SWAPS = [
    Swap(Popen, "__init__", _popen),
    Swap(os, "waitpid", _waitpid, unless_mocked=True),
    Swap(os, "_exit", _exit, unless_mocked=True),
    Swap(os, "kill", _kill, unless_mocked=True),
    Swap(signal, "signal", _signal),
    Swap(signal, "pause", _pause),
    Swap(signal, "raise_signal", _raise_signal),
    # kopf does this to itself ten minutes after it has failed, in case it is still there.
    Swap(signal, "pthread_kill", lambda thread, original, _, number: _raise_signal(thread, original, number)),
]
