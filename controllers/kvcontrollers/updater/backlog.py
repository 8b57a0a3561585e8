"""All guests by their category, kept from one sync to the next.

An upgrade takes a sync for every few guests, so judging them all in each would cost the square of their number.

- After `refresh`, it is as if every cached VMI had just been judged. Only those that were touched since really are.
- `touch` may be called from any thread, and the rest only from the updater's one worker.
"""

from __future__ import annotations

import random
import threading
from collections.abc import Iterable

from kvcontrollers.migrations import is_ahead_of_clock
from kvcontrollers.updater.categories import Category, categorize
from kvtest.api.kubevirt import Migration, Vmi
from kvtest.runtime.store import Index, Store


class Backlog:
    def __init__(self, vmis: Store[Vmi], migrations_of: Index[Migration], launcher_image: str) -> None:
        self._vmis = vmis
        self._migrations_of = migrations_of
        self._image = launcher_image
        self._lock = threading.Lock()
        self._touched: dict[str, None] | None = None  # an ordered set of keys; `None` stands for all
        self._filed: dict[Category, dict[str, Vmi]] = {each: {} for each in Category}

    def touch(self, vmi_key: str) -> None:
        with self._lock:
            if self._touched is not None:
                self._touched[vmi_key] = None

    def clear(self) -> None:
        """For while nothing is being updated, so that touches do not pile up."""
        with self._lock:
            self._touched = None
        self._filed = {each: {} for each in Category}

    def refresh(self, now: float) -> None:
        with self._lock:
            touched, self._touched = self._touched, {}
        for key in [vmi.key for vmi in self._vmis.list()] if touched is None else touched:
            self._judge(key, now)

    def count(self, wanted: Iterable[Category]) -> int:
        return sum(len(self._filed[each]) for each in wanted)

    def having(self, wanted: Category) -> list[Vmi]:
        return list(self._filed[wanted].values())

    def sample(self, wanted: Iterable[Category], limit: int, random: random.Random) -> list[Vmi]:
        """At random, so that guests which are always refused cannot starve the rest."""
        if limit <= 0:
            return []
        candidates: list[Vmi] = []
        for each in wanted:
            candidates += self._filed[each].values()
        return random.sample(candidates, min(limit, len(candidates)))

    def _judge(self, key: str, now: float) -> None:
        for filed in self._filed.values():
            filed.pop(key, None)
        if vmi := self._vmis.get(key):
            if found := categorize(vmi, self._migrations_of[key], self._image, now):
                self._filed[found][key] = vmi
            if is_ahead_of_clock(vmi, now):  # time alone will change its category
                self.touch(key)
