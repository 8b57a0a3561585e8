"""The `vm-import` bundle: our two controllers, with a simulated Forklift, CDI and apps API around them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from kvcontrollers import vmimport
from kvcontrollers.api.cozystack import VMDisk, VMInstance, data_volume_name
from kvcontrollers.api.forklift import Migration, NetworkMap, Plan, Provider, StorageMap
from kvcontrollers.api.vsphere import InventoryFault, Quirk, VCenter, VmFaults
from kvcontrollers.testing.roles import shipped_roles
from kvcontrollers.testing.vm_import import rules
from kvcontrollers.testing.vm_import.crds import forklift_crds, import_crds
from kvcontrollers.testing.vm_import.factories import import_source, import_task, vcenter
from kvcontrollers.testing.vm_import.invariants.disks import DiskInvariants
from kvcontrollers.testing.vm_import.invariants.history import History
from kvcontrollers.testing.vm_import.invariants.tasks import TaskInvariants
from kvcontrollers.testing.vm_import.simulators.actors import neighbours
from kvcontrollers.testing.vm_import.simulators.forklift import Inventory, admission
from kvcontrollers.testing.vm_import.simulators.route import InProcessRoute
from kvcontrollers.testing.vm_import.simulators.vsphere import Copies, Vsphere
from kvcontrollers.testing.vm_import.vcenters import VCenters
from kvcontrollers.vmimport import VMImportSource, VMImportTask
from kvtest.api.core import CustomResourceDefinition, PersistentVolume, PersistentVolumeClaim
from kvtest.api.errors import UsageError
from kvtest.api.objects import Object
from kvtest.api.syntax.times import format_time
from kvtest.bundles.base import Bundle, Mishap
from kvtest.cluster.bundle_parts import actors_of
from kvtest.runtime import Actor
from kvtest.timeline.styles import KindStyle

if TYPE_CHECKING:
    from kvtest import Cluster, Invariant, Webhook
    from kvtest.api.frozen import Json
    from kvtest.runtime import Client, Object

_VIRTUAL_COPY_SECONDS, _REAL_COPY_SECONDS = 60, 0.4
_REAL_POLL_SECONDS = 0.2
_FORKLIFT_STYLE = KindStyle(is_obstacle=lambda each: each.status == "True" and each.raw.get("category") == "Critical")


class VmImportBundle(Bundle):
    """`copy_seconds` is how long a disk takes to copy. With `vddk_image=""`, no source becomes ready.

    The verbs name a VM by its id. Most of them set a field of the VCenter, so a manifest can ask for the same.
    """

    name = "vm-import"
    requires = ("kubevirt",)
    views = (
        *(VMImportSource, VMImportTask, VCenter, VMDisk, VMInstance),
        *(Provider, NetworkMap, StorageMap, Plan, Migration),
    )
    styles = dict.fromkeys(("Provider", "NetworkMap", "StorageMap", "Plan", "Migration"), _FORKLIFT_STYLE)
    factories: ClassVar[Mapping[str, Callable[..., Object]]] = {
        "vcenter": vcenter,
        "import_source": import_source,
        "import_task": import_task,
    }

    def __init__(self, cluster: Cluster, *, copy_seconds: float | None = None, vddk_image: str = "vddk:8") -> None:
        super().__init__(cluster)
        virtual = cluster.offers("virtual-clock")
        if copy_seconds is not None and copy_seconds <= 0:
            raise UsageError(f"`copy_seconds` must be more than 0, not {copy_seconds!r}")
        self._copy_seconds = copy_seconds or (_VIRTUAL_COPY_SECONDS if virtual else _REAL_COPY_SECONDS)
        self.settings = vmimport.Settings(vddk_image)
        if not virtual:
            poll = _REAL_POLL_SECONDS
            self.settings = replace(self.settings, transfer_poll=poll, pending_poll=poll, ready_poll=5 * poll)
        self._vsphere = Vsphere(cluster.client)
        self._copies = Copies()
        self._inventory = Inventory(cluster.client, self._vsphere)
        self._route = InProcessRoute(self._inventory)
        self._removed_crds: list[CustomResourceDefinition] = []
        self._vcenters = VCenters(cluster)

    @classmethod
    def crds(cls) -> Sequence[Json]:
        return import_crds()

    def roles(self) -> Sequence[Json]:
        return shipped_roles("vm-import")

    def webhooks(self, client: Client) -> Sequence[Webhook]:
        return [*admission.webhooks(client), *rules.webhooks()]

    def actors(self) -> Sequence[Actor]:
        simulated = neighbours(self.cluster, self._vsphere, self._copies, self._copy_seconds)
        return [*simulated, *vmimport.actors(self.settings, self._route)]

    def invariants(self) -> Sequence[Invariant]:
        history = History(actor.name for actor in actors_of(self))
        disks = DiskInvariants(history, self._copies)
        return [*disks.all(), *TaskInvariants(history, self.cluster.timeline, self._route.token).all()]

    def mishaps(self) -> Sequence[Mishap]:
        harmless = partial(Mishap, changes_outcome=False)
        return [
            harmless("inventory-restart", Plan, lambda _: self.fail_inventory_once("provider-forgotten"), _has_not_run),
            harmless("inventory-error", Plan, lambda _: self.fail_inventory_once("error"), _has_not_run),
            harmless("inventory-authority-rotation", Plan, lambda _: self.rotate_authority(), _has_not_run),
            harmless("volume-touched", PersistentVolume, self._touch, lambda pv: pv.spec.reclaim_policy == "Retain"),
            Mishap("vcenter-outage", VCenter, lambda vcenter: self.disconnect(vcenter, seconds=45)),
            Mishap("copy-error", Migration, lambda run: self.fail_copy(run.status.vms[0].id, at=0), _is_running),
            Mishap("transfer-canceled", Migration, lambda run: self.cancel_transfer(run.status.vms[0].id), _is_running),
            Mishap("source-vm-removed", Migration, lambda run: self.remove_vm(run.status.vms[0].id), _is_running),
        ]

    def source_disk(self, holder: Object | str) -> str:
        """The source disk that a VMDisk (or its name), a claim or a volume holds a whole copy of; empty if none."""
        if isinstance(holder, str) or holder.kind == "VMDisk":
            name, namespace = (holder, "") if isinstance(holder, str) else (holder.name, holder.namespace)
            claim = self.cluster.get(PersistentVolumeClaim, data_volume_name(name), namespace=namespace)
            return self.source_disk(claim)
        if holder.kind == "PersistentVolume":
            return self._copies.disk_on(holder.name)
        claim = self.cluster.get(PersistentVolumeClaim, holder.name, namespace=holder.namespace)
        return self._copies.disk_on(claim.spec.volume_name)

    def source_disks(self, vm_id: str) -> list[str]:
        """What vSphere calls that VM's disks."""
        _, vm = self._vcenters.find_vm(vm_id)
        return [vm.disk_file(index) for index in range(len(vm.disks))]

    def times_copied(self, vm_id: str) -> list[int]:
        """For each of the VM's disks, how many copies were begun."""
        begun = [copy.disk for copy in self._copies.all()]
        return [begun.count(disk) for disk in self.source_disks(vm_id)]

    def remove_forklift(self) -> None:
        """Deletes its CRDs, and with them every Provider, map, Plan and Migration."""
        self.cluster.need("whole-cluster")
        if self._removed_crds:
            raise UsageError("Forklift has been removed already")
        names = [crd["metadata"]["name"] for crd in forklift_crds()]
        self._removed_crds = [self.cluster.get(CustomResourceDefinition, name) for name in names]
        for crd in self._removed_crds:
            self.cluster.delete(crd)
        for crd in self._removed_crds:
            self.cluster.wait_for(crd, "gone")

    def install_forklift(self) -> None:
        """Puts back the CRDs that `remove_forklift` took away."""
        if not self._removed_crds:
            raise UsageError("Forklift is installed from the start; call remove_forklift() first")
        removed, self._removed_crds = self._removed_crds, []
        crds = [CustomResourceDefinition(metadata={"name": crd.name}, spec=crd.spec) for crd in removed]
        for crd in [self.cluster.create(crd) for crd in crds]:
            self.cluster.wait_for(crd, condition="Established")

    def disconnect(self, vcenter: VCenter, *, seconds: float | None = None) -> None:
        """The vCenter stops answering: for that long, or until it is mended."""
        if seconds is None:
            self._vcenters.set_faults(vcenter, unreachable=True)
        else:
            until = format_time(self.cluster.clock.now().timestamp() + seconds)
            self._vcenters.set_faults(vcenter, unreachableUntil=until)

    def break_inventory(self, target: VCenter | str, fault: InventoryFault = "error") -> None:
        """The inventory fails in that way for a whole vCenter, or for one VM."""
        if isinstance(target, str):
            self._vcenters.set_vm_faults(target, inventory=fault)
        else:
            self._vcenters.set_faults(target, inventory=fault)

    def fail_inventory_once(self, fault: InventoryFault = "error") -> None:
        """The inventory's next answer, whatever it is about, is that failure."""
        self._inventory.next_fault = fault

    def rotate_token(self) -> None:
        """The inventory accepts only a new token, which the controller has to read."""
        self._inventory.token += "+"

    def rotate_authority(self) -> None:
        """The inventory's certificate is now signed by a new authority."""
        self._route.current_authority += "+"

    def remove_vm(self, vm_id: str) -> None:
        """The inventory no longer has the VM. A copy that has begun runs on."""
        self._vcenters.set_vm_faults(vm_id, removed=True)

    def reject_plan(self, vm_id: str, condition: str = "VDDKInvalid") -> None:
        """A Plan for the VM gets that Critical condition."""
        self._vcenters.set_vm_faults(vm_id, plan_condition=condition)

    def hold_plan(self, vm_id: str) -> None:
        """A Plan for the VM has nothing against it, but never becomes ready."""
        self._vcenters.set_vm_faults(vm_id, plan_never_ready=True)

    def stall_copy(self, vm_id: str, *, at: int = 50) -> None:
        """Copies of the VM's disks stand still at that percentage."""
        self._vcenters.set_vm_faults(vm_id, stall_at=at)

    def fail_copy(self, vm_id: str, *, at: int = 50) -> None:
        """Copies of the VM's disks fail at that percentage."""
        self._vcenters.set_vm_faults(vm_id, copy_error_at=at)

    def vary_forklift(self, vm_id: str, *quirks: Quirk) -> None:
        """Forklift reports the VM's transfer, or leaves its results, as another version might."""
        self._vcenters.set_vm_faults(vm_id, quirks=quirks)

    def mend(self, target: VCenter | str) -> None:
        """Ends the faults of a vCenter itself, or those of one VM."""
        if isinstance(target, str):
            self._vcenters.edit_vm(target, lambda vm: setattr(vm, "faults", VmFaults()))
        else:
            self.cluster.patch(target, {"spec": {"faults": None}})

    def cancel_transfer(self, vm_id: str) -> None:
        """Lists the VM in `spec.cancel` of its running Migration."""
        plans = [plan.key for plan in self.cluster.list(Plan) if any(vm.id == vm_id for vm in plan.spec.vms)]
        running = [run for run in self.cluster.list(Migration) if run.spec.plan.key in plans and not run.status.ending]
        if not running:
            raise UsageError(
                f"no Migration of {vm_id!r} is running; stall_copy() holds one until you have cancelled it"
            )
        for migration in running:
            self.cluster.patch(migration, {"spec": {"cancel": [{"id": vm_id}]}})

    def _touch(self, volume: PersistentVolume) -> None:
        self.cluster.patch(
            volume, {"metadata": {"annotations": {"kvtest.io/touched": volume.metadata.resource_version}}}
        )


def _has_not_run(plan: Plan) -> bool:
    return not (plan.status.ending or plan.status.is_true("Executing"))


def _is_running(migration: Migration) -> bool:
    return migration.status.is_true("Running")
