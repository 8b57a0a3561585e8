"""What must hold of VMIs, migrations and launchers after every write, whatever faults strike.

- Each check reads only what belongs to the written object's VMI.
- A VMI is excused once an outsider has forged something of it that only KubeVirt should write.
"""

from __future__ import annotations

from collections.abc import Callable, Collection

from kvcontrollers.configuration import ClusterConfiguration
from kvcontrollers.testing.kubevirt.invariants.directory import guest_key
from kvcontrollers.testing.kubevirt.invariants.lookups import migrations_of, own_pods, vmi_name
from kvcontrollers.testing.kubevirt.invariants.syncs import Syncs
from kvcontrollers.testing.kubevirt.invariants.terms import UNDER_WAY, WITH_THE_NODES, Guest, is_stand_in
from kvtest import Invariant, World
from kvtest.api.core import Pod
from kvtest.api.kubevirt import (
    MIGRATION_FINALIZER,
    VMI_FINALIZER,
    Annotation,
    KubeVirt,
    Label,
    Migration,
    MigrationPhase,
    VirtualMachine,
    Vmi,
    VmiPhase,
)
from kvtest.api.objects import Object, split_key

_VMI_ORDER = (VmiPhase.UNSET, VmiPhase.PENDING, VmiPhase.SCHEDULING, VmiPhase.SCHEDULED, VmiPhase.RUNNING)
_MIGRATION_ORDER = (MigrationPhase.UNSET, MigrationPhase.PENDING, *UNDER_WAY, MigrationPhase.SUCCEEDED)
_POD, _VMI, _MIGRATION = Pod.KIND.name, Vmi.KIND.name, Migration.KIND.name


class WriteRules:
    """One for each cluster, since some rules speak of the past. `components` are the names of KubeVirt's actors."""

    def __init__(self, components: Collection[str], syncs: Syncs) -> None:
        self.forged: set[tuple[str, str]] = set()
        """The namespace and name of each VMI that is excused."""
        self.tampered: set[tuple[str, str]] = set()
        """Those of them that have had more done to them than being forced out, by the removal of a finalizer."""
        self._components = components
        self._syncs = syncs
        self._completed: set[str] = set()
        self._targets: list[Pod] = []
        self._last_world: World | None = None
        self._is_judged = False

    def invariants(self, *, guards_evictions: bool) -> list[Invariant]:
        rule = self._rule
        evictions = rule("no eviction kills a guest that must be migrated", _eviction_is_refused, _POD)
        return [
            rule("one migration of a VMI at a time is with the nodes", _one_is_handed_off, _MIGRATION),
            rule("a VMI has one launcher, and at most one target", _one_target, _POD, _VMI),
            rule("migrations keep within their limits", self._within_limits, _POD, survives_stale_lists=False),
            rule("a VMI's phase only moves forward", _vmi_moves_forward, _VMI),
            rule("a migration goes through its phases in order", _migration_moves_in_order, _MIGRATION),
            rule("a VMI changes its node only by migrating", _node_is_consistent, _VMI),
            rule(
                "only a completed transfer succeeds", self._earns_success, _VMI, _MIGRATION, survives_stale_lists=False
            ),
            rule("a hand-off erases no migration in progress", _state_is_kept, _VMI, survives_stale_lists=False),
            rule("no controller deletes a live guest's launcher", self._launcher_is_spared, _POD),
            *([evictions] if guards_evictions else []),
            rule("a VMI outlasts its pods", self._outlasts_its_pods, _VMI),
            Invariant("nothing that KubeVirt writes is pruned", self._nothing_is_pruned),
        ]

    def _rule(
        self, name: str, check: Callable[[World], None], *after: str, survives_stale_lists: bool = True
    ) -> Invariant:
        def unless_forged(world: World) -> None:
            if world is not self._last_world:  # the rules for one write share their world
                self._note_forgery(world)
                written: Object = world.new or world.old
                guest = (written.namespace, vmi_name(written))
                self._last_world, self._is_judged = world, bool(guest_key(written)) and guest not in self.forged
            if self._is_judged:
                check(world)

        return Invariant(name, unless_forged, after, survives_stale_lists=survives_stale_lists)

    def _note_forgery(self, world: World) -> None:
        old, new = world.old, world.new
        if world.actor not in self._components and ((is_tampering := _is_tampering(old, new)) or _is_forcing(old, new)):
            guests = {(version.namespace, vmi_name(version)) for version in (old, new) if version}
            self.forged |= guests
            self.tampered |= guests if is_tampering else set()

    def _within_limits(self, world: World) -> None:
        """Only a new target adds to the count, so the targets that may still count are remembered."""
        if world.old or Label.MIGRATION_UID not in world.new.labels:
            return
        sources = [(target, _node_being_left(world, target)) for target in [*self._targets, world.new]]
        self._targets = [target for target, node in sources if node is not None]
        limits = ClusterConfiguration.of(world.list(KubeVirt))
        count = len(self._targets)
        assert count <= limits.migrations_per_cluster, (
            f"{count} run at once; the limit is {limits.migrations_per_cluster}"
        )
        node = sources[-1][1]
        count = sum(1 for _, source in sources if source and source == node)
        assert count <= limits.migrations_per_source_node, (
            f"{count} leave {node} at once; the limit is {limits.migrations_per_source_node}"
        )

    def _earns_success(self, world: World) -> None:
        new = world.new
        if isinstance(new, Vmi):
            state = new.status.migration_state
            if state.completed and not state.failed and world.old and not world.old.status.migration_state.completed:
                self._completed.add(state.migration_uid)
        elif new and new.final and world.old and not world.old.final:
            earned = new.uid in self._completed
            self._completed.discard(new.uid)
            assert earned or new.status.phase == MigrationPhase.FAILED, f"no node reported that {new} completed"

    def _launcher_is_spared(self, world: World) -> None:
        if world.actor not in self._components or world.subresource == "eviction" or not _is_removal(world):
            return
        pod: Pod = world.old
        vmi = world.find(Vmi, pod.namespace, vmi_name(pod))
        if vmi and not vmi.final and not vmi.deleting and not is_stand_in(pod):
            current = Guest(VirtualMachine({}), vmi, [pod, *own_pods(world, vmi)], [], []).home
            assert not current or current.uid != pod.uid, f"{world.actor} deleted {pod}, the launcher of {vmi}"

    def _outlasts_its_pods(self, world: World) -> None:
        """Only one that has the finalizer can. A target may be created during the sync that lets go of it."""
        was_held, is_held = (vmi and VMI_FINALIZER in vmi.metadata.finalizers for vmi in (world.old, world.new))
        if is_held or not was_held:
            return
        vmi, sync = world.old, self._syncs.of(world)

        def came_too_late(pod: Pod) -> bool:
            is_news = pod.uid in sync.created_by_others if sync else pod.uid not in vmi.status.active_pods
            return is_news and Label.MIGRATION_UID in pod.labels

        left = [pod.name for pod in own_pods(world, vmi) if not came_too_late(pod)]
        assert not left, f"{vmi} was let go before {', '.join(left)}"
        assert not sync or vmi.final, f"{vmi} was let go while {vmi.status.phase}"

    def _nothing_is_pruned(self, world: World) -> None:
        pruned = [warning for warning in world.warnings if warning.startswith("unknown field")]
        assert not pruned or world.actor not in self._components, (
            f"{world.actor} wrote {world.new}: {', '.join(pruned)}"
        )


def _one_is_handed_off(world: World) -> None:
    if (migration := world.new) and migration.status.phase in WITH_THE_NODES:
        siblings = migrations_of(world, migration.namespace, migration.spec.vmi_name)
        names = [each.name for each in siblings if each.status.phase in WITH_THE_NODES]
        assert len(names) <= 1, f"{' and '.join(names)} both migrate {migration.vmi_key}"


def _one_target(world: World) -> None:
    old, new = world.old, world.new
    adds_a_pod = isinstance(new, Pod) and not old
    moves_the_vmi = isinstance(new, Vmi) and old and old.status.node_name != new.status.node_name
    if (adds_a_pod or moves_the_vmi) and (vmi := world.find(Vmi, new.namespace, vmi_name(new))):
        pods, node = [pod for pod in own_pods(world, vmi) if not pod.finished], vmi.status.node_name
        elsewhere = [pod for pod in pods if not node or pod.spec.node_name != node]
        assert max(len(pods) - 1, len(elsewhere)) <= 1, f"{vmi} has {', '.join(pod.name for pod in pods)}"


def _vmi_moves_forward(world: World) -> None:
    if world.old and world.new and (before := world.old.status.phase) != (after := world.new.status.phase):
        passed = _VMI_ORDER[: _VMI_ORDER.index(before)] if before in _VMI_ORDER else ()
        is_forward = not world.old.final and after not in passed
        assert is_forward, f"{world.new} went from {before} to {after}"


def _migration_moves_in_order(world: World) -> None:
    if world.old and world.new and (before := world.old.status.phase) != (after := world.new.status.phase):
        allowed = (
            () if world.old.final else (MigrationPhase.FAILED, _MIGRATION_ORDER[_MIGRATION_ORDER.index(before) + 1])
        )
        assert after in allowed, f"{world.new} went from {before or 'no phase'} to {after}"


def _node_is_consistent(world: World) -> None:
    old, vmi = world.old, world.new
    if not vmi or not _is_placed(vmi):
        return
    node, label = vmi.status.node_name, vmi.labels.get(Label.NODE_NAME)
    assert label == node, f"{vmi} is on {node}, but its label says {label}"
    if old and _is_placed(old) and old.status.node_name != node:
        assert node == vmi.status.migration_state.target_node, f"{vmi} moved to {node}, which is no migration's target"


def _state_is_kept(world: World) -> None:
    if not world.old or not world.new:
        return
    before, after = world.old.status.migration_state, world.new.status.migration_state
    if before and (before.migration_uid != after.migration_uid or before.raw.keys() - after.raw.keys()):
        for migration in migrations_of(world, world.new.namespace, world.new.name):
            assert migration.final or migration.uid != before.migration_uid, (
                f"{world.actor} erased the state of {migration}"
            )


def _eviction_is_refused(world: World) -> None:
    if world.subresource == "eviction" and _is_removal(world) and not (pod := world.old).finished:
        vmi = world.find(Vmi, pod.namespace, vmi_name(pod))
        if vmi and vmi.uid == pod.controller.uid:
            assert vmi.spec.eviction_strategy != "LiveMigrate", f"{world.actor} evicted {pod}"


def _is_placed(vmi: Vmi) -> bool:
    return VmiPhase.SCHEDULED in vmi.status.phases


def _is_removal(world: World) -> bool:
    return bool(world.old) and not world.old.deleting and (not world.new or world.new.deleting)


def _node_being_left(world: World, target: Pod) -> str | None:
    """`None` once the target or its migration has ended."""
    pod = world.find(Pod, *split_key(target.key))
    migration = world.find(Migration, target.namespace, target.annotations.get(Annotation.MIGRATION_NAME, ""))
    if (
        not pod
        or pod.finished
        or not migration
        or migration.final
        or migration.uid != target.labels[Label.MIGRATION_UID]
    ):
        return None
    vmi = world.find(Vmi, target.namespace, migration.spec.vmi_name)
    if not vmi or vmi.uid != pod.controller.uid:
        return None
    state = vmi.status.migration_state
    return state.source_node if state.migration_uid == migration.uid else vmi.status.node_name


def _is_tampering(old: Object | None, new: Object | None) -> bool:
    if isinstance(new, Pod):
        return bool(vmi_name(old or new)) and (not old or _identity(old) != _identity(new))
    return bool(old and new and (old.raw.get("status"), vmi_name(old)) != (new.raw.get("status"), vmi_name(new)))


def _identity(pod: Object) -> object:
    return pod.labels, pod.controller, vmi_name(pod)


def _is_forcing(old: Object | None, new: Object | None) -> bool:
    held, still_held = (version.metadata.finalizers if version else [] for version in (old, new))
    return any(name in held and name not in still_held for name in (VMI_FINALIZER, MIGRATION_FINALIZER))
