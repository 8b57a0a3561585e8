"""What the VM controller does with the requests that virt-api leaves in a VM's status."""

from kvtest.api.kubevirt import Vmi
from kvtest.tables import Case, create, event, patch, status
from tests.controllers.kubevirt_objects import READY, but, deleting
from tests.controllers.vm.test_controller import (
    START,
    always,
    legacy,
    own,
    reports,
    started,
    starts,
    stopped,
    stops,
    table,
)

STOP = [{"action": "Stop", "uid": own().uid}]
PAUSED_START = [{"action": "Start", "data": {"paused": "true"}}]
PAUSED = {"type": "Paused", "status": "True", "reason": "PausedByUser"}
RESTARTABLE = ("Always", "RerunOnFailure", "Manual")
successor = but(own(), metadata={"uid": "uid-of-successor"})
halted = stopped("Halted", stateChangeRequests=PAUSED_START)

test_start_requests = table.test(
    starts("manual", stopped("Manual", stateChangeRequests=START)),
    Case("not manual without one", given=[stopped("Manual")]),
    Case(
        "paused",
        given=[stopped("Manual", stateChangeRequests=PAUSED_START)],
        writes=[create(Vmi, spec={"startStrategy": "Paused"})],
        events=[event("Normal SuccessfulCreate", on=always)],
    ),
    Case("a halted VM is set to run", given=[halted], writes=[patch(halted, spec={"runStrategy": "Always"})]),
    Case("in the field that it uses", given=[legacy(halted, False)], writes=[patch(halted, spec={"running": True})]),
    stops(
        "once its last VMI has gone", started("Halted", "Stopped", stateChangeRequests=PAUSED_START), own("Succeeded")
    ),
    reports("met by a VMI", started("Manual", stateChangeRequests=START), own(), state_change_requests=None),
    reports(
        "even by one that ended unseen",
        started("Manual", "Stopped", stateChangeRequests=START),
        own("Failed"),
        state_change_requests=None,
    ),
    Case("not by one that is going", given=[started("Manual", "Stopping", stateChangeRequests=START), deleting(own())]),
    reports(
        "halting calls off a restart",
        stopped("Halted", runStrategy="Always", stateChangeRequests=STOP + START),
        run_strategy="Halted",
        state_change_requests=None,
    ),
)

test_stop_requests = table.test(
    *(stops(each, started(each, "Stopping", stateChangeRequests=STOP), own()) for each in RESTARTABLE),
    stops(
        "no rerun of a VMI that fails meanwhile",
        started("RerunOnFailure", "Stopped", stateChangeRequests=STOP),
        own("Failed"),
    ),
    reports("met when the VMI has gone", stopped("Manual", stateChangeRequests=STOP), state_change_requests=None),
    reports("or has been replaced", started("Manual", stateChangeRequests=STOP), successor, state_change_requests=None),
    Case("not when only the cache lacks it", given=[stopped("Manual", stateChangeRequests=STOP)], live=[own()]),
    Case(
        "nor when the cache has an earlier one",
        given=[started("Manual", stateChangeRequests=STOP)],
        cached=[successor],
        live=[own()],
    ),
    *(
        starts(
            f"{each} restarts",
            stopped(each, stateChangeRequests=STOP + START),
            status(always, state_change_requests=START),
        )
        for each in RESTARTABLE
    ),
)

test_pausing = table.test(
    reports(
        "a paused VMI",
        started("Always"),
        own(conditions=[READY, PAUSED]),
        printable_status="Paused",
        conditions=[READY, PAUSED],
    ),
    reports(
        "one that runs again",
        but(started("Always", "Paused"), status={"conditions": [READY, PAUSED]}),
        own(),
        printable_status="Running",
        conditions=[{"type": "Paused", "status": None}],
    ),
)
