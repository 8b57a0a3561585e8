"""One VM's turn in a pass: from nothing, through a Plan and a Migration, to its outputs."""

from __future__ import annotations

from typing import Any

from kvcontrollers.api.forklift import Migration, Plan
from kvcontrollers.vmimport import names
from kvcontrollers.vmimport.errors import Blocked, Refusal
from kvcontrollers.vmimport.forklift import reports
from kvcontrollers.vmimport.forklift.inventory import Inventory
from kvcontrollers.vmimport.forklift.scaffolding import Scaffolding
from kvcontrollers.vmimport.handoff import HandOff
from kvcontrollers.vmimport.kinds import Phase, VmRequest, VmStatus
from kvcontrollers.vmimport.outputs import Outputs
from kvtest.runtime import Client, NoSuchKind


class VmImport:
    def __init__(self, client: Client, inventory: Inventory, scaffolding: Scaffolding, request: VmRequest) -> None:
        self._client = client
        self._inventory = inventory
        self._scaffolding = scaffolding
        self._request = request
        self._previous = scaffolding.task.status.vm(request.id)
        self._outputs = Outputs(client, scaffolding.task, request)

    def advance(self, source_problem: str) -> VmStatus:
        """The VM's new entry. While there is a problem with the source, no transfer is begun."""
        if self._previous.terminal:
            return self._previous
        try:
            return self._advance(source_problem)
        except Refusal as refusal:
            return self._failed(refusal)
        except Blocked as blocked:
            return self._entry(Phase.PENDING, message=blocked.message)

    def stalled_by(self, error: Exception) -> VmStatus:
        entry = self._previous.copy() if self._previous else self._entry(Phase.PENDING)
        entry.reason, entry.message = "", str(error)
        return entry

    def _advance(self, source_problem: str) -> VmStatus:
        vm_id = self._request.id
        self._check_name()
        try:
            # Both are looked at first: a foreign Migration would latch on to a new Plan of the same name.
            plan, migration = self._scaffolding.plan(vm_id), self._scaffolding.migration(vm_id)
        except NoSuchKind:
            return self._entry(Phase.PENDING, message="Forklift is not installed")
        if migration:
            # Once the copy has begun, neither the source nor the Plan's health matters: a finished copy needs neither.
            plan = plan or self._scaffolding.create_plan(vm_id)
            if migration.status.is_true("PlanNotReady") and not migration.status.vms:
                reports.plan_obstacles(plan, vm_id)  # raises on one that will not pass, for then it never begins
            self._scaffolding.record(plan)
            return self._follow(plan, migration)
        if source_problem:
            return self._entry(Phase.PENDING, reason="SourceNotReady", message=source_problem)
        if plan is None:
            self._scaffolding.create_plan(vm_id)
            return self._entry(Phase.VALIDATING)
        return self._validate(plan)

    def _check_name(self) -> None:
        """Better now than after hours of copying."""
        name = self._request.name
        if not name:
            return
        if name[0].isdigit() or len(name) > names.LONGEST_INSTANCE_NAME:
            limit = names.LONGEST_INSTANCE_NAME
            raise Refusal(
                "InvalidSpec", f'the name "{name}" must start with a letter and have at most {limit} characters'
            )
        first = next(vm for vm in self._scaffolding.task.spec.vms if vm.name == name)
        if first.id != self._request.id:
            raise Refusal("InvalidSpec", f'the name "{name}" is already given to {first.id}')
        self._outputs.check_free(name, disks=1)

    def _validate(self, plan: Plan) -> VmStatus:
        vm_id = self._request.id
        if obstacles := reports.plan_obstacles(plan, vm_id):
            self._scaffolding.check_class(plan)
            return self._entry(Phase.VALIDATING, message=obstacles)
        usage = self._inventory.usage(self._scaffolding.source_provider().uid, vm_id)
        if usage is None:
            raise reports.not_found(vm_id)
        if maps := self._scaffolding.unmapped(usage):
            stored = self._scaffolding.store_maps(maps)
            return self._entry(Phase.VALIDATING, message="" if stored else "waiting for the running transfers to end")
        if not plan.status.is_true("Ready"):
            return self._entry(Phase.VALIDATING)
        return self._follow(plan, self._scaffolding.create_migration(plan))

    def _follow(self, plan: Plan, migration: Migration) -> VmStatus:
        transfer = reports.transfer_of(migration)
        if not reports.is_complete(transfer):
            progress = reports.percent_done(transfer)
            if self._previous.phase == Phase.TRANSFERRING and progress == self._previous.progress:
                self._scaffolding.check_class(plan)
            return self._entry(Phase.TRANSFERRING, progress=progress)
        try:
            result = HandOff(self._client, self._outputs).run(plan, migration, self._previous)
        except Refusal as refusal:
            return self._failed(refusal, progress=100)
        if result is None:
            return self._entry(Phase.CREATING, progress=100)
        return self._entry(Phase.SUCCEEDED, progress=100, vm_instance=result.instance, disks=result.disks)

    def _failed(self, refusal: Refusal, progress: int = 0) -> VmStatus:
        return self._entry(Phase.FAILED, reason=refusal.reason, message=refusal.message, progress=progress)

    def _entry(self, phase: str, **fields: Any) -> VmStatus:
        return VmStatus(id=self._request.id, name=self._request.name, phase=phase, **fields)
