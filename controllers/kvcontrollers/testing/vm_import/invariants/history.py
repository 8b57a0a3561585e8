"""What the import's invariants must remember, because the objects that said it are deleted on the way."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from kvcontrollers.api.cozystack import VMDisk, data_volume_name
from kvcontrollers.api.forklift import Migration
from kvcontrollers.vmimport import SOURCE_CONTROLLER, TASK_CONTROLLER
from kvcontrollers.vmimport.forklift.scaffold_vm import claims_of, was_built_by
from kvcontrollers.vmimport.kinds import VMImportTask
from kvtest.api.core import PersistentVolume, PersistentVolumeClaim
from kvtest.api.kubevirt import VirtualMachine
from kvtest.api.objects import Object

if TYPE_CHECKING:
    from kvtest import World

SCAFFOLDING = ("NetworkMap", "StorageMap", "Plan", "Migration")
_HOLDERS = ("VirtualMachine", "VMDisk", "DataVolume", "PersistentVolumeClaim", "PersistentVolume")
NOTED = (*SCAFFOLDING, *_HOLDERS)


def by_controllers(world: World) -> bool:
    return world.actor in (TASK_CONTROLLER, SOURCE_CONTROLLER)


def is_deletion(world: World) -> bool:
    """The write that asked for it, not the one that removed the last finalizer."""
    return world.old is not None and not world.old.deleting and (world.new is None or world.new.deleting)


def owning_task(world: World, obj: Object) -> VMImportTask | None:
    owner = obj.controller
    task = world.find(VMImportTask, obj.namespace, owner.name) if owner.kind == "VMImportTask" else None
    return task if task and task.uid == owner.uid else None


def volume_of(world: World, namespace: str, claim_name: str) -> PersistentVolume | None:
    claim = world.find(PersistentVolumeClaim, namespace, claim_name)
    return world.find(PersistentVolume, "", claim.spec.volume_name) if claim and claim.spec.volume_name else None


class History:
    def __init__(self, bundle_actors: Iterable[str]) -> None:
        self.transferred: dict[str, str] = {}
        """The volumes of successful transfers, until a user deletes them, each with its scaffold VM's UID."""
        self.task_of_plan: dict[str, str] = {}
        """UIDs, both."""
        self.restarted: set[str] = set()
        """The UIDs of tasks whose scaffolding or half-copied disks were destroyed under them, and so began again."""
        self.deleted_claims: set[str] = set()
        """The keys of claims that a user has deleted. CDI may put a blank one in the place of each."""
        self._machinery = {*bundle_actors, "garbage-collector", "volume-provisioner"}

    def note(self, world: World) -> None:
        obj = world.new or world.old
        if obj.kind == "Plan" and obj.controller.kind == "VMImportTask":
            self.task_of_plan[obj.uid] = obj.controller.uid
        if obj.kind == "Migration" and world.new and obj.controller.kind == "VMImportTask":
            self._note_transfer(world, obj)
        if is_deletion(world) and world.actor not in self._machinery:
            if obj.kind in SCAFFOLDING:
                self.restarted.add(obj.controller.uid)
            else:
                self._note_users_deletion(world, obj)

    def _note_transfer(self, world: World, migration: Migration) -> None:
        if not _succeeded(migration) or (world.old and _succeeded(world.old)):
            return
        for vm in world.list(VirtualMachine, migration.namespace):
            if was_built_by(vm, (migration.uid, migration.name)):
                for volume in filter(None, (volume_of(world, vm.namespace, claim) for claim in claims_of(vm))):
                    self.transferred[volume.name] = vm.uid

    def _note_users_deletion(self, world: World, obj: Object) -> None:
        if isinstance(obj, PersistentVolumeClaim):
            self.deleted_claims.add(obj.key)
        if task := self._task_copying_to(world, obj):
            self.restarted.add(task)
        if isinstance(obj, VirtualMachine):
            volumes = [volume_of(world, obj.namespace, claim) for claim in claims_of(obj)]
        elif isinstance(obj, PersistentVolume):
            volumes = [obj]
        else:
            volumes = [
                volume_of(world, obj.namespace, data_volume_name(obj.name) if isinstance(obj, VMDisk) else obj.name)
            ]
        for volume in filter(None, volumes):
            self.transferred.pop(volume.name, None)

    def _task_copying_to(self, world: World, obj: Object) -> str | None:
        if isinstance(obj, PersistentVolume) and (claim := obj.spec.claim_ref):
            obj = world.find(PersistentVolumeClaim, claim.namespace, claim.name) or obj
        return self.task_of_plan.get(obj.labels.get("plan", ""))


def _succeeded(migration: Migration) -> bool:
    return any(vm.is_true("Succeeded") for vm in migration.status.vms)
