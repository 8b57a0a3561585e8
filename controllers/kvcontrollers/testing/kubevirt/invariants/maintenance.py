"""What must hold of budgets, evacuations, workload updates and VirtualMachines, whatever faults strike."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from kvcontrollers.configuration import ClusterConfiguration
from kvcontrollers.testing.kubevirt.invariants.directory import Directory, installation
from kvcontrollers.testing.kubevirt.invariants.syncs import UPDATER, Life, Sync, Syncs
from kvcontrollers.testing.kubevirt.invariants.terms import Guest, is_for_migration
from kvcontrollers.testing.kubevirt.invariants.waiting import can_start
from kvcontrollers.updater.batches import Batches
from kvtest import Invariant, World
from kvtest.api.core import Pod, PodDisruptionBudget
from kvtest.api.kubevirt import KubeVirt, Vmi
from kvtest.runtime import Object


class BatchRule:
    """The updater's cache may hold any strategy that the KubeVirt object has had, so the most generous one counts."""

    def __init__(self, now: Callable[[], float], syncs: Syncs) -> None:
        self._now = now
        self._syncs = syncs
        self._life: Life | None = None
        self._allowed: Batches | None = None
        self._batch: list[str] = []
        self._batch_time = -math.inf

    def invariant(self) -> Invariant:
        return Invariant("evictions for an update keep to their batches", self._check, ("Pod", "KubeVirt"))

    def _check(self, world: World) -> None:
        if world.actor == UPDATER and world.subresource == "eviction":
            self._note_strategies(world.list(KubeVirt))  # it may be older than the bundle
            self._note_eviction(world.old, self._syncs.of(world))
        else:
            self._note_strategies([each for each in (world.old, world.new) if isinstance(each, KubeVirt)])

    def _note_strategies(self, kubevirts: list[KubeVirt]) -> None:
        for batches in filter(None, map(_batches_of, kubevirts)):
            earlier = self._allowed or batches
            self._allowed = Batches(max(earlier.size, batches.size), min(earlier.interval, batches.interval))

    def _note_eviction(self, pod: Pod, sync: Sync | None) -> None:
        """A new updater owes nothing to earlier batches. Its own are timed from the start of their sync."""
        if (life := self._syncs.lives.get(UPDATER)) is not self._life:
            self._life, self._batch_time = life, -math.inf
        assert self._allowed, f"{pod} was evicted, although Evict is not an update method"
        now, (size, interval) = sync.began if sync else self._now(), self._allowed
        if now >= self._batch_time + interval:
            self._batch, self._batch_time = [], now
        if pod.uid not in self._batch:  # one eviction is several writes
            self._batch.append(pod.uid)
        assert len(self._batch) <= size, f"{len(self._batch)} were evicted within {interval:g} s; a batch is {size}"
        assert now == self._batch_time, f"a batch came {now - self._batch_time:g} s after the last one"


@dataclass(frozen=True)
class MaintenanceRestRules:
    directory: Directory
    configured_image: Callable[[], str]
    gauge: Callable[[], int | None] | None
    """None where the metric cannot be read."""
    is_excused: Callable[[Object], bool]
    """Whether the test has forged this VMI or pod, or is still holding it up."""
    has_budgets: bool = True
    """KubeVirt's own controller has made none since v1.6."""

    def invariants(self) -> list[Invariant]:
        budgets = {"a protected guest has one budget, and no other has any": self._budgets_match_guests}
        rules = {
            **(budgets if self.has_budgets else {}),
            "no guest is still waiting to be evacuated": self._evacuations_are_done,
            "no guest is still waiting for the updater": self._updates_are_done,
            "the count of outdated guests is right": self._count_is_right,
            "a VM runs or not, as its strategy says": self._vms_follow_their_strategy,
        }
        return [Invariant(name, check, at_rest=True) for name, check in rules.items()]

    def _is_held_up(self, guest: Guest) -> bool:
        return bool(guest.vmi) and any(map(self.is_excused, [guest.vmi, *guest.pods]))

    def _free_guests(self, world: World) -> list[Guest]:
        return [guest for guest in self.directory.all(world).values() if not self._is_held_up(guest)]

    def _budgets_match_guests(self, world: World) -> None:
        for key, guest in self.directory.all(world).items():
            own = guest.budgets
            if not guest.needs_budget:
                assert not own, f"{key} needs no budget, but has {_names(own)}"
            elif not self._is_held_up(guest):
                is_right = len(own) == 1 and not is_for_migration(own[0]) and guest.needs(own[0])
                assert is_right, f"{guest.vmi} has {_names(own) or 'no budget'}"

    def _evacuations_are_done(self, world: World) -> None:
        for guest in self._free_guests(world):
            assert not guest.must_be_evacuated, f"{guest.vmi} is still marked to leave {guest.vmi.status.node_name}"

    def _updates_are_done(self, world: World) -> None:
        if not (kubevirt := installation(world)):
            return
        methods, batches = kubevirt.spec.workload_update_strategy.workload_update_methods, _batches_of(kubevirt)
        has_slots = ClusterConfiguration.of([kubevirt]).migrations_per_cluster > 0
        for guest in self._free_guests(world):
            need = guest.update_need(self.configured_image())
            can_evict = batches and batches.size > 0 and not _refuses_eviction(guest.vmi)
            can_move = {"LiveMigrate": has_slots, "Evict": can_evict}.get(guest.update_method(methods))
            is_waiting = need == "abort" or (need == "move" and can_move)
            assert not is_waiting, f"{guest.vmi} has yet to be dealt with"

    def _count_is_right(self, world: World) -> None:
        if kubevirt := installation(world):
            needs = [guest.update_need(self.configured_image()) for guest in self.directory.all(world).values()]
            count = needs.count("wait") + needs.count("move")
            reported = kubevirt.status.outdated_virtual_machine_instance_workloads or 0
            gauge = (self.gauge() or 0) if self.gauge else reported
            assert reported == gauge == count, f"there are {count}; the status says {reported}, and the gauge {gauge}"

    def _vms_follow_their_strategy(self, world: World) -> None:
        for guest in self._free_guests(world):
            vm, vmi = guest.vm, guest.vmi
            if not vm or vm.deleting or (vmi and vmi.controller.uid != vm.uid):
                continue
            if guest.run_strategy == "Halted":
                assert not vmi, f"{vm} is halted, but has a VMI"
            elif guest.run_strategy == "Always" and can_start(world, vm):
                assert vmi, f"{vm} should always run, but its VMI is missing"
                assert not vmi.final, f"{vm} should always run, but its VMI is final"


def _batches_of(kubevirt: KubeVirt) -> Batches | None:
    strategy = kubevirt.spec.workload_update_strategy
    if "Evict" in strategy.workload_update_methods:
        with suppress(ValueError):
            return Batches.of(strategy)
    return None


def _refuses_eviction(vmi: Vmi) -> bool:
    strategy = vmi.spec.eviction_strategy
    return strategy == "External" or (strategy == "LiveMigrate" and not vmi.migratable)


def _names(objects: list[PodDisruptionBudget]) -> str:
    return ", ".join(each.name for each in objects)
