"""A simulated vCenter. It is an object of the cluster, so that a manifest can declare one and a patch can break it."""

from __future__ import annotations

from typing import Literal, TypeAlias

from kvtest.api.objects import Object
from kvtest.api.views import View, key

InventoryFault: TypeAlias = Literal[
    "loading",
    "unauthorized",
    "forbidden",
    "error",
    "timeout",
    "bad-json",
    "provider-forgotten",
    "empty-json",
    "numeric-ids",
]
Quirk: TypeAlias = Literal[
    "renamed-steps",
    "no-completed-phase",
    "no-completed-time",
    "no-vm",
    "no-volumes",
    "unbound-claim",
    "keeps-data-volumes",
    "plan-name-label",
]
"""How other versions of Forklift report a transfer, or what they leave behind."""


class Disk(View):
    size: str
    datastore: str


class Nic(View):
    network: str
    mac: str


class VmFaults(View):
    removed: bool
    inventory: str
    plan_condition: str
    plan_never_ready: bool
    stall_at: int | None
    copy_error_at: int | None
    quirks: list[str]


class VsphereVm(View):
    id: str
    name: str
    powered_off: bool
    firmware: str
    secure_boot: bool
    cpu_count: int
    cores_per_socket: int
    memory_mb: int = key("memoryMB")
    disks: list[Disk]
    nics: list[Nic]
    faults: VmFaults

    def disk_file(self, index: int) -> str:
        """What vSphere calls a disk, such as `[datastore-1] vm-42/web_0.vmdk`."""
        return f"[{self.disks[index].datastore}] {self.id}/{self.name}_{index}.vmdk"


class VCenterFaults(View):
    unreachable: bool
    unreachable_until: str
    inventory: str


class VCenterSpec(View):
    url: str
    username: str
    password: str
    vms: list[VsphereVm]
    faults: VCenterFaults


class VCenter(Object, api_version="simulation.kvtest.io/v1", resource="vcenters"):
    spec: VCenterSpec

    def vm(self, id: str) -> VsphereVm | None:
        """That VM, unless it has been removed."""
        return next((vm for vm in self.spec.vms if vm.id == id and not vm.faults.removed), None)
