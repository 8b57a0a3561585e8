"""Who owns a fault, a fate, a pause, an invariant or an operator, and so when it ends.

Whatever is set up belongs to the current scope. A cluster for one test has a single scope, which is never ended, since
the whole cluster goes. A shared cluster has one more for each test and each fixture of wider scope that uses it.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextlib import ExitStack


class Scope:
    def __init__(self) -> None:
        self.ending = ExitStack()
        """Undoes what was set up, latest first."""
        self.doubts: dict[Hashable, Callable[[], str]] = {}
        self._owned: dict[int, object] = {}

    def own(self, thing: object, undo: Callable[[], object]) -> None:
        self._owned[id(thing)] = thing
        self.ending.callback(undo)

    def owns(self, thing: object) -> bool:
        return id(thing) in self._owned


class Scopes:
    def __init__(self) -> None:
        self.current = Scope()

    def at_end(self, undo: Callable[[], object]) -> None:
        self.current.ending.callback(undo)
