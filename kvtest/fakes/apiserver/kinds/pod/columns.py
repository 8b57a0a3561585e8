"""A pod as `kubectl get` shows it."""

from __future__ import annotations

from typing import NamedTuple

from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, NONE, ago, column, shown
from kvtest.fakes.apiserver.kinds.parts.rules import Column
from kvtest.fakes.apiserver.kinds.parts.shapes import dig


class _Progress(NamedTuple):
    blocked: str
    """What holds up initialisation, if anything does."""
    counted: list[Json]
    """The statuses of the containers whose restarts count."""
    ready: int


def _is_true(pod: Json, condition: str) -> bool:
    return any(
        each.get("type") == condition and each.get("status") == "True" for each in dig(pod, "status.conditions", ())
    )


def _sidecars(pod: Json) -> list[str]:
    return [each["name"] for each in dig(pod, "spec.initContainers", ()) if each.get("restartPolicy") == "Always"]


def _ending(end: Json) -> str:
    return end.get("reason") or (
        f"Signal:{end['signal']}" if end.get("signal") else f"ExitCode:{end.get('exitCode', 0)}"
    )


def _is_up(status: Json) -> bool:
    return bool(status.get("ready")) and dig(status, "state.running") is not None


def _progress(pod: Json) -> _Progress:
    sidecars, statuses = _sidecars(pod), dig(pod, "status.initContainerStatuses", [])
    blocked, ready = "", 0
    for index, status in enumerate(statuses):
        end, waiting = dig(status, "state.terminated"), dig(status, "state.waiting.reason", "PodInitializing")
        if end is not None and not end.get("exitCode"):
            continue
        if status.get("name") in sidecars and status.get("started"):
            ready += bool(status.get("ready"))
            continue
        position = f"{index}/{len(dig(pod, 'spec.initContainers', ()))}"
        blocked = "Init:" + (_ending(end) if end is not None else position if waiting == "PodInitializing" else waiting)
        statuses = statuses[: index + 1]
        break
    if blocked and not _is_true(pod, "Initialized"):
        return _Progress(blocked, statuses, ready)
    main = dig(pod, "status.containerStatuses", [])
    counted = [*(each for each in statuses if each.get("name") in sidecars), *main]
    return _Progress(blocked, counted, ready + sum(map(_is_up, main)))


def _status(pod: Json) -> str:
    status = pod.get("status", EMPTY)
    phase, blocked = status.get("phase", ""), _progress(pod).blocked
    if pod["metadata"].get("deletionTimestamp"):
        if status.get("reason") == "NodeLost":
            return "Unknown"
        if phase not in ("Succeeded", "Failed"):
            return "Terminating"
    gated = any(each.get("reason") == "SchedulingGated" for each in status.get("conditions", ()))
    summary: str = blocked or ("SchedulingGated" if gated else status.get("reason", phase))
    if blocked and not _is_true(pod, "Initialized"):
        return summary
    containers = status.get("containerStatuses", ())
    for container in reversed(containers):
        end = dig(container, "state.terminated")
        summary = dig(container, "state.waiting.reason") or (summary if end is None else _ending(end))
    if summary == "Completed" and any(map(_is_up, containers)):
        return "Running" if _is_true(pod, "Ready") else "NotReady"
    return summary


def _ready(pod: Json) -> str:
    return f"{_progress(pod).ready}/{len(pod['spec']['containers']) + len(_sidecars(pod))}"


def _restarts(pod: Json, now: float) -> str:
    counted = _progress(pod).counted
    restarts = sum(each.get("restartCount", 0) for each in counted)
    latest = max((dig(each, "lastState.terminated.finishedAt", "") for each in counted), default="")
    return f"{restarts} ({ago(latest, now)} ago)" if restarts and latest else str(restarts)


def _readiness_gates(pod: Json) -> str:
    gates = pod["spec"].get("readinessGates", ())
    return f"{sum(_is_true(pod, gate['conditionType']) for gate in gates)}/{len(gates)}" if gates else NONE


COLUMNS = (
    NAME,
    column("Ready", _ready),
    column("Status", _status),
    Column("Restarts", _restarts),
    AGE,
    shown("IP", "status.podIP", NONE, wide=True),
    shown("Node", "spec.nodeName", NONE, wide=True),
    shown("Nominated Node", "status.nominatedNodeName", NONE, wide=True),
    column("Readiness Gates", _readiness_gates, wide=True),
)
