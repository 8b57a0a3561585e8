"""A write by one of our controllers, with all that is needed to judge whether it had grounds."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from kvcontrollers.testing.kubevirt.invariants.directory import Directory, guest_key
from kvcontrollers.testing.kubevirt.invariants.syncs import Sync, Syncs
from kvcontrollers.testing.kubevirt.invariants.terms import Guest
from kvtest import Invariant, World
from kvtest.runtime import Object

Act = Literal["creates", "changes", "deletes"]


@dataclass(frozen=True)
class Decision:
    world: World
    sync: Sync
    directory: Directory
    key: str
    now: float
    image: str
    """That of the launchers which the controllers make now."""

    @property
    def old(self) -> Any:
        return self.world.old

    @property
    def new(self) -> Any:
        return self.world.new

    @cached_property
    def guest(self) -> Guest:
        """Just before the write."""
        return self.directory.guest(self.world, self.key)

    @property
    def could_ask(self) -> bool:
        return self.sync.could_ask(self.key)

    def knew(self, *kinds: type[Object]) -> bool:
        return self.sync.knew(self.key, *kinds)

    @property
    def entered(self) -> str:
        """The phase to which the write has moved its object, if it has."""
        return str(self.new.status.phase) if self.new.status.phase != self.old.status.phase else ""


@dataclass(frozen=True)
class Rule:
    name: str
    actor: str
    act: Act
    kind: type[Object]
    check: Callable[[Decision], None]


@dataclass(frozen=True)
class Judge:
    syncs: Syncs
    directory: Directory
    forged: Collection[tuple[str, str]]
    now: Callable[[], float]
    image: Callable[[], str]

    def invariant(self, rule: Rule) -> Invariant:
        def check(world: World) -> None:
            if world.actor == rule.actor and _act(world) == rule.act and (sync := self.syncs.of(world)):
                key = guest_key(world.new or world.old)
                if key and tuple(key.split("/")) not in self.forged:
                    rule.check(Decision(world, sync, self.directory, key, self.now(), self.image()))

        return self.syncs.unless_misled(Invariant(rule.name, check, (rule.kind.KIND.name,)))


def _act(world: World) -> Act:
    if not world.old:
        return "creates"
    return "changes" if world.old.deleting or (world.new and not world.new.deleting) else "deletes"
