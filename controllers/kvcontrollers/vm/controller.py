"""The life of a VirtualMachine.

- A sync first writes the status and then acts, so that how a VMI ended is on record before that VMI is deleted.
- The VMI has the VM's name, so there can never be two, and there are no expectations.
- A VMI of that name is adopted if it has no controller, and left alone if it has another.
- Deleting a VM is left to the garbage collector.
"""

from __future__ import annotations

from kvcontrollers.configuration import ClusterConfiguration
from kvcontrollers.instancetypes.profile import Profile
from kvcontrollers.instancetypes.references import Unresolved, named_in
from kvcontrollers.vm import requests, strategy
from kvcontrollers.vm.needs import Needs, Provider
from kvcontrollers.vm.status import changes_memory, reflect
from kvtest.api.kubevirt import KubeVirt, VirtualMachine, Vmi
from kvtest.api.syntax.times import parse_time
from kvtest.runtime import ApiError, Context, Controller


def vmi_from_template(vm: VirtualMachine) -> Vmi:
    template = vm.spec.template
    inherited = {name: value for name in ("labels", "annotations") if (value := template.metadata.get(name))}
    identity = {"namespace": vm.namespace, "name": vm.name, "ownerReferences": [vm.as_owner()]}
    paused = {"startStrategy": "Paused"} if requests.asks_to_start_paused(vm) else {}
    return Vmi(metadata=inherited | identity, spec=template.spec.raw | paused)


class VmController(Controller):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.vms, self.vmis = self.watch(VirtualMachine), self.watch(Vmi)
        self.provider = Provider(self, self.is_current)
        self.vms.on_change(self.enqueue)
        self.vmis.on_change(self.vmi_changed)

    def vmi_changed(self, vmi: Vmi) -> None:
        if vm := self.vms.get(vmi.key):
            self.enqueue(vm)

    def sync(self, key: str) -> None:
        vm, namesake = self.vms.get(key), self.vmis.get(key)
        if vm is None or vm.deleting:
            return
        if namesake and not namesake.controller and not namesake.deleting:
            self.adopt(vm, namesake)
            return
        vmi = namesake if namesake and namesake.controller.uid == vm.uid else None
        if vmi and self.leaves_a_mark(vm, vmi) and not self.is_current(vmi):
            return
        if not namesake and requests.next_action(vm) == "Stop" and self.client.find(Vmi, key):
            return  # the cache has yet to show the VMI that is to be stopped
        needs = self.provider.provide(vm, vmi)
        vm = self.report(vm, vmi, needs)
        if vmi:
            if strategy.wants_stop(vm, vmi) and not vmi.deleting:
                self.stop(vm, vmi)
        elif isinstance(needs.failure, Unresolved):
            reason = "FailedCreate" if strategy.wants_start(vm) else "CannotStart"
            why = f"it needs {named_in(vm)}, but {needs.failure}"
            self.recorder.warning(vm, reason, f"The virtual machine cannot start: {why}")
        elif needs.are_met and strategy.wants_start(vm):
            self.start(vm, namesake, needs.profile)
        if isinstance(needs.failure, ApiError):
            raise needs.failure

    def adopt(self, vm: VirtualMachine, orphan: Vmi) -> None:
        """The VM is read live, since deleting it is one way in which a VMI becomes an orphan."""
        if self.is_current(vm):
            adopted = orphan.copy()
            others = [owner for owner in orphan.metadata.owner_references if owner.uid != vm.uid]
            adopted.metadata.owner_references = [*others, vm.as_owner()]
            self.client.update(adopted)

    def leaves_a_mark(self, vm: VirtualMachine, vmi: Vmi) -> bool:
        """A cache from the past must not count a failure twice, or lose or repeat a request for a rerun."""
        return (vmi.final and not vmi.deleting) or changes_memory(vm, vmi, self.clock.now())

    def is_current(self, cached: VirtualMachine | Vmi) -> bool:
        """Asked before what cannot be undone. If the cache is behind, its next event brings a sync."""
        live = self.client.find(type(cached), cached.key)
        return live is not None and live.metadata.resource_version == cached.metadata.resource_version

    def report(self, vm: VirtualMachine, vmi: Vmi | None, needs: Needs) -> VirtualMachine:
        updated = vm.copy()
        reflect(updated, vmi, self.clock.now())
        needs.reflect(updated, vmi)
        return vm if updated == vm else self.client.update_status(updated)

    def start(self, vm: VirtualMachine, namesake: Vmi | None, profile: Profile) -> None:
        retry_after = vm.status.start_failure.retry_after_timestamp
        if strategy.run_strategy(vm) == strategy.RunStrategy.HALTED:
            self.set_to_run(vm)
        elif retry_after and self.clock.now() < parse_time(retry_after):
            self.queue.add_at(vm.key, parse_time(retry_after))
        elif namesake:
            message = f"Error creating virtual machine instance: {namesake} exists, and is not this VM's"
            self.recorder.warning(vm, "FailedCreate", message)
        elif self.is_current(vm) and self.client.find(Vmi, vm.key) is None:
            self.create_vmi(vm, profile)

    def set_to_run(self, vm: VirtualMachine) -> None:
        """virt-api leaves this to the controller when a halted VM is to start paused."""
        spec = {"runStrategy": "Always"} if vm.spec.run_strategy else {"running": True}
        self.client.patch(vm, {"metadata": {"resourceVersion": vm.metadata.resource_version}, "spec": spec})

    def create_vmi(self, vm: VirtualMachine, profile: Profile) -> None:
        vmi = vmi_from_template(vm)
        if profile:
            profile.apply(vmi, ClusterConfiguration.of(self.client.list(KubeVirt)))
        try:
            self.client.create(vmi)
        except ApiError as error:
            self.recorder.warning(vm, "FailedCreate", f"Error creating virtual machine instance: {error}")
            raise
        message = f"Started the virtual machine by creating the new virtual machine instance {vm.name}"
        self.recorder.normal(vm, "SuccessfulCreate", message)

    def stop(self, vm: VirtualMachine, vmi: Vmi) -> None:
        if not self.is_current(vm):
            return
        try:
            self.client.delete(vmi)
        except ApiError as error:
            self.recorder.warning(vm, "FailedDelete", f"Error deleting virtual machine instance {vmi.name}: {error}")
            raise
        message = f"Stopped the virtual machine by deleting the virtual machine instance {vmi.uid}"
        self.recorder.normal(vm, "SuccessfulDelete", message)
