"""The order of an import's steps, which matters only if a crash or a neighbour comes between two of them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kvcontrollers.api.cdi import DataVolume
from kvcontrollers.api.forklift import Plan
from kvcontrollers.testing.vm_import.invariants.history import History, by_controllers, is_deletion, owning_task
from kvcontrollers.vmimport import names
from kvtest.api.core import PersistentVolume, PersistentVolumeClaim
from kvtest.cluster.invariants import Invariant

if TYPE_CHECKING:
    from kvtest import World


class OrderInvariants:
    def __init__(self, history: History) -> None:
        self._history = history
        self._ready_plans: set[str] = set()

    def all(self) -> list[Invariant]:
        return [
            Invariant("a copy needs a ready Plan that is on record", self._plan_first, ("Plan", "Migration")),
            Invariant("a claim is let go before it is deleted", self._detached_first, ("PersistentVolumeClaim",)),
            Invariant("a volume is retained until its new claim has it", self._retained, ("PersistentVolume",)),
        ]

    def _plan_first(self, world: World) -> None:
        new = world.new
        if isinstance(new, Plan):
            self._ready_plans.update([new.uid] if new.status.is_true("Ready") else [])
        elif new and not world.old and by_controllers(world) and (task := owning_task(world, new)):
            plan = world.find(Plan, new.namespace, new.spec.plan.name)
            assert not plan or plan.uid in self._ready_plans, f"{plan} has never been ready"
            assert not plan or plan.uid in task.annotations.get(names.PLAN_UIDS, ""), f"{task} has no record of {plan}"

    def _detached_first(self, world: World) -> None:
        claim = world.old
        if by_controllers(world) and is_deletion(world) and claim.spec.volume_name in self._history.transferred:
            copy = world.find(DataVolume, claim.namespace, claim.name)
            assert not copy or copy.deleting, f"{copy} would copy the disk again"

    def _retained(self, world: World) -> None:
        old, volume = world.old, world.new
        if not (by_controllers(world) and old and volume and volume.name in self._history.transferred):
            return
        if old.spec.reclaim_policy == "Retain" != volume.spec.reclaim_policy:
            assert volume.status.phase == "Bound", f"{volume} is {volume.status.phase}"
            for claim in _claims_of(world, volume):
                assert names.OUTPUT_OF_TASK in claim.labels, f"the old claim {claim.name} is still there"
                assert claim.status.phase == "Bound", f"{claim} is {claim.status.phase}"


def _claims_of(world: World, volume: PersistentVolume) -> list[PersistentVolumeClaim]:
    nearby = world.list(PersistentVolumeClaim, volume.spec.claim_ref.namespace)
    return [claim for claim in nearby if claim.spec.volume_name == volume.name]
