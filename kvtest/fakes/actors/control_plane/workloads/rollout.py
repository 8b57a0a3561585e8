"""A Deployment with its ReplicaSets at one moment: what size each should have next, and the status that is true."""

from __future__ import annotations

from collections.abc import Sequence

from kvtest.api.frozen import EMPTY, Json
from kvtest.api.objects import Condition, oldest_first
from kvtest.api.syntax.times import format_time, parse_time
from kvtest.api.workloads import Deployment, ReplicaSet
from kvtest.fakes.actors.edits import share_of, without_empty

HASH_LABEL = "pod-template-hash"
REVISION = "deployment.kubernetes.io/revision"
_UNDER_WAY = ("NewReplicaSetCreated", "FoundNewReplicaSet", "ReplicaSetUpdated", "DeploymentResumed")


def revision_of(replica_set: ReplicaSet) -> int:
    text = replica_set.annotations.get(REVISION, "")
    return int(text) if text.isdecimal() else 0


def _essence(template: Json) -> object:
    metadata = template.get("metadata", EMPTY)
    labels = {name: value for name, value in metadata.get("labels", EMPTY).items() if name != HASH_LABEL}
    return without_empty({**metadata, "labels": labels}), template["spec"]


def _available(replica_set: ReplicaSet) -> int:
    """Its status may not show yet that it has been made smaller."""
    return min(replica_set.status.available_replicas, replica_set.size)


class Rollout:
    def __init__(self, deployment: Deployment, replica_sets: Sequence[ReplicaSet]) -> None:
        self.deployment = deployment
        self.all = sorted(oldest_first(replica_sets), key=revision_of)
        wanted = _essence(deployment.template)
        self.new = next((each for each in self.all if _essence(each.template) == wanted), None)
        self.old = [each for each in self.all if each is not self.new]
        self.recreates = deployment.spec.strategy.type == "Recreate"
        self.surge = self.slack = 0
        if not self.recreates:
            limits = deployment.spec.strategy.rolling_update.raw
            self.surge = share_of(deployment.size, limits["maxSurge"], round_up=True)
            slack = share_of(deployment.size, limits["maxUnavailable"], round_up=False)
            self.slack = min(slack if slack or self.surge else 1, deployment.size)

    @property
    def next_revision(self) -> int:
        return max(map(revision_of, self.old), default=0) + 1

    @property
    def new_size(self) -> int:
        """As near to the Deployment's as the surge allows."""
        wanted, present = self.deployment.size, self.new.size if self.new else 0
        room = wanted + self.surge - sum(each.size for each in self.all)
        return min(wanted, present + max(room, 0))

    def shrinkable(self) -> list[tuple[ReplicaSet, int]]:
        """Old ReplicaSets, each with a smaller size that it may take now. Unavailable replicas go first."""
        if self.recreates:
            return [(each, 0) for each in self.old if each.size]
        least = self.deployment.size - self.slack
        allowance = sum(each.size for each in self.old) + (_available(self.new) if self.new else 0) - least
        sizes = {each.name: each.size for each in self.old}
        for floor_of in (_available, lambda _: 0):
            for each in self.old:
                cut = max(min(allowance, sizes[each.name] - floor_of(each)), 0)
                sizes[each.name] -= cut
                allowance -= cut
        return [(each, sizes[each.name]) for each in self.old if sizes[each.name] != each.size]

    def counts(self) -> Json:
        available = sum(each.status.available_replicas for each in self.all)
        counts = {
            "replicas": sum(each.status.replicas for each in self.all),
            "updatedReplicas": self.new.status.replicas if self.new else 0,
            "readyReplicas": sum(each.status.ready_replicas for each in self.all),
            "availableReplicas": available,
            "unavailableReplicas": max(sum(each.size for each in self.all) - available, 0),
        }
        return without_empty(counts)

    @property
    def complete(self) -> bool:
        counts, parts = self.counts(), ("replicas", "updatedReplicas", "availableReplicas")
        return self.new is not None and all(counts.get(part, 0) == self.deployment.size for part in parts)

    def status(self, now: float) -> Json:
        counts = self.counts()
        conditions = [self._availability(counts, now), self._progress(counts, now)]
        conditions += [failure.raw for each in self.all if (failure := each.status.condition("ReplicaFailure"))][-1:]
        return {"observedGeneration": self.deployment.metadata.generation, **counts, "conditions": conditions}

    @property
    def deadline(self) -> float | None:
        """When the rollout will have stalled, unless it makes progress."""
        progress = self.deployment.status.condition("Progressing")
        if progress.reason not in _UNDER_WAY or "lastUpdateTime" not in progress.raw:
            return None
        seconds: int = self.deployment.spec.progress_deadline_seconds
        return parse_time(progress["lastUpdateTime"]) + seconds

    def _availability(self, counts: Json, now: float) -> Json:
        if counts.get("availableReplicas", 0) >= self.deployment.size - self.slack:
            verdict = ("True", "MinimumReplicasAvailable", "Deployment has minimum availability.")
        else:
            verdict = ("False", "MinimumReplicasUnavailable", "Deployment does not have minimum availability.")
        return _updated(self.deployment.status.condition("Available"), "Available", verdict, now)

    def _progress(self, counts: Json, now: float) -> Json:
        old = self.deployment.status.condition("Progressing")
        subject = f'ReplicaSet "{self.new.name}"' if self.new else f'Deployment "{self.deployment.name}"'
        only_resized = old.reason == "NewReplicaSetAvailable" and counts.get("replicas") == counts.get(
            "updatedReplicas"
        )
        if self.deployment.spec.paused:
            verdict = ("Unknown", "DeploymentPaused", "Deployment is paused")
        elif self.complete or (only_resized and old.message.startswith(subject)):
            verdict = ("True", "NewReplicaSetAvailable", f"{subject} has successfully progressed.")
        elif not old.message.startswith(subject) or self._has_progressed(counts):
            verdict = ("True", "ReplicaSetUpdated", f"{subject} is progressing.")
            return {**_updated(old, "Progressing", verdict, now), "lastUpdateTime": format_time(now)}
        elif self.deadline is not None and self.deadline <= now:
            verdict = ("False", "ProgressDeadlineExceeded", f"{subject} has timed out progressing.")
        else:
            return old.raw
        return _updated(old, "Progressing", verdict, now)

    def _has_progressed(self, counts: Json) -> bool:
        before = self.deployment.status
        outdated = counts.get("replicas", 0) - counts.get("updatedReplicas", 0)
        parts = ("updatedReplicas", "readyReplicas", "availableReplicas")
        return outdated < before.replicas - before.updated_replicas or any(
            counts.get(part, 0) > before.raw.get(part, 0) for part in parts
        )


def _updated(old: Condition, type: str, verdict: tuple[str, str, str], now: float) -> Json:
    if (old.status, old.reason, old.message) == verdict:
        return old.raw
    status, reason, message = verdict
    since = old.last_transition_time if old.status == status else ""
    times = {"lastUpdateTime": format_time(now), "lastTransitionTime": since or format_time(now)}
    return {"type": type, "status": status, **times, "reason": reason, "message": message}
