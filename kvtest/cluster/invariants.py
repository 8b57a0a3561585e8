"""Statements that must hold after every write, or whenever the cluster is at rest."""

from __future__ import annotations

import builtins
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, overload

from kvtest.api.answers import Warn, passes, require_plain
from kvtest.api.errors import Failure, KvtestWarning, NoSuchKind
from kvtest.api.objects import AnyObject, Object, join_key, view_of
from kvtest.api.views import Untyped
from kvtest.cluster.doubts.swallowing import catch_of
from kvtest.runtime.client import Client
from kvtest.timeline.entries import Write

Checker = Callable[[Any], Any]
"""Gives a view that refuses misspelt fields."""


def _warn_at_once(text: str) -> None:
    warnings.warn(text, KvtestWarning, stacklevel=2)


def _as_it_is(obj: Object) -> Object:
    return obj


class InvariantBroken(Failure):
    def __init__(self, invariant: str, detail: str) -> None:
        super().__init__(f"Invariant broken: {invariant}" + (f"\n{detail}" if detail else ""))
        self.invariant = invariant


class World:
    """The truth, as the server holds it at this moment. Reading it runs no actor and meets no fault."""

    def __init__(self, client: Client, write: Write | None = None, checked: Checker = _as_it_is) -> None:
        self._client = client
        self._checked = checked
        self.actor = write.actor if write else ""
        """Who made the write that is being checked; empty at rest."""
        self.subresource = write.subresource if write else ""
        self.warnings = write.warnings if write else ()
        """What the fake server warned the writer of, such as an unknown field that it dropped."""
        self.old: Any = checked(view_of(write.old)) if write and write.old else None
        """The written object before the write; `None` for a create."""
        self.new: Any = checked(view_of(write.new)) if write and write.new else None
        """The written object after the write; `None` if it has gone."""

    @overload
    def find(self, kind: type[AnyObject], namespace: str, name: str) -> AnyObject | None: ...
    @overload
    def find(self, kind: str, namespace: str, name: str) -> Any: ...
    def find(self, kind: type[Object] | str, namespace: str, name: str) -> Any:
        view = self._client.resolve(kind) if isinstance(kind, str) else kind
        try:
            found = self._client.find(view, join_key(namespace, name))
        except NoSuchKind:
            return None
        return None if found is None else self._checked(found)

    @overload
    def list(self, kind: type[AnyObject], namespace: str = "", *, labels: str = "") -> builtins.list[AnyObject]: ...
    @overload
    def list(self, kind: str, namespace: str = "", *, labels: str = "") -> builtins.list[Any]: ...
    def list(self, kind: type[Object] | str, namespace: str = "", *, labels: str = "") -> builtins.list[Any]:
        view = self._client.resolve(kind) if isinstance(kind, str) else kind
        try:
            return [self._checked(obj) for obj in self._client.list(view, namespace, labels=labels)]
        except NoSuchKind:
            return []


@dataclass(frozen=True)
class Invariant:
    """`check` asserts what must hold, or returns whether it does."""

    name: str
    check: Callable[[World], bool | None]
    after: tuple[str, ...] = ()
    """The kinds whose writes could break it, such as `Pod`; any but events if empty."""
    at_rest: bool = False
    """It need only hold once everything has calmed down, which the explorer waits for at the end of each run."""
    survives_stale_lists: bool = True
    """False for what no controller can keep up once it has restarted with a cache from the past."""

    def __post_init__(self) -> None:
        require_plain(self.check, "an invariant")
        if isinstance(self.after, str):  # `("Pod")` for `("Pod",)`
            object.__setattr__(self, "after", (self.after,))

    def verify(self, world: World, warn: Warn = _warn_at_once) -> None:
        try:
            holds = self.check(world)
        except AssertionError as error:
            raise InvariantBroken(self.name, str(error)) from error
        if not passes(self.check, holds, warn):
            raise InvariantBroken(self.name, "")


class Invariants:
    def __init__(self, client: Client, warn: Warn) -> None:
        self._client = client
        self._warn = warn
        self.checked: Checker = _as_it_is
        self._declared: set[int] = set()
        self._raised: list[Exception] = []
        self.declared_at_rest: list[Invariant] = []
        """The test's own, which are checked at its end even without the explorer."""
        self._all: list[Invariant] = []
        self._by_kind: dict[str, list[Invariant]] = {}

    def add(self, invariants: Iterable[Invariant]) -> None:
        for invariant in invariants:
            self._all.append(invariant)
            for kind in invariant.after:
                if not isinstance(kind, str) or not kind[:1].isupper():
                    self._warn(f"{invariant.name} is never checked after {kind!r}. Name a kind as in after=('Pod',).")
        self._by_kind.clear()

    def declare(self, invariant: Invariant) -> None:
        self.add([invariant])
        self._declared.add(id(invariant))
        if invariant.at_rest:
            self.declared_at_rest.append(invariant)

    def withdraw(self, invariant: Invariant) -> None:
        """Undoes one `declare`, and leaves an equal invariant that somebody else has declared."""
        self._all = [other for other in self._all if other is not invariant]
        self.declared_at_rest = [other for other in self.declared_at_rest if other is not invariant]
        self._declared.discard(id(invariant))
        self._by_kind.clear()

    def remove(self, invariants: list[Invariant]) -> None:
        self._all = [invariant for invariant in self._all if invariant not in invariants]
        self._by_kind.clear()

    def expect_stale_lists(self) -> None:
        self.remove([invariant for invariant in self._all if not invariant.survives_stale_lists])

    def check_write(self, write: Write) -> None:
        kind = (write.new or write.old or {})["kind"]
        if kind not in self._by_kind:
            self._by_kind[kind] = [
                i for i in self._all if not i.at_rest and (kind in i.after if i.after else kind != "Event")
            ]
        worlds: dict[bool, World] = {}  # a bundle has many invariants, and they can share one
        for invariant in self._by_kind[kind]:
            if (is_declared := id(invariant) in self._declared) not in worlds:
                worlds[is_declared] = self._world_for(invariant, write)
            try:
                invariant.verify(worlds[is_declared], self._warn)
            except Exception as failure:
                self._raised.append(failure)
                raise

    def forget_raised(self) -> None:
        self._raised.clear()

    def verify_none_swallowed(self) -> None:
        """A write's invariant fails inside the call that made it, where the caller's error handling may catch it."""
        __tracebackhide__ = True
        raised, self._raised = self._raised, []
        catches = [catch_of(failure) for failure in raised]
        if not raised or any(catch.how == "expected" for catch in catches):
            return
        advice = (
            f"It was caught at {catches[0].place}. If the test means to break it, use pytest.raises(AssertionError)."
        )
        if any(catch.how == "by name" for catch in catches):
            self._warn(f"{raised[0]}\n{advice}")
        else:
            raised[0].add_note(advice)
            raise raised[0]

    @property
    def at_rest(self) -> list[Invariant]:
        return [invariant for invariant in self._all if invariant.at_rest]

    def verify(self, invariant: Invariant) -> None:
        invariant.verify(self._world_for(invariant), self._warn)

    def _world_for(self, invariant: Invariant, write: Write | None = None) -> World:
        checked = self.checked if id(invariant) in self._declared else self._checked_if_untyped
        return World(self._client, write, checked)

    def _checked_if_untyped(self, obj: Object) -> Any:
        """For bundles, whose many invariants read a lot. A typed view refuses a misspelt field by itself."""
        return self.checked(obj) if isinstance(obj, Untyped) else obj

    def check_at_rest(self) -> None:
        for invariant in self.at_rest:
            self.verify(invariant)
