"""What must hold of budgets, evacuations, workload updates and VirtualMachines, whatever faults strike."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from kvcontrollers import budgets, evacuation
from kvcontrollers.configuration import ClusterConfiguration
from kvcontrollers.disruption_budget import by_owning_vmi, is_base
from kvcontrollers.testing.kubevirt.admission.vmi_checks import spec_problems
from kvcontrollers.testing.kubevirt.invariants.lookups import migrations_of, own_pods
from kvcontrollers.testing.kubevirt.virt_operator import UPDATER
from kvcontrollers.updater import categories
from kvcontrollers.updater.batches import Batches
from kvcontrollers.updater.categories import Category
from kvcontrollers.updater.controller import is_rolled_out
from kvcontrollers.vm.strategy import RunStrategy, missing_parts, run_strategy
from kvtest import Invariant, World
from kvtest.api.core import Pod, PodDisruptionBudget
from kvtest.api.kubevirt import KubeVirt, VirtualMachine, Vmi
from kvtest.runtime import Controller, Object


class BatchRule:
    """The updater's cache may hold any strategy that the KubeVirt object has had, so the most generous one counts."""

    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._sync_began: float | None = None
        self._allowed: Batches | None = None
        self._batch: list[str] = []
        self._batch_time = -math.inf

    def follow(self, updater: Controller) -> None:
        """A new updater owes nothing to earlier batches. Its own are timed from the start of their sync."""
        self._batch_time = -math.inf
        sync = updater.sync

        def timed_sync(key: str) -> None:
            self._sync_began = self._now()
            try:
                sync(key)
            finally:
                self._sync_began = None

        updater.sync = timed_sync  # type: ignore[method-assign]

    def invariant(self) -> Invariant:
        return Invariant("evictions for an update keep to their batches", self._check, ("Pod", "KubeVirt"))

    def _check(self, world: World) -> None:
        if world.actor == UPDATER and world.subresource == "eviction":
            self._note_strategies(world.list(KubeVirt))  # it may be older than the bundle
            self._note_eviction(world.old)
        else:
            self._note_strategies([each for each in (world.old, world.new) if isinstance(each, KubeVirt)])

    def _note_strategies(self, kubevirts: list[KubeVirt]) -> None:
        for batches in filter(None, map(_batches_of, kubevirts)):
            earlier = self._allowed or batches
            self._allowed = Batches(max(earlier.size, batches.size), min(earlier.interval, batches.interval))

    def _note_eviction(self, pod: Pod) -> None:
        assert self._allowed, f"{pod} was evicted, although Evict is not an update method"
        now, (size, interval) = self._sync_began or self._now(), self._allowed
        if now >= self._batch_time + interval:
            self._batch, self._batch_time = [], now
        if pod.uid not in self._batch:  # one eviction is several writes
            self._batch.append(pod.uid)
        assert len(self._batch) <= size, f"{len(self._batch)} were evicted within {interval:g} s; a batch is {size}"
        assert now == self._batch_time, f"a batch came {now - self._batch_time:g} s after the last one"


@dataclass(frozen=True)
class MaintenanceRestRules:
    configured_image: Callable[[], str]
    gauge: Callable[[], int | None]
    now: Callable[[], float]
    is_excused: Callable[[Object], bool]
    """Whether the test has forged this VMI or pod, or is still holding it up."""

    def invariants(self) -> list[Invariant]:
        rules = {
            "a protected guest has one budget, and no other has any": self._budgets_match_guests,
            "no guest is still waiting to be evacuated": self._evacuations_are_done,
            "no guest is still waiting for the updater": self._updates_are_done,
            "the count of outdated guests is right": self._count_is_right,
            "a VM runs or not, as its strategy says": self._vms_follow_their_strategy,
        }
        return [Invariant(name, check, at_rest=True) for name, check in rules.items()]

    def _is_held_up(self, world: World, vmi: Vmi) -> bool:
        return any(map(self.is_excused, [vmi, *own_pods(world, vmi)]))

    def _budgets_match_guests(self, world: World) -> None:
        found = defaultdict(list)
        for budget in world.list(PodDisruptionBudget):
            for key in by_owning_vmi(budget):
                found[key].append(budget)
        for vmi in world.list(Vmi):
            if budgets.is_protected(vmi):
                own = found.pop(vmi.key, [])
                is_right = (
                    len(own) == 1 and is_base(own[0]) and own[0].controller.uid == vmi.uid and not own[0].deleting
                )
                assert is_right or self._is_held_up(world, vmi), f"{vmi} has {_names(own) or 'no budget'}"
        for key, left in found.items():
            raise AssertionError(f"{key} needs no budget, but has {_names(left)}")

    def _evacuations_are_done(self, world: World) -> None:
        kubevirts = world.list(KubeVirt)
        for vmi in world.list(Vmi):
            if evacuation.must_leave(vmi, kubevirts):
                assert self._is_held_up(world, vmi), f"{vmi} is still marked to leave {vmi.status.node_name}"

    def _categorized(self, world: World) -> list[tuple[Vmi, Category | None]]:
        image, now = self.configured_image(), self.now()
        return [
            (vmi, categories.categorize(vmi, migrations_of(world, vmi.namespace, vmi.name), image, now))
            for vmi in world.list(Vmi)
        ]

    def _updates_are_done(self, world: World) -> None:
        if not (kubevirt := _installation(world)):
            return
        methods, batches = kubevirt.spec.workload_update_strategy.workload_update_methods, _batches_of(kubevirt)
        has_slots = ClusterConfiguration.of([kubevirt]).migrations_per_cluster > 0
        to_move = [Category.UNWANTED_MOVE, *(categories.to_migrate(methods) if has_slots else ())]
        to_evict = categories.to_evict(methods) if batches and batches.size > 0 else []
        for vmi, found in self._categorized(world):
            if found in to_move or (found in to_evict and not _refuses_eviction(vmi)):
                assert self._is_held_up(world, vmi), f"{vmi} has yet to be dealt with"

    def _count_is_right(self, world: World) -> None:
        if kubevirt := _installation(world):
            count = sum(found in categories.COUNTED for _, found in self._categorized(world))
            reported, gauge = kubevirt.status.outdated_virtual_machine_instance_workloads or 0, self.gauge() or 0
            assert reported == gauge == count, f"there are {count}; the status says {reported}, and the gauge {gauge}"

    def _vms_follow_their_strategy(self, world: World) -> None:
        for vm in world.list(VirtualMachine):
            vmi, strategy = world.find(Vmi, vm.namespace, vm.name), run_strategy(vm)
            if vm.deleting or (vmi and (vmi.controller.uid != vm.uid or self._is_held_up(world, vmi))):
                continue
            if strategy == RunStrategy.HALTED:
                assert not vmi, f"{vm} is halted, but has a VMI"
            elif strategy == RunStrategy.ALWAYS and _can_start(vm):
                assert vmi, f"{vm} should always run, but its VMI is missing"
                assert not vmi.final, f"{vm} should always run, but its VMI is final"


def _installation(world: World) -> KubeVirt | None:
    """The KubeVirt object, if the updater works for it."""
    kubevirts = world.list(KubeVirt)
    return kubevirts[0] if len(kubevirts) == 1 and is_rolled_out(kubevirts[0]) else None


def _batches_of(kubevirt: KubeVirt) -> Batches | None:
    strategy = kubevirt.spec.workload_update_strategy
    if "Evict" in strategy.workload_update_methods:
        with suppress(ValueError):
            return Batches.of(strategy)
    return None


def _refuses_eviction(vmi: Vmi) -> bool:
    strategy = vmi.spec.eviction_strategy
    return strategy == "External" or (strategy == "LiveMigrate" and not vmi.migratable)


def _can_start(vm: VirtualMachine) -> bool:
    return not missing_parts(vm) and not any(spec_problems(vm.spec.template.spec))


def _names(objects: list[PodDisruptionBudget]) -> str:
    return ", ".join(each.name for each in objects)
