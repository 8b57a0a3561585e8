from kvcontrollers.vm import VmController
from kvtest.api.kubevirt import VirtualMachine, Vmi
from kvtest.tables import Case, Table, added, ago, create, delete, deleted, event, fail, refused, status, updated
from tests.controllers.kubevirt_objects import READY, but, deleting, migrating, vmi

table = Table(VmController, crds="kubevirt")

TEMPLATE = {
    "metadata": {"name": "ignored", "labels": {"tier": "web"}, "annotations": {"note": "hello"}},
    "spec": {"domain": {"devices": {}, "memory": {"guest": "1Gi"}}, "subdomain": "not-in-our-views"},
}
NO_VMI = {"type": "Ready", "status": "False", "reason": "VMINotExists", "message": "VMI does not exist"}
START = [{"action": "Start"}]


def stopped(strategy, **status):
    """A VM whose status already says that it has no VMI."""
    return VirtualMachine(
        metadata={"name": "guest", "uid": "uid-of-vm"},
        spec={"runStrategy": strategy, "template": TEMPLATE},
        status={"runStrategy": strategy, "printableStatus": "Stopped", "conditions": [NO_VMI], **status},
    )


def started(strategy, summary="Running", **status):
    """A VM whose status already tells of a ready VMI."""
    return stopped(strategy, created=True, ready=True, printableStatus=summary, conditions=[READY], **status)


def own(phase="Running", *, ran=True, conditions=(READY,)):
    history = [{"phase": "Running", "phaseTransitionTimestamp": ago(60)}] if ran else []
    made = vmi(phase, conditions=list(conditions), phase_transition_timestamps=history)
    return but(made, metadata={"ownerReferences": [always.as_owner().raw]})


def foreign(phase):
    owner = {"apiVersion": "example.com/v1", "kind": "Pool", "name": "other", "uid": "uid-of-pool", "controller": True}
    return but(vmi(phase), metadata={"ownerReferences": [owner]})


def legacy(vm, running):
    return but(vm, spec={"runStrategy": None, "running": running})


def failure(count, uid="uid-of-earlier", retry_in=0):
    return {"consecutiveFailCount": count, "lastFailedVMIUID": uid, "retryAfterTimestamp": ago(-retry_in)}


always = stopped("Always")
its_vmi = create(
    Vmi,
    name="guest",
    labels={"tier": "web"},
    annotations={"note": "hello"},
    owner_references=[{"kind": "VirtualMachine", "name": "guest", "uid": always.uid, "controller": True}],
    spec=TEMPLATE["spec"],
)


def starts(name, vm, *before):
    created = event("Normal SuccessfulCreate", on=vm, message="Started the virtual machine by creating")
    return Case(name, given=[vm], writes=[*before, its_vmi], events=[created])


def stops(name, vm, guest, *before):
    done = event("Normal SuccessfulDelete", on=vm, message="Stopped the virtual machine by deleting")
    return Case(name, given=[vm, guest], writes=[*before, delete(guest)], events=[done])


test_starting = table.test(
    starts("always", always),
    starts("running: true means always", legacy(always, True)),
    starts("once", stopped("Once")),
    starts("rerun, the first time", stopped("RerunOnFailure", runStrategy="Halted")),
    Case(
        "not while an earlier VMI is going, even if the VM has no status yet",
        given=[blank := but(stopped("RerunOnFailure"), status=None), deleting(own())],
        writes=[status(blank, printable_status="Stopping", created=True, ready=True, conditions=[READY])],
    ),
    starts("rerun, on request", stopped("RerunOnFailure", stateChangeRequests=START)),
    Case("not rerun without a request", given=[stopped("RerunOnFailure")]),
    Case("not halted", given=[stopped("Halted")]),
    Case("running: false means halted", given=[legacy(stopped("Halted"), False)]),
    Case(
        "not a VM that is being deleted", given=[deleting(but(always, metadata={"finalizers": ["example.com/hold"]}))]
    ),
    Case("not a VM that has gone", sync=always),
    Case("not a VM that only the cache still has", cached=[always]),
    Case("not a VM that has been halted meanwhile", cached=[always], live=[stopped("Halted")]),
    Case("not again before the cache shows the VMI", given=[always], live=[own()]),
    Case(
        "not over a VMI that is somebody else's",
        given=[always, foreign("Failed")],
        events=[event("Warning FailedCreate", on=always, message="exists, and is not this VM's")],
    ),
    Case(
        "a refused create is reported",
        given=[always],
        faults=[fail("create", Vmi, code=403)],
        events=[event("Warning FailedCreate", on=always, message="Error creating virtual machine instance: ")],
        error=True,
    ),
)

rerunning = started("RerunOnFailure", "Stopped")

test_stopping = table.test(
    stops("halted", started("Halted", "Stopping"), own()),
    stops("always, after a failure", started("Always", "Stopped"), own("Failed")),
    stops("always, after a shutdown", started("Always", "Stopped"), own("Succeeded")),
    stops("rerun, after a shutdown", rerunning, own("Succeeded")),
    stops("rerun first requests a start", rerunning, own("Failed"), status(rerunning, state_change_requests=START)),
    Case(
        "and keeps the VMI if it cannot",
        given=[rerunning, own("Failed")],
        faults=[fail("update", VirtualMachine)],
        error=True,
    ),
    Case("rerun takes no deletion for a failure", given=[rerunning, deleting(own("Failed"))]),
    *(
        Case(f"{each} leaves a running VMI", given=[started(each), own()])
        for each in ("Always", "RerunOnFailure", "Once", "Manual")
    ),
    *(
        Case(f"{each} leaves an ended VMI", given=[started(each, "Stopped"), own("Failed")])
        for each in ("Once", "Manual")
    ),
    Case("not twice", given=[started("Halted", "Stopping"), deleting(own())]),
    Case("not somebody else's VMI", given=[stopped("Halted"), foreign("Running")]),
    Case(
        "not for a VM that has changed meanwhile",
        cached=[started("Halted", "Stopping")],
        live=[started("Always")],
        given=[own()],
        sync=always,
    ),
    Case("an ended VMI that only the cache has is ignored", given=[rerunning], cached=[own("Failed")]),
    Case(
        "so is one that has been replaced",
        given=[rerunning],
        cached=[own("Failed")],
        live=[but(own(), metadata={"uid": "uid-of-successor"})],
    ),
    Case(
        "a refused delete is reported",
        given=[started("Halted", "Stopping"), own()],
        faults=[fail("delete", Vmi)],
        events=[event("Warning FailedDelete", on=always, message="Error deleting virtual machine instance guest: ")],
        error=True,
    ),
)


def reports(name, *given, **fields):
    return Case(name, given=given, writes=[status(always, **fields)])


not_ready = {"type": "Ready", "status": "False", "reason": "GuestNotRunning"}
unknown = {"type": "Ready", "status": "False", "reason": "VMIConditionMissing"}

test_status = table.test(
    reports(
        "a new VM",
        but(stopped("Halted"), status=None),
        run_strategy="Halted",
        printable_status="Stopped",
        conditions=[NO_VMI],
    ),
    reports(
        "a new VMI",
        always,
        own("Pending", ran=False, conditions=[]),
        created=True,
        printable_status="Starting",
        conditions=[unknown],
    ),
    reports("a ready VMI", always, own(), created=True, ready=True, printable_status="Running", conditions=[READY]),
    reports(
        "a VMI that is no longer ready",
        started("Always"),
        own(conditions=[not_ready]),
        ready=None,
        conditions=[not_ready],
    ),
    reports(
        "a migrating VMI", started("Always"), migrating(own(), startTimestamp=ago(1)), printable_status="Migrating"
    ),
    reports("a VMI that is being deleted", started("Always"), deleting(own()), printable_status="Stopping"),
    reports(
        "a VMI that has gone",
        started("Manual"),
        created=None,
        ready=None,
        printable_status="Stopped",
        conditions=[NO_VMI],
    ),
    reports(
        "rerun is recorded once its VMI is seen",
        started("RerunOnFailure", runStrategy="Halted"),
        own(),
        run_strategy="RerunOnFailure",
    ),
    reports(
        "a request is met by a new VMI",
        started("RerunOnFailure", stateChangeRequests=START),
        own(),
        state_change_requests=None,
    ),
    Case(
        "but not by the VMI that failed, as a cache from the past shows it running",
        given=[started("RerunOnFailure", stateChangeRequests=START)],
        cached=[own()],
        live=[own("Failed")],
    ),
    Case(
        "nor once that VMI has gone",
        given=[stopped("RerunOnFailure", stateChangeRequests=START)],
        cached=[own()],
    ),
    reports(
        "a request goes with its strategy",
        stopped("Halted", runStrategy="RerunOnFailure", stateChangeRequests=START),
        run_strategy="Halted",
        state_change_requests=None,
    ),
    Case(
        "rerun is not recorded by a VMI that is going",
        given=[started("RerunOnFailure", "Stopping", runStrategy="Halted"), deleting(own())],
    ),
    Case(
        "a null in the VMI's condition is no change",
        given=[started("Always"), own(conditions=[READY | {"lastProbeTime": None}])],
    ),
    Case(
        "a stale VM is not overwritten",
        cached=[started("Always")],
        live=[always],
        writes=[refused(status(always), 409)],
        error=True,
    ),
)

stillborn = own("Failed", ran=False)


def looping(count, **options):
    return stopped("Always", printableStatus="CrashLoopBackOff", startFailure=failure(count, **options))


test_start_failures = table.test(
    stops(
        "the first is recorded before its VMI goes",
        started("Always", "Stopped"),
        stillborn,
        status(always, printable_status="CrashLoopBackOff", start_failure=failure(1, stillborn.uid, 10)),
    ),
    *(
        stops(
            f"number {count} waits {seconds} s",
            started("Always", "CrashLoopBackOff", startFailure=failure(count - 1)),
            stillborn,
            status(always, start_failure=failure(count, stillborn.uid, seconds)),
        )
        for count, seconds in [(2, 40), (5, 250), (6, 300)]
    ),
    stops(
        "one VMI counts once", started("Always", "CrashLoopBackOff", startFailure=failure(1, stillborn.uid)), stillborn
    ),
    Case("nor again from a cache that shows it going", given=[looping(2, retry_in=25)], cached=[deleting(stillborn)]),
    Case("an earlier VMI that ran clears nothing", given=[looping(2, retry_in=25)], cached=[own()]),
    Case("the next start waits", given=[looping(2, retry_in=25)], requeue=25),
    starts("until its time has come", looping(2)),
    Case(
        "a VMI that has yet to run clears nothing",
        given=[started("Always", "Starting", startFailure=failure(2)), own("Scheduled", ran=False)],
    ),
    reports("one that runs clears it", started("Always", startFailure=failure(2)), own(), start_failure=None),
    reports("so does halting", stopped("Halted", startFailure=failure(2)), start_failure=None),
)

test_waking = table.test(
    Case("the VM is added", when=added(always), queues=[always]),
    Case("the VM is resynced", given=[always], when=updated(always), queues=[always]),
    Case("its VMI changes", given=[always, own()], when=updated(own("Failed")), queues=[always]),
    Case("its VMI's deletion was missed", given=[always], when=deleted(own(), tombstone=True), queues=[always]),
    Case("somebody else's VMI gives up the name", given=[always], when=deleted(vmi()), queues=[always]),
    Case("not a VMI without a VM", when=added(vmi())),
)
