"""Validates Plans, and mirrors on each how its Migration is doing. A Plan that has succeeded is left alone."""

from __future__ import annotations

from collections.abc import Iterator

from kvcontrollers.api.forklift import Finding, Map, Migration, NetworkMap, Plan, Provider, StorageMap
from kvcontrollers.api.vsphere import VCenter, VsphereVm
from kvcontrollers.testing.vm_import.simulators.forklift import findings
from kvcontrollers.testing.vm_import.simulators.forklift.findings import critical, finding
from kvcontrollers.testing.vm_import.simulators.forklift.guests import kubernetes_name
from kvcontrollers.testing.vm_import.simulators.vsphere import Vsphere
from kvtest.api.kubevirt import VirtualMachine
from kvtest.api.objects import Object, join_key
from kvtest.runtime import Context, Controller

_ANY = "*"


def plan_key(migration: Migration) -> list[str]:
    return [migration.spec.plan.key]


def _concerns(plan: Plan) -> list[str]:
    """The namespaces in which a change could alter the Plan's validity."""
    if plan.status.is_true("Succeeded"):
        return []
    spec = plan.spec
    references = (spec.provider.source, spec.provider.destination, spec.map.network, spec.map.storage)
    return [_ANY, spec.target_namespace, *(reference.namespace for reference in references)]


class Plans(Controller):
    def __init__(self, context: Context, vsphere: Vsphere) -> None:
        super().__init__(context)
        self._vsphere = vsphere
        self._plans = self.watch(Plan)
        self._providers = self.watch(Provider)
        self._network_maps = self.watch(NetworkMap)
        self._storage_maps = self.watch(StorageMap)
        self._vms = self.watch(VirtualMachine)
        migrations = self.watch(Migration)
        self._migrations_of = migrations.index(plan_key)
        self._concerned = self._plans.index(_concerns)
        self._plans.on_change(self.enqueue)
        migrations.on_change(lambda migration: self.queue.add(migration.spec.plan.key))
        for informer in (self._providers, self._network_maps, self._storage_maps, self._vms):
            informer.on_change(self._neighbour_changed)
        self.watch(VCenter).on_change(lambda _: self._wake(_ANY))

    def _neighbour_changed(self, neighbour: Object) -> None:
        self._wake(neighbour.namespace)

    def _wake(self, namespace: str) -> None:
        for plan in self._concerned[namespace]:
            self.enqueue(plan)

    def sync(self, key: str) -> None:
        plan = self._plans.get(key)
        if plan is None or plan.status.is_true("Succeeded"):
            return
        runs = [run for run in self._migrations_of[key] if run.status.started and _is_owned(run, plan)]
        executing = any(not run.status.ending for run in runs)
        found = [*findings.check_providers(self._providers, plan.spec.provider), *self._check_maps(plan)]
        if not found:
            found = self._assess(plan, executing, has_run=bool(runs or plan.status.ending))
        if executing:
            found.append(finding("Advisory", "Executing", message="The plan is EXECUTING."))
        found += [findings.ending(run.status.ending) for run in runs if run.status.ending]
        status = plan.status.copy()
        findings.set_findings(status, found, self.clock.now())
        findings.publish(self.client, plan, status)

    def _maps(self, plan: Plan) -> tuple[Map | None, Map | None]:
        return self._network_maps.get(plan.spec.map.network.key), self._storage_maps.get(plan.spec.map.storage.key)

    def _check_maps(self, plan: Plan) -> Iterator[Finding]:
        types = (("NetworkMapRefNotValid", "NetworkMapNotReady"), ("StorageRefNotValid", "StorageMapNotReady"))
        for each, (missing, unready) in zip(self._maps(plan), types, strict=True):
            if each is None:
                yield critical(missing, "NotFound", "The map does not exist.")
            elif not each.status.is_true("Ready"):
                yield critical(unready, "", "The map is not ready.")

    def _assess(self, plan: Plan, executing: bool, has_run: bool) -> list[Finding]:
        provider = self._providers.get(plan.spec.provider.source.key)
        vcenter = (provider and self._vsphere.at(provider.spec.url, provider.namespace)) or VCenter()
        found = [] if executing else self._check_vms(plan, vcenter, has_run)
        networks, _ = self._maps(plan)
        if networks and any(entry.destination.type == "pod" for entry in networks.spec.map):
            found.append(finding("Warn", "NetMapPreservingIPsOnPodNetwork", message="Static IPs will not be kept."))
        if findings.is_blocked(found):
            return found
        held = any(vm.faults.plan_never_ready for each in plan.spec.vms if (vm := vcenter.vm(each.id)))
        if held or not (executing or plan.status.is_true("ValidatingVDDK") or plan.status.is_true("Ready")):
            return [*found, finding("Advisory", "ValidatingVDDK", "Started", "Validating the VDDK image.")]
        return [*found, findings.ready("migration plan")]

    def _check_vms(self, plan: Plan, vcenter: VCenter, has_run: bool) -> list[Finding]:
        """One condition for each kind of objection, which lists the VMs that it applies to."""
        merged: dict[str, Finding] = {}
        for planned in plan.spec.vms:
            vm = vcenter.vm(planned.id)
            objections = (
                self._check_vm(plan, vm, has_run) if vm else [critical("VMNotFound", "NotFound", "No such VM.")]
            )
            for objection in objections:
                merged.setdefault(objection.type, objection).items.append(
                    findings.item(planned.id, vm.name if vm else "")
                )
        return list(merged.values())

    def _check_vm(self, plan: Plan, vm: VsphereVm, has_run: bool) -> Iterator[Finding]:
        networks, storage = (each or Map({}) for each in self._maps(plan))
        if not {nic.network for nic in vm.nics} <= {known.id for known in networks.status.references}:
            yield critical("VMNetworksNotMapped", "NotValid", "VM has unmapped networks.")
        if not {disk.datastore for disk in vm.disks} <= {known.id for known in storage.status.references}:
            yield critical("VMStorageNotMapped", "NotValid", "VM has unmapped storage.")
        destinations = (networks.destination(nic.network) for nic in vm.nics)
        if sum(destination.type == "pod" for destination in destinations if destination) > 1:
            yield critical("VMMultiplePodNetworkMappings", "NotValid", "VM has several NICs on the pod network.")
        namesake = self._vms.get(join_key(plan.spec.target_namespace, kubernetes_name(vm.name)))
        if namesake and not has_run and namesake.labels.get("plan") != plan.uid:
            yield critical("VMAlreadyExists", "NotUnique", "A VirtualMachine of that name already exists.")
        if vm.faults.plan_condition:
            yield critical(vm.faults.plan_condition, "NotValid", "The vCenter was told to cause this.")


def _is_owned(migration: Migration, plan: Plan) -> bool:
    return any(owner.uid == plan.uid for owner in migration.metadata.owner_references)
