"""Which plan to try next.

Runs alternate, from the first, between a *sweep* and combinations. The sweep tries each single fault of the undisturbed
run alone: the likeliest first, and one of each sort before a second of any. Combinations are of two styles, in turn:

- A *broad* one takes several untried faults of one family, far apart. A run costs the same however many it holds, and
  nearly all are harmless, so this covers ground fast. Families are not mixed, as a restart would hide a lost wake-up.
- A *deep* one follows each of two faults with one or two more, while the first is still felt. Those are picked as the
  run goes, so they reach points that only a fault brings about. Faults that led to new behaviour open more often.
"""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import cycle

from kvtest.explore.heuristics import affinity, weight, weight_as_opener
from kvtest.explore.plans import Plan, Point, Strike, echoing
from kvtest.explore.schedule import Schedule

_BREADTH = 6
_OPENERS = 2
_FELT_FOR = 20
"""Points. Two faults that are further apart than this seldom add up, unless the first holds something back."""
_SHARE_OF_A_TRY = 0.5
"""What a fault counts for in company, where another may have hidden what it did."""
_NEW_GROUND = 5.0
_PATIENCE = 50


class Search:
    def __init__(self, undisturbed: Sequence[Point], dice: random.Random) -> None:
        self._dice = dice
        self._singles = [Strike(point, effect) for point in undisturbed for effect in point.effects]
        self._unswept = {strike: weight(strike) * dice.uniform(0.7, 1.3) for strike in self._singles}
        self._baseline = {point.fingerprint for point in undisturbed}
        self._seen = set(self._baseline)
        self._tries: defaultdict[Hashable, float] = defaultdict(float)
        """By the sort of a strike, by its sort and repeat, and by a pair of sorts."""
        self._discoveries: Counter[Hashable] = Counter()
        self._openings: Counter[Hashable] = Counter()
        self._schedules: set[Schedule] = set()
        self._repeats = 0

    @property
    def singles(self) -> int:
        return len(self._singles)

    @property
    def singles_tried(self) -> int:
        return len(self._singles) - len(self._unswept)

    def __iter__(self) -> Iterator[Plan]:
        """Ends once the sweep is complete, and combinations only repeat earlier ones."""
        styles = cycle((self._deep, self._broad))
        while self._unswept or (self._singles and self._repeats < _PATIENCE):
            if self._unswept:
                single = max(self._unswept, key=self._need)
                del self._unswept[single]
                yield echoing([single])
            yield next(styles)() if self._unswept else self._deep()

    def learn(self, points: Sequence[Point], strikes: Sequence[Strike]) -> None:
        """From a run that passed."""
        schedule = tuple(strike.disturbance for strike in strikes)
        self._repeats = self._repeats + 1 if schedule in self._schedules else 0
        self._schedules.add(schedule)
        for strike, until in zip(strikes, [*(later.point.place for later in strikes[1:]), None], strict=False):
            self._tries[strike.sort] += 1 if len(strikes) == 1 else _SHARE_OF_A_TRY
            self._tries[strike.sort, strike.point.repeat] += 1
            new = {point.fingerprint for point in points[strike.point.place : until] if point.is_call} - self._seen
            self._seen |= new
            self._discoveries[strike.sort] += len(new)

    def _need(self, single: Strike) -> float:
        sort = single.sort
        return self._unswept[single] / (1 + self._tries[sort] + self._tries[sort, single.point.repeat]) ** 2

    def _fertility(self, single: Strike) -> float:
        sort = single.sort
        worth = weight_as_opener(single) * (1 + min(self._discoveries[sort], 4) / 2) / (1 + single.point.repeat)
        return worth * self._dice.uniform(0.7, 1.3) / (1 + self._openings[sort]) ** 2

    def _broad(self) -> Plan:
        first, *rest = sorted(self._unswept, key=self._need, reverse=True)
        return echoing(_far_apart([first, *(one for one in rest if one.family == first.family)], _BREADTH))

    def _deep(self) -> Plan:
        openers = _far_apart(sorted(self._singles, key=self._fertility, reverse=True), _OPENERS)
        self._openings.update(opener.sort for opener in openers)
        opening = echoing(openers)
        eagerness = 10 ** self._dice.uniform(-3, -1.7)
        latest: Strike | None = None
        follow_ups = 0

        def plan(point: Point) -> str | None:
            nonlocal latest, follow_ups
            if effect := opening(point):
                latest, follow_ups = Strike(point, effect), self._dice.choice((1, 1, 2))
            elif latest and follow_ups and (sequel := self._sequel(latest, point, eagerness)):
                latest, follow_ups, effect = sequel, follow_ups - 1, sequel.effect
            return effect

        return plan

    def _sequel(self, latest: Strike, point: Point, eagerness: float) -> Strike | None:
        is_new_ground = point.is_call and point.fingerprint not in self._baseline
        if not (is_new_ground or point.delayed or point.place - latest.point.place <= _FELT_FOR):
            return None
        for sequel in (Strike(point, effect) for effect in point.effects):
            pair = (latest.sort, sequel.sort)
            odds = weight(sequel) * affinity(latest, sequel) * (_NEW_GROUND if is_new_ground else 1)
            if self._dice.random() < eagerness * odds / (1 + self._tries[pair]) ** 3:
                self._tries[pair] += 1
                return sequel
        return None


def _far_apart(candidates: Iterable[Strike], most: int) -> list[Strike]:
    """The first few that keep their distance, and are of different sorts."""
    chosen: list[Strike] = []
    for strike in candidates:
        if all(
            abs(strike.point.place - other.point.place) > _FELT_FOR and strike.sort != other.sort for other in chosen
        ):
            chosen.append(strike)
            if len(chosen) == most:
                break
    return chosen
