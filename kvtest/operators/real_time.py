"""A program that runs in real time, by itself: a command, or kopf on a thread. This is what a back end may do to it."""

from __future__ import annotations

import time
from abc import abstractmethod
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import NamedTuple

from kvtest.api.wire import Caller
from kvtest.operators.program import Program
from kvtest.runtime.intercept import Send

_IDLE_SHARE = 0.03
"""Of one processor. A runtime's housekeeping takes less, and any real work takes more."""


class Access(NamedTuple):
    """How one life of a program reaches the cluster."""

    kubeconfig: Path
    send: Send
    """For the official client, when the program runs in this process."""


class Activity(NamedTuple):
    is_busy: bool = False
    processor_seconds: float = 0.0
    messages: int = 0
    """How many it has sent or received, where that can be counted."""


class RealTimeProgram(Program):
    is_awaited_at_start = False
    """`start` waits until it watches. kopf would take an object that changed before then for a new one."""
    is_command = False
    """It runs in other processes, so all its calls come over HTTPS."""

    def __init__(self, caller: Caller) -> None:
        self.name = caller.name
        self.caller = caller
        self.is_stopping = False
        self.around_stop: Callable[[], AbstractContextManager[object]] = nullcontext
        """`stop` runs inside it, so that the back end can let the program's last calls through, and then forget it."""
        self.excuses_exit: Callable[[str], bool] = lambda _: False
        """Told how a life ended by itself. Unless it returns true, that fails the test."""

    @abstractmethod
    def begin(self, access: Access) -> None:
        """Starts a life. Its `output` carries on from the last. It does nothing once `stop` has been called."""

    @abstractmethod
    def kill(self) -> None:
        """Ends the life at once, with no chance to clean up. For any thread."""

    @abstractmethod
    def set_paused(self, paused: bool) -> None: ...

    @abstractmethod
    def activity(self) -> Activity:
        """As far as it can be seen. Its timers cannot."""

    def errors(self) -> list[str]:
        """Lines for the message of a wait that failed."""
        return []


def stay_idle(programs: Collection[RealTimeProgram], seconds: float, look: Callable[[], object] = tuple) -> bool:
    """Watches them for that long, unless one is busy already. `look` is called just before each of the two samples."""
    look()
    before = [program.activity() for program in programs]
    if any(activity.is_busy for activity in before):
        return False
    time.sleep(seconds)
    look()
    return all(
        not now.is_busy
        and now.messages == then.messages
        and abs(now.processor_seconds - then.processor_seconds) <= _IDLE_SHARE * seconds
        for then, now in zip(before, (program.activity() for program in programs), strict=True)
    )
