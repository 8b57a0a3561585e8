"""Runs Migrations.

- A Migration stands still while its Plan is missing or not ready.
- It is cancelled if its Plan, either Provider or either map is edited or replaced while it runs.
- Nothing is cleaned up when a Plan or a Migration is deleted.
"""

from __future__ import annotations

from kvcontrollers.api.cdi import DataVolume
from kvcontrollers.api.forklift import (
    Finding,
    Migration,
    MigrationStatus,
    NetworkMap,
    Plan,
    Provider,
    StorageMap,
    VmTransfer,
)
from kvcontrollers.api.vsphere import VCenter
from kvcontrollers.testing.vm_import.simulators.forklift import findings, transfer
from kvcontrollers.testing.vm_import.simulators.forklift.plans import plan_key
from kvcontrollers.testing.vm_import.simulators.forklift.transfer import Run, Transfer
from kvcontrollers.testing.vm_import.simulators.vsphere import Vsphere
from kvtest.api.kubevirt import VirtualMachine
from kvtest.api.objects import Object
from kvtest.api.syntax.times import format_time
from kvtest.runtime import Context, Controller


def _unfinished(migration: Migration) -> list[str]:
    """By its namespace, and by what its VMs and DataVolumes are labelled with."""
    return [] if migration.status.ending else [f"{migration.namespace}/", migration.uid, migration.name]


def _version(obj: Object) -> tuple[str, int]:
    return obj.uid, obj.metadata.generation


class Migrations(Controller):
    def __init__(self, context: Context, vsphere: Vsphere) -> None:
        super().__init__(context)
        self._vsphere = vsphere
        self._versions: dict[str, list[tuple[str, int]]] = {}
        """For each running Migration, what it rested on when it began."""
        migrations = self.watch(Migration)
        of_plan, unfinished = migrations.index(plan_key), migrations.index(_unfinished)
        migrations.on_change(self.enqueue)
        self.watch(Plan).on_change(lambda plan: self._wake(of_plan[plan.key]))
        for kind in (Provider, NetworkMap, StorageMap):
            self.watch(kind).on_change(lambda obj: self._wake(unfinished[f"{obj.namespace}/"]))
        for product in (DataVolume, VirtualMachine):
            self.watch(product).on_change(lambda obj: self._wake(unfinished[obj.labels.get("migration", "")]))

    def _wake(self, migrations: list[Migration]) -> None:
        for migration in migrations:
            self.enqueue(migration)

    def sync(self, key: str) -> None:
        migration = self.client.find(Migration, key)
        if migration is None or migration.deleting or migration.status.ending:
            return
        plan = self.client.find(Plan, migration.spec.plan.key) if migration.spec.plan.name else None
        if plan and all(owner.uid != plan.uid for owner in migration.metadata.owner_references):
            migration = migration.copy()
            migration.metadata.owner_references.append(plan.as_owner(controller=False))
            self.client.update(migration)
            return
        status = migration.status.copy()
        found = self._step(migration, plan, status) if plan else [_stopped("PlanNotValid", "not found")]
        findings.set_findings(status, found, self.clock.now())
        if status.ending:
            status.completed = format_time(self.clock.now())
        findings.publish(self.client, migration, status)
        if status.ending:
            self._versions.pop(migration.uid, None)

    def _step(self, migration: Migration, plan: Plan, status: MigrationStatus) -> list[Finding]:
        spec = plan.spec
        source = self.client.find(Provider, spec.provider.source.key)
        destination = self.client.find(Provider, spec.provider.destination.key)
        networks = self.client.find(NetworkMap, spec.map.network.key)
        storage = self.client.find(StorageMap, spec.map.storage.key)
        if not (source and destination and networks and storage):
            return [_stopped("PlanNotReady", "not ready")]
        versions = [_version(obj) for obj in (plan, source, destination, networks, storage)]
        if status.started and self._versions.setdefault(migration.uid, versions) != versions:
            for report in status.vms:
                transfer.remove_leftovers(self.client, migration, spec.target_namespace, report.id)
            return [findings.ready("migration"), findings.ending("Canceled", "Modified")]
        if not plan.status.is_true("Ready"):
            return [_stopped("PlanNotReady", "not ready")]
        self._versions[migration.uid] = versions
        return self._execute(Run(migration, plan, source, storage), status)

    def _execute(self, run: Run, status: MigrationStatus) -> list[Finding]:
        vcenter = self._vsphere.at(run.provider.spec.url, run.provider.namespace) or VCenter()
        vms, now = {vm.id: vm for vm in vcenter.spec.vms}, self.clock.now()
        if any(planned.id not in vms for planned in run.plan.spec.vms):
            return [_stopped("PlanNotReady", "not ready")]
        if not status.started:
            status.started = format_time(now)
            status.vms = [transfer.first_report(vms[planned.id], now) for planned in run.plan.spec.vms]
        elif all(report.ending for report in status.vms):
            return [findings.ready("migration"), findings.ending(_outcome(status.vms))]
        else:
            cancelled = {each.id or each.name for each in run.migration.spec.cancel}
            for report in [report for report in status.vms if not report.ending]:
                if cancelled & {report.id, report.name}:
                    transfer.remove_leftovers(self.client, run.migration, run.plan.spec.target_namespace, report.id)
                    transfer.end(report, "Canceled", now, "UserRequested")
                else:
                    Transfer(self.client, run, vms[report.id], report, now).step()
        return [
            findings.ready("migration"),
            findings.finding("Advisory", "Running", message="The migration is RUNNING."),
        ]


def _stopped(type: str, state: str) -> Finding:
    return findings.critical(type, "", f"The plan is {state}.")


def _outcome(reports: list[VmTransfer]) -> str:
    endings = [report.ending for report in reports]
    return next((ending for ending in ("Failed", "Succeeded") if ending in endings), "Canceled")
