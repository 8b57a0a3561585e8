"""How a Job's pods have ended. Each is counted exactly once, however soon it is deleted.

A pod that ends goes into the status as uncounted, then loses its finalizer, and only then is counted.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby

from kvtest.api.core import Pod
from kvtest.api.frozen import EMPTY, Json
from kvtest.api.workloads import Job
from kvtest.fakes.actors.edits import without_empty

TRACKING = "batch.kubernetes.io/job-tracking"
INDEX = "batch.kubernetes.io/job-completion-index"


def is_tracked(pod: Pod) -> bool:
    return TRACKING in pod.metadata.finalizers


def index_of(pod: Pod) -> int | None:
    text = pod.annotations.get(INDEX, "")
    return int(text) if text.isdecimal() else None


class Tally:
    def __init__(self, job: Job, pods: list[Pod]) -> None:
        self._job = job
        self._indexed = job.spec.completion_mode == "Indexed"
        self.indexes = _parse(job.status.raw.get("completedIndexes", ""))
        self._counted = {"succeeded": job.status.succeeded, "failed": job.status.failed}
        self._uncounted: dict[str, list[str]] = {}
        self.recorded: list[Pod] = []
        """The pods whose end the stored status shows, and which may therefore lose their finalizer."""
        tracked = {pod.uid: pod for pod in pods if is_tracked(pod)}
        for outcome in self._counted:
            uids = job.status.raw.get("uncountedTerminatedPods", EMPTY).get(outcome, [])
            self._uncounted[outcome] = [uid for uid in uids if uid in tracked]
            self._counted[outcome] += len(uids) - len(self._uncounted[outcome])
            self.recorded += [tracked.pop(uid) for uid in self._uncounted[outcome]]
        stored_indexes = set(self.indexes)
        for pod in tracked.values():
            self._note(pod, stored_indexes)

    @property
    def succeeded(self) -> int:
        return len(self.indexes) if self._indexed else self._counted["succeeded"] + len(self._uncounted["succeeded"])

    @property
    def failed(self) -> int:
        return self._counted["failed"] + len(self._uncounted["failed"])

    @property
    def closed(self) -> bool:
        return not any(self._uncounted.values()) and not self.recorded

    def status(self) -> Json:
        indexed = {"succeeded": len(self.indexes), "completedIndexes": _format(self.indexes)} if self._indexed else {}
        return {**without_empty(self._counted | indexed), "uncountedTerminatedPods": without_empty(self._uncounted)}

    def _note(self, pod: Pod, stored_indexes: set[int]) -> None:
        index = index_of(pod)
        if pod.status.phase != "Succeeded":
            if pod.finished or (pod.deleting and self._job.spec.pod_replacement_policy != "Failed"):
                self._uncounted["failed"].append(pod.uid)
        elif not self._indexed:
            self._uncounted["succeeded"].append(pod.uid)
        elif index is None or index in stored_indexes:
            self.recorded.append(pod)
        else:
            self.indexes.add(index)


def _parse(text: str) -> set[int]:
    """Such as `0,2-4`."""
    spans = (part.split("-") for part in text.split(",") if part)
    return {index for span in spans for index in range(int(span[0]), int(span[-1]) + 1)}


def _format(indexes: Iterable[int]) -> str:
    parts = []
    for _, pairs in groupby(enumerate(sorted(indexes)), lambda pair: pair[1] - pair[0]):
        run = [str(index) for _, index in pairs]
        parts += [f"{run[0]}-{run[-1]}"] if len(run) > 2 else run
    return ",".join(parts)
