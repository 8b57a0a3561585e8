"""A pod's conditions, as they follow from its containers and its readiness gates."""

from __future__ import annotations

from kvtest.api.core import Pod
from kvtest.api.frozen import Json
from kvtest.fakes.actors.edits import condition
from kvtest.fakes.actors.node.containers import Containers, is_sidecar, lets_the_next_start

_ENDED = {"Succeeded": "PodCompleted", "Failed": "PodFailed"}


def pod_conditions(pod: Pod, containers: Containers, phase: str, *, has_sandbox: bool) -> list[Json]:
    containers_ready = _containers_ready(containers, phase)
    return [
        condition("PodReadyToStartContainers", has_sandbox and phase not in _ENDED),
        _initialised(containers, phase),
        _ready(pod, containers_ready),
        containers_ready,
        condition("PodScheduled", True),
    ]


def _initialised(containers: Containers, phase: str) -> Json:
    if containers.initialised:
        return condition("Initialized", True, "PodCompleted" if phase == "Succeeded" else "")
    names = " ".join(each["name"] for each, status in containers.init if not lets_the_next_start(each, status))
    return condition("Initialized", False, "ContainersNotInitialized", f"containers with incomplete status: [{names}]")


def _containers_ready(containers: Containers, phase: str) -> Json:
    if phase in _ENDED:
        return condition("ContainersReady", False, _ENDED[phase])
    serving = [*(pair for pair in containers.init if is_sidecar(pair[0])), *containers.main]
    if names := " ".join(container["name"] for container, status in serving if not status["ready"]):
        return condition("ContainersReady", False, "ContainersNotReady", f"containers with unready status: [{names}]")
    return condition("ContainersReady", True)


def _ready(pod: Pod, containers_ready: Json) -> Json:
    if containers_ready["status"] != "True":
        return {**containers_ready, "type": "Ready"}
    complaints = []
    for gate in (each["conditionType"] for each in pod.spec.raw.get("readinessGates", ())):
        status = pod.status.condition(gate).status
        if not status:
            complaints.append(f'corresponding condition of pod readiness gate "{gate}" does not exist.')
        elif status != "True":
            complaints.append(f'the status of pod readiness gate "{gate}" is not "True", but {status}')
    return condition("Ready", not complaints, "ReadinessGatesNotReady" if complaints else "", ", ".join(complaints))
