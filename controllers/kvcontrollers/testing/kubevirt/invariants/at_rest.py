"""Where VMIs and migrations must have got to once faults have stopped and nothing is left to do."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from kvcontrollers.migration.controller import OVER_QUOTA
from kvcontrollers.testing.kubevirt.invariants.directory import Directory
from kvcontrollers.testing.kubevirt.invariants.lookups import migrations_of, own_pods, vmi_name
from kvcontrollers.testing.kubevirt.invariants.terms import HISTORY, Guest, fits_no_node, image_of
from kvcontrollers.testing.kubevirt.invariants.waiting import lacks_a_disk
from kvtest import Invariant, World
from kvtest.api.core import Pod
from kvtest.api.kubevirt import LAUNCHER, MIGRATION_FINALIZER, Label, Migration, MigrationPhase, Vmi, VmiPhase
from kvtest.runtime import Object


@dataclass(frozen=True)
class RestRules:
    directory: Directory
    configured_image: Callable[[], str]
    is_excused: Callable[[Object], bool]
    """Whether the test has forged this VMI, migration or pod, or is still holding it up."""

    def invariants(self) -> list[Invariant]:
        rules = {
            "every VMI runs, has ended, or waits for a node": self._vmis_have_arrived,
            "a running VMI tells the truth about its one launcher": self._running_vmis_are_true,
            "no launcher outlives its VMI": self._no_launcher_is_left,
            "every migration has ended, or waits for its VMI to run": self._migrations_have_ended,
            "a running VMI is not left in mid-migration": self._no_vmi_is_migrating,
        }
        return [Invariant(name, check, at_rest=True) for name, check in rules.items()]

    def _vmis(self, world: World) -> Iterator[tuple[Vmi, list[Pod]]]:
        for vmi in world.list(Vmi):
            pods = own_pods(world, vmi)
            if not any(map(self.is_excused, [vmi, *pods])):
                yield vmi, pods

    def _vmis_have_arrived(self, world: World) -> None:
        for vmi, pods in self._vmis(world):
            phase = vmi.status.phase
            no_node_fits = phase == VmiPhase.SCHEDULING and any(map(fits_no_node, pods))
            waits = phase in (VmiPhase.PENDING, VmiPhase.SCHEDULING) and lacks_a_disk(world, vmi)
            assert phase == VmiPhase.RUNNING or vmi.final or no_node_fits or waits, f"{vmi} is stuck in {phase}"

    def _running_vmis_are_true(self, world: World) -> None:
        for vmi, _ in self._vmis(world):
            if vmi.status.phase == VmiPhase.RUNNING:
                self._check_running(self.directory.guest(world, vmi.key))

    def _check_running(self, guest: Guest) -> None:
        vmi, status, pods, unfinished = guest.vmi, guest.vmi.status, guest.pods, guest.live_pods
        nodes = [pod.spec.node_name for pod in unfinished]
        assert nodes == [status.node_name], f"{vmi} is on {status.node_name}, but has launchers on {nodes}"
        image = image_of(unfinished[0])
        claims = {
            "activePods": (status.active_pods, {each.uid: each.spec.node_name for each in pods}),
            "launcherContainerImageVersion": (status.launcher_container_image_version, image),
            Label.OUTDATED_LAUNCHER: (Label.OUTDATED_LAUNCHER in vmi.labels, image != self.configured_image()),
            "Ready": (status.is_true("Ready"), guest.readiness[0]),
        }
        for field, (claimed, actual) in claims.items():
            assert claimed == actual, f"{field} of {vmi} is {claimed}, and should be {actual}"

    def _no_launcher_is_left(self, world: World) -> None:
        for pod in world.list(Pod, labels=f"{Label.APP}={LAUNCHER}"):
            if vmi_name(pod) and not pod.finished and not self.is_excused(pod):
                vmi = world.find(Vmi, pod.namespace, vmi_name(pod))
                is_needed = vmi and vmi.uid == pod.controller.uid and not vmi.final
                assert is_needed or (vmi and self.is_excused(vmi)), f"{pod} is still there"

    def _migrations_have_ended(self, world: World) -> None:
        for migration in world.list(Migration):
            has_vmi = world.find(Vmi, migration.namespace, migration.spec.vmi_name) is not None
            assert has_vmi or _is_held_by_others(migration) or self.is_excused(migration), f"{migration} has no VMI"
        for vmi, _ in self._vmis(world):
            migrations = migrations_of(world, vmi.namespace, vmi.name)
            for migration in migrations:
                phase = migration.status.phase
                cannot_start = vmi.status.phase != VmiPhase.RUNNING or _is_over_quota(world, migration)
                waits = phase == MigrationPhase.PENDING and cannot_start and not vmi.final
                assert migration.final or waits, f"{migration} is stuck in {phase or 'no phase'}"
                assert waits or MIGRATION_FINALIZER not in migration.metadata.finalizers, (
                    f"{migration} keeps its finalizer"
                )
            ended = sum(each.final and not each.deleting for each in migrations)
            assert ended <= HISTORY, f"{vmi} has {ended} migrations that have ended"

    def _no_vmi_is_migrating(self, world: World) -> None:
        for vmi, _ in self._vmis(world):
            if vmi.status.phase == VmiPhase.RUNNING:
                state = vmi.status.migration_state
                assert state.end_timestamp or not state.start_timestamp, f"{vmi} is still migrating"
                assert Label.MIGRATION_TARGET_NODE not in vmi.labels, f"{vmi} still names a target node"


def _is_over_quota(world: World, migration: Migration) -> bool:
    return migration.status.is_true(OVER_QUOTA) and bool(world.list("ResourceQuota", migration.namespace))


def _is_held_by_others(migration: Migration) -> bool:
    return migration.deleting and MIGRATION_FINALIZER not in migration.metadata.finalizers
