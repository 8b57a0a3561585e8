"""Tells a virt-handler that is in trouble from one that is only starting. Without it a node never runs VMIs."""

from __future__ import annotations

from kvtest.api.core import Pod
from kvtest.api.errors import UsageError
from kvtest.api.frozen import Json
from kvtest.runtime.client import Client

_STARTING = ("ContainerCreating", "PodInitializing")
_HOPELESS = ("CrashLoopBackOff", "ErrImageNeverPull", "InvalidImageName")


def handler_gap(client: Client) -> str:
    """Describes trouble that may pass, such as a failed pull or a first crash. Raises for trouble that will not."""
    gaps = []
    for pod in client.list(Pod, labels="kubevirt.io=virt-handler"):
        status = {} if pod.deleting else pod.status.raw
        for container in (*status.get("initContainerStatuses", ()), *status.get("containerStatuses", ())):
            if trouble := _trouble(container):
                gaps.append(f"{pod.name} on {pod.spec.node_name} is failing: container {container['name']} {trouble}")
                if container["state"].get("waiting", {}).get("reason") in _HOPELESS:
                    raise UsageError(gaps[-1])
    return "; ".join(gaps)


def _trouble(container: Json) -> str:
    state = container.get("state", {})
    if exited := _failed_exit(state):
        return f"has {exited}"
    waiting = state.get("waiting", {})
    if waiting.get("reason", _STARTING[0]) in _STARTING:
        return ""
    cause = _failed_exit(container.get("lastState", {})) or waiting.get("message")
    return f"is in {waiting['reason']}" + (f" ({cause})" if cause else "")


def _failed_exit(state: Json) -> str:
    ended = state.get("terminated", {})
    if not ended.get("exitCode"):
        return ""
    last_words = ended.get("message", "").strip().rpartition("\n")[2]
    return f"exited with {ended['exitCode']}" + (f": {last_words}" if last_words else "")
