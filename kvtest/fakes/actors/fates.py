"""What a test has decreed for some pods, guests or nodes, shared between the test and the simulated actors.

- A fate applies to every object that it chooses, present or future, until it is released.
- Of two fates of one type that choose an object, the later wins.
- Decreeing or releasing a fate wakes the actors that follow that kind. All of this is safe for threads.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar

from kvtest.api.objects import Object
from kvtest.runtime.clock import Clock, date_offset, steady
from kvtest.runtime.informer import Informer
from kvtest.runtime.workqueue import WorkQueue

Effect = TypeVar("Effect")


@dataclass(frozen=True)
class Choice:
    """Some objects of one kind."""

    kind: type[Object]
    includes: Callable[[Any], object]
    key: str = ""
    """Set if it can include only the object of this key, which spares the actors a look at all the others."""
    text: str = ""
    """How the test chose them, for messages."""


class Fate(Generic[Effect]):
    """In force until `release()`, or until the end of the `with` block if it opens one."""

    def __init__(self, fates: Fates, effect: Effect, choice: Choice) -> None:
        self.effect = effect
        self.choice = choice
        self._decreed_at = steady(fates.clock).now()
        self.reached = False
        """Whether an actor has come to the point where this fate makes a difference."""
        self.is_excused = False
        """Whether it rightly need not be reached, as when a later fate has won where it would have been obeyed."""
        self._fates = fates
        self._companions: list[Fate[Any]] = []

    @property
    def since(self) -> float:
        return self._decreed_at + date_offset(self._fates.clock)

    def along_with(self, other: Fate[Any]) -> Self:
        """Releasing this fate will release the other too."""
        self._companions.append(other)
        return self

    def release(self) -> None:
        """Lets the objects go on as usual. What has happened to them is not undone. Safe to repeat."""
        for fate in (*self._companions, self):
            self._fates.withdraw(fate)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()


class Fates:
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self._lock = threading.Lock()
        self._decreed: dict[type, tuple[Fate[Any], ...]] = {}  # latest first; replaced whole, so reads need no lock
        self._followers: dict[str, tuple[Informer[Any], WorkQueue]] = {}

    def follow(self, actor: str, cache: Informer[Any], queue: WorkQueue) -> None:
        """Has the keys of cached objects queued when their fates change. A restarted actor replaces its old self."""
        with self._lock:
            self._followers[actor] = (cache, queue)

    def decree(self, effect: Effect, choice: Choice) -> Fate[Effect]:
        fate = Fate(self, effect, choice)
        with self._lock:
            self._decreed[type(effect)] = (fate, *self._decreed.get(type(effect), ()))
        self.wake(choice.kind, choice.key)
        return fate

    def withdraw(self, fate: Fate[Any]) -> None:
        with self._lock:
            others = tuple(other for other in self._decreed[type(fate.effect)] if other is not fate)
            self._decreed[type(fate.effect)] = others
        self.wake(fate.choice.kind, fate.choice.key)

    def find(
        self, effect: type[Effect], obj: Object, where: Callable[[Effect], object] | None = None
    ) -> Fate[Effect] | None:
        """The fate of that type that is in force for the object. Ask only when about to obey it."""
        winner = None
        for fate in self._decreed.get(effect, ()):
            if winner and (fate.reached or fate.is_excused):
                continue
            if (where is None or where(fate.effect)) and fate.choice.includes(obj):
                if winner:
                    fate.is_excused = True
                else:
                    winner, fate.reached = fate, True
        return winner

    def every(self, effect: type[Effect], obj: Object) -> list[Fate[Effect]]:
        """For effects that add up. The earliest comes first."""
        return [fate for fate in reversed(self._decreed.get(effect, ())) if fate.choice.includes(obj)]

    def wake(self, kind: type[Object], key: str = "") -> None:
        with self._lock:
            followers = [(cache, queue) for cache, queue in self._followers.values() if cache.kind is kind]
        for cache, queue in followers:
            for each in [key] if key else [obj.key for obj in cache.list()]:
                queue.add(each)
