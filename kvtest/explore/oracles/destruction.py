"""A controller deletes what the undisturbed run keeps, whether or not it makes it again.

An object counts as kept if the undisturbed run has one like it, made no later, at the end of the same stage. Each
deletion that a sound controller may be driven to has a rule of its own in `_Deletion`.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property

from kvtest.cluster.call_faults import TEST
from kvtest.explore.oracles.allowances import DESTRUCTION, advice
from kvtest.explore.oracles.comparison import Comparison, Run, name_of
from kvtest.explore.oracles.failure import OracleFailure
from kvtest.explore.oracles.fields import UID
from kvtest.explore.oracles.record import Life, Step

__tracebackhide__ = True

_ERRORS = frozenset({"refuse", "time-out", "lose-reply", "crash-before", "crash-after", "restart"})
_DISPOSABLE = ("Pod", "Job")
_HOLDING_DATA = ("PersistentVolumeClaim", "PersistentVolume", "Namespace")


def nothing_destroyed(comparison: Comparison) -> None:
    shared = comparison.run.record.stages_shared_with(comparison.undisturbed.record, hurry_counts=False)
    suspects: defaultdict[Hashable, list[_Deletion]] = defaultdict(list)
    for deletion in _deletions_of_kept(comparison, comparison.run):
        if deletion.step.stage < shared and not deletion.is_excused:
            suspects[deletion.identity].append(deletion)
    usual = Counter(each.identity for each in _deletions_of_kept(comparison, comparison.undisturbed))
    for identity, deletions in suspects.items():
        if len(deletions) > usual[identity]:
            raise _failure(comparison, deletions[-1])


def goes_by_the_clock(run: Run) -> bool:
    """Whether anything is deleted as time passes after the test's last write."""
    end = run.record.stages[-1].began
    return any(life.deletion and life.deletion.time > end for life in run.lives)


def _deletions_of_kept(comparison: Comparison, run: Run) -> Iterator[_Deletion]:
    for life in run.lives:
        if life.deletion and life.deletion.actor in run.record.under_test and life.kind != "Lease":
            deletion = _Deletion(comparison, run, life, life.deletion)
            if deletion.kept:
                yield deletion


@dataclass
class _Deletion:
    comparison: Comparison
    run: Run
    victim: Life
    step: Step

    @cached_property
    def identity(self) -> Hashable:
        return self.run.identity(self.victim)

    @cached_property
    def kept(self) -> list[Life]:
        twins = self._like_it(self.comparison.undisturbed)
        return [
            twin for twin in twins if twin.outlasts(self.step.stage) and twin.birth.stage <= self.victim.birth.stage
        ]

    @cached_property
    def successor(self) -> Life | None:
        return next((life for life in self._like_it(self.run) if life.birth.order > self.step.order), None)

    @property
    def is_excused(self) -> bool:
        kind = self.victim.kind
        if kind in self.comparison.may_vary or self.comparison.allowances.cover(DESTRUCTION, kind):
            return True
        if (self.victim.is_finished and self.victim.has_generated_name) or self._is_surplus() or self._is_orphan():
            return True
        if self.successor is None:
            return self._is_only_early()
        return self._is_correction() or self._is_rollback() or self._is_routine() or self._follows_old_orders()

    def _is_surplus(self) -> bool:
        """Enough others are left."""
        order, stage = self.step.order, self.step.stage
        left = sum(
            life.birth.order < order and not (life.deletion and life.deletion.order <= order)
            for life in self._siblings(self.run)
        )
        return left >= sum(life.outlasts(stage) for life in self._siblings(self.comparison.undisturbed))

    def _is_orphan(self) -> bool:
        """Its metadata has the UID of an object that was deleted before it."""
        metadata = self.victim.last["metadata"]
        links = str([metadata.get(part) for part in ("name", "ownerReferences", "labels", "annotations")])
        owners = filter(None, map(self.run.record.lives.get, re.findall(UID, links)))
        return any(owner.deletion and owner.deletion.order < self.step.order for owner in owners)

    def _is_only_early(self) -> bool:
        """The controller deletes it in the undisturbed run too, where the test is a write further by then."""
        return any(twin.deletion and twin.deletion.actor == self.step.actor for twin in self.kept)

    def _is_correction(self) -> bool:
        """It was made with a spec that the undisturbed run does not have, so it had to go."""
        wanted = [_spec(self.comparison.undisturbed, twin) for twin in self.kept]
        return _spec(self.run, self.victim) not in wanted

    def _is_rollback(self) -> bool:
        """After an error or a crash, the controller starts afresh on what only it has touched."""
        birth = self.victim.birth
        is_half_done = (birth.actor, birth.stage) == (self.step.actor, self.step.stage)
        return is_half_done and not _ERRORS.isdisjoint(self.comparison.faults)

    def _is_routine(self) -> bool:
        """The controller replaces such things in the undisturbed run too. What a custom kind stands for is unknown."""
        is_custom = "." in self.victim.last["apiVersion"].replace(".k8s.io/", "/")
        if self.victim.kind not in _DISPOSABLE and (is_custom or not self._loses_nothing()):
            return False
        siblings = self._siblings(self.comparison.undisturbed)
        return any(_replaces(new, old) for old in siblings if old.deletion for new in siblings if new is not old)

    def _follows_old_orders(self) -> bool:
        """A list from the past shows an earlier spec, which any controller obeys."""
        return "stale-restart" in self.comparison.faults and self._loses_nothing()

    def _loses_nothing(self) -> bool:
        """That cannot be said if the test has made an object anew: the old one's orders are not for the new."""
        if self.victim.kind in _HOLDING_DATA or self.successor is None:
            return False
        made = [name_of(life.birth) for life in self.run.lives if life.birth.actor == TEST]
        return len(made) == len(set(made)) and self.victim.last.get("data") == self.successor.last.get("data")

    def _like_it(self, run: Run) -> list[Life]:
        return run.by_identity.get(self.identity, [])

    def _siblings(self, run: Run) -> list[Life]:
        return run.by_origin.get(self.run.origin(self.victim), [])


def _replaces(new: Life, old: Life) -> bool:
    end, birth = old.deletion, new.birth
    return end is not None and (end.actor, end.stage, old.owner) == (birth.actor, birth.stage, new.owner)


def _spec(run: Run, life: Life) -> object:
    return run.blanker.fields([{"metadata": {}, "spec": life.birth.object.get("spec")}])


def _failure(comparison: Comparison, deletion: _Deletion) -> OracleFailure:
    step, kind, successor = deletion.step, deletion.victim.kind, deletion.successor
    sequel = f"It was made again at {comparison.when(successor.birth.time)}." if successor else "It was not made again."
    return OracleFailure(
        f"Destroyed: {step.actor} deletes a {kind} that the undisturbed run keeps",
        f"It deleted {name_of(step)} at {comparison.when(step.time)}. {sequel}\n{advice(DESTRUCTION, kind)}",
        [each.commit for each in (deletion.victim.birth, step, successor and successor.birth) if each],
    )
