"""Which container of a pod a request means, and how that one is doing."""

from __future__ import annotations

from kvtest.api.errors import BadRequest
from kvtest.api.frozen import EMPTY, Json

_SPECS = ("initContainers", "containers", "ephemeralContainers")
_STATUSES = ("initContainerStatuses", "containerStatuses", "ephemeralContainerStatuses")


def named(pod: Json, wanted: str) -> str:
    name, spec = pod["metadata"]["name"], pod["spec"]
    every = [each["name"] for key in _SPECS for each in spec.get(key, ())]
    if wanted and wanted not in every:
        raise BadRequest(f"container {wanted} is not valid for pod {name}")
    if not wanted and len(spec["containers"]) > 1:
        raise BadRequest(f"a container name must be specified for pod {name}, choose one of: [{' '.join(every)}]")
    return wanted or spec["containers"][0]["name"]


def state(pod: Json, container: str) -> Json:
    """Its one key is `waiting`, `running` or `terminated`. A running pod with no statuses has running containers."""
    if status := status_of(pod, container):
        return status.get("state") or {"waiting": {}}
    is_ordinary = any(each["name"] == container for each in pod["spec"]["containers"])
    return {"running" if is_ordinary and pod.get("status", EMPTY).get("phase") == "Running" else "waiting": {}}


def any_is_running(pod: Json) -> bool:
    return any("running" in state(pod, each["name"]) for key in _SPECS for each in pod["spec"].get(key, ()))


def has_ended(before: Json, pod: Json | None, container: str) -> bool:
    """Whether the run that was going on, or to come, in `before` is over. With no container, whether all are."""
    if pod is None or pod.get("status", EMPTY).get("phase") in ("Succeeded", "Failed"):
        return True
    if not container:
        return not any_is_running(pod)
    was, now = state(before, container), state(pod, container)
    has_restarted = status_of(pod, container).get("restartCount", 0) > status_of(before, container).get(
        "restartCount", 0
    )
    return "terminated" in now or ("running" in was and ("running" not in now or has_restarted))


def status_of(pod: Json, container: str) -> Json:
    every = (each for key in _STATUSES for each in pod.get("status", EMPTY).get(key, ()))
    return next((each for each in every if each["name"] == container), EMPTY)
