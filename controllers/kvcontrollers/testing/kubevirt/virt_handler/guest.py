"""A VMI with its launcher pods, as the nodes see it at one moment, and the writes that they can make to it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kvcontrollers.testing.kubevirt.virt_handler.effects import Step
from kvtest.api.core import Pod
from kvtest.api.frozen import thaw
from kvtest.api.kubevirt import COMPUTE_CONTAINER, Vmi


class Write(NamedTuple):
    step: Step | None
    """None for a write that no test can hold."""
    node: str
    """Whose handler makes it."""
    vmi: Vmi
    event: tuple[str, str, str] | None = None
    """Type, reason and message."""


@dataclass(frozen=True)
class Guest:
    vmi: Vmi
    pods: Sequence[Pod]
    now: float

    @property
    def launcher(self) -> Pod | None:
        """The pod in which the guest runs."""
        return self._newest_on(self.vmi.status.node_name)

    @property
    def target(self) -> Pod | None:
        state = self.vmi.status.migration_state
        if state.target_pod:
            return next((pod for pod in self.pods if pod.name == state.target_pod), None)
        return self._newest_on(state.target_node) if state.target_node else None

    @property
    def has_left(self) -> bool:
        """It runs on its migration's target, though the VMI still names the source."""
        state = self.vmi.status.migration_state
        return bool(state.target_node_domain_detected) and not state.end_timestamp and runs(self.target)

    def draft(self) -> Vmi:
        """A copy whose status and labels may be edited."""
        raw = self.vmi.raw
        metadata = {**raw["metadata"], "labels": dict(self.vmi.labels)}
        return Vmi({**raw, "metadata": metadata, "status": thaw(raw["status"])})

    def _newest_on(self, node: str) -> Pod | None:
        there = [pod for pod in self.pods if pod.spec.node_name == node]
        return max(there, key=lambda pod: (not pod.finished, pod.metadata.creation_timestamp, pod.name), default=None)


def exit_code(pod: Pod) -> int | None:
    """That of the launcher process, once it has ended."""
    if (terminated := pod.status.container(COMPUTE_CONTAINER).state.terminated) is not None:
        return int(terminated.get("exitCode", 0))
    return {"Succeeded": 0, "Failed": 1}.get(pod.status.phase)


def is_going_down(pod: Pod) -> bool:
    return pod.deleting or exit_code(pod) is not None


def runs(pod: Pod | None) -> bool:
    return pod is not None and pod.status.phase == "Running" and not is_going_down(pod)
