"""Which schedule to try next.

Runs alternate between two strategies, from the first:

- A *sweep* of single disturbances, over every point of the undisturbed run. The likeliest come first, and one point of
  each flavour comes before a second of any.
- *Combinations*: an earlier run, plus one more disturbance soon after its last. Runs that showed new behaviour are
  picked more often, as are those whose sort of disturbance is rare. A few pairs are so telling that they go first.
"""

from __future__ import annotations

import random
from collections import Counter, deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import islice

from kvtest.explore.attempt import Attempt
from kvtest.explore.schedule import Disturbance, Point, Schedule, digest

MOST_DISTURBANCES = 4
_LOOK_AHEAD = 150
_DRAWS = 50

_PROMISE = {
    "lose-reply": 16.0,
    "lag": 10.0,
    "refuse 500": 9.0,
    "recreate": 8.0,
    "crash-after": 6.0,
    "gap": 6.0,
    "timer": 6.0,
    "mishap": 4.0,
    "long-delay": 4.0,
    "stall": 3.0,
    "time-out": 1.5,
    "overtake all": 3.0,
    "stale-restart": 1.0,
    "overtake one": 0.7,
    "crash-before": 0.7,
    "refuse": 0.4,
    "resync": 0.3,
    "restart": 0.3,
}
"""How likely each effect is to expose a bug, relative to the others."""


@dataclass
class _Parent:
    schedule: Schedule
    last: Point
    ahead: list[Point]
    energy: float


class Search:
    def __init__(self, undisturbed: Attempt, dice: random.Random) -> None:
        self._dice = dice
        self._sweep = deque(self._in_order_of_promise(undisturbed.points))
        self.singles = len(self._sweep)
        self._follow_ups: deque[Schedule] = deque()
        self._parents: list[_Parent] = []
        self._sorts: Counter[tuple[str, str]] = Counter()
        self._tried: set[Schedule] = set()
        self._behaviours: set[Hashable] = set(undisturbed.behaviours)

    @property
    def singles_tried(self) -> int:
        return self.singles - len(self._sweep)

    def __iter__(self) -> Iterator[Schedule]:
        """Ends only when it finds nothing left to try."""
        while True:
            before = len(self._tried)
            for strategy in (self._single, self._combination):
                if schedule := strategy():
                    self._tried.add(schedule)
                    yield schedule
            if len(self._tried) == before:
                return

    def learn(self, run: Attempt) -> None:
        novelty = len(run.behaviours - self._behaviours)
        self._behaviours |= run.behaviours
        if run.struck != run.schedule or len(run.schedule) >= MOST_DISTURBANCES:
            return
        last, *ahead = run.points[run.last_struck : run.last_struck + _LOOK_AHEAD]
        if not ahead:
            return
        effect = next(name for name in last.effects if digest(name) == run.schedule[-1].effect)
        self._sorts[last.site, effect] += 1
        rarity = self._sorts[last.site, effect] ** -0.5
        energy = rarity * _promise(effect) ** 0.5 * (1 + 3 * min(novelty, 4)) / len(run.schedule) ** 2
        self._parents.append(_Parent(run.schedule, last, ahead, energy))
        if len(run.schedule) == 1:
            self._follow_ups += [(*run.schedule, sequel) for sequel in islice(_sequels(effect, last, ahead), 1)]

    def _single(self) -> Schedule | None:
        return (self._sweep.popleft(),) if self._sweep else None

    def _combination(self) -> Schedule | None:
        if self._follow_ups:
            return self._follow_ups.popleft()
        for _ in range(_DRAWS if self._parents else 0):
            (parent,) = self._dice.choices(self._parents, [parent.energy for parent in self._parents])
            parent.energy *= 0.8
            schedule = (*parent.schedule, self._after(parent))
            if schedule not in self._tried:
                return schedule
        return None

    def _after(self, parent: _Parent) -> Disturbance:
        weights = [
            sum(map(_promise, point.effects)) * (3 if _related(parent.last, point) else 1) / (3 + distance) ** 1.5
            for distance, point in enumerate(parent.ahead)
        ]
        (point,) = self._dice.choices(parent.ahead, weights)
        (effect,) = self._dice.choices(point.effects, [_promise(effect) for effect in point.effects])
        return point.disturbed(effect)

    def _in_order_of_promise(self, points: list[Point]) -> list[Disturbance]:
        """A shuffle weighted by promise: each draws the time at which it comes up."""
        alike: Counter[Hashable] = Counter()
        draws = []
        for point in points:
            alike[point.site, point.flavour] += 1
            repeat = alike[point.site, point.flavour]
            for effect in point.effects:
                draws.append((self._dice.uniform(0.5, 1.5) * repeat**2 / _promise(effect), point.disturbed(effect)))
        return [disturbance for _, disturbance in sorted(draws)]


def _sequels(effect: str, struck: Point, ahead: list[Point]) -> Iterator[Disturbance]:
    """What would make the most of a disturbance."""
    for point in ahead:
        if effect == "lose-reply" and "lag" in point.effects and _related(struck, point):
            yield point.disturbed("lag")  # the sender cannot tell whether its write landed, and its cache says no
        elif effect == "lag" and point.site == "lull":
            yield point.disturbed("timer")  # a controller that polls acts on what is no longer there
        elif effect == "gap":  # an object comes or goes while nobody is looking
            yield from (point.disturbed(name) for name in point.effects if name.startswith(("recreate", "mishap")))


def _promise(effect: str) -> float:
    return _PROMISE.get(effect) or _PROMISE[effect.partition(" ")[0]]


def _related(one: Point, other: Point) -> bool:
    return bool(one.kind) and (one.process, one.kind) == (other.process, other.kind)
