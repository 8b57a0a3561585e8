"""What happened in one run, as far as the comparisons care.

The test's own writes cut a run into *stages*: stage 2 is all that comes between its second write and its third. Two
runs are compared only for as long as the test does the same in both, to a cluster that has got equally far.

Recording keeps references only. Whatever costs more is worked out on demand.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from kvtest.api.frozen import Json
from kvtest.cluster.call_faults import TEST
from kvtest.explore import fingerprints
from kvtest.explore.oracles.timers import SetTimer, Timers
from kvtest.fakes.apiserver import Commit
from kvtest.fakes.loop.scheduler import QUIET_SECONDS, Loop

_SUFFIX = 5


class Family(NamedTuple):
    """Generated names differ between runs, so objects are compared by family."""

    kind: str
    owner_kind: str

    def __str__(self) -> str:
        return f"{self.kind} objects" + (f" owned by a {self.owner_kind}" if self.owner_kind else "")


class Step(NamedTuple):
    """A write, and its place in the run."""

    commit: Commit
    order: int
    stage: int
    time: float
    timer: SetTimer | None = None
    """What woke its author, if this is the first write since time passed."""
    silence: float = 0
    """How long nothing had been written."""

    @property
    def actor(self) -> str:
        return self.commit.caller.name

    @property
    def object(self) -> Json:
        return self.commit.new or self.commit.old or {}


@dataclass(eq=False)
class Life:
    """One object, from the first write that the run saw of it."""

    steps: list[Step]
    deletion: Step | None = None
    """The write that asked for it to go."""

    @property
    def birth(self) -> Step:
        return self.steps[0]

    @property
    def last(self) -> Json:
        return self.steps[-1].object

    @property
    def kind(self) -> str:
        return str(self.last["kind"])

    @property
    def owner(self) -> Json:
        return next((each for each in self.last["metadata"].get("ownerReferences") or () if each.get("controller")), {})

    @property
    def is_finished(self) -> bool:
        status = self.last.get("status")
        return isinstance(status, dict) and status.get("phase") in ("Succeeded", "Failed")

    @property
    def has_generated_name(self) -> bool:
        return bool(self.last["metadata"].get("generateName"))

    def outlasts(self, stage: int) -> bool:
        """Whether it is there, and not on its way out, at the end of that stage."""
        return self.birth.stage <= stage and not (self.deletion and self.deletion.stage <= stage)


@dataclass
class Stage:
    began: float
    deed: tuple[str, str] = ("", "")
    """The verb and kind of the test's write."""
    situation: int = 0
    """A digest of the kinds and phases that the write met."""
    is_hurried: bool = False
    """The cluster had not caught up with the last one."""
    is_nested: bool = False
    """It came in the middle of a sync."""
    took: float = 0
    """Until its last write."""


class Record:
    def __init__(self, loop: Loop, *, is_undisturbed: bool) -> None:
        self.steps: list[Step] = []
        self.stages = [Stage(loop.clock.now())]
        self.lives: dict[str, Life] = {}
        """By UID."""
        self.under_test: set[str] = set()
        """Those that have written."""
        self.generated: set[str] = set()
        """The random ends of generated names."""
        self.timers = Timers(loop)
        self.is_open = True
        self.awaits_a_timer = False
        """It was closed before a slow timer had had its turn, so more may have been to come."""
        self.missed_an_object = False
        """One came and went within a gap in a controller's watch."""
        self._loop = loop
        self._is_undisturbed = is_undisturbed
        self._situation = 0
        self._last_write = loop.clock.now()

    def saw(self, commit: Commit) -> None:
        obj, actor, now = commit.new or commit.old or {}, commit.caller.name, self._loop.clock.now()
        if obj["kind"] == "Event" or not self.is_open:
            return
        if actor == TEST:
            deed, loop = (commit.verb, obj["kind"]), self._loop
            self.stages.append(Stage(now, deed, self._situation, loop.chooser.is_behind, bool(loop.stepping)))
            if self._is_undisturbed:  # this write may end a poll before any time has passed
                self.timers.look()
        elif (runner := self._loop.runners.get(actor)) and runner.is_under_test:
            self.under_test.add(actor)
        silence, self._last_write = now - self._last_write, now
        timer = self.timers.just_fired(actor) if silence else None
        self.steps.append(step := Step(commit, len(self.steps), len(self.stages) - 1, now, timer, silence))
        self.stages[-1].took = now - self.stages[-1].began
        self._situation += _digest(commit.new) - _digest(commit.old)
        self._add_to_life(step, obj["metadata"])

    def close(self) -> None:
        """What is written from now on is no part of the run."""
        self.timers.look()
        is_cut_short = self._loop.clock.now() - self._last_write < QUIET_SECONDS / 2
        self.awaits_a_timer = any(
            timer.set_at <= self._last_write or (timer.reason == "sleep" and is_cut_short)
            for timer in self.timers.pending.values()
        )
        self.is_open = False
        self.missed_an_object = self._loop.delays.hid_an_object

    def nodes(self) -> set[str]:
        """Their names. A cluster may have had them before the run began."""
        there = {node["metadata"]["name"] for node in self._loop.server.objects("v1", "nodes")}
        return there | {life.last["metadata"]["name"] for life in list(self.lives.values()) if life.kind == "Node"}

    def families(self) -> dict[Family, list[Life]]:
        """What is left now, but for a CronJob's Jobs and their pods, whose number depends on how long the run took."""
        families = defaultdict(list)
        for life in list(self.lives.values()):  # a command may be writing meanwhile
            if life.steps[-1].commit.new and not self._is_scheduled(life):
                families[Family(life.kind, life.owner.get("kind", ""))].append(life)
        return dict(families)

    def stages_shared_with(self, other: Record, *, hurry_counts: bool) -> int:
        """How many come before the test does something else, or by a matter of timing meets something else."""
        for at, (mine, theirs) in enumerate(zip(self.stages, other.stages, strict=False)):
            before, other_before = self.stages[max(0, at - 1)], other.stages[max(0, at - 1)]
            is_shifted = abs((mine.began - before.began) - (theirs.began - other_before.began)) > 1e-4
            is_racing = is_shifted or mine.is_nested or (hurry_counts and mine.is_hurried)
            if mine.deed != theirs.deed or (is_racing and mine.situation != theirs.situation):
                return at
        return min(len(self.stages), len(other.stages))

    def _add_to_life(self, step: Step, metadata: Json) -> None:
        if (life := self.lives.get(metadata["uid"])) is None:
            life = self.lives[metadata["uid"]] = Life([step])
            if metadata.get("generateName"):
                self.generated.add(metadata["name"][-_SUFFIX:])
        else:
            life.steps.append(step)
        if life.deletion is None and (step.commit.new is None or "deletionTimestamp" in metadata):
            life.deletion = step

    def _is_scheduled(self, life: Life) -> bool:
        job = life if life.kind == "Job" else self.lives.get(life.owner.get("uid", ""))
        return job is not None and job.kind == "Job" and job.owner.get("kind") == "CronJob"


def _digest(obj: Json | None) -> int:
    return hash(fingerprints.of_object(obj)) if obj else 0
