"""ReplicaSets. Pods are counted by an index, so a sync costs the same for two replicas as for two thousand."""

from __future__ import annotations

from typing import Any

from kvtest.api.core import Pod
from kvtest.api.errors import ApiError
from kvtest.api.workloads import ReplicaSet
from kvtest.fakes.actors.control_plane.census import Census, Tags
from kvtest.fakes.actors.control_plane.workloads.parent import Parent
from kvtest.fakes.actors.control_plane.workloads.pods import is_active, is_ready, pod_from, value_of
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
        surplus = self._least_valuable(owner, -missing) if missing < 0 else []
        for number, pod in enumerate(surplus):
            self.delete_child(owner, pod)
            if number < _MOST_EVENTS:
                self.recorder.normal(owner, "SuccessfulDelete", f"Deleted pod: {pod.name}")

    def _least_valuable(self, owner: ReplicaSet, count: int) -> list[Pod]:
        census = self._census(owner)
        return [census[value] for value in census.keys("active")[:count]]

    def _census(self, owner: ReplicaSet) -> Census[Pod]:
        """Most ReplicaSets never need one."""
        return self.census(owner, self._pod_worth, self._tags)

    def place_of(self, child: Pod) -> tuple[Any, ...]:
        return value_of(child)

    def _pod_worth(self, owner: ReplicaSet, value: tuple[Any, ...]) -> Pod | None:
        pod = self.child_at(owner, value[-1])
        return pod if pod and is_active(pod) and value_of(pod) == value else None

    def _tags(self, owner: ReplicaSet, pod: Pod) -> Tags:
        return {"active": True, "available": self.is_available(owner, pod)}

    def _report(self, owner: ReplicaSet, failure: tuple[str, str] | None) -> None:
        active = self.children.index(_active_under).count(owner.uid)
        ready = self.children.index(_ready_under)
        available = ready.count(owner.uid)
        if owner.spec.min_ready_seconds:
            available = self._census(owner).count("available")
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
