"""A class that is deleted after it was chosen."""

from kvtest.tables import Case, update
from tests.controllers.vmimport.rows import (
    AROUND,
    PLAN_UID,
    READY,
    becomes,
    data_volume,
    finding,
    migration,
    network_map,
    plan,
    provider,
    source,
    storage_class,
    storage_map,
    table,
    task,
)

VALIDATING, TRANSFERRING = task(), task(phase="Transferring")
HELD_BACK = plan(finding("StorageMapNotReady"))
GONE = 'storage class "fast" was deleted before the disks had been copied'
REJECTED = storage_map("store-1")
REJECTED.status.conditions = [finding("DestinationStorageNotValid")]
NOTICED = [source(), provider(), network_map("net-1"), REJECTED, HELD_BACK]
GIVEN_UP = {"id": "vm-2", "phase": "Failed", "reason": "StorageClassDeleted"}
SIBLINGS = task("vm-1", "vm-2", entries=[{"id": "vm-1", "phase": "Validating"}, GIVEN_UP])


def copy(phase):
    made = data_volume("old", {"plan": PLAN_UID})
    made.status.phase = phase
    return made


def fails(name, subject, *around):
    outcome = becomes(subject, "Failed", reason="StorageClassDeleted", message=GONE)
    return Case(name, given=[subject, *around], writes=[outcome], events=["Warning ImportFailed"])


def goes_on(name, *around):
    return Case(name, given=[TRANSFERRING, *around], requeue=20)


test_deleted_class = table.test(
    fails("Forklift holds the Plan back", VALIDATING, *NOTICED),
    fails("Forklift holds the Migration back", TRANSFERRING, *NOTICED, migration()),
    fails("Forklift has not noticed", TRANSFERRING, *AROUND, plan(READY), migration(), copy("Pending")),
    goes_on(
        "the copy has its volume, and Forklift runs on", *AROUND, plan(READY), migration(), copy("ImportInProgress")
    ),
    goes_on("the class is back, and Forklift has yet to see it", *NOTICED, migration(), storage_class()),
    Case(
        "a Migration that was given up holds up no change to a map",
        given=[SIBLINGS, source(), provider(), network_map("net-1"), storage_map(), plan(), migration(id="vm-2")],
        writes=[update(storage_map(), spec={"map": [{"source": {"id": "store-1"}}]})],
        requeue=20,
    ),
)
