"""What a VMI says about its pods."""

from __future__ import annotations

from kvcontrollers import launchers
from kvtest.api.core import Pod
from kvtest.api.kubevirt import Label, Vmi, VmiPhase
from kvtest.api.syntax.times import format_time
from kvtest.runtime import Condition


def reflect_pods(vmi: Vmi, pods: list[Pod], configured_image: str, now: float) -> None:
    """Brings an editable VMI into line with its own pods. Its phase must have been decided already."""
    current = launchers.current_pod(vmi, pods)
    vmi.status.active_pods = {pod.uid: pod.spec.node_name for pod in pods}
    if current:
        _reflect_image(vmi, launchers.launcher_image(current), configured_image)
    set_condition(vmi, _readiness(vmi, current), now)

    scheduled = current.status.condition("PodScheduled") if current else Condition()
    if vmi.status.phase == VmiPhase.SCHEDULING and scheduled.status == "False":
        set_condition(vmi, scheduled, now)
    elif vmi.status.phase != VmiPhase.PENDING:  # until then, it is for the disks to say
        vmi.status.remove_condition("PodScheduled")


def _reflect_image(vmi: Vmi, image: str, configured_image: str) -> None:
    vmi.status.launcher_container_image_version = image
    if image == configured_image:
        vmi.labels.pop(Label.OUTDATED_LAUNCHER, None)
    else:
        vmi.labels[Label.OUTDATED_LAUNCHER] = ""


def _readiness(vmi: Vmi, pod: Pod | None) -> Condition:
    if pod is None:
        return _not_ready("PodNotExists", "virt-launcher pod has not yet been scheduled")
    if launchers.is_going_down(pod):
        return _not_ready("PodTerminating", "virt-launcher pod is terminating")
    if vmi.status.phase != VmiPhase.RUNNING:
        return _not_ready("GuestNotRunning", "Guest VM is not reported as running")
    if vmi.status.is_true("Paused"):  # in the words of the readiness gate by which KubeVirt does this
        gate = "kubevirt.io/virtual-machine-unpaused"
        return _not_ready(
            "ReadinessGatesNotReady", f'the status of pod readiness gate "{gate}" is not "True", but False'
        )
    return pod.status.condition("Ready") or _not_ready(
        "PodConditionMissing", "virt-launcher pod has no Ready condition"
    )


def _not_ready(reason: str, message: str) -> Condition:
    return Condition(type="Ready", status="False", reason=reason, message=message)


def set_condition(vmi: Vmi, wanted: Condition, now: float) -> None:
    """The times move only with the status or the reason, or else every sync would have something to write."""
    condition = vmi.status.condition(wanted.type).copy()
    if (condition.status, condition.reason) != (wanted.status, wanted.reason):
        condition = Condition(type=wanted.type, status=wanted.status, reason=wanted.reason)
        condition.last_probe_time = condition.last_transition_time = format_time(now)
    condition.message = wanted.message
    vmi.status.set_condition(condition)
