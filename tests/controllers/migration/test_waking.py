from kvtest.api.kubevirt import Label
from kvtest.tables import Case, added, deleted, updated
from tests.controllers.kubevirt_objects import but, deleting, labelled, migration, target, vmi
from tests.controllers.migration.rows import expecting_a_create, guest, pending_target, ready_target, source, table

move = migration("Scheduling")
earlier = migration("Failed", name="earlier")
unrelated = migration("Pending", name="unrelated", of="neighbour")


def expecting_the_delete(controller, key):
    [pod] = controller.observer.pods.list()
    controller.expectations.expect_delete(key, pod)


def is_waiting(outcome):
    return outcome.controller.expectations.hold_back(outcome.key)


def is_free(outcome):
    return not is_waiting(outcome)


test_what_wakes_a_migration = table.test(
    Case("it is added", when=added(move), queues=[move]),
    Case("it is resynced", given=[move], when=updated(move), queues=[move]),
    Case("it is deleted", when=deleted(move), queues=[move]),
    Case("its deletion was missed", when=deleted(move, tombstone=True), queues=[move]),
    Case("its VMI is added", given=[move, earlier, unrelated], when=added(guest), queues=[move, earlier]),
    Case("its VMI is being deleted", given=[move, guest], when=updated(deleting(guest)), queues=[move]),
    Case("its VMI's deletion was missed", given=[move], when=deleted(guest, tombstone=True), queues=[move]),
    Case("not a resync of its VMI", given=[move, guest], when=updated(guest)),
    Case("not a namesake elsewhere", given=[move], when=added(but(vmi(), metadata={"namespace": "elsewhere"}))),
    Case("its target changes", given=[move, pending_target], when=updated(ready_target), queues=[move]),
    Case("not a resync of its target", given=[move, ready_target], when=updated(ready_target)),
    Case("not the source", given=[move], when=added(source)),
    Case(
        "not the target of an earlier migration of its name",
        given=[move],
        when=added(labelled(ready_target, {Label.MIGRATION_UID: "another-uid"})),
    ),
    Case(
        "a relabelled pod wakes both its migrations",
        given=[move, earlier, ready_target],
        when=updated(target(guest, of="earlier", name=ready_target.name)),
        queues=[move, earlier],
    ),
)

test_expectations = table.test(
    Case(
        "a new target meets its create",
        given=[move],
        before=expecting_a_create,
        when=added(pending_target),
        queues=[move],
        check=is_free,
    ),
    *(
        Case(
            f"a delete is met when {name}",
            given=[move, pending_target],
            before=expecting_the_delete,
            when=change,
            queues=[move],
            check=is_free,
        )
        for name, change in {
            "the target goes": deleted(pending_target),
            "it went unseen": deleted(pending_target, tombstone=True),
            "it starts to terminate": updated(deleting(pending_target)),
            "it terminates under other labels": updated(deleting(labelled(pending_target, {Label.MIGRATION_UID: "x"}))),
        }.items()
    ),
    Case(
        "but not by any other change",
        given=[move, pending_target],
        before=expecting_the_delete,
        when=updated(ready_target),
        queues=[move],
        check=is_waiting,
    ),
    Case(
        "while one is open there is no action, and the key comes round when it lapses",
        given=[migration("Pending"), guest, source],
        before=expecting_a_create,
        requeue=300,
    ),
    Case("a vanished migration's are dropped", sync=move, before=expecting_a_create, check=is_free),
)
