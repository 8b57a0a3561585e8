"""What `make` gains: a vCenter, a source for it, and a task."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kvcontrollers.api.vsphere import VCenter, VsphereVm
from kvcontrollers.vmimport.kinds import VMImportSource, VMImportTask, VmRequest
from kvtest.api.errors import UsageError
from kvtest.api.frozen import Json
from kvtest.api.objects import Object

if TYPE_CHECKING:
    from kvtest.bundles.make import Make


def vcenter(make: Make, *vms: Json | str) -> VCenter:
    """Each VM is a name, or the JSON of one, in which `disks` and `nics` may be counts. By default there is one.

    Ids run from `vm-1`, unless they are given.
    """
    faker = make.faker
    spec = {
        "url": f"https://{make.name()}.example.com/sdk",
        "username": f"{faker.user_name()}@vsphere.local",
        "password": faker.password(16, special_chars=False),
        "vms": [_vm(make, number, vm) for number, vm in enumerate(vms or [{}], start=1)],
    }
    return VCenter(spec=spec)


def _vm(make: Make, number: int, given: Json | str) -> VsphereVm:
    faker = make.faker
    vm: Json = {
        "id": f"vm-{number}",
        "name": make.name(),
        "cpuCount": faker.random_element((2, 4, 8)),
        "memoryMB": faker.random_element((2048, 4096, 16384)),
        "disks": 1,
        "nics": 1,
    }
    vm |= {"name": given} if isinstance(given, str) else given
    if isinstance(vm["disks"], int):
        sizes = [f"{faker.random_int(8, 200)}Gi" for _ in range(vm["disks"])]
        vm["disks"] = [{"size": size, "datastore": f"datastore-{at}"} for at, size in enumerate(sizes, start=1)]
    if isinstance(vm["nics"], int):
        vm["nics"] = [{"network": f"network-{at + 1}", "mac": faker.mac_address()} for at in range(vm["nics"])]
    return VsphereVm(vm)


def import_source(make: Make, vcenter: VCenter | None = None, *, password: str = "") -> VMImportSource:
    """With the vCenter's URL and account, or made-up ones that lead nowhere."""
    account = (vcenter or make.vcenter()).spec
    credentials = {"username": account.username, "password": password or account.password, "insecureSkipVerify": True}
    return VMImportSource(spec={"type": "vsphere", "url": account.url, "credentials": credentials})


def import_task(make: Make, source: Object | str, *vms: Json | str, storage_class: Object | str = "") -> VMImportTask:
    """Each VM is an id, or the JSON of an entry, such as `{"id": "vm-1", "name": "web"}`."""
    if not vms:
        raise UsageError('say which VMs to import: make.import_task(source, "vm-1")')
    task = VMImportTask()
    task.spec.source_ref.name = _name_of(source)
    task.spec.storage_class = _name_of(storage_class)
    task.spec.vms = [VmRequest(id=vm) if isinstance(vm, str) else VmRequest(vm) for vm in vms]
    return task


def _name_of(given: Object | str) -> str:
    return given if isinstance(given, str) else given.name
