from kvtest.api.core import Pod
from kvtest.api.kubevirt import MIGRATION_FINALIZER, Vmi
from kvtest.tables import NOW, Case, ago, delete, event, fail, patch, status, update
from tests.controllers.kubevirt_objects import aged, but, deleting, launcher, migrating, migration, target
from tests.controllers.migration.rows import expecting_a_create, guest, pending_target, ready_target, source, table

succeeded, failed = migration("Succeeded"), migration("Failed")
moved = migrating(guest, startTimestamp=ago(5), endTimestamp=NOW, completed=True)
not_moved = migrating(moved, failed=True)
RELEASED = update(failed, finalizers=None)


def released(of):
    return but(of, metadata={"finalizers": None})


def with_state_of(vmi, of):
    return but(of, status={"migrationState": vmi.status.migration_state.raw})


test_releasing = table.test(
    Case(
        "the outcome is copied from the VMI before the finalizer goes",
        given=[succeeded, moved, ready_target],
        writes=[status(succeeded, migration_state=moved.status.migration_state.raw), RELEASED],
    ),
    Case("and then nothing is left to do", given=[released(with_state_of(moved, succeeded)), moved, ready_target]),
    Case("a later migration's state is not copied", given=[succeeded, migrating(guest, of="later")], writes=[RELEASED]),
    Case(
        "others' finalizers stay",
        given=[but(deleting(failed), metadata={"finalizers": [MIGRATION_FINALIZER, "example.com/keep"]}), guest],
        writes=[update(failed, finalizers=["example.com/keep"])],
    ),
    Case("it waits for open expectations", given=[failed, guest], before=expecting_a_create, requeue=300),
    Case(
        "without a VMI there is nothing to wait for",
        given=[but(deleting(failed), metadata={"finalizers": [MIGRATION_FINALIZER, "example.com/keep"]})],
        before=expecting_a_create,
        writes=[update(failed, finalizers=["example.com/keep"])],
        requeue=300,
    ),
)

ENDED = {"failed": True, "completed": True, "endTimestamp": NOW, "failureReason": "Target pod is down"}
VMI_IS_TOLD = event("Warning FailedMigration", on=guest)

test_the_state_after_a_failure = table.test(
    Case(
        "is ended for the nodes",
        given=[failed, migrating(guest), target(guest, "Failed")],
        writes=[patch(guest, status={"migrationState": ENDED | {"startTimestamp": NOW}})],
        events=[VMI_IS_TOLD],
    ),
    Case(
        "keeps the time at which it started",
        given=[failed, migrating(guest, startTimestamp=ago(5))],
        writes=[patch(guest, status={"migrationState": ENDED})],
        events=[VMI_IS_TOLD],
    ),
    Case(
        "is ended even if the cache lacks the hand-off",
        given=[failed],
        cached=[guest],
        live=[migrating(guest, startTimestamp=ago(5))],
        writes=[patch(guest, status={"migrationState": ENDED})],
        events=[VMI_IS_TOLD],
    ),
    Case(
        "holds the finalizer until that works",
        given=[failed, migrating(guest)],
        faults=[fail("patch", Vmi)],
        events=[VMI_IS_TOLD],
        error=True,
    ),
    Case(
        "is left alone if the nodes have ended it",
        given=[with_state_of(not_moved, failed), not_moved],
        writes=[RELEASED],
    ),
    Case("or have completed it", given=[with_state_of(moved, failed), moved], writes=[RELEASED]),
)

TARGET_IS_DELETED = {
    "writes": [delete(ready_target)],
    "events": [event("Normal SuccessfulDelete", on=failed, message="move-target")],
    "requeue": 300,
}

test_the_target_after_a_failure = table.test(
    Case("is deleted before the finalizer goes", given=[failed, guest, source, ready_target], **TARGET_IS_DELETED),
    Case("even if the cache lacks it", given=[failed, guest, source], live=[pending_target], **TARGET_IS_DELETED),
    Case(
        "is reported if it cannot be deleted",
        given=[failed, guest, ready_target],
        faults=[fail("delete", Pod)],
        events=[event("Warning FailedDelete", on=failed)],
        error=True,
    ),
    Case("is not deleted twice", given=[failed, guest, deleting(ready_target)], writes=[RELEASED]),
    Case("stays if it has finished", given=[failed, guest, target(guest, "Failed")], writes=[RELEASED]),
    Case(
        "is the node's to stop after the hand-off",
        given=[with_state_of(not_moved, failed), not_moved, ready_target],
        writes=[RELEASED],
    ),
    Case(
        "stays if the guest runs in it",
        given=[failed, ready_target],
        cached=[guest],
        live=[but(migrating(guest, of="later"), status={"nodeName": "node02"})],
        writes=[RELEASED],
    ),
)

history = [aged(released(migration("Succeeded", name=f"aged-{age}")), age) for age in range(1, 8)]

test_history = table.test(
    Case("five ended migrations are kept", given=[*history[:5], guest, migration("Pending")]),
    Case("older ones are deleted", given=[*history, guest], writes=[delete(history[6]), delete(history[5])]),
    Case("those on their way out do not count", given=[*history[:5], deleting(failed), guest]),
    Case("nor do other VMIs'", given=[*history[:5], migration("Failed", of="neighbour"), guest]),
)

home = launcher(guest, name="home")
old_source, old_target = launcher(guest, "Succeeded", name="old-source"), target(guest, "Failed", name="old-target")
LAUNCHERS = [guest, home, old_source, old_target]


def history_after(**outcome):
    state = {"sourcePod": old_source.name, "targetPod": old_target.name} | outcome
    return [*history[:5], but(history[5], status={"migrationState": state})]


test_old_launchers = table.test(
    Case(
        "a success takes its source with it",
        given=[*history_after(completed=True), *LAUNCHERS],
        writes=[delete(old_source), delete(history[5])],
    ),
    Case(
        "a failure takes its target",
        given=[*history_after(completed=True, failed=True), *LAUNCHERS],
        writes=[delete(old_target), delete(history[5])],
    ),
    Case("an unknown outcome takes neither", given=[*history_after(), *LAUNCHERS], writes=[delete(history[5])]),
    Case("one that has gone is no error", given=[*history_after(failed=True), guest], writes=[delete(history[5])]),
    Case(
        "the one that holds the guest stays",
        given=[*history_after(completed=True, sourcePod=home.name), *LAUNCHERS],
        writes=[delete(history[5])],
    ),
    Case(
        "the migration stays until its launcher is deleted",
        given=[*history_after(completed=True), *LAUNCHERS],
        faults=[fail("delete", Pod)],
        error=True,
    ),
)
