"""A disturbed run beside the undisturbed one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

from kvtest.api.objects import view_of
from kvtest.cluster.call_faults import TEST
from kvtest.explore.oracles.allowances import Allowances
from kvtest.explore.oracles.fields import Blanker, Fields, Path
from kvtest.explore.oracles.record import Family, Life, Record, Step
from kvtest.timeline.narration import clock


class Run:
    """A record, and what has been worked out from it. The undisturbed run's is kept for all the others."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.blanker = Blanker(record)
        self.lives = list(record.lives.values())
        self.families = record.families()
        self._fields: dict[Family, Fields] = {}
        self._versions: dict[Life, list[Fields]] = {}

    def survivors(self, family: Family) -> list[Life]:
        """Without a controller's finished attempts, whose number rightly depends on timing."""
        lives = self.families.get(family, ())
        return [
            life for life in lives if not (life.is_finished and life.has_generated_name and life.birth.actor != TEST)
        ]

    def fields_at_rest(self, family: Family) -> Fields:
        if family not in self._fields:
            self._fields[family] = self.blanker.fields(life.last for life in self.survivors(family))
        return self._fields[family]

    @cached_property
    def names(self) -> set[str]:
        return {self.blanker.text(life.last["metadata"]["name"]) for life in self.lives}

    def history(self, life: Life, path: Path) -> list[list[object]]:
        """A field's values after each write."""
        if life not in self._versions:
            self._versions[life] = [self.blanker.fields([step.object]) for step in life.steps]
        return [fields.get(path, []) for fields in self._versions[life]]

    def identity(self, life: Life) -> Hashable:
        """The same in every run: its name, or for a generated name the prefix, the origin and the labels."""
        metadata, blanked = life.birth.object["metadata"], self.blanker.text
        place = (life.kind, metadata.get("namespace"), blanked(metadata["name"]))
        if not life.has_generated_name:
            return place
        labels = (f"{name}={value}" for name, value in (metadata.get("labels") or {}).items())
        return place, self.origin(life), frozenset(map(blanked, labels))

    def origin(self, life: Life) -> Hashable:
        """Its kind, maker and owner."""
        return life.kind, life.birth.actor, life.owner.get("kind"), self.blanker.text(life.owner.get("name", ""))

    @cached_property
    def by_identity(self) -> dict[Hashable, list[Life]]:
        return self._grouped(self.identity)

    @cached_property
    def by_origin(self) -> dict[Hashable, list[Life]]:
        return self._grouped(self.origin)

    def _grouped(self, key: Callable[[Life], Hashable]) -> dict[Hashable, list[Life]]:
        groups = defaultdict(list)
        for life in self.lives:
            groups[key(life)].append(life)
        return dict(groups)


@dataclass
class Comparison:
    run: Run
    undisturbed: Run
    faults: Sequence[str]
    """The first word of each one's effect."""
    allowances: Allowances
    may_vary: Collection[str]
    start: float
    """When the timeline begins."""

    def when(self, time: float) -> str:
        return clock(time - self.start)


def name_of(step: Step) -> str:
    return str(view_of(step.object))
