"""Pause, unpause, guestosinfo and evacuate/cancel. The first three are passed on to the guest's virt-handler."""

from __future__ import annotations

from kvcontrollers.testing.kubevirt.virt_api.calls import VM, VMI, Call
from kvcontrollers.testing.kubevirt.virt_handler.domain import AGENT_CONNECTED, PAUSED, Commands, agent_report
from kvtest.api.core import Node
from kvtest.api.errors import ApiError, BadRequest
from kvtest.api.frozen import Json
from kvtest.api.kubevirt import KubeVirt, VirtualMachine, Vmi, VmiPhase
from kvtest.api.wire import Response
from kvtest.fakes.apiserver import statuses

_NOT_RUNNING = "VMI is not running"


def pause(handler: Commands, call: Call) -> Response:
    vmi = call.vmi()
    if vmi.status.phase != VmiPhase.RUNNING:
        raise call.conflict(VMI, "VM is not running")
    probe = vmi.spec.raw.get("livenessProbe")
    if probe is not None and "guestAgentPing" not in probe:
        why = "Pausing VMIs with a non-GuestAgentPing LivenessProbe is not supported"
        raise statuses.forbidden(VMI, vmi.name, why)
    if vmi.status.condition(PAUSED):
        raise call.conflict(VMI, "VMI is already paused")
    return _pass_on(handler, call, vmi, paused=True)


def unpause(handler: Commands, call: Call) -> Response:
    vm = call.client.find(VirtualMachine, call.key)
    if vm and "snapshotInProgress" in vm.status.raw:
        raise call.conflict(VM, "VM snapshot is in progress")
    vmi = call.vmi()
    if vmi.status.phase != VmiPhase.RUNNING:
        raise call.conflict(VMI, _NOT_RUNNING)
    if not vmi.status.condition(PAUSED):
        raise call.conflict(VMI, "VMI is not paused")
    return _pass_on(handler, call, vmi, paused=False)


def guest_os_info(handler: Commands, call: Call) -> Json:
    """Each of its refusals is a 500 in plain text, whatever the words say."""
    try:
        vmi = call.vmi()
        if vmi.status.phase != VmiPhase.RUNNING:
            raise call.conflict(VMI, _NOT_RUNNING)
        if not vmi.status.condition(AGENT_CONNECTED):
            raise call.conflict(VMI, "VMI does not have guest agent connected")
        handler.reach(vmi)
    except ApiError as refusal:
        raise statuses.PlainError(refusal.message) from None
    return agent_report(vmi)


def cancel_evacuation(call: Call) -> Response:
    vmi = call.vmi()
    marked = vmi.status.evacuation_node_name
    _refuse_if_tainted(call, marked or vmi.status.node_name)
    if marked:
        path, expected = "/status/evacuationNodeName", call.options.get("evacuationNodeName") or ""
        call.patch(vmi, [{"op": "test", "path": path, "value": expected}, {"op": "remove", "path": path}])
    return call.reply(200)


def cancel_evacuation_of_vm(call: Call) -> Response:
    vm = call.vm()
    if not vm.status.created:
        raise call.conflict(VM, "VMI is not started")
    if all(owner.uid != vm.uid for owner in call.vmi().metadata.owner_references):
        raise statuses.internal(f"unable to retrieve vmi [{vm.name}] for vm: <nil>")
    return cancel_evacuation(call)


def _pass_on(handler: Commands, call: Call, vmi: Vmi, *, paused: bool) -> Response:
    if (call.options.get("dryRun") or ())[:1] != ["All"]:
        handler.set_paused(vmi, paused)
    return call.reply(200)


def _refuse_if_tainted(call: Call, name: str) -> None:
    """The drain taint would only start the evacuation again."""
    node = call.client.find(Node, name) if name else None
    if node is None:
        raise statuses.internal(f'nodes "{name}" not found' if name else "resource name may not be empty")
    configured = (
        each.spec.configuration.migrations.raw.get("nodeDrainTaintKey") for each in call.client.list(KubeVirt)
    )
    key = next(configured, None) or "kubevirt.io/drain"
    if any((taint.key, taint.effect) == (key, "NoSchedule") for taint in node.spec.taints):
        raise BadRequest(f'Node "{name}" has NodeDrainTaintKey "{key}:NoSchedule"')
