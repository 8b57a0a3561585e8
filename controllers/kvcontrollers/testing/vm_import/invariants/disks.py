"""What must always be true of the disks that an import copies, and of the objects that it makes from them."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from kvcontrollers.api.cdi import DataVolume
from kvcontrollers.api.cozystack import VMDisk, VMInstance, data_volume_name
from kvcontrollers.api.forklift import StorageMap
from kvcontrollers.api.vsphere import VCenter
from kvcontrollers.testing.vm_import.invariants.history import NOTED, History, by_controllers, is_deletion, volume_of
from kvcontrollers.vmimport import names
from kvcontrollers.vmimport.kinds import Phase, VMImportTask, VmStatus
from kvtest.api.core import PersistentVolume, PersistentVolumeClaim, StorageClass
from kvtest.api.kubevirt import VirtualMachine
from kvtest.api.objects import Object
from kvtest.cluster.invariants import Invariant

if TYPE_CHECKING:
    from kvcontrollers.testing.vm_import.simulators.vsphere import Copies
    from kvtest import World

_OUTPUTS = ("VMInstance", "VMDisk", "DataVolume", "PersistentVolumeClaim")
_SHORT_LIVED = ("VMImportTask", "VMImportSource", "VirtualMachine")


class DiskInvariants:
    def __init__(self, history: History, copies: Copies) -> None:
        self._history = history
        self._copies = copies

    def all(self) -> list[Invariant]:
        """The first keeps the history that the others read."""
        return [
            Invariant("no transferred disk is lost", self._disks_survive, NOTED),
            Invariant("each disk is copied once", self._copied_once, ("DataVolume", "PersistentVolume")),
            Invariant("outputs outlive their import", _outputs_outlive, _OUTPUTS),
            Invariant(
                "a VM is handed over only on settled disks", self._settled_first, ("VMInstance", "VirtualMachine")
            ),
            Invariant("a VM that has succeeded has its own disks", self._success_is_real, ("VMImportTask",)),
            Invariant("nothing boots", _nothing_boots, ("Plan", "VMInstance")),
            Invariant("a task's disks share one immediate class", _one_class, ("StorageMap",)),
        ]

    def _disks_survive(self, world: World) -> None:
        self._history.note(world)
        written = world.new or world.old
        if not isinstance(written, PersistentVolume | PersistentVolumeClaim):
            return
        name = written.name if isinstance(written, PersistentVolume) else written.spec.volume_name
        if name not in self._history.transferred:
            return
        volume = world.find(PersistentVolume, "", name)
        assert volume, f"{name} was deleted"
        assert not volume.deleting, f"{name} is being deleted"
        reference = volume.spec.claim_ref
        assert reference.uid, f"{name} is free for any claim to take"
        claim = world.find(PersistentVolumeClaim, reference.namespace, reference.name)
        held = claim is not None and volume.is_reserved_for(claim)
        assert held or volume.spec.reclaim_policy == "Retain", f"{name} has lost its claim, and will be deleted"

    def _copied_once(self, world: World) -> None:
        if isinstance(volume := world.new, PersistentVolume):
            if world.old is None and (reference := volume.spec.claim_ref):
                claim = world.find(PersistentVolumeClaim, reference.namespace, reference.name)
                if claim and claim.key not in self._history.deleted_claims:
                    assert names.OUTPUT_OF_TASK not in claim.labels, f"a new volume was made for {claim}"
        elif isinstance(volume, DataVolume) and (disk := volume.spec.source.vddk.backing_file):
            task_of = self._history.task_of_plan.get
            task = task_of(volume.labels.get("plan", ""))
            if task and task not in self._history.restarted:
                count = Counter((task_of(copy.plan), copy.disk) for copy in self._copies.all())[task, disk]
                assert count <= 1, f"{disk} was copied {count} times"

    def _settled_first(self, world: World) -> None:
        if not by_controllers(world):
            return
        if isinstance(instance := world.new, VMInstance):
            for disk in instance.spec.disks:
                _check_settled(world, instance.namespace, disk.name)
        elif isinstance(scaffold := world.old, VirtualMachine) and is_deletion(world):
            disks = [disk.name for each in world.list(VMInstance, scaffold.namespace) for disk in each.spec.disks]
            volumes = (volume_of(world, scaffold.namespace, data_volume_name(disk)) for disk in disks)
            attached = {volume.name for volume in volumes if volume}
            for name, built_for in self._history.transferred.items():
                assert built_for != scaffold.uid or name in attached, f"no VMInstance has {name} yet"

    def _success_is_real(self, world: World) -> None:
        task, old = world.new, world.old
        if task and old:
            for vm in task.status.vms:
                if vm.phase == Phase.SUCCEEDED and old.status.vm(vm.id).phase != Phase.SUCCEEDED:
                    self._check_success(world, task, vm)

    def _check_success(self, world: World, task: VMImportTask, vm: VmStatus) -> None:
        def is_ours(obj: Object | None) -> bool:
            markers = {names.OUTPUT_OF_TASK: task.uid, names.OUTPUT_OF_VM: names.slug(vm.id)}
            return obj is not None and markers.items() <= obj.labels.items()

        instance = world.find(VMInstance, task.namespace, vm.vm_instance) if vm.vm_instance else None
        assert is_ours(instance), f"{vm.id} has no VMInstance of its own"
        volumes = []
        for disk in vm.disks:
            assert is_ours(world.find(VMDisk, task.namespace, disk)), f"the VMDisk {disk} is not from {vm.id}"
            volumes.append(_check_settled(world, task.namespace, disk))
        held = [self._copies.disk_on(volume.name) for volume in volumes]
        sources = (each for vcenter in world.list(VCenter) for each in vcenter.spec.vms if each.id == vm.id)
        wanted = [[source.disk_file(index) for index in range(len(source.disks))] for source in sources]
        assert not wanted or held in wanted, f"the disks of {vm.id} hold {held}, not {wanted[0]}"
        built_for = {self._history.transferred.get(volume.name) for volume in volumes}
        for scaffold in world.list(VirtualMachine, task.namespace):
            assert scaffold.deleting or scaffold.uid not in built_for, f"{scaffold} is still there"


def _check_settled(world: World, namespace: str, disk: str) -> PersistentVolume:
    name = data_volume_name(disk)
    claim, volume = world.find(PersistentVolumeClaim, namespace, name), volume_of(world, namespace, name)
    assert claim, f"{disk} has no claim"
    assert volume, f"{disk} has no volume"
    assert volume.is_reserved_for(claim), f"{volume} is reserved for another claim"
    assert claim.status.phase == volume.status.phase == "Bound", f"{disk} is not bound"
    data_volume = world.find(DataVolume, namespace, name)
    owners = [owner.uid for owner in claim.metadata.owner_references]
    assert data_volume, f"{disk} has no DataVolume"
    assert owners == [data_volume.uid], f"the claim of {disk} does not belong to its DataVolume alone"
    assert world.find(VMDisk, namespace, disk), f"there is no VMDisk {disk}"
    rivals = [
        each.name for each in world.list(PersistentVolumeClaim, namespace) if each.spec.volume_name == volume.name
    ]
    assert rivals == [name], f"{volume.name} is named by the claims {rivals}"
    storage_class = world.find(StorageClass, "", volume.spec.storage_class_name)
    policy = storage_class.reclaim_policy if storage_class else "Delete"
    assert volume.spec.reclaim_policy == policy, f"the volume of {disk} does not have its class's policy, {policy}"
    return volume


def _outputs_outlive(world: World) -> None:
    output = world.new
    if output is None or names.OUTPUT_OF_TASK not in output.labels:
        return
    owners, seen = list(output.metadata.owner_references), {output.uid}
    while owners:
        owner = owners.pop()
        assert owner.kind not in _SHORT_LIVED, f"{output} would be collected with {owner.kind} {owner.name}"
        if owner.uid not in seen:
            seen.add(owner.uid)
            found = [each for each in world.list(owner.kind, output.namespace) if each.uid == owner.uid]
            owners += [further for each in found for further in each.metadata.owner_references]


def _nothing_boots(world: World) -> None:
    if not by_controllers(world) or world.new is None:
        return
    if world.new.kind == "Plan":
        assert all(vm.target_power_state == "off" for vm in world.new.spec.vms), f"{world.new} would start its VM"
    else:
        assert world.new.spec.run_strategy == "Halted", f"{world.new} is not halted"


def _one_class(world: World) -> None:
    storage_map: StorageMap | None = world.new
    if not by_controllers(world) or storage_map is None:
        return
    pinned = storage_map.annotations.get(names.STORAGE_CLASS, "")
    earlier = world.old.annotations.get(names.STORAGE_CLASS, "") if world.old else ""
    assert earlier in ("", pinned), f"the class changed from {earlier} to {pinned}"
    used = {entry.destination.storage_class for entry in storage_map.spec.map}
    assert used <= {pinned}, f"{storage_map} maps to {sorted(used)}"
    chosen = world.find(StorageClass, "", pinned) if pinned and not earlier else None
    assert not chosen or chosen.volume_binding_mode != "WaitForFirstConsumer", f"{pinned} waits for a consumer"
