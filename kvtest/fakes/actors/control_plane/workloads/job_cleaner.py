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
        if strays := [pod for pod in self._pods.index(_tracked_for)[key] if not _will_count(job, pod)]:
            live = self.client.find(Job, key) if split_key(key)[1] else None
            for pod in strays:
                if not _will_count(live, pod):
                    remove_finalizer(self.client, pod, TRACKING)
        if job and job.finished and not job.deleting and "ttlSecondsAfterFinished" in job.spec.raw:
            self._expire(job)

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


def _will_count(job: Job | None, pod: Pod) -> bool:
    return job is not None and job.uid == pod.controller.uid and not job.finished and not job.deleting
