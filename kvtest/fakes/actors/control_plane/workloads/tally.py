"""How a Job's pods have ended. Each is counted exactly once, however soon it is deleted.

A pod that ends goes into the status as uncounted, then loses its finalizer, and only then is counted.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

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
        """`pods` need only be those that have ended, or are being deleted."""
        self._job = job
        self._indexed = job.spec.completion_mode == "Indexed"
        self.indexes = Indexes(job.status.raw.get("completedIndexes", ""))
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
        self._new_indexes: list[int] = []
        for pod in tracked.values():
            self._note(pod)
        self.indexes.add(self._new_indexes)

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
        indexed = {"succeeded": len(self.indexes), "completedIndexes": str(self.indexes)} if self._indexed else {}
        return {**without_empty(self._counted | indexed), "uncountedTerminatedPods": without_empty(self._uncounted)}

    def _note(self, pod: Pod) -> None:
        index = index_of(pod)
        if pod.status.phase != "Succeeded":
            if pod.finished or (pod.deleting and self._job.spec.pod_replacement_policy != "Failed"):
                self._uncounted["failed"].append(pod.uid)
        elif not self._indexed:
            self._uncounted["succeeded"].append(pod.uid)
        elif index is None or index in self.indexes:
            self.recorded.append(pod)
        else:
            self._new_indexes.append(index)


class Indexes:
    """Completed indexes, kept as the spans that a status has: `0,2-4`."""

    def __init__(self, text: str) -> None:
        ends = (part.split("-") for part in text.split(",") if part)
        self._spans = [range(int(each[0]), int(each[-1]) + 1) for each in ends]
        self._merge()

    def add(self, indexes: Iterable[int]) -> None:
        self._spans += (range(index, index + 1) for index in indexes)
        self._merge()

    def gaps(self, completions: int) -> Iterator[int]:
        """Those that are yet to be completed."""
        start = 0
        for span in self._spans:
            yield from range(start, min(span.start, completions))
            start = span.stop
        yield from range(start, completions)

    def __contains__(self, index: int) -> bool:
        return any(index in span for span in self._spans)

    def __len__(self) -> int:
        return sum(map(len, self._spans))

    def __str__(self) -> str:
        return ",".join(f"{span[0]}-{span[-1]}" if len(span) > 2 else ",".join(map(str, span)) for span in self._spans)

    def _merge(self) -> None:
        merged: list[range] = []
        for span in sorted(self._spans, key=lambda span: span.start):
            if merged and span.start <= merged[-1].stop:
                merged[-1] = range(merged[-1].start, max(merged[-1].stop, span.stop))
            else:
                merged.append(span)
        self._spans = merged
