"""What deleting a task stops, and what it spares."""

from kvcontrollers.api.cdi import DataVolume
from kvcontrollers.api.forklift import Plan
from kvcontrollers.vmimport import VMImportTask
from kvtest.api.kubevirt import VirtualMachine
from kvtest.tables import NOW, Case, delete, fail, update
from tests.controllers.vmimport.rows import FINALIZER, PLAN_UID, data_volume, new_task, plan, scaffold_vm, table, task

OTHERS = "example.com/other"
TASK = task(phase="Transferring", deletionTimestamp=NOW, finalizers=(FINALIZER, OTHERS))
RELEASE = update(TASK, finalizers=[OTHERS])
FIRST, SECOND = (data_volume(name, {"plan": PLAN_UID}) for name in ("old", "older"))

test_deletion = table.test(
    Case("without our finalizer", given=[task(deletionTimestamp=NOW, finalizers=[OTHERS]), plan(), FIRST]),
    Case(
        "before anything was made",
        given=[new_task(deletionTimestamp=NOW, finalizers=(FINALIZER, OTHERS))],
        writes=[RELEASE],
    ),
    Case(
        "the Plan goes first, then its copies and no others",
        given=[TASK, plan(), FIRST, SECOND, data_volume("theirs", {"plan": "another"})],
        writes=[delete(plan()), delete(FIRST), delete(SECOND), RELEASE],
    ),
    Case("the Plan was collected already", given=[TASK, FIRST], writes=[delete(FIRST), RELEASE]),
    Case(
        "another owner's Plan is left, with its copies",
        given=[task(deletionTimestamp=NOW, finalizers=(FINALIZER, OTHERS)), plan(owned_by="uid-of-another"), FIRST],
        writes=[RELEASE],
    ),
    Case(
        "a disk of a scaffold VM is spared",
        given=[TASK, scaffold_vm(), FIRST, SECOND],
        writes=[delete(SECOND), RELEASE],
    ),
    Case(
        "a failed delete is passed over, and tried again",
        given=[TASK, FIRST, SECOND],
        faults=[fail("delete", DataVolume)],
        writes=[delete(SECOND), delete(FIRST), RELEASE],
    ),
    Case(
        "calls that keep failing never hold the task",
        given=[TASK, plan(), FIRST],
        faults=[fail("delete", Plan, times=None), fail("delete", DataVolume, times=None)],
        writes=[RELEASE],
    ),
    Case(
        "nothing is swept while it is unknown what to spare",
        given=[TASK, FIRST],
        faults=[fail("list", VirtualMachine, times=None)],
        writes=[RELEASE],
    ),
    Case(
        "a conflict on the release is left to the next pass",
        given=[TASK],
        faults=[fail("update", VMImportTask, code=409)],
    ),
)
