"""The events that a kubelet records, as they follow from a change to a pod's status."""

from __future__ import annotations

from collections.abc import Iterator

from kvtest.api.core import Pod
from kvtest.api.frozen import EMPTY, Json

Report = tuple[str, str, str]
"""An event's type, reason and message."""


def events_between(old: Pod, new: Pod, minor: int) -> Iterator[Report]:
    """`minor` is the version of Kubernetes, which the wording follows."""
    past_deadline = new.status.raw.get("reason") == "DeadlineExceeded"
    if past_deadline and not old.finished:
        yield "Normal", "DeadlineExceeded", new.status.raw["message"]
    before, after = _statuses(old), _statuses(new)
    for container in (*new.spec.raw.get("initContainers", ()), *new.spec.raw["containers"]):
        name = container["name"]
        was, now = before.get(name, EMPTY), after.get(name, EMPTY)
        state, earlier = now.get("state", EMPTY), was.get("state", EMPTY)
        if now.get("containerID") not in (None, was.get("containerID")):
            yield from _start(container, minor)
        if "running" in earlier and "running" not in state:
            if old.deleting or past_deadline:
                yield "Normal", "Killing", f"Stopping container {name}"
            elif was.get("image") != container["image"]:
                yield "Normal", "Killing", f"Container {name} definition changed, will be restarted"
        if "waiting" in state and state != earlier:
            yield from _wait(new, container, now)


def _statuses(pod: Pod) -> dict[str, Json]:
    status = pod.status.raw
    return {
        each["name"]: each for each in (*status.get("initContainerStatuses", ()), *status.get("containerStatuses", ()))
    }


def _start(container: Json, minor: int) -> Iterator[Report]:
    name, image = container["name"], container["image"]
    if container.get("imagePullPolicy") == "Always":
        yield "Normal", "Pulling", f'Pulling image "{image}"'
        yield "Normal", "Pulled", f'Successfully pulled image "{image}" in 0s (0s including waiting)'
    else:
        yield "Normal", "Pulled", f'Container image "{image}" already present on machine'
    yield "Normal", "Created", f"Created container{':' if minor >= 32 else ''} {name}"
    yield "Normal", "Started", f"Started container {name}"


def _wait(pod: Pod, container: Json, status: Json) -> Iterator[Report]:
    waiting, image = status["state"]["waiting"], container["image"]
    reason = waiting.get("reason")
    if reason in ("ErrImagePull", "ImagePullBackOff"):
        yield "Normal", "Pulling", f'Pulling image "{image}"'
        yield "Warning", "Failed", f'Failed to pull image "{image}": not found'
        yield "Warning", "Failed", "Error: ErrImagePull"
    if reason == "ImagePullBackOff":
        yield "Normal", "BackOff", waiting["message"]
        yield "Warning", "Failed", "Error: ImagePullBackOff"
    elif reason == "CreateContainerConfigError":
        yield "Warning", "Failed", f"Error: {waiting.get('message', reason)}"
    elif reason == "CrashLoopBackOff" and status["restartCount"]:  # the first restart is immediate
        where = f"{pod.name}_{pod.namespace}({pod.uid})"
        yield "Warning", "BackOff", f"Back-off restarting failed container {container['name']} in pod {where}"
