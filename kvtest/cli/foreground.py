"""Runs the command of `kvtest serve -- COMMAND` much as a shell would.

- It has our standard streams and, if we had it, the terminal, so that Ctrl-C, Ctrl-Z and debuggers work.
- A signal that we are sent is passed on, once.
- Whatever it leaves running in its process group is killed, even if we are killed first.
"""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from kvtest.api.masking import safe
from kvtest.operators.process_group import ProcessGroup

_PASSED_ON = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2")
_CANNOT_RUN, _NOT_FOUND, _SIGNALLED = 126, 127, 128


def run(command: Sequence[str], env: Mapping[str, str], folder: Path) -> int:
    """Returns its status as a shell reports it. `folder` is removed if we are killed."""
    with closing(ProcessGroup(folder)) as group, _terminal_lent_to(group.id):
        group.await_warden()
        started: list[subprocess.Popen[bytes]] = []
        early: list[int] = []

        def pass_on(number: int, _: object = None) -> None:
            if not started:
                early.append(number)
            elif number == signal.SIGINT:  # as a terminal sends it: a shell waits for its children to take it
                os.killpg(group.id, number)
            else:
                with suppress(ProcessLookupError):
                    os.kill(started[0].pid, number)

        with _handling_signals(pass_on):
            try:
                started.append(subprocess.Popen(command, env=env, process_group=group.id))
            except OSError as error:
                print(safe(f"kvtest serve: cannot run {command[0]!r}: {error.strerror}"), file=sys.stderr)
                return _NOT_FOUND if isinstance(error, FileNotFoundError) else _CANNOT_RUN
            for number in early:
                pass_on(number)
            started[0].returncode = code = _wait(started[0].pid, group.id)
    return code if code >= 0 else _SIGNALLED - code


def _wait(pid: int, group: int) -> int:
    while os.WIFSTOPPED(status := os.waitpid(pid, os.WUNTRACED)[1]):
        if os.WSTOPSIG(status) != signal.SIGSTOP:  # job control, which the shell hears of only if we stop too
            _hand_terminal(group, os.getpgrp())
            os.killpg(0, signal.SIGTSTP)
            _hand_terminal(os.getpgrp(), group)
            os.killpg(group, signal.SIGCONT)
    return os.waitstatus_to_exitcode(status)


@contextmanager
def _handling_signals(handler: Any) -> Iterator[None]:
    with ExitStack() as restoring:
        for number in (signal.Signals[name] for name in _PASSED_ON):
            if signal.getsignal(number) != signal.SIG_IGN:  # nohup
                restoring.callback(signal.signal, number, signal.signal(number, handler))
        yield


@contextmanager
def _terminal_lent_to(group: int) -> Iterator[None]:
    _hand_terminal(os.getpgrp(), group)
    try:
        yield
    finally:
        _hand_terminal(group, os.getpgrp())


def _hand_terminal(holder: int, taker: int) -> None:
    """Does nothing unless there is a terminal, and `holder` has it."""
    usual = signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # or taking it back would stop us
    with suppress(OSError), open(os.ctermid(), "rb", buffering=0) as terminal:  # noqa: PTH123
        if os.tcgetpgrp(terminal.fileno()) == holder:
            os.tcsetpgrp(terminal.fileno(), taker)
    signal.signal(signal.SIGTTOU, usual)
