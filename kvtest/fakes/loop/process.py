"""What the loop runs. Faults, pausing, the timeline and the explorer know only these two interfaces.

A *process* is one life of a program: all of it dies together, and its watches are feeds that can lag or break. Its
*runners* are the parts that take turns. A new sort of process implements both, and sends its calls to `Loop.call`.
"""

from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from kvtest.api.objects import Kind
from kvtest.fakes.loop.feed import Feed


class Crash(BaseException):
    """Unwinds a step whose process has died. It is no `Exception`, so that no error handling survives it."""


class Timer(NamedTuple):
    key: str
    """What it wakes: a controller's key, or a program's thread or task."""
    due: float
    reason: str
    """One of a work queue's reasons, or `sleep` for a program."""


class Process(ABC):
    opens_watches_at_will = True
    """Its watches come and go as it runs, so a kind that it does not watch now may yet be watched."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.alive = True
        self.feeds: list[Feed] = []
        """It is replaced and never edited, so any thread may go through it."""
        self.kinds_watched: dict[Kind, None] = {}
        """Those of all the feeds that it has had."""
        self.runners: list[Runner] = []
        self._changing_feeds = threading.Lock()

    @property
    def is_under_test(self) -> bool:
        return any(runner.is_under_test for runner in self.runners)

    def add_feed(self, feed: Feed) -> None:
        with self._changing_feeds:
            self.feeds = [*self.feeds, feed]
            self.kinds_watched[feed.kind] = None

    def remove_feed(self, feed: Feed) -> None:
        with self._changing_feeds:
            self.feeds = [other for other in self.feeds if other is not feed]

    def may_list_stale(self, kind: str) -> bool:
        """False if it is known to ask only for lists of the present, which no lagging server answers with the past."""
        return True

    def kill(self) -> None:
        """It makes no more calls, and hears of nothing more."""
        self.alive = False
        for feed in self.feeds:
            feed.disconnect()
        for runner in self.runners:
            runner.kill()

    @abstractmethod
    def start_again(self, stale: Mapping[str, str]) -> None:
        """Gives the loop a new life of the program. `stale` has, by kind, the resourceVersion that it lists first."""

    @abstractmethod
    def resync(self) -> None:
        """Has it look again at every object that it knows."""


class Runner(ABC):
    keeps_ticking = False
    """Its timers may fire for ever, whether or not there is anything to do."""
    workers = 1
    """How many of its steps can be under way at once."""
    may_have_work: object = True
    """Whenever this is false, such as an empty queue, the loop passes it by without asking. Most runners are idle."""

    def __init__(self, name: str, process: Process, *, is_under_test: bool) -> None:
        self.name = name
        self.process = process
        self.is_under_test = is_under_test
        """False for a simulated part of the cluster, which the explorer only slows down."""

    @abstractmethod
    def is_runnable(self) -> bool: ...

    @abstractmethod
    def step(self) -> str:
        """Does one piece of work, and returns its name: for a controller, the key. An exception fails the test."""

    @abstractmethod
    def backlog(self) -> int:
        """How many pieces of work are ready."""

    @abstractmethod
    def next_due(self) -> float | None:
        """When its next timer fires, on the cluster's clock."""

    @abstractmethod
    def fire_timers(self) -> None:
        """Makes ready the work whose time has come."""

    @abstractmethod
    def busy(self, *, paused: bool) -> Iterable[str]:
        """A line for each piece of unfinished work, for the message of a wait that failed."""

    def timers(self) -> Iterable[Timer]:
        """Those that its own code has set, as far as they can be known."""
        return ()

    def failing(self) -> Iterable[str]:
        """The work that has failed, and that `retry` can make ready before its back-off is over."""
        return ()

    def retry(self, work: str) -> None:  # noqa: B027
        """Makes ready one of `failing`."""

    def kill(self) -> None:  # noqa: B027
        """Its process has died."""

    def can_be_overlapped(self) -> bool:
        """Asked within one of its calls: whether its handlers and its other workers can run, nested in that call."""
        return False

    def unfair_effects(self) -> frozenset[str]:
        """What the explorer is to leave out just now, as it would show only a defect of the program's framework."""
        return frozenset()

    def linger(self) -> bool:
        """Nothing can run. True if it has waited a moment for something to come, so that the loop is not idle yet."""
        return False

    @property
    def is_serving(self) -> bool:
        """Whether it has a server of its own, on a real socket."""
        return False

    def serve_visitors(self) -> bool:
        """Takes a step out of turn, even within one of its own calls, for that server's sake. False if it cannot."""
        return False
