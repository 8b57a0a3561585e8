from kvtest.api.kubevirt import KubeVirt, Vmi
from kvtest.runtime.expectations import LAPSE_SECONDS
from kvtest.tables import Case, ago, fail, refused, status
from tests.controllers.kubevirt_objects import but, deleting, migrating, migration
from tests.controllers.updater.rows import (
    CPU,
    MEMORY,
    aborted,
    elsewhere,
    expecting_a_create,
    guest,
    installation,
    is_free,
    outdated,
    table,
    update_migration,
)

COUNT = "/status/outdatedVirtualMachineInstanceWorkloads"
uncounted = installation(count=None)
eager = installation("LiveMigrate", "Evict", count=None)


def gauge_was_set_to(*readings):
    return lambda outcome: outcome.controller.gauge_readings == list(readings)


def counts(count, name, *given):
    writes = [status(uncounted, outdated_virtual_machine_instance_workloads=count)]
    return Case(name, given=[uncounted, *given], writes=writes, check=gauge_was_set_to(count))


test_who_is_counted = table.test(
    counts(0, "nobody"),
    counts(1, "a guest in an old launcher", outdated()),
    counts(2, "in any namespace", outdated(), elsewhere(outdated(name="neighbour"))),
    counts(1, "one that cannot migrate", outdated(migratable="False")),
    counts(1, "one that is migrating", migrating(outdated(), startTimestamp=ago(1))),
    counts(1, "one that has a migration", outdated(), migration()),
    counts(1, "one with the abort annotation, whose migration is left alone", aborted(outdated()), update_migration()),
    counts(0, "not one in the present launcher", guest()),
    counts(0, "not one whose launcher is unknown", guest(image="")),
    counts(0, "not one that is being deleted", deleting(outdated())),
    *(counts(0, f"not one that is {phase}", outdated(phase=phase)) for phase in ("Scheduled", "Succeeded", "Failed")),
    counts(1, "a CPU change", guest(CPU)),
    counts(1, "a CPU change of any status", guest(CPU | {"status": "False"})),
    counts(1, "a memory change", guest(MEMORY)),
    counts(1, "a change whose last move has ended", migrating(guest(CPU), startTimestamp=ago(9), endTimestamp=ago(0))),
    counts(1, "a change whose move starts in the future", migrating(guest(CPU), startTimestamp=ago(-9))),
    counts(0, "not a memory change that has failed", guest(MEMORY | {"status": "False"})),
    counts(0, "not a change that is on the move", migrating(guest(CPU), startTimestamp=ago(0))),
    counts(0, "nor if that ends in the future", migrating(guest(CPU), startTimestamp=ago(9), endTimestamp=ago(-9))),
    counts(0, "not a change with the abort annotation", aborted(guest(CPU))),
)


def sent(*operations):
    return lambda outcome: list(outcome.requests[0].body) == list(operations)


test_reporting = table.test(
    Case(
        "a first count is added, even zero",
        given=[uncounted],
        writes=[status(uncounted, outdated_virtual_machine_instance_workloads=0)],
        check=sent({"op": "add", "path": COUNT, "value": 0}),
    ),
    Case(
        "a new count replaces the one that was read",
        given=[installation(count=3), outdated()],
        writes=[status(uncounted, outdated_virtual_machine_instance_workloads=1)],
        check=sent({"op": "test", "path": COUNT, "value": 3}, {"op": "replace", "path": COUNT, "value": 1}),
    ),
    Case("the same count only sets the gauge", given=[installation(count=1), outdated()], check=gauge_was_set_to(1)),
    Case(
        "a count that has changed meanwhile is not overwritten",
        cached=[installation(count=3)],
        live=[installation(count=2)],
        writes=[refused(status(uncounted), 422)],
        error=True,
    ),
    Case(
        "a failure ends the sync before any action",
        given=[eager, outdated()],
        faults=[fail("patch", KubeVirt)],
        error=True,
    ),
)

test_when_nothing_at_all_is_done = table.test(
    Case("KubeVirt has gone", sync=eager, given=[outdated()], before=expecting_a_create, check=is_free),
    Case("it is not deployed", given=[but(eager, status={"phase": "Deploying"}), outdated()], check=gauge_was_set_to()),
    Case(
        "it is being upgraded",
        given=[but(eager, status={"targetDeploymentID": "b"}), outdated()],
        check=gauge_was_set_to(),
    ),
    Case(
        "a create is awaited",
        given=[eager, outdated()],
        before=expecting_a_create,
        requeue=LAPSE_SECONDS,
        check=gauge_was_set_to(),
    ),
)


def synced_earlier(seconds):
    def before(controller, key):
        controller.backlog.refresh(controller.clock.now() - seconds)

    return before


def then_the_guest_goes(controller, key):
    controller.backlog.refresh(controller.clock.now())
    [vmis] = (cache for cache in controller.watched if cache.kind is Vmi)
    vmis.forget(vmis.list()[0].key)


test_what_has_changed_since_the_last_sync = table.test(
    Case(
        "an outdated guest has gone",
        given=[installation(count=0), outdated()],
        before=then_the_guest_goes,
        requeue=5,
        check=gauge_was_set_to(0),
    ),
    Case(
        "a move that had yet to end has ended",
        given=[installation(count=1), migrating(guest(CPU), startTimestamp=ago(60), endTimestamp=ago(5))],
        before=synced_earlier(10),
        check=gauge_was_set_to(1),
    ),
)
