"""A disturbed run beside the undisturbed one."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from kvtest.api.objects import view_of
from kvtest.cluster.call_faults import TEST
from kvtest.explore.oracles.allowances import Allowances
from kvtest.explore.oracles.fields import Blanker, Fields
from kvtest.explore.oracles.record import Family, Life, Record, Step
from kvtest.timeline.narration import clock


class Run:
    """A record, and what has been worked out from it. The undisturbed run's is kept for all the others."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.blanker = Blanker(record)
        self._fields: dict[Family, Fields] = {}

    def survivors(self, family: Family) -> list[Life]:
        """Without a controller's finished attempts, whose number rightly depends on timing."""
        lives = self.record.families().get(family, ())
        return [
            life for life in lives if not (life.is_finished and life.has_generated_name and life.birth.actor != TEST)
        ]

    def fields_at_rest(self, family: Family) -> Fields:
        if family not in self._fields:
            self._fields[family] = self.blanker.fields(life.last for life in self.survivors(family))
        return self._fields[family]

    @cached_property
    def names(self) -> set[str]:
        return {self.blanker.text(life.last["metadata"]["name"]) for life in self.record.lives.values()}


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
