"""Subprocesses, which are real and are waited for, and signals, which must never reach the test's own process."""

from __future__ import annotations

import multiprocessing.connection
import os
import signal
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from multiprocessing.process import BaseProcess
from subprocess import Popen
from typing import Any

from kvtest.api.errors import UsageError
from kvtest.clients.stdlib.swapping import Swap
from kvtest.fakes.loop.process import Crash
from kvtest.fakes.threads.group import ScheduledThread, unscheduled
from kvtest.fakes.threads.outside import Outside


def _popen(thread: ScheduledThread, original: Any, child: Any, *args: Any, **options: Any) -> None:
    __tracebackhide__ = True
    group = thread.group
    if group.is_killed:
        raise Crash
    original(child, *args, **options)
    _expect_end(group.outside, child.pid)
    group.at_kill.append(child.kill)
    group.after_kill.append(child.wait)


def _start(thread: ScheduledThread, original: Any, child: Any) -> None:
    __tracebackhide__ = True
    group = thread.group
    if group.is_killed:
        raise Crash
    original(child)

    def has_ended() -> bool:
        return bool(child._closed or child.exitcode is not None)

    group.outside.expect(("pid", child.pid), group.outside.here("the end of a subprocess"), has_ended)
    group.at_kill.append(lambda: has_ended() or child.kill())
    group.after_kill.append(lambda: has_ended() or child.join())


def _submit(thread: ScheduledThread, original: Any, pool: Any, /, *args: Any, **options: Any) -> Any:
    """It is the job that is waited for, and not the pool's workers, which stay."""
    __tracebackhide__ = True
    outside, job = thread.group.outside, original(pool, *args, **options)
    for pid in pool._processes:
        outside.forget(("pid", pid))
    outside.expect(job, outside.here("the result of a job in a process pool"), job.done)
    return job


def _wait_for_pipes(_: ScheduledThread, original: Any, pipes: Any, timeout: float | None = None) -> Any:
    """With no time to wait, the original goes on looking until the clock has moved."""
    with unscheduled() if timeout is not None and timeout <= 0 else nullcontext():
        return original(pipes, timeout)


def _expect_end(outside: Outside, pid: int) -> None:
    outside.expect(("pid", pid), outside.here("the end of a subprocess"), lambda: _has_ended(pid))


def _has_ended(pid: int) -> bool:
    """Leaves its status for the program to collect."""
    try:
        return os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None
    except ChildProcessError:
        return True


def _waitpid(thread: ScheduledThread, original: Any, pid: int, flags: int) -> Any:
    __tracebackhide__ = True
    if pid > 0 and not flags & os.WNOHANG:
        _expect_end(thread.group.outside, pid)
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


def _set_alarm(thread: ScheduledThread, _: Any, seconds: float) -> int:
    __tracebackhide__ = True
    if seconds:
        advice = "Mock that call, or run the operator as a command."
        thread.group.on_exit(UsageError(f"{thread.group.outside.here('SIGALRM')}, would end pytest itself. {advice}"))
        thread.wait(bool)
    return 0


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
    Swap(BaseProcess, "start", _start),
    Swap(ProcessPoolExecutor, "submit", _submit),
    Swap(multiprocessing.connection, "wait", _wait_for_pipes),
    Swap(os, "waitpid", _waitpid, unless_mocked=True),
    Swap(os, "_exit", _exit, unless_mocked=True),
    Swap(os, "kill", _kill, unless_mocked=True),
    Swap(signal, "signal", _signal),
    Swap(signal, "alarm", _set_alarm, unless_mocked=True),
    Swap(
        signal,
        "setitimer",
        lambda thread, original, _, seconds, *__: _set_alarm(thread, original, seconds),
        unless_mocked=True,
    ),
    Swap(signal, "pause", _pause),
    Swap(signal, "raise_signal", _raise_signal),
    # kopf does this to itself ten minutes after it has failed, in case it is still there.
    Swap(signal, "pthread_kill", lambda thread, original, _, number: _raise_signal(thread, original, number)),
]
