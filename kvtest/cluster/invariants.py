"""Statements that must hold after every write, or whenever the cluster is at rest."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, overload

from kvtest.api.errors import Failure, NoSuchKind
from kvtest.api.objects import AnyObject, Object, join_key, view_of
from kvtest.runtime.client import Client
from kvtest.timeline.recording import Write


class InvariantBroken(Failure):
    def __init__(self, invariant: str, detail: str) -> None:
        super().__init__(f"Invariant broken: {invariant}" + (f"\n{detail}" if detail else ""))
        self.invariant = invariant


class World:
    """The truth, as the server holds it at this moment. Reading it runs no actor and meets no fault."""

    def __init__(self, client: Client, write: Write | None = None) -> None:
        self._client = client
        self._write = write

    @property
    def actor(self) -> str:
        """Who made the write that is being checked; empty at rest."""
        return self._write.actor if self._write else ""

    @property
    def subresource(self) -> str:
        return self._write.subresource if self._write else ""

    @property
    def warnings(self) -> tuple[str, ...]:
        """What the fake server warned the writer of, such as an unknown field that it dropped."""
        return self._write.warnings if self._write else ()

    @property
    def old(self) -> Any:
        """The written object before the write; `None` for a create."""
        return view_of(self._write.old) if self._write and self._write.old else None

    @property
    def new(self) -> Any:
        """The written object after the write; `None` if it has gone."""
        return view_of(self._write.new) if self._write and self._write.new else None

    @overload
    def find(self, kind: type[AnyObject], namespace: str, name: str) -> AnyObject | None: ...
    @overload
    def find(self, kind: str, namespace: str, name: str) -> Any: ...
    def find(self, kind: type[Object] | str, namespace: str, name: str) -> Any:
        view = self._client.resolve(kind) if isinstance(kind, str) else kind
        try:
            return self._client.find(view, join_key(namespace, name))
        except NoSuchKind:
            return None

    @overload
    def list(self, kind: type[AnyObject], namespace: str = "", *, labels: str = "") -> builtins.list[AnyObject]: ...
    @overload
    def list(self, kind: str, namespace: str = "", *, labels: str = "") -> builtins.list[Any]: ...
    def list(self, kind: type[Object] | str, namespace: str = "", *, labels: str = "") -> builtins.list[Any]:
        view = self._client.resolve(kind) if isinstance(kind, str) else kind
        try:
            return self._client.list(view, namespace, labels=labels)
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

    def verify(self, world: World) -> None:
        try:
            holds = self.check(world)
        except AssertionError as error:
            raise InvariantBroken(self.name, str(error)) from error
        if holds is False:
            raise InvariantBroken(self.name, "")


class Invariants:
    def __init__(self, client: Client) -> None:
        self._client = client
        self.declared_at_rest: list[Invariant] = []
        """The test's own, which are checked at its end even without the explorer."""
        self._all: list[Invariant] = []
        self._by_kind: dict[str, list[Invariant]] = {}

    def add(self, invariants: Iterable[Invariant]) -> None:
        self._all += invariants
        self._by_kind.clear()

    def declare(self, invariant: Invariant) -> None:
        self.add([invariant])
        if invariant.at_rest:
            self.declared_at_rest.append(invariant)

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
        for invariant in self._by_kind[kind]:
            invariant.verify(World(self._client, write))

    @property
    def at_rest(self) -> list[Invariant]:
        return [invariant for invariant in self._all if invariant.at_rest]

    def verify(self, invariant: Invariant) -> None:
        invariant.verify(World(self._client))

    def check_at_rest(self) -> None:
        for invariant in self.at_rest:
            self.verify(invariant)
