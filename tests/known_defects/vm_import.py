"""Defects of the VM import controller. Each function gets `setattr`, and undoes one safeguard."""

from kvcontrollers.api.forklift import Plan
from kvcontrollers.vmimport.cleanup import Cleanup
from kvcontrollers.vmimport.errors import Refusal, describe
from kvcontrollers.vmimport.forklift import reports
from kvcontrollers.vmimport.forklift.scaffolding import Scaffolding
from kvcontrollers.vmimport.handoff import HandOff
from kvcontrollers.vmimport.rebinding import Rebinding
from kvcontrollers.vmimport.task import TaskController
from kvtest.api.syntax.times import format_time
from tests.known_defects.catalogue import defect

ONE_VM = "test_vm_import.py::test_one_vm_is_imported_with_a_single_copy"


@defect(ONE_VM)
def passing_objection_rejects_the_plan(replace):
    replace(reports, "will_pass", lambda objection: False)


@defect("test_vm_import.py::test_a_mistyped_id_is_reported_as_not_found")
def reason_for_a_wrong_id_depends_on_timing(replace):
    replace(reports, "rejection", lambda objections, vm_id: Refusal("PlanRejected", describe(objections)))


@defect(ONE_VM)
def resumed_hand_off_skips_the_rebinding(replace):
    replace(Rebinding, "_resume", lambda self, claim: None)


@defect(ONE_VM)
def finished_import_forgotten_with_its_status(replace):
    replace(HandOff, "_find_outputs", lambda self: None)


@defect(ONE_VM)
def outcome_announced_before_it_is_stored(replace):
    def conclude(self, task, status, reason):
        status.completed_at = format_time(self.clock.now())
        self.recorder.record(task, "Normal" if status.phase == "Succeeded" else "Warning", reason, status.message)
        self._store(task, status)

    replace(TaskController, "_conclude", conclude)


@defect("test_vm_import.py::test_a_task_waits_for_a_plan_name_that_another_task_holds")
def another_tasks_scaffolding_is_used(replace):
    replace(Scaffolding, "is_ours", lambda self, obj: True)


@defect("test_vm_import.py::test_deleting_a_task_mid_copy_stops_the_copy[Foreground]")
def copies_found_only_through_live_plans(replace):
    def look_at_the_plans(self):
        self._plan_uids = [plan.uid for plan in self._scaffolding.all(Plan)]

    replace(Cleanup, "_delete_plans", look_at_the_plans)
