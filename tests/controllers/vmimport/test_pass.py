"""What a pass decides about the task as a whole."""

import pytest

from kvcontrollers.api.forklift import NetworkMap, Plan, StorageMap
from kvcontrollers.vmimport import Settings, TaskController, VMImportTask, names
from kvcontrollers.vmimport.storage_class import choose_class
from kvtest.runtime import Conflict
from kvtest.tables import ANY, NOW, Case, Table, added, create, event, fail, refused, status, update, updated
from tests.controllers.vmimport.rows import (
    AROUND,
    FINALIZER,
    MANAGED,
    MAPS,
    MARKERS,
    PROVIDERS,
    READY,
    VALIDATED,
    G,
    becomes,
    condition,
    entry,
    instance,
    migration,
    network_map,
    new_task,
    owner,
    plan,
    provider,
    source,
    storage_class,
    storage_map,
    table,
    task,
)

NEW, RUNNING = new_task(), task(phase="Transferring")
BARE = new_task(finalizers=())
UNCLASSED = new_task(storage_class="")
DEFAULT = {"storageclass.kubernetes.io/is-default-class": "true"}
DOWN = source(False, "ConnectionFailed", "no route")
DOWN_MESSAGE = 'VMImportSource "lab" is not ready: ConnectionFailed: no route'


def held(subject, reason, message, **more):
    conditions = [condition("Validated", False, reason, message)]
    return status(subject, phase="Pending", message=message, observed_generation=1, conditions=conditions, **more)


def aborted(subject, reason, message):
    conditions = [condition("Validated", False, reason, message)]
    return status(subject, phase="Failed", message=message, completed_at=NOW, conditions=conditions)


def refusal_row(name, subject, around, reason, message):
    writes, events = [aborted(subject, reason, message)], [event(f"Warning {reason}", message=message)]
    return Case(name, given=[subject, source(), *around], writes=writes, events=events)


def started(subject):
    return status(subject, phase="Validating", started_at=NOW, conditions=[VALIDATED], vms=[entry("Validating")])


def starts_on(subject, storage_class):
    pinned = create(StorageMap, annotations={f"{G}/storage-class": storage_class})
    return [create(NetworkMap), pinned, create(Plan), started(subject)]


def without_spec():
    return VMImportTask(metadata={"name": "move", "finalizers": [FINALIZER]})


test_waking = table.test(
    Case("a task wakes itself", when=added(NEW), queues=[NEW]),
    Case("so does its own status write", given=[NEW], when=updated(RUNNING), queues=[NEW]),
    Case("a source wakes no task", given=[NEW], when=added(source())),
    Case("a task that has gone", sync=NEW),
)

test_finalizer = table.test(
    Case(
        "is added first, and the pass goes on",
        given=[BARE],
        writes=[update(BARE, finalizers=[FINALIZER]), held(BARE, "SourceNotReady", ANY)],
        requeue=30,
    ),
    Case(
        "is added even to a task that has ended",
        given=[ended := task(phase="Succeeded", finalizers=())],
        writes=[update(ended, finalizers=[FINALIZER])],
    ),
    Case("a conflict is retried", given=[BARE], faults=[fail("update", VMImportTask, code=409)], error=Conflict),
    Case("a task that has ended recreates nothing", given=[task(phase="Failed"), source(), storage_class()]),
)

test_source = table.test(
    Case(
        "missing",
        given=[NEW],
        writes=[held(NEW, "SourceNotReady", 'VMImportSource "lab" does not exist')],
        requeue=30,
    ),
    Case(
        "not yet judged",
        given=[NEW, source(None)],
        writes=[held(NEW, "SourceNotReady", 'VMImportSource "lab" is not ready')],
        requeue=30,
    ),
    Case("not ready", given=[NEW, DOWN], writes=[held(NEW, "SourceNotReady", DOWN_MESSAGE)], requeue=30),
    Case(
        "a task with no spec",
        given=[without_spec()],
        writes=[held(without_spec(), "SourceNotReady", "spec.sourceRef.name is empty")],
        requeue=30,
    ),
    Case("a conflict on the hold is ignored", given=[NEW], faults=[fail("update", VMImportTask, code=409)], requeue=30),
    Case(
        "lost before any transfer, so the VMs are left as they are",
        given=[task(), DOWN, *MAPS, plan()],
        writes=[held(task(), "SourceNotReady", DOWN_MESSAGE)],
        requeue=30,
    ),
    Case(
        "lost mid-import, so only the VMs without a transfer wait",
        given=[both := task("vm-1", "vm-2", recorded=True), DOWN, *MAPS, plan(), migration(), plan(READY, id="vm-2")],
        writes=[
            status(
                both,
                phase="Transferring",
                message=DOWN_MESSAGE,
                conditions=[condition("Validated", False, "SourceNotReady", DOWN_MESSAGE)],
                vms=[entry("Transferring"), entry("Pending", "vm-2", reason="SourceNotReady", message=DOWN_MESSAGE)],
            )
        ],
        requeue=20,
    ),
    Case(
        "deleted, which does not stop the hand-off",
        given=[RUNNING, *MAPS, plan(), migration(phase="Completed"), instance(labels=MARKERS)],
        writes=[
            status(
                RUNNING,
                phase="Succeeded",
                message=ANY,
                completed_at=NOW,
                conditions=[condition("Validated", False, "SourceNotReady")],
                vms=[entry("Succeeded", progress=100, vmInstance="web")],
            )
        ],
        events=["Normal Imported"],
    ),
)


def test_a_cache_that_is_behind_cannot_take_back_a_validation(cluster):
    given = [RUNNING, *MAPS, plan(), migration(phase="Completed"), instance(labels=MARKERS)]
    done = status(RUNNING, phase="Succeeded", message=ANY, completed_at=NOW, vms=ANY)

    case = Case("stale source", given=given, cached=[DOWN], live=[source()], writes=[done], events=["Normal Imported"])
    table.check(cluster, case)


def test_recovery_clears_every_trace_of_the_wait(cluster):
    waiting = task(phase="Pending", entries=[{"id": "vm-1", "phase": "Pending", "reason": "SourceNotReady"}])
    waiting.status.report("Validated", False, "SourceNotReady", "down", 0)
    waiting.status.message = "down"
    valid = VALIDATED | {"lastTransitionTime": NOW}
    write = status(waiting, phase="Validating", message=None, conditions=[valid], vms=[entry("Validating")])

    table.check(cluster, Case("recovery", given=[waiting, *AROUND, plan()], writes=[write], requeue=20))


LATE = "WaitForFirstConsumer"
ADVICE = "binds WaitForFirstConsumer; create a new task whose spec.storageClass names an Immediate class"
NOT_IMMEDIATE = "StorageClassNotImmediate"

test_storage_class = table.test(
    refusal_row(
        "none, and no default",
        UNCLASSED,
        [storage_class()],
        NOT_IMMEDIATE,
        "spec.storageClass is not set, and the cluster has no default storage class",
    ),
    refusal_row("missing", NEW, [], NOT_IMMEDIATE, 'storage class "fast", from spec.storageClass, does not exist'),
    refusal_row(
        "waits for a consumer",
        NEW,
        [storage_class(mode=LATE)],
        NOT_IMMEDIATE,
        f'storage class "fast", from spec.storageClass, {ADVICE}',
    ),
    refusal_row(
        "the default waits for a consumer",
        UNCLASSED,
        [storage_class(mode=LATE, annotations=DEFAULT)],
        NOT_IMMEDIATE,
        f'storage class "fast", the cluster\'s default, {ADVICE}',
    ),
    Case(
        "an abort that is not stored is not announced",
        cached=[NEW],
        live=[RUNNING],
        given=[source()],
        sync=NEW,
        writes=[refused(status(NEW), 409)],
    ),
    Case(
        "the default, marked in the old way",
        given=[
            UNCLASSED,
            source(),
            storage_class("old", annotations={"storageclass.beta.kubernetes.io/is-default-class": "true"}),
        ],
        writes=starts_on(UNCLASSED, "old"),
        requeue=20,
    ),
    Case(
        "once chosen, it is not looked up again",
        given=[
            task(phase="Transferring", storage_class=""),
            *AROUND,
            storage_class("other", annotations=DEFAULT),
            plan(),
            migration(),
        ],
        requeue=20,
    ),
    Case(
        "a StorageMap that has lost the choice gets it back",
        given=[task(), source(), storage_class(), provider(), network_map(), unpinned := storage_map(pinned="")],
        writes=[update(unpinned, annotations={f"{G}/storage-class": "fast"}), create(Plan)],
        requeue=20,
    ),
)


@pytest.mark.kvtest_needs("virtual-clock")
def test_the_newest_default_class_wins_and_then_the_lowest_name(cluster):
    cluster.create(storage_class("a", mode=LATE, annotations=DEFAULT))
    cluster.clock.advance(5)
    for name in ("c", "b"):
        cluster.create(storage_class(name, annotations=DEFAULT))

    assert choose_class(cluster.client, "") == "b"


SCAFFOLDING = {
    "labels": MANAGED | {f"{G}/owned-by.VMImportTaskName": "move", f"{G}/owned-by.VMImportTaskNamespace": ANY},
    "owner_references": [owner()],
}
EMPTY_MAP = {"provider": PROVIDERS, "map": []}
PLAN_SPEC = {
    "skipGuestConversion": True,
    "provider": PROVIDERS,
    "map": {"network": {"name": "vmimport-move"}, "storage": {"name": "vmimport-move"}},
    "targetNamespace": ANY,
    "vms": [{"id": "vm-1", "targetPowerState": "off"}],
}

test_scaffolding = table.test(
    Case(
        "a first pass",
        given=[NEW, source(), storage_class()],
        writes=[
            create(NetworkMap, name="vmimport-move", spec=EMPTY_MAP, **SCAFFOLDING),
            create(StorageMap, name="vmimport-move", spec=EMPTY_MAP, **SCAFFOLDING),
            create(Plan, name="move-vm-1", spec=PLAN_SPEC, **SCAFFOLDING),
            started(NEW),
        ],
        requeue=20,
    ),
    Case(
        "a map of ours that the read missed",
        given=[task(), *AROUND, plan()],
        faults=[fail("get", NetworkMap, code=404)],
        writes=[refused(create(NetworkMap), 409)],
        requeue=20,
    ),
    Case(
        "the maps of an earlier task of this name",
        given=[NEW, source(), storage_map(owned_by="uid-of-another")],
        writes=[held(NEW, "NameTaken", ANY)],
        requeue=30,
        check=lambda outcome: "vmimport-move" in outcome.cluster.get(NEW).status.message,
    ),
    refusal_row(
        "ids that would share a Plan",
        new_task("VM 1", "vm-1"),
        [storage_class()],
        "InvalidSpec",
        'the ids "VM 1" and "vm-1" are too alike to share a task',
    ),
)

WON = {"id": "vm-1", "phase": "Succeeded"}


def lost(id, message):
    return {"id": id, "phase": "Failed", "message": message}


def without_vms():
    """Only a laxer CRD than ours would let it in."""
    made = task(phase="Pending")
    made.metadata.generation, made.spec.vms, made.status.vms = 1, [], []
    return made


test_summing_up = table.test(
    Case("no VMs, so nothing to poll", cached=[without_vms()], given=AROUND, sync=NEW),
    Case(
        "all succeeded",
        given=[subject := task(entries=[WON]), *AROUND],
        writes=[status(subject, phase="Succeeded", message="imported 1 VM(s)", completed_at=NOW)],
        events=[event("Normal Imported", message="imported 1 VM(s)")],
    ),
    Case(
        "some failed",
        given=[subject := task("vm-9", "vm-1", "vm-10", entries=[lost("vm-9", "a"), WON, lost("vm-10", "b")]), *AROUND],
        writes=[status(subject, phase="Failed", message="2 of 3 VM(s) failed — vm-10: b; vm-9: a", completed_at=NOW)],
        events=[event("Warning ImportFailed", message="2 of 3 VM(s) failed — vm-10: b; vm-9: a")],
    ),
    Case(
        "an outcome that is not stored is not announced",
        given=[task(entries=[WON]), *AROUND],
        faults=[fail("update", "VMImportTask/status", code=409)],
        error=Conflict,
    ),
    Case(
        "the phase falls back when the leader has finished",
        given=[subject := task("vm-1", "vm-2", phase="Creating", entries=[WON]), *AROUND, plan(id="vm-2")],
        writes=[status(subject, phase="Validating", vms=[WON, entry("Validating", "vm-2")])],
        requeue=20,
    ),
    Case(
        "one VM's error holds up no other",
        given=[
            subject := task("broken", "vm-1", phase="Validating", recorded=True),
            *AROUND,
            plan(id="broken"),
            plan(),
            migration(),
        ],
        writes=[
            status(
                subject,
                phase="Transferring",
                vms=[entry("Validating", "broken", message="the inventory answered 500"), entry("Transferring")],
            )
        ],
        error="the inventory answered 500",
        requeue=20,
    ),
    Case(
        "an error on a VM's first turn",
        given=[subject := task(entries=[WON | {"id": "other"}]), *AROUND],
        faults=[fail("create", Plan)],
        writes=[status(subject, phase="Pending", vms=[entry("Pending", message="injected fault")])],
        error=True,
        requeue=20,
    ),
    Case(
        "a pass with nothing new writes nothing, and asks the inventory once",
        given=[task(), *AROUND, plan()],
        requeue=20,
        check=lambda outcome: len(outcome.controller.asked) == 1,
    ),
)

test_default_route = Table(TaskController, crds="vm-import", settings=Settings()).test(
    Case(
        "an inventory that nobody configured",
        given=[task(), *AROUND, plan()],
        writes=[becomes(task(), "Validating", message="no https URL is configured for the inventory")],
        error=True,
        requeue=20,
    )
)


@pytest.mark.parametrize(
    ("text", "slug"),
    [
        ("VM-12", "vm-12"),
        ("a b__c", "a-b--c"),
        ("--x--", "x"),
        ("\N{KELVIN SIGN}é", "unnamed"),
        ("", "unnamed"),
        ("-" + "x" * 39 + " y", "x" * 39),
    ],
)
def test_slug(text, slug):
    assert names.slug(text) == slug
