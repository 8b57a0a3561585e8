"""Start, stop, restart and migrate. Each writes only what virt-api writes, and leaves the rest to the controllers."""

from __future__ import annotations

from kvcontrollers.testing.kubevirt.virt_api.calls import VM, Call
from kvcontrollers.vm.requests import START, START_PAUSED, stop_of
from kvcontrollers.vm.strategy import RunStrategy, run_strategy
from kvtest.api.errors import ApiError, BadRequest
from kvtest.api.frozen import Json
from kvtest.api.kubevirt import Migration, VirtualMachine, Vmi, VmiPhase
from kvtest.api.wire import Response
from kvtest.fakes.apiserver import statuses

_ACCEPTED = 202
_NOT_RUNNING = "VM is not running"
_NEEDS_RECOVERY = (
    "VM recovery required: Volume migration failed, leaving some volumes pointing to non-consistent targets; "
    "manual intervention is needed to reassign them to their original volumes."
)


def start(call: Call) -> Response:
    vm, vmi = call.vm(), call.find_vmi()
    strategy, wish = run_strategy(vm), START_PAUSED if call.options.get("paused") else START
    if vmi and not vmi.final and vmi.status.phase not in (VmiPhase.UNSET, VmiPhase.UNKNOWN):
        raise call.conflict(VM, "VM is already running")
    if vm.status.is_true("ManualRecoveryRequired"):
        raise call.conflict(VM, _NEEDS_RECOVERY)
    if strategy in (RunStrategy.ALWAYS, RunStrategy.ONCE):
        raise call.conflict(VM, f"{strategy} does not support manual start requests")
    if strategy == RunStrategy.RERUN_ON_FAILURE and vmi and vmi.status.phase == VmiPhase.FAILED:
        raise call.conflict(VM, f"{strategy} does not support starting VM from failed state")

    if strategy == RunStrategy.HALTED and wish == START:
        _set_running(call, vm, True)
    elif strategy != RunStrategy.HALTED and vmi and vmi.final:
        _request(call, vm, stop_of(vmi), wish)
    else:
        _request(call, vm, wish)
    return call.reply(_ACCEPTED)


def stop(call: Call) -> Response:
    vm, vmi, grace = call.vm(), call.find_vmi(), call.options.get("gracePeriod")
    strategy, live = run_strategy(vm), vmi if vmi and not vmi.final else None
    if live and grace is not None:
        _set_grace_period(call, live, grace)  # even if the stop is then refused
    if strategy in (RunStrategy.ALWAYS, RunStrategy.ONCE):
        _set_running(call, vm, False)
        return call.reply(_ACCEPTED)
    if live is None:
        raise call.conflict(VM, _NOT_RUNNING)
    earlier = live.spec.termination_grace_period_seconds
    if strategy == RunStrategy.HALTED and (grace is None or (earlier is not None and grace >= earlier)):
        raise call.conflict(VM, f"{strategy} only supports manual stop requests with a shorter graceperiod")
    _request(call, vm, stop_of(live))
    return call.reply(_ACCEPTED)


def restart(call: Call) -> Response:
    grace = call.options.get("gracePeriodSeconds")
    if grace and grace > 0:
        raise BadRequest("For force restart, only gracePeriod=0 is supported for now")
    if grace:
        raise BadRequest("gracePeriod has to be greater or equal to 0")
    vm, vmi, is_forced = call.vm(), call.find_vmi(), grace == 0
    if vm.status.is_true("VolumesChange"):
        raise call.conflict(VM, _NEEDS_RECOVERY)
    if (strategy := run_strategy(vm)) in (RunStrategy.HALTED, RunStrategy.ONCE):
        raise call.conflict(VM, f"RunStategy {strategy} does not support manual restart requests")  # as misspelt there
    if vmi is None:
        raise call.conflict(VM, f"{_NOT_RUNNING}: {RunStrategy.HALTED}")

    if is_forced:
        _set_grace_period(call, vmi, 1)
    steps = _steps_to_request(vm, stop_of(vmi), START)
    try:
        call.patch(vm, steps, "status")
    except ApiError:
        if is_forced:
            _set_grace_period(call, vmi, vmi.spec.termination_grace_period_seconds or 0)
        raise
    return call.reply(_ACCEPTED)


def migrate(call: Call) -> Response:
    vm, vmi = call.vm(), call.vmi()
    if vmi.status.phase != VmiPhase.RUNNING:
        raise call.conflict(VM, _NOT_RUNNING)
    spec: Json = {"vmiName": vm.name}
    if selector := call.options.get("addedNodeSelector"):
        spec["addedNodeSelector"] = selector
    call.create(Migration(metadata={"namespace": vm.namespace, "generateName": "kubevirt-migrate-vm-"}, spec=spec))
    return call.reply(_ACCEPTED)


def _set_running(call: Call, vm: VirtualMachine, running: bool) -> None:
    strategy = RunStrategy.ALWAYS if running else RunStrategy.HALTED
    field, value = ("runStrategy", strategy.value) if vm.spec.run_strategy else ("running", running)
    call.patch(vm, _swap(f"/spec/{field}", vm.spec.raw.get(field), value))


def _set_grace_period(call: Call, vmi: Vmi, seconds: int) -> None:
    call.patch(vmi, [{"op": "add", "path": "/spec/terminationGracePeriodSeconds", "value": seconds}])


def _request(call: Call, vm: VirtualMachine, *wishes: Json) -> None:
    call.patch(vm, _steps_to_request(vm, *wishes), "status")


def _steps_to_request(vm: VirtualMachine, *wishes: Json) -> list[Json]:
    """A lone stop overrides the requests that are pending. Nothing else may."""
    if not vm.status:
        return [{"op": "add", "path": "/status", "value": {"stateChangeRequests": list(wishes)}}]
    if vm.status.state_change_requests and [wish["action"] for wish in wishes] != ["Stop"]:
        raise statuses.internal("unable to complete request: stop/start already underway")
    steps = _swap("/status/stateChangeRequests", vm.status.raw.get("stateChangeRequests"), list(wishes))
    return [*steps, {"op": "remove", "path": "/status/startFailure"}] if vm.status.start_failure else steps


def _swap(path: str, old: object, new: object) -> list[Json]:
    return [{"op": "test", "path": path, "value": old}, {"op": "add", "path": path, "value": new}]
