"""How KubeVirt's controllers find and judge virt-launcher pods."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable

from kvtest.api.core import Pod
from kvtest.api.kubevirt import COMPUTE_CONTAINER, LAUNCHER, Label, Vmi
from kvtest.runtime import Client, split_key

CACHED_PODS = Label.APP
"""The label selector of the pod cache that the controllers share."""
STAND_IN = "kubevirt.io/ephemeral-provisioning"
"""On a pod that is scheduled like a launcher, only so that claims which wait for their first consumer are bound."""


def label_id(name: str) -> str:
    """A name that fits in a label's value. A long one is cut, and stays distinct through its hash."""
    if len(name) <= 63:
        return name
    return f"{name[:54]}-{hashlib.sha1(name.encode(), usedforsecurity=False).hexdigest()[:8]}"


def list_launchers(client: Client, vmi_key: str) -> list[Pod]:
    """Asks the server for the launchers of every VMI that has had this name."""
    namespace, name = split_key(vmi_key)
    return client.list(Pod, namespace, labels=f"{Label.APP}={LAUNCHER},{Label.VMI_ID}={label_id(name)}")


def by_owner_uid(pod: Pod) -> list[str]:
    """An index of the pod cache: `index[vmi.uid]` gives a VMI's own pods."""
    return [owner.uid] if (owner := pod.controller) else []


def own_pods(vmi: Vmi, pods: Iterable[Pod]) -> list[Pod]:
    uid = vmi.uid
    return [pod for pod in pods if pod.controller.uid == uid]


def without_stand_ins(pods: Iterable[Pod]) -> list[Pod]:
    return [pod for pod in pods if STAND_IN not in pod.annotations]


def unfinished(pods: Iterable[Pod]) -> list[Pod]:
    return [pod for pod in pods if not pod.finished]


def current_pod(vmi: Vmi, pods: Iterable[Pod]) -> Pod | None:
    """The pod in which the guest runs, or will: the newest of its own on its node, or anywhere until it has one."""
    node = vmi.status.node_name
    candidates = [pod for pod in without_stand_ins(own_pods(vmi, pods)) if node in ("", pod.spec.node_name)]
    # Creation times are whole seconds, within which a guest can return to a node that still has its old launcher.
    return max(candidates, key=lambda pod: (pod.metadata.creation_timestamp, not pod.finished, pod.name), default=None)


def is_going_down(pod: Pod) -> bool:
    return pod.finished or pod.deleting or pod.status.container(COMPUTE_CONTAINER).state.terminated is not None


def is_ready(pod: Pod) -> bool:
    """Whether a guest can be handed to it. `compute` need only run: its readiness may wait for that very guest."""
    status = pod.status
    if status.phase != "Running" or is_going_down(pod) or status.container(COMPUTE_CONTAINER).state.running is None:
        return False
    return all(status.container(each.name).ready for each in pod.spec.containers if each.name != COMPUTE_CONTAINER)


def is_unschedulable(pod: Pod) -> bool:
    scheduled = pod.status.condition("PodScheduled")
    return scheduled.status == "False" and scheduled.reason == "Unschedulable"


def launcher_image(pod: Pod) -> str:
    return next((container.image for container in pod.spec.containers if container.name == COMPUTE_CONTAINER), "")
