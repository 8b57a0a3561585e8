from kvtest.api.kubevirt import Label, Migration, Vmi
from kvtest.runtime import Forbidden, Invalid, Retry
from kvtest.tables import NOW, Case, delete, event, fail, patch, refused, status
from tests.controllers.kubevirt_objects import (
    aged,
    but,
    container_status,
    deleting,
    labelled,
    migrating,
    migration,
    target,
    vmi,
    with_containers,
)
from tests.controllers.migration.rows import expecting_a_create, guest, pending_target, ready_target, source, table

move = migration()
handed_off = migrating(guest)
prepared = migrating(guest, targetNodeAddress="10.0.0.2")
started = migrating(prepared, startTimestamp=NOW)
completed = migrating(started, endTimestamp=NOW, completed=True)
moved_before = migrating(completed, of="earlier", targetNode="node01")


def moves(name, phase, given, *, to, **more):
    return Case(name, given=[migration(phase), *given], writes=[status(move, phase=to)], **more)


def stays(name, phase, given, **more):
    return Case(name, given=[migration(phase), *given], **more)


def fails(name, phase, given, *, saying, **more):
    events = [event("Warning FailedMigration", on=move, message=saying)]
    return moves(name, phase, given, to="Failed", events=events, **more)


test_advancing = table.test(
    Case(
        "a new migration is pending, and the time is recorded",
        given=[move, guest, source],
        writes=[
            status(
                move,
                phase="Pending",
                phase_transition_timestamps=[{"phase": "Pending", "phaseTransitionTimestamp": NOW}],
            )
        ],
    ),
    moves("a target makes it Scheduling", "Pending", [guest, ready_target], to="Scheduling"),
    moves(
        "even while expectations are open",
        "Pending",
        [guest, ready_target],
        to="Scheduling",
        before=expecting_a_create,
        requeue=300,
    ),
    moves("a ready target makes it Scheduled", "Scheduling", [guest, ready_target], to="Scheduled"),
    stays("one without container statuses does not", "Scheduling", [guest, with_containers(ready_target)]),
    moves(
        "of several targets the oldest counts",
        "Scheduling",
        [guest, target(guest, "Failed", name="a-younger-one"), aged(ready_target, 5)],
        to="Scheduled",
    ),
    moves("the hand-off makes it PreparingTarget", "Scheduled", [handed_off, ready_target], to="PreparingTarget"),
    stays("it waits for the target's address", "PreparingTarget", [handed_off, ready_target]),
    moves("which makes it TargetReady", "PreparingTarget", [prepared, ready_target], to="TargetReady"),
    stays("it waits for the transfer to start", "TargetReady", [prepared, ready_target]),
    moves("which makes it Running", "TargetReady", [started, ready_target], to="Running"),
    stays("it waits for the transfer to complete", "Running", [migrating(started, endTimestamp=NOW), ready_target]),
    moves(
        "which makes it Succeeded",
        "Running",
        [completed, ready_target],
        to="Succeeded",
        events=[event("Normal SuccessfulMigration", on=move, message="Source node reported migration succeeded")],
    ),
    moves(
        "it skips no phase, however fast the nodes are", "Scheduled", [completed, ready_target], to="PreparingTarget"
    ),
    moves(
        "it advances even if its action fails",
        "Scheduling",
        [migrating(guest, of="other"), ready_target, migration("Running", name="other")],
        to="Scheduled",
        error=Retry,
    ),
    stays(
        "if both fail, the status write's error is the one returned",
        "Scheduling",
        [migrating(guest, of="other"), ready_target, migration("Running", name="other")],
        faults=[fail("update", Migration, code=403)],
        error=Forbidden,
    ),
)

scheduled = migration("Scheduled")
TO_NODE02 = {Label.MIGRATION_TARGET_NODE: "node02"}
NEW_STATE = handed_off.status.migration_state.raw
HANDED_OVER = event("Normal SuccessfulHandOver", on=move, message="ready for preparation by virt-handler")

test_the_hand_off = table.test(
    Case(
        "tells both nodes through the VMI",
        given=[scheduled, guest, source, ready_target],
        writes=[patch(guest, labels=TO_NODE02, status={"migrationState": NEW_STATE})],
        events=[HANDED_OVER],
    ),
    Case(
        "is not made on a cache that still has an earlier migration's label",
        given=[scheduled, source, ready_target],
        cached=[but(guest, metadata={"labels": TO_NODE02})],
        live=[guest],
        writes=[refused(patch(guest), 422)],
        events=["Warning FailedHandOver"],
        error=True,
    ),
    Case(
        "copes with a VMI that has no labels",
        given=[scheduled, but(guest, metadata={"labels": None}), source, ready_target],
        writes=[patch(guest, labels=TO_NODE02, status={"migrationState": NEW_STATE})],
        events=[HANDED_OVER],
    ),
    Case(
        "discards an earlier migration's state, and does not advance on it",
        given=[scheduled, moved_before, source, ready_target],
        writes=[
            patch(
                guest,
                labels=TO_NODE02,
                status={"migrationState": dict.fromkeys(moved_before.status.migration_state) | NEW_STATE},
            )
        ],
        events=[HANDED_OVER],
    ),
    Case(
        "is reported if it fails, and the migration stays",
        given=[scheduled, moved_before, source, ready_target],
        faults=[fail("patch", Vmi)],
        events=[
            event("Warning FailedHandOver", on=move, message="Failed to set MigrationStat in VMI status. :injected")
        ],
        error=True,
    ),
    moves("is not made twice", "Scheduled", [prepared, source, ready_target], to="PreparingTarget"),
    Case(
        "not even from a stale cache",
        given=[scheduled, source, ready_target],
        cached=[guest],
        live=[prepared],
        writes=[refused(patch(guest), 422)],
        events=["Warning FailedHandOver"],
        error=Invalid,
    ),
    Case(
        "never reaches a later VMI of the same name",
        given=[scheduled, source, ready_target],
        cached=[guest],
        live=[vmi("Running", uid="uid-of-successor", node="node01")],
        writes=[refused(patch(guest), 422)],
        events=["Warning FailedHandOver"],
        error=Invalid,
    ),
    stays("is not made to a target that is being deleted", "Scheduled", [guest, source, deleting(ready_target)]),
    stays(
        "nor to one whose compute has died",
        "Scheduled",
        [guest, source, with_containers(ready_target, container_status("compute", "terminated"))],
    ),
    stays("nor for a VMI that is being deleted", "Scheduled", [deleting(guest), source, ready_target]),
)

test_failing = table.test(
    fails(
        "another migration is in progress",
        "",
        [migrating(guest, of="other"), migration("Running", name="other")],
        saying="VMI is not eligible for migration because another migration job is in progress.",
        error=Retry,
    ),
    fails(
        "the VMI has shut down",
        "Scheduled",
        [but(guest, status={"phase": "Succeeded"}), ready_target],
        saying="Migration failed vmi shutdown during migration.",
    ),
    fails(
        "the target has died",
        "Scheduling",
        [guest, target(guest, "Failed")],
        saying="Migration failed because target pod shutdown during migration",
    ),
    fails(
        "the target has gone", "Scheduling", [guest], saying="Migration target pod was removed during active migration."
    ),
    fails(
        "the target was made for an earlier VMI of the same name",
        "Scheduling",
        [guest, labelled(pending_target, {Label.CREATED_BY: "uid-of-predecessor"})],
        saying="target pod was removed",
    ),
    fails(
        "the state was cleared",
        "PreparingTarget",
        [guest, ready_target],
        saying="VMI's migration state was cleared during the active migration.",
    ),
    fails(
        "the state was taken over",
        "Running",
        [migrating(completed, of="other"), ready_target],
        saying="VMI's migration state was taken over by another migration job during active migration.",
    ),
    fails(
        "the source reports a failure, which also completes the state",
        "Running",
        [migrating(completed, failed=True), ready_target],
        saying="source node reported migration failed",
    ),
    moves(
        "an earlier migration's failure is not its own",
        "",
        [migrating(moved_before, of="x", failed=True)],
        to="Pending",
    ),
)

test_stale_caches_fail_nothing = table.test(
    stays("the VMI has yet to arrive", "", [], live=[guest], error=Retry),
    stays(
        "its predecessor has yet to go",
        "",
        [],
        cached=[vmi("Failed", uid="uid-of-predecessor")],
        live=[guest],
        error=Retry,
    ),
    stays("the target has yet to arrive", "Scheduling", [guest], live=[pending_target], error=Retry),
    stays("the hand-off has yet to arrive", "Running", [ready_target], cached=[guest], live=[started], error=Retry),
)

test_without_a_vmi = table.test(
    *(
        Case(f"a {phase or 'new'} migration is deleted", given=[migration(phase)], writes=[delete(move)])
        for phase in ("", "Running", "Succeeded")
    ),
    Case("so is one that names none", given=[migration(of="")], writes=[delete(move)]),
    Case("unless the server cannot confirm it", given=[move], faults=[fail("get", Vmi)], error=True),
    Case(
        "once deleting, it fails",
        given=[deleting(migration("Running"))],
        writes=[status(move, phase="Failed")],
        events=[event("Warning FailedMigration", message="Migration failed because vmi does not exist.")],
    ),
)

ABORTING = [{"type": "migrationAbortRequested", "status": "True"}]
CANCELLED = {
    "writes": [status(move, phase="Failed", conditions=ABORTING)],
    "events": [event("Warning FailedMigration", on=move, message="Migration failed due to being canceled")],
}
aborting = but(deleting(migration("Running")), status={"conditions": ABORTING})

test_cancelling = table.test(
    Case(
        "a pending migration fails without a target", given=[deleting(migration("Pending")), guest, source], **CANCELLED
    ),
    Case("a scheduled one without a hand-off", given=[deleting(scheduled), guest, source, ready_target], **CANCELLED),
    Case(
        "unless the cache merely lacks the hand-off",
        given=[deleting(scheduled), source, ready_target],
        cached=[guest],
        live=[handed_off],
        error=Retry,
    ),
    Case(
        "after the hand-off it goes on, marked as aborting",
        given=[deleting(scheduled), handed_off, ready_target],
        writes=[status(move, phase="PreparingTarget", conditions=ABORTING)],
    ),
    Case(
        "once the transfer runs, the source is asked to stop",
        given=[deleting(migration("Running")), started, ready_target],
        writes=[patch(guest, status={"migrationState": {"abortRequested": True}}), status(move, conditions=ABORTING)],
        events=[event("Normal SuccessfulAbortMigration", on=move, message="ready to be canceled by virt-handler")],
    ),
    Case("it is asked once", given=[aborting, migrating(started, abortRequested=True), ready_target]),
    Case("and not after the transfer has ended", given=[aborting, migrating(started, endTimestamp=NOW), ready_target]),
    Case(
        "a later migration is never aborted in its place",
        given=[aborting, ready_target],
        cached=[started],
        live=[migrating(started, of="later")],
        writes=[refused(patch(guest), 422)],
        events=[event("Warning FailedAbortMigration", on=move)],
        error=Invalid,
    ),
    Case(
        "it may succeed all the same",
        given=[aborting, migrating(completed, abortRequested=True), ready_target],
        writes=[status(move, phase="Succeeded")],
        events=["Normal SuccessfulMigration"],
    ),
    Case(
        "a VMI's shutdown is reported rather than the cancellation",
        given=[deleting(migration("Pending")), but(guest, status={"phase": "Failed"})],
        writes=[status(move, phase="Failed")],
        events=[event("Warning FailedMigration", message="vmi shutdown")],
    ),
)
