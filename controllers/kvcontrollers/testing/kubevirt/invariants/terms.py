"""The words in which the invariants are stated.

They are defined here and not borrowed from the controllers, since a mistake there would then blind its own check.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from kvtest.api.core import Pod, PodDisruptionBudget
from kvtest.api.kubevirt import (
    COMPUTE_CONTAINER,
    Annotation,
    Label,
    Migration,
    MigrationState,
    VirtualMachine,
    Vmi,
)
from kvtest.api.objects import oldest_first
from kvtest.api.syntax.times import parse_time

WITH_THE_NODES = ("PreparingTarget", "TargetReady", "Running")
UNDER_WAY = ("Scheduling", "Scheduled", *WITH_THE_NODES)
"""The phases of a migration that has a target."""
HISTORY = 5
"""How many ended migrations a VMI keeps."""

UpdateNeed = Literal["", "abort", "wait", "move"]


def is_stand_in(pod: Pod) -> bool:
    """It is there only to have claims bound, and never holds the guest."""
    return "kubevirt.io/ephemeral-provisioning" in pod.annotations


def is_dying(pod: Pod) -> bool:
    return pod.status.container(COMPUTE_CONTAINER).state.terminated is not None or pod.deleting or pod.finished


def can_take_a_guest(pod: Pod) -> bool:
    sidecars = {each.name for each in pod.spec.containers} - {COMPUTE_CONTAINER}
    has_started = pod.status.container(COMPUTE_CONTAINER).state.running is not None and pod.status.phase == "Running"
    return has_started and not is_dying(pod) and all(pod.status.container(name).ready for name in sidecars)


def fits_no_node(pod: Pod) -> bool:
    verdict = pod.status.condition("PodScheduled")
    return (verdict.status, verdict.reason) == ("False", "Unschedulable")


def image_of(pod: Pod) -> str:
    return {each.name: each.image for each in pod.spec.containers}.get(COMPUTE_CONTAINER, "")


def is_for_migration(budget: PodDisruptionBudget) -> bool:
    return bool(budget.labels.get(Label.MIGRATION_NAME))


def is_update(migration: Migration) -> bool:
    return Annotation.WORKLOAD_UPDATE in migration.annotations


def target_deadline(migration: Migration, target: Pod) -> float | None:
    """When a target that is still Pending is given up. `None` if a time-out of the user's is no plain number."""
    limits = [migration.annotations.get(Annotation.PENDING_TIMEOUT, "900")]
    if fits_no_node(target):
        limits.append(migration.annotations.get(Annotation.UNSCHEDULABLE_TIMEOUT, "300"))
    if not all(limit.isascii() and limit.isdecimal() and len(limit) < 10 for limit in limits):
        return None
    return parse_time(target.metadata.creation_timestamp) + min(map(int, limits))


@dataclass(frozen=True)
class Guest:
    """All that goes by one VMI's name, at one moment. A VM or VMI that does not exist is empty, and so false."""

    vm: VirtualMachine
    vmi: Vmi
    launchers: list[Pod]
    """Those of earlier VMIs too."""
    migrations: list[Migration]
    budgets: list[PodDisruptionBudget]

    # Pods

    @cached_property
    def pods(self) -> list[Pod]:
        return [pod for pod in self.launchers if self.vmi and pod.controller.uid == self.vmi.uid]

    @property
    def live_pods(self) -> list[Pod]:
        return [pod for pod in self.pods if not pod.finished]

    @property
    def leftovers(self) -> list[Pod]:
        """Unfinished launchers of an earlier VMI."""
        return [pod for pod in self.launchers if not pod.finished and pod not in self.pods]

    @cached_property
    def home(self) -> Pod | None:
        """The pod in which the guest runs, or is to."""
        node = self.vmi.status.node_name
        there = [pod for pod in oldest_first(self.pods) if not node or pod.spec.node_name == node]
        there.sort(key=lambda pod: (pod.metadata.creation_timestamp, not pod.finished))
        return there[-1] if there else None

    @property
    def readiness(self) -> tuple[bool, str]:
        """What the VMI's `Ready` condition should say, and why."""
        if self.home is None:
            return False, "PodNotExists"
        if is_dying(self.home):
            return False, "PodTerminating"
        if self.vmi.status.phase != "Running":
            return False, "GuestNotRunning"
        if self.vmi.status.is_true("Paused"):
            return False, "ReadinessGatesNotReady"
        ready = self.home.status.condition("Ready")
        return ready.status == "True", ready.reason if ready else "PodConditionMissing"

    # Migrations

    @property
    def in_flight(self) -> list[Migration]:
        return [migration for migration in self.migrations if not migration.final]

    def migration(self, uid: str) -> Migration:
        return next((each for each in self.migrations if each.uid == uid), Migration({}))

    def target_of(self, migration: Migration) -> Pod | None:
        made = [pod for pod in self.pods if pod.labels.get(Label.MIGRATION_UID) == migration.uid]
        return oldest_first(made)[0] if made else None

    def state_of(self, migration: Migration) -> MigrationState:
        state = self.vmi.status.migration_state
        return state if state and state.migration_uid == migration.uid else MigrationState()

    def has_rival(self, migration: Migration) -> bool:
        return any(self.state_of(other) for other in self.in_flight if other.uid != migration.uid)

    def is_doomed(self, migration: Migration) -> bool:
        """Whether there is a cause for it to fail."""
        phase, target, state = migration.status.phase, self.target_of(migration), self.state_of(migration)
        has_lost_target = target.finished if target else phase in UNDER_WAY
        is_disowned = not state and (phase in WITH_THE_NODES or migration.deleting)
        is_too_late = not phase and self.has_rival(migration)
        return not self.vmi or self.vmi.final or has_lost_target or is_disowned or state.failed or is_too_late

    def back_off_end(self, migration: Migration) -> float:
        """Until when one that a controller asked for must wait, after others of that sort have failed."""
        marks = {Annotation.EVACUATION, Annotation.WORKLOAD_UPDATE}
        failures: list[float] = []
        for other in reversed(oldest_first(self.migrations)) if marks & migration.annotations.keys() else ():
            if other.final and not other.deleting and marks & other.annotations.keys():
                if other.status.phase == "Succeeded":
                    break
                times = [each.phase_transition_timestamp for each in other.status.phase_transition_timestamps]
                failures.append(parse_time(times[-1] if times else other.metadata.creation_timestamp))
        return max(failures) + 10 * 2.0 ** len(failures) if failures else 0

    def is_surplus(self, migration: Migration) -> bool:
        history = [each.uid for each in oldest_first(self.migrations) if each.final and not each.deleting]
        return migration.uid in history[:-HISTORY]

    # Maintenance

    @property
    def is_serving(self) -> bool:
        return self.vmi.status.phase == "Running" and not self.vmi.deleting

    @property
    def is_moving(self) -> bool:
        state = self.vmi.status.migration_state
        return bool(state.start_timestamp) and not state.end_timestamp

    @property
    def needs_budget(self) -> bool:
        return not (self.vmi.final or self.vmi.deleting) and self.vmi.spec.eviction_strategy == "LiveMigrate"

    def needs(self, budget: PodDisruptionBudget) -> bool:
        """Of several base budgets, only the oldest is needed."""
        if not self.needs_budget or budget.controller.uid != self.vmi.uid:
            return False
        if not is_for_migration(budget):
            own = [each for each in self.budgets if each.controller.uid == self.vmi.uid and not each.deleting]
            return budget in oldest_first(each for each in own if not is_for_migration(each))[:1]
        served = [each for each in self.migrations if budget.name == f"kubevirt-migration-pdb-{each.name}"]
        return any(not each.final or len(self.live_pods) > 1 for each in served)

    @property
    def must_be_evacuated(self) -> bool:
        status = self.vmi.status
        can_move = self.vmi.migratable and self.vmi.spec.eviction_strategy.startswith("LiveMigrate")
        return self.is_serving and can_move and status.evacuation_node_name == status.node_name

    @property
    def is_between_moves(self) -> bool:
        return not self.in_flight and not self.is_moving and len(self.live_pods) <= 1

    def is_outdated(self, image: str) -> bool:
        running = self.vmi.status.launcher_container_image_version
        return bool(running) and running != image

    @property
    def awaits_hot_plug(self) -> bool:
        return self.vmi.status.is_true("HotMemoryChange") or bool(self.vmi.status.condition("HotVCPUChange"))

    def update_need(self, image: str) -> UpdateNeed:
        """What it asks of the workload updater. Those that `wait` or `move` are counted as outdated."""
        if not self.is_serving:
            return ""
        if not self.is_outdated(image):
            updates = [migration for migration in self.in_flight if is_update(migration)]
            is_called_off = Annotation.ABORT_CHANGE in self.vmi.annotations
            has_arrived = any(self.state_of(each).target_node_domain_ready_timestamp for each in updates)
            if updates and (is_called_off or not (self.awaits_hot_plug or has_arrived)):
                return "abort"
            if is_called_off or self.is_moving or not self.awaits_hot_plug:
                return ""
        return "wait" if self.is_moving or self.in_flight else "move"

    def update_method(self, methods: list[str]) -> str:
        """How the updater is to move it; empty if it may not."""
        usable = ("LiveMigrate", "Evict") if self.vmi.migratable else ("Evict",)
        return next((method for method in usable if method in methods), "")

    @property
    def run_strategy(self) -> str:
        return self.vm.spec.run_strategy or ("Always" if self.vm.spec.running else "Halted")
