"""ReplicaSets. Pods are counted by an index, so a sync costs the same for two replicas as for two thousand."""

from __future__ import annotations

from kvtest.api.core import Pod
from kvtest.api.errors import ApiError
from kvtest.api.workloads import ReplicaSet
from kvtest.fakes.actors.control_plane.workloads.parent import Parent
from kvtest.fakes.actors.control_plane.workloads.pods import (
    Availability,
    is_active,
    is_ready,
    least_valuable_first,
    pod_from,
)
from kvtest.fakes.actors.edits import condition, with_conditions, without_empty, write_status
from kvtest.runtime import Context

_MOST_EVENTS = 25
"""For one change of size. The real recorder drops what follows as spam."""


def _active_under(pod: Pod) -> list[str]:
    return [pod.controller.uid] if is_active(pod) else []


def _ready_under(pod: Pod) -> list[str]:
    return _active_under(pod) if is_ready(pod) else []


class ReplicaSetController(Parent[ReplicaSet, Pod]):
    def __init__(self, context: Context) -> None:
        super().__init__(context, ReplicaSet, Pod)
        self._is_available = Availability(self.clock, self.queue)

    def reconcile(self, owner: ReplicaSet) -> None:
        missing = 0 if owner.deleting else owner.size - self.children.index(_active_under).count(owner.uid)
        try:
            self._resize(owner, missing)
        except ApiError as error:
            self._report(owner, ("FailedCreate" if missing > 0 else "FailedDelete", str(error)))
            raise
        if not missing:  # or else the new counts are on their way
            self._report(owner, None)

    def _resize(self, owner: ReplicaSet, missing: int) -> None:
        for number in range(missing):
            pod = self.create_child(owner, pod_from(owner.template, owner))
            if number < _MOST_EVENTS:
                self.recorder.normal(owner, "SuccessfulCreate", f"Created pod: {pod.name}")
        surplus = least_valuable_first(self.children.index(_active_under)[owner.uid])[:-missing] if missing < 0 else []
        for number, pod in enumerate(surplus):
            self.delete_child(owner, pod)
            if number < _MOST_EVENTS:
                self.recorder.normal(owner, "SuccessfulDelete", f"Deleted pod: {pod.name}")

    def _report(self, owner: ReplicaSet, failure: tuple[str, str] | None) -> None:
        active = self.children.index(_active_under).count(owner.uid)
        ready = self.children.index(_ready_under)
        available = ready.count(owner.uid)
        if owner.spec.min_ready_seconds:
            available = sum(self._is_available(owner, pod) for pod in ready[owner.uid])
        conditions = owner.status.raw.get("conditions", [])
        if failure and not owner.status.condition("ReplicaFailure"):
            conditions = with_conditions(conditions, [condition("ReplicaFailure", True, *failure)], self.clock.now())
        status = {
            "fullyLabeledReplicas": active,
            "readyReplicas": ready.count(owner.uid),
            "availableReplicas": available,
            "observedGeneration": owner.metadata.generation,
            "conditions": [each for each in conditions if failure or each["type"] != "ReplicaFailure"],
        }
        write_status(self.client, owner, {"replicas": active, **without_empty(status)})
