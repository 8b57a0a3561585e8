"""The points of a run, and the plans that say which of them are disturbed."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple, TypeAlias

from kvtest.explore.schedule import Disturbance, Schedule, digest

WHILE_HELD = "lull"
"""The site at which nothing can run until a delay ends. Its name is part of the token format."""


class Point(NamedTuple):
    """A moment of a run at which something could go otherwise."""

    place: int
    """How many points came before it."""
    site: str
    """Who does what, such as `create vmi-controller pods/`."""
    nth: int
    """How often the run has been at that site before."""
    fingerprint: Hashable
    """The site, and what is at stake there. Points of one fingerprint are much alike, even in different runs."""
    repeat: int
    """How often the run has had that fingerprint before."""
    effects: tuple[str, ...]
    cache: tuple[str, str] | None
    """The process and kind of the cache that is fed here, or that will show what is written here."""
    delayed: bool
    """Something is being held back."""

    @property
    def is_call(self) -> bool:
        return "overtake all" in self.effects


class Strike(NamedTuple):
    point: Point
    effect: str

    @property
    def sort(self) -> Hashable:
        """Strikes of one sort are likely to show the same."""
        return self.point.fingerprint, self.effect

    @property
    def family(self) -> str:
        return self.effect.partition(" ")[0]

    @property
    def disturbance(self) -> Disturbance:
        return Disturbance(digest(self.point.site), self.point.nth, digest(self.effect))


Plan: TypeAlias = Callable[[Point], str | None]
"""Asked at each point of a run which of its effects is to strike, if any."""


def following(schedule: Schedule) -> Plan:
    """Repeats a run exactly."""
    planned = {(site, nth): effect for site, nth, effect in schedule}

    def plan(point: Point) -> str | None:
        wanted = planned.get((digest(point.site), point.nth))
        return next((effect for effect in point.effects if digest(effect) == wanted), None) if wanted else None

    return plan


def echoing(strikes: Iterable[Strike]) -> Plan:
    """Takes strikes from other runs. It finds their places by fingerprint, though the calls between differ."""
    planned = {(point.fingerprint, point.repeat): effect for point, effect in strikes}

    def plan(point: Point) -> str | None:
        effect = planned.get((point.fingerprint, point.repeat))
        return effect if effect in point.effects else None

    return plan
