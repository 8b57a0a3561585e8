from kvcontrollers.evacuation import EvacuationController
from kvtest.api.kubevirt import Annotation, Migration
from kvtest.runtime.expectations import LAPSE_SECONDS
from kvtest.tables import Case, Table, added, ago, create, deleted, event, fail, updated
from tests.controllers.kubevirt_objects import (
    annotated,
    but,
    deleting,
    kubevirt,
    launcher,
    migrating,
    migration,
    target,
    vmi,
)

table = Table(EvacuationController, crds="kubevirt")


def marked(name="guest", *, phase="Running", node="node01", mark="node01", strategy="LiveMigrate", migratable="True"):
    conditions = [{"type": "LiveMigratable", "status": migratable}]
    made = vmi(phase, name=name, node=node, evacuation_node_name=mark, conditions=conditions)
    return but(made, spec={"evictionStrategy": strategy})


def an_evacuation(of="guest"):
    annotations = {Annotation.EVACUATION: "node01"}
    return create(Migration, generate_name="kubevirt-evacuation-", annotations=annotations, spec={"vmiName": of})


def moves(name, *given):
    created = event("Normal SuccessfulCreate", on=guest, message="Created Migration kubevirt-evacuation-")
    return Case(name, given=given, sync="node01", writes=[an_evacuation()], events=[created], check=is_waiting)


def stays(name, *given):
    return Case(name, given=given, sync="node01")


def expecting_a_create(controller, key):
    controller.expectations.expect_create(key)


def is_waiting(outcome):
    return outcome.controller.expectations.hold_back(outcome.key)


guest = marked()
source = launcher(guest)

test_who_is_evacuated = table.test(
    moves("a marked guest", guest, source),
    moves("one that migrates if possible", marked(strategy="LiveMigrateIfPossible")),
    moves("one that takes the cluster's strategy", marked(strategy=None), kubevirt(evictionStrategy="LiveMigrate")),
    moves(
        "one whose last attempt has failed and is cleared up",
        migrating(guest, startTimestamp=ago(9), endTimestamp=ago(1), failed=True),
        migration("Failed"),
        source,
        target(guest, "Failed"),
    ),
    stays("not one without a mark", marked(mark="")),
    stays("not one whose mark names a node that it has left", marked(node="node02")),
    stays("not one on another node", marked(node="node02", mark="node02")),
    stays("not an external one", marked(strategy="External")),
    stays("not one with no strategy", marked(strategy=None)),
    stays("not one that cannot migrate", marked(migratable="False")),
    stays("not one that does not run yet", marked(phase="Scheduled")),
    stays("not one that has ended", marked(phase="Failed")),
    stays("not one that is being deleted", deleting(guest)),
    stays("not one that is migrating", migrating(guest, startTimestamp=ago(1))),
    stays("not one that has a migration already", guest, migration()),
    stays("not one that still has two launchers", guest, source, target(guest), migration("Failed")),
    Case(
        "not one that has left, unknown to the cache", cached=[guest], live=[marked(node="b", mark="")], sync="node01"
    ),
    Case("not one that has gone, unknown to the cache", cached=[guest], sync="node01"),
    Case(
        "none while a create is awaited", given=[guest], sync="node01", before=expecting_a_create, requeue=LAPSE_SECONDS
    ),
    Case(
        "one failure does not hold up the others",
        given=[guest, marked("neighbour")],
        sync="node01",
        faults=[fail("create", Migration)],
        writes=[an_evacuation("neighbour")],
        events=[
            event("Warning FailedCreate", on=guest, message="Error creating a Migration: "),
            "Normal SuccessfulCreate",
        ],
        error=True,
    ),
)

test_waking = table.test(
    Case("a guest is marked", given=[marked(mark="")], when=updated(guest), queues=["node01"]),
    Case("a marked guest is resynced", given=[guest], when=updated(guest), queues=["node01"]),
    Case("its migration fails", given=[guest, migration()], when=updated(migration("Failed")), queues=["node01"]),
    Case("its migration vanishes", given=[guest], when=deleted(migration(), tombstone=True), queues=["node01"]),
    Case("its old target goes", given=[guest, source], when=deleted(target(guest), tombstone=True), queues=["node01"]),
    Case("not the progress of its migration", given=[guest, migration()], when=updated(migration("Running"))),
    Case("not a guest without a mark", when=added(marked(mark=""))),
    Case("not the pod of a guest that has gone", when=deleted(source)),
)

test_expectations = table.test(
    Case(
        "an evacuation of this node meets the create",
        sync="node01",
        before=expecting_a_create,
        when=added(annotated(migration(), {Annotation.EVACUATION: "node01"})),
        queues=["node01"],
        check=lambda outcome: not is_waiting(outcome),
    ),
    Case(
        "an evacuation of another node does not",
        sync="node01",
        before=expecting_a_create,
        when=added(annotated(migration(), {Annotation.EVACUATION: "node02"})),
        queues=["node02"],
        check=is_waiting,
    ),
    Case(
        "nor does any other migration",
        sync="node01",
        before=expecting_a_create,
        when=added(migration()),
        check=is_waiting,
    ),
)
