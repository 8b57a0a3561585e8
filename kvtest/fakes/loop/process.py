"""One life of a simulated process: controllers that share caches, and lose all memory together."""

from __future__ import annotations

from dataclasses import dataclass, field

from kvtest.fakes.loop.feed import Feed
from kvtest.runtime.controller import Actor, Caches, Controller


class Crash(BaseException):
    """Unwinds a sync whose process has died. It is no `Exception`, so that no error handling survives it."""


@dataclass(eq=False)
class Process:
    name: str
    caches: Caches = field(default_factory=Caches)
    feeds: list[Feed] = field(default_factory=list)
    workers: list[Worker] = field(default_factory=list)
    alive: bool = True


@dataclass(eq=False)
class Worker:
    """An actor as it runs."""

    actor: Actor
    process: Process
    controller: Controller
    failing: dict[str, Exception] = field(default_factory=dict)
    """The keys whose last sync ended in an error."""

    @property
    def has_synced(self) -> bool:
        return all(informer.has_synced for informer in self.controller.watched)
