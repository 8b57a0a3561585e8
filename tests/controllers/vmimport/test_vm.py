"""One VM's way from its name to a finished copy."""

from kvcontrollers.api.forklift import Migration, Plan
from kvtest.tables import ANY, Case, create, fail, status, update
from tests.controllers.vmimport.rows import (
    AROUND,
    MAPS,
    MARKERS,
    NEW_CLAIM,
    PLAN_UID,
    READY,
    G,
    becomes,
    claim,
    data_volume,
    disk,
    entry,
    finding,
    instance,
    migration,
    network_map,
    owner,
    plan,
    provider,
    source,
    step,
    storage_map,
    table,
    task,
)

TASK, RUNNING = task(), task(phase="Transferring")
NAMED = task({"id": "vm-1", "name": "web"})


def fails(name, subject, around, reason, message=ANY):
    write = becomes(subject, "Failed", reason=reason, message=message)
    return Case(name, given=[subject, *AROUND, *around], writes=[write], events=["Warning ImportFailed"])


def reports(name, subject, around, phase, error=False, **fields):
    write = becomes(subject, phase, **fields)
    return Case(name, given=[subject, *AROUND, *around], writes=[write], requeue=20, error=error)


test_names = table.test(
    fails(
        "taken by a VMInstance",
        NAMED,
        [instance()],
        "OutputExists",
        'VMInstance "web" already exists, and is not from vm-1',
    ),
    fails("taken by a VMDisk", NAMED, [disk()], "OutputExists"),
    fails("taken by a claim", NAMED, [claim(NEW_CLAIM)], "OutputExists"),
    fails("taken by a DataVolume", NAMED, [data_volume(NEW_CLAIM)], "OutputExists"),
    fails(
        "taken by another VM of the task",
        NAMED,
        [instance(labels=MARKERS | {f"{G}/output-of.VMID": "vm-2"})],
        "OutputExists",
    ),
    fails("starts with a digit", task({"id": "vm-1", "name": "1st"}), [], "InvalidSpec"),
    fails("leaves no room for a disk's", task({"id": "vm-1", "name": "x" * 39}), [], "InvalidSpec"),
    Case(
        "is just short enough",
        given=[task({"id": "vm-1", "name": "x" * 38}), *AROUND],
        writes=[create(Plan)],
        requeue=20,
    ),
    Case(
        "is given twice",
        given=[twins := task({"id": "vm-1", "name": "web"}, {"id": "vm-2", "name": "web"}), *AROUND, plan()],
        writes=[
            status(
                twins,
                vms=[
                    entry("Validating", name="web"),
                    entry(
                        "Failed",
                        "vm-2",
                        name="web",
                        reason="InvalidSpec",
                        message='the name "web" is already given to vm-1',
                    ),
                ],
            )
        ],
        requeue=20,
    ),
)

PASSING = (
    "SourceProviderNotReady",
    "NetworkMapNotReady",
    "SourceProviderNotValid",
    "DestinationProviderNotValid",
    "NetworkMapRefNotValid",
    "StorageRefNotValid",
)
HARMLESS = (finding("VMStorageNotMapped"), finding("Hmm", "Warn"), finding("Once", status="False"))

test_plan = table.test(
    fails(
        "rejected",
        TASK,
        [
            plan(
                finding("VDDKInvalid", message="a"),
                finding("StorageMapNotReady"),
                finding("GuestToolsIssue", message="b"),
            )
        ],
        "PlanRejected",
        "VDDKInvalid: a; GuestToolsIssue: b",
    ),
    *[
        reports(f"{type} will pass", TASK, [plan(finding(type))], "Validating", message=f"{type}: so there")
        for type in PASSING
    ],
    Case("conditions that are no objection", given=[TASK, *AROUND, plan(*HARMLESS)], requeue=20),
    fails(
        "the Plan is rejected after its Migration was made, and before that began",
        TASK,
        [plan(finding("VMAlreadyExists")), migration(finding("PlanNotReady"))],
        "PlanRejected",
        "VMAlreadyExists: so there",
    ),
    fails(
        "Forklift cannot find the VM",
        TASK,
        [plan(finding("VMNotFound"))],
        "VMNotFound",
        'the source has no VM with the id "vm-1"',
    ),
    reports("belongs to another task", TASK, [plan(READY, owned_by="uid-of-another")], "Pending", message=ANY),
    reports(
        "is not made for another's Migration", TASK, [migration(owned_by="uid-of-another")], "Pending", message=ANY
    ),
    Case(
        "is ready, so its UID is stored and then it runs",
        given=[TASK, *AROUND, plan(READY)],
        writes=[
            update(TASK, annotations={f"{G}/plan-uids": PLAN_UID}),
            create(Migration, name="move-vm-1", spec={"plan": {"name": "move-vm-1"}}, owner_references=[owner()]),
            becomes(TASK, "Transferring"),
        ],
        requeue=20,
    ),
    Case(
        "does not run if its UID cannot be stored",
        given=[TASK, *AROUND, plan(READY)],
        faults=[fail("update", "VMImportTask")],
        writes=[becomes(TASK, "Validating", message="injected fault")],
        error=True,
        requeue=20,
    ),
    Case(
        "was deleted under its Migration",
        given=[RUNNING, *AROUND, migration()],
        writes=[create(Plan), update(RUNNING, annotations={f"{G}/plan-uids": ANY})],
        requeue=20,
    ),
)

BUSY = task("busy")

test_inventory_and_maps = table.test(
    fails(
        "an unknown id",
        task("unknown"),
        [plan(id="unknown")],
        "VMNotFound",
        'the source has no VM with the id "unknown"',
    ),
    reports(
        "an unknown provider is no verdict on the VM",
        task("forgotten"),
        [plan(id="forgotten")],
        "Validating",
        message="the inventory does not know the provider yet",
        error=True,
    ),
    Case(
        "the Provider is missing",
        given=[TASK, source(), *MAPS, plan()],
        writes=[becomes(TASK, "Validating", message=ANY)],
        error="vmimport-lab",
        requeue=20,
    ),
    Case(
        "new ids are appended once each, in order, and no network goes to the pod network",
        given=[BUSY, *AROUND, plan(READY, id="busy"), migration(finding("Failed", "Advisory"))],
        writes=[
            update(MAPS[0], spec={"map": network_map("net-1", "b", "a").spec["map"]}),
            update(MAPS[1], spec={"map": storage_map("store-1", "y", "x").spec["map"]}),
        ],
        requeue=20,
    ),
    Case(
        "only the map that lacks something is written",
        given=[TASK, source(), provider(), network_map("net-1"), empty := storage_map(), plan(READY)],
        writes=[update(empty, spec={"map": storage_map("store-1").spec["map"]})],
        requeue=20,
    ),
    reports(
        "no map is edited under a running Migration",
        BUSY,
        [plan(READY, id="busy"), migration()],
        "Validating",
        message="waiting for the running transfers to end",
    ),
)


def test_an_entry_that_names_its_source_counts_as_mapped(cluster):
    by_name = network_map()
    by_name.spec.map = [{"source": {"name": "net-1"}, "destination": {"type": "pod"}}]

    table.check(cluster, Case("by name", given=[TASK, source(), provider(), by_name, MAPS[1], plan()], requeue=20))


def progress(name, percent, *steps):
    return reports(
        name, task(recorded=True), [plan(), migration(pipeline=list(steps))], "Transferring", progress=percent
    )


CANCELED = finding("Canceled", "Advisory")

test_migration = table.test(
    progress(
        "the disk steps alone count", 33, step("Init", 1, 1), step("DiskTransfer", 1, 2), step("diskTransferV2v", 1, 4)
    ),
    progress("without one, all that have a total", 25, step("DiskTransfer", 5, 0), step("A", 1, 1), step("B", 0, 3)),
    progress("nothing to measure", None, step("Init", 0, 0)),
    progress("more than all", 100, step("DiskTransfer", 9, 4)),
    progress("less than nothing", None, step("DiskTransfer", -9, 4)),
    fails(
        "an error outranks Completed",
        RUNNING,
        [plan(), migration(phase="Completed", error={"phase": "CopyDisks", "reasons": ["a", "b"]})],
        "TransferFailed",
        "a; b",
    ),
    fails("failed with no reason", RUNNING, [plan(), migration(phase="Failed")], "TransferFailed"),
    fails(
        "cancelled by Forklift",
        RUNNING,
        [plan(), migration(CANCELED, phase="CopyDisks")],
        "TransferFailed",
        "the transfer was canceled",
    ),
    fails(
        "cancelled by a user",
        RUNNING,
        [plan(), migration(phase="Completed", conditions=[CANCELED])],
        "TransferFailed",
        "the transfer was canceled",
    ),
    Case(
        "once it exists, neither the Plan's conditions nor the inventory are consulted",
        given=[RUNNING, *AROUND, plan(finding("VMNotFound")), migration()],
        requeue=20,
        check=lambda outcome: outcome.controller.asked == [],
    ),
)


def test_no_datastore_is_mapped_once_the_class_has_been_wiped_from_the_map(cluster):
    def wipe():
        cluster.patch(MAPS[1], {"metadata": {"annotations": None}})

    row = Case(
        "wiped during the pass",
        given=[BUSY, *AROUND, plan(id="busy")],
        faults=[lambda faults: faults.before("get", Plan, wipe)],
        writes=[becomes(BUSY, "Validating", message=ANY)],
        error="has no annotation",
        requeue=20,
    )

    table.check(cluster, row)
