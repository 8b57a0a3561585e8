"""What must always be true of a task's status and events, and of how far its controller reaches."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import TYPE_CHECKING

from kvcontrollers.api.cdi import DataVolume
from kvcontrollers.api.forklift import Migration, NetworkMap, Plan, StorageMap
from kvcontrollers.api.vsphere import VCenter
from kvcontrollers.testing.vm_import.invariants.history import (
    SCAFFOLDING,
    History,
    by_controllers,
    is_deletion,
    owning_task,
)
from kvcontrollers.testing.vm_import.invariants.ordering import OrderInvariants
from kvcontrollers.testing.vm_import.invariants.sources import sources_tell_the_truth
from kvcontrollers.vmimport import TASK_CONTROLLER, names
from kvcontrollers.vmimport.kinds import Phase, VMImportSource, VMImportTask
from kvcontrollers.vmimport.storage_class import DELETED
from kvtest.api.core import Event, PersistentVolume, PersistentVolumeClaim
from kvtest.api.objects import Object
from kvtest.cluster.invariants import Invariant
from kvtest.timeline.entries import Note

if TYPE_CHECKING:
    from kvtest import World
    from kvtest.timeline.recording import Timeline

_TASK = ("VMImportTask",)
_ORDER = ["", Phase.PENDING, Phase.VALIDATING, Phase.TRANSFERRING, Phase.CREATING]
_MOVING = (Phase.TRANSFERRING, Phase.CREATING)


class TaskInvariants:
    def __init__(self, history: History, timeline: Timeline, token: Callable[[], str]) -> None:
        self._history = history
        self._timeline = timeline
        self._token = token
        self._announced: set[str] = set()
        self._namespaces: set[str] = set()

    def all(self) -> list[Invariant]:
        reporters = ("VMImportTask", "VMImportSource", "Event")
        return [
            Invariant("nothing foreign is touched", self._nothing_foreign, survives_stale_lists=False),
            Invariant("an outcome is final", _outcomes_are_final, _TASK),
            Invariant("a task's phase follows its VMs", self._phases_follow, _TASK),
            Invariant("no VM's import stops another's", _vms_are_independent, (*_TASK, *SCAFFOLDING)),
            Invariant("the finalizer comes before the scaffolding", _finalizer_first, SCAFFOLDING),
            Invariant("a deleted task leaves no machinery", self._nothing_left, at_rest=True),
            Invariant("every unhindered task ends", _tasks_end, at_rest=True),
            Invariant("no secret is shown", self._no_secret_shown, reporters),
            Invariant("writes stay in the task's namespace", self._writes_stay_home),
            Invariant("an outcome is announced once, after it is stored", self._announced_once, ("Event",)),
            *OrderInvariants(self._history).all(),
            Invariant("a source tells the truth about its Provider", sources_tell_the_truth, at_rest=True),
        ]

    def _nothing_foreign(self, world: World) -> None:
        if not by_controllers(world):
            return
        old, new = world.old, world.new
        if old is not None:
            assert self._may_change(world, old), f"{old} does not belong to the import"
        if isinstance(new, PersistentVolume) and new.spec.claim_ref != old.spec.claim_ref:
            claim = world.find(PersistentVolumeClaim, new.spec.claim_ref.namespace, new.spec.claim_ref.name)
            assert not claim or names.OUTPUT_OF_TASK in claim.labels, f"{new} was given to {claim}, which is foreign"
        if old is None and new.kind in ("Plan", "Migration"):
            for used in _used_by(world, new):
                assert used.controller.uid == new.controller.uid, f"{new} uses {used}, which has another owner"

    def _may_change(self, world: World, obj: Object) -> bool:
        match obj.kind:
            case "VMImportTask" | "VMImportSource":
                return True
            case "PersistentVolume":
                return _is_for_an_import(world, PersistentVolume(obj.raw))
            case "Secret":
                return names.MANAGED.items() <= obj.labels.items()
            case "Provider":
                owner = obj.controller.name
                return obj.name in (names.source_provider(owner), names.destination_provider(owner))
            case "PersistentVolumeClaim" | "DataVolume":
                return obj.labels.get("plan") in self._history.task_of_plan
            case "VirtualMachine":
                return "plan" in obj.labels
        return obj.kind in SCAFFOLDING and owning_task(world, obj) is not None

    def _phases_follow(self, world: World) -> None:
        task, old = world.new, world.old
        if not (task and old) or task.status == old.status:
            return
        for vm in task.status.vms if task.uid not in self._history.restarted else ():
            was_moving = old.status.vm(vm.id).phase in _MOVING
            assert not was_moving or vm.terminal or vm.phase in _MOVING, f"{vm.id} went back to {vm.phase}"
        held_or_aborted = task.status.condition("Validated").status == "False" and task.status.vms == old.status.vms
        if not (held_or_aborted and task.status.phase in (Phase.PENDING, Phase.FAILED)):
            expected = _phase_of([vm.phase for vm in task.status.vms])
            assert task.status.phase == expected, f"{task} is {task.status.phase}, but its VMs make it {expected}"

    def _nothing_left(self, world: World) -> None:
        tasks = {task.uid for task in world.list(VMImportTask)}
        for kind in (NetworkMap, StorageMap, Plan, Migration):
            for obj in world.list(kind):
                owner = obj.controller
                assert owner.kind != "VMImportTask" or owner.uid in tasks, f"{obj} has outlived its task"
        for volume in world.list(DataVolume):
            task = self._history.task_of_plan.get(volume.labels.get("plan", ""))
            if task and task not in tasks and volume.status.phase != "Succeeded":
                assert self._a_delete_was_refused(), f"{volume} is still copying for a task that has gone"

    def _a_delete_was_refused(self) -> bool:
        faults = (entry for entry in self._timeline if isinstance(entry, Note) and entry.actor == TASK_CONTROLLER)
        return any(
            note.kind == "fault" and note.text.startswith("delete ") and "refused" in note.text for note in faults
        )

    def _no_secret_shown(self, world: World) -> None:
        obj = world.new
        if obj is None or not by_controllers(world):
            return
        shown = obj.message if isinstance(obj, Event) else json.dumps(obj.status.raw, ensure_ascii=False)
        assert self._token() not in shown, f"{obj} shows the inventory's token"
        for source in world.list(VMImportSource, obj.namespace):
            if (password := source.spec.credentials.password) in shown:
                assert _may_show_by_chance(world, source, password), f"{obj} shows {source}'s password"

    def _writes_stay_home(self, world: World) -> None:
        if not by_controllers(world):
            return
        obj = world.new or world.old
        if isinstance(obj, PersistentVolume):
            assert obj.spec.claim_ref.namespace in self._namespaces, f"{obj} is not claimed from a task's namespace"
        elif obj.namespace not in self._namespaces:
            users = [*world.list(VMImportTask, obj.namespace), *world.list(VMImportSource, obj.namespace)]
            at_home = obj.namespace and (users or obj.kind == "VMImportTask")
            assert at_home, f"{obj} is outside any task's namespace"
            self._namespaces.add(obj.namespace)

    def _announced_once(self, world: World) -> None:
        event = world.new
        if world.actor != TASK_CONTROLLER or event is None:
            return
        subject = event.involved_object
        assert subject.uid not in self._announced, f"{subject.name} has a second event: {event.message}"
        self._announced.add(subject.uid)
        task = world.find(VMImportTask, subject.namespace, subject.name)
        if task and task.uid == subject.uid:
            stored = task.status.terminal and task.status.message == event.message
            assert stored, f"{task} is {task.status.phase or 'new'}, but its event says: {event.message}"


def _is_for_an_import(world: World, volume: PersistentVolume) -> bool:
    """Between its two claims it may have none."""
    holder = volume.spec.claim_ref
    claim = world.find(PersistentVolumeClaim, holder.namespace, holder.name) if holder.name else None
    return not claim or claim.uid != holder.uid or not claim.labels.keys().isdisjoint(("plan", names.OUTPUT_OF_TASK))


def _may_show_by_chance(world: World, source: VMImportSource, password: str) -> bool:
    """A plain word may be in any message, and so may one that the user has also used as a name."""
    public = [source.key, source.spec.url, source.spec.credentials.username]
    public += [f"{task.name} {json.dumps(task.spec.raw)}" for task in world.list(VMImportTask, source.namespace)]
    return len(password) < 8 or password.isalpha() or any(password in text for text in public)


def _used_by(world: World, obj: Plan | Migration) -> list[Object]:
    used: list[Object | None]
    if isinstance(obj, Plan):
        maps = obj.spec.map
        used = [
            world.find(NetworkMap, obj.namespace, maps.network.name),
            world.find(StorageMap, obj.namespace, maps.storage.name),
        ]
    else:
        used = [world.find(Plan, obj.namespace, obj.spec.plan.name)]
    return [each for each in used if each and each.controller]


def _phase_of(phases: list[str]) -> str:
    if under_way := [phase for phase in phases if phase in _ORDER]:
        return max(under_way, key=_ORDER.index)
    if not phases:
        return Phase.PENDING
    return Phase.FAILED if Phase.FAILED in phases else Phase.SUCCEEDED


def _outcomes_are_final(world: World) -> None:
    if not (world.new and world.old):
        return
    new, old = world.new.status, world.old.status
    assert not old.terminal or new == old, f"{world.new} changed after it had {old.phase.lower()}"
    for vm in old.vms:
        assert not vm.terminal or new.vm(vm.id) == vm, f"{vm.id} changed after it had {vm.phase.lower()}"
    assert old.started_at in ("", new.started_at), "startedAt changed"
    assert bool(new.completed_at) == new.terminal, f"completedAt is {new.completed_at!r} in phase {new.phase!r}"


def _vms_are_independent(world: World) -> None:
    old, new = world.old, world.new
    if not by_controllers(world) or old is None:
        return
    if isinstance(old, VMImportTask):
        if new and new.status.terminal and not old.status.terminal:
            moving = [vm.id for vm in new.status.vms if vm.phase in _MOVING]
            assert not moving, f"{new} ended with {', '.join(moving)} still under way"
    elif is_deletion(world):
        task = owning_task(world, old)
        assert task is None or task.deleting, f"{old} was deleted while its task runs"
    elif new.spec != old.spec:
        for run in world.list(Migration, new.namespace):
            if run.controller.uid == new.controller.uid and not run.status.ending:
                assert _is_given_up(world, run), f"editing {new} cancels {run}"


def _is_given_up(world: World, run: Migration) -> bool:
    task = owning_task(world, run)
    return task is not None and any(
        vm.reason == DELETED and names.plan(task.name, vm.id) == run.name for vm in task.status.vms
    )


def _finalizer_first(world: World) -> None:
    if by_controllers(world) and world.old is None and (task := owning_task(world, world.new)) and not task.deleting:
        assert names.FINALIZER in task.metadata.finalizers, f"{world.new} was made before {task} had its finalizer"


def _tasks_end(world: World) -> None:
    for task in world.list(VMImportTask):
        assert not task.deleting or names.FINALIZER not in task.metadata.finalizers, f"{task} is never released"
        if not task.status.terminal and not task.deleting and task.spec.vms:
            assert _is_hindered(world, task), f"{task} stays {task.status.phase or 'new'}, with nothing in its way"


def _is_hindered(world: World, task: VMImportTask) -> bool:
    name = task.spec.source_ref.name
    source = world.find(VMImportSource, task.namespace, name) if name else None
    if source is None or not source.status.is_true("Ready"):
        return True
    wanted = {names.maps(task.name), *(names.plan(task.name, vm.id) for vm in task.spec.vms)}
    scaffolding = [
        obj for kind in (NetworkMap, StorageMap, Plan, Migration) for obj in world.list(kind, task.namespace)
    ]
    if any(obj.name in wanted and obj.controller.uid != task.uid for obj in scaffolding):
        return True
    ids = {vm.id for vm in task.spec.vms}
    for vcenter in (each for each in world.list(VCenter) if each.spec.url == source.spec.url):
        faults = [vm.faults for vm in vcenter.spec.vms if vm.id in ids]
        if vcenter.spec.faults.inventory or any(
            f.inventory or f.plan_never_ready or f.stall_at is not None for f in faults
        ):
            return True
    return False
