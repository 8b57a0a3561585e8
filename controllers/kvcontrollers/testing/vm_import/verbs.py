"""What a test can do to an import, and ask about it, in one line.

A VM is named by its id. Most faults are fields of the VCenter, so a manifest can declare them too.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from kvcontrollers.api.cozystack import data_volume_name
from kvcontrollers.api.forklift import Migration, Plan
from kvcontrollers.api.vsphere import InventoryFault, Quirk, VCenter, VmFaults, VsphereVm
from kvcontrollers.testing.vm_import.crds import forklift_crds
from kvcontrollers.testing.vm_import.simulators.forklift import Inventory
from kvcontrollers.testing.vm_import.simulators.vsphere import Copies, Vsphere
from kvcontrollers.vmimport.inventory import InventoryError, Reply, Untrusted
from kvtest.api.core import CustomResourceDefinition, PersistentVolumeClaim
from kvtest.api.errors import UsageError, did_you_mean
from kvtest.api.objects import Object
from kvtest.api.times import format_time
from kvtest.bundles.base import Bundle

if TYPE_CHECKING:
    from collections.abc import Mapping

    from kvtest import Cluster


class InProcessRoute:
    """Takes the controller to the simulated inventory with no socket, but with a token and an authority to check."""

    def __init__(self, inventory: Inventory) -> None:
        self.current_authority = "authority"
        self._inventory = inventory

    def token(self) -> str:
        return self._inventory.token

    def authority(self) -> str:
        return self.current_authority

    def get(self, path: str, headers: Mapping[str, str], authority: str) -> Reply:
        if authority != self.current_authority:
            raise Untrusted("the inventory's certificate could not be verified")
        try:
            return Reply(*self._inventory.get(path, headers["Authorization"]))
        except TimeoutError:
            raise InventoryError("the inventory did not answer") from None


class ImportVerbs(Bundle):
    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._vsphere = Vsphere(cluster.client)
        self._copies = Copies()
        self._inventory = Inventory(cluster.client, self._vsphere)
        self._route = InProcessRoute(self._inventory)
        self._removed_crds: list[CustomResourceDefinition] = []

    def source_disk(self, holder: Object | str) -> str:
        """The source disk that a VMDisk (or its name), a claim or a volume holds a whole copy of; empty if none."""
        if isinstance(holder, str) or holder.kind == "VMDisk":
            name, namespace = (holder, "") if isinstance(holder, str) else (holder.name, holder.namespace)
            claim = self.cluster.get(PersistentVolumeClaim, data_volume_name(name), namespace=namespace)
            return self.source_disk(claim)
        if holder.kind == "PersistentVolume":
            return self._copies.disk_on(holder.name)
        return self._copies.disk_on(self.cluster.get(holder).spec.volume_name)

    def source_disks(self, vm_id: str) -> list[str]:
        """What vSphere calls that VM's disks."""
        _, vm = self._find(vm_id)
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
            self._break(vcenter, unreachable=True)
        else:
            self._break(vcenter, unreachableUntil=format_time(self.cluster.clock.now().timestamp() + seconds))

    def break_inventory(self, target: VCenter | str, fault: InventoryFault = "error") -> None:
        """The inventory fails in that way for a whole vCenter, or for one VM."""
        if isinstance(target, str):
            self._break_vm(target, inventory=fault)
        else:
            self._break(target, inventory=fault)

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
        self._break_vm(vm_id, removed=True)

    def reject_plan(self, vm_id: str, condition: str = "VDDKInvalid") -> None:
        """A Plan for the VM gets that Critical condition."""
        self._break_vm(vm_id, plan_condition=condition)

    def hold_plan(self, vm_id: str) -> None:
        """A Plan for the VM has nothing against it, but never becomes ready."""
        self._break_vm(vm_id, plan_never_ready=True)

    def stall_copy(self, vm_id: str, *, at: int = 50) -> None:
        """Copies of the VM's disks stand still at that percentage."""
        self._break_vm(vm_id, stall_at=at)

    def fail_copy(self, vm_id: str, *, at: int = 50) -> None:
        """Copies of the VM's disks fail at that percentage."""
        self._break_vm(vm_id, copy_error_at=at)

    def vary_forklift(self, vm_id: str, *quirks: Quirk) -> None:
        """Forklift reports the VM's transfer, or leaves its results, as another version might."""
        self._break_vm(vm_id, quirks=quirks)

    def mend(self, target: VCenter | str) -> None:
        """Ends the faults of a vCenter itself, or those of one VM."""
        if isinstance(target, str):
            self._edit_vm(target, lambda vm: setattr(vm, "faults", VmFaults()))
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

    def _break(self, vcenter: VCenter, **faults: object) -> None:
        self.cluster.patch(vcenter, {"spec": {"faults": faults}})

    def _break_vm(self, vm_id: str, **faults: object) -> None:
        self._edit_vm(vm_id, lambda vm: setattr(vm, "faults", vm.faults.raw | VmFaults(**faults).raw))

    def _edit_vm(self, vm_id: str, edit: Callable[[VsphereVm], None]) -> None:
        vcenter, vm = self._find(vm_id)
        edit(vm)
        self.cluster.update(vcenter)

    def _find(self, vm_id: str) -> tuple[VCenter, VsphereVm]:
        vms = [(vcenter, vm) for vcenter in self.cluster.list(VCenter) for vm in vcenter.spec.vms]
        found = [(vcenter, vm) for vcenter, vm in vms if vm.id == vm_id]
        if len(found) > 1:
            raise UsageError(f"several vCenters have a VM {vm_id!r}; give them different ids")
        if not found:
            hint = did_you_mean(vm_id, (vm.id for _, vm in vms)) or " Create make.vcenter() first."
            raise UsageError(f"no vCenter has a VM {vm_id!r}.{hint}")
        return found[0]
