"""Finds the VMs of a test's vCenters, and sets the faults that the simulators read from them."""

from __future__ import annotations

from collections.abc import Callable

from kvcontrollers.api.vsphere import VCenter, VmFaults, VsphereVm
from kvtest import Cluster
from kvtest.api.errors import UsageError, did_you_mean


class VCenters:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster

    def set_faults(self, vcenter: VCenter, **faults: object) -> None:
        self._cluster.patch(vcenter, {"spec": {"faults": faults}})

    def set_vm_faults(self, vm_id: str, **faults: object) -> None:
        self.edit_vm(vm_id, lambda vm: setattr(vm, "faults", vm.faults.raw | VmFaults(**faults).raw))

    def edit_vm(self, vm_id: str, edit: Callable[[VsphereVm], None]) -> None:
        vcenter, vm = self.find_vm(vm_id)
        edit(vm)
        self._cluster.update(vcenter)

    def find_vm(self, vm_id: str) -> tuple[VCenter, VsphereVm]:
        vms = [(vcenter, vm) for vcenter in self._cluster.list(VCenter) for vm in vcenter.spec.vms]
        found = [(vcenter, vm) for vcenter, vm in vms if vm.id == vm_id]
        if len(found) > 1:
            raise UsageError(f"several vCenters have a VM {vm_id!r}; give them different ids")
        if not found:
            hint = did_you_mean(vm_id, (vm.id for _, vm in vms)) or " Create make.vcenter() first."
            raise UsageError(f"no vCenter has a VM {vm_id!r}.{hint}")
        return found[0]
