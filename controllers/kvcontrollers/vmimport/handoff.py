"""Turns a finished transfer into VMDisks and a VMInstance, copying nothing.

It keeps no notes. The scaffold VM lists the disks and is deleted last, so until then any process can work out what is
left to do; afterwards the outputs' own labels tell the story.
"""

from __future__ import annotations

from typing import NamedTuple

from kvcontrollers.api.cozystack import VMDisk, VMInstance
from kvcontrollers.api.forklift import Migration, Plan, VmTransfer
from kvcontrollers.vmimport import names
from kvcontrollers.vmimport.errors import Refusal
from kvcontrollers.vmimport.forklift.reports import transfer_of
from kvcontrollers.vmimport.forklift.scaffold_vm import claims_of, was_built_by
from kvcontrollers.vmimport.kinds import VmStatus
from kvcontrollers.vmimport.outputs import Outputs
from kvcontrollers.vmimport.rebinding import Rebinding
from kvtest.api.kubevirt import VirtualMachine
from kvtest.runtime import Client, Invalid


class Imported(NamedTuple):
    instance: str
    disks: list[str]


class HandOff:
    def __init__(self, client: Client, outputs: Outputs) -> None:
        self._client = client
        self._outputs = outputs
        self._request = outputs.request

    def run(self, plan: Plan, migration: Migration, previous: VmStatus) -> Imported | None:
        """`None` while a disk has yet to settle."""
        vms = self._client.list(VirtualMachine, self._outputs.namespace)
        scaffold = next((vm for vm in vms if was_built_by(vm, (plan.uid, plan.name, migration.uid))), None)
        if scaffold is None:
            return self._finished_earlier(previous)
        try:
            return self._take_over(scaffold, transfer_of(migration))
        except Invalid as error:
            raise Refusal("InvalidSpec", error.message) from None

    def _finished_earlier(self, previous: VmStatus) -> Imported:
        if previous.vm_instance:
            return Imported(previous.vm_instance, previous.disks)
        if found := self._find_outputs():
            return found
        raise Refusal("TransferFailed", f"the transfer of {self._request.id} ended, but left no VirtualMachine")

    def _find_outputs(self) -> Imported | None:
        """For when the scaffold VM was deleted, but the status that said so was never stored."""
        instances = self._outputs.all(VMInstance)
        if not instances:
            return None
        disks = [disk.name for disk in self._outputs.all(VMDisk)]
        return Imported(instances[0].name, sorted(disks, key=lambda name: (len(name), name)))  # 9 before 10

    def _take_over(self, scaffold: VirtualMachine, transfer: VmTransfer) -> Imported | None:
        claims = claims_of(scaffold)
        if not claims:
            raise Refusal("TransferFailed", f"the transfer of {self._request.id} ended, but left no disks")
        instance = self._request.name or names.derived_instance(scaffold.name)
        disks = [names.disk(instance, index) for index in range(len(claims))]
        if len(disks[-1]) > names.LONGEST_DISK_NAME:
            raise Refusal("InvalidSpec", f'the name "{disks[-1]}" has more than {names.LONGEST_DISK_NAME} characters')
        self._outputs.check_free(instance, len(disks))
        settled = [
            Rebinding(self._client, self._outputs, transfer, claim, disk).run()
            for claim, disk in zip(claims, disks, strict=True)
        ]
        if not all(settled):
            return None
        self._outputs.ensure_instance(instance, disks, scaffold.spec.template.spec.domain)
        self._client.delete(scaffold)
        return Imported(instance, disks)
