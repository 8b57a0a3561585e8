"""Deletes finished Jobs whose time to live is over, and lets go of the pods that no Job will count any more."""

from __future__ import annotations

from kvtest.api.core import Pod
from kvtest.api.syntax.times import parse_time
from kvtest.api.workloads import Job
from kvtest.fakes.actors.control_plane.workloads.tally import TRACKING, is_tracked
from kvtest.fakes.actors.edits import remove_finalizer
from kvtest.runtime import Context, Controller, split_key


class JobCleaner(Controller):
    workers = 1

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._jobs = self.watch(Job)
        self._pods = self.watch(Pod)
        self._jobs.on_change(self.enqueue)
        self._pods.on_change(self._pod_changed)

    def sync(self, key: str) -> None:
        job = self._jobs.get(key)
        if strays := self._strays(key, job):
            live = self.client.find(Job, key) if split_key(key)[1] else None
            for pod in strays:
                if not _will_count(live, pod):
                    remove_finalizer(self.client, pod, TRACKING)
        if job and job.finished and not job.deleting and "ttlSecondsAfterFinished" in job.spec.raw:
            self._expire(job)

    def _strays(self, key: str, job: Job | None) -> list[Pod]:
        tracked = self._pods.index(_tracked_for)
        if job and _is_counting(job) and tracked.count(key) == self._pods.index(_tracked_under).count(job.uid):
            return []
        return [pod for pod in tracked[key] if not _will_count(job, pod)]

    def _expire(self, job: Job) -> None:
        end = job.status.condition("Complete") or job.status.condition("Failed")
        due = parse_time(end.last_transition_time) + job.spec.ttl_seconds_after_finished
        if due > self.clock.now():
            self.queue.add_at(job.key, due)
        else:
            self.client.delete(job, propagation="Foreground")

    def _pod_changed(self, pod: Pod) -> None:
        for key in _tracked_for(pod):
            self.queue.add(key)


def _tracked_for(pod: Pod) -> list[str]:
    return [f"{pod.namespace}/{pod.controller.name}"] if is_tracked(pod) else []


def _tracked_under(pod: Pod) -> list[str]:
    return [pod.controller.uid] if is_tracked(pod) else []


def _is_counting(job: Job) -> bool:
    return not job.finished and not job.deleting


def _will_count(job: Job | None, pod: Pod) -> bool:
    return job is not None and job.uid == pod.controller.uid and _is_counting(job)
