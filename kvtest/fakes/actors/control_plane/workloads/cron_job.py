"""Starts a CronJob's Jobs on time, keeps track of them, and deletes the old ones.

- A Job is named for its minute, so no time is started twice, however the cache lags.
- Of several times that were missed, only the latest is made up for.
"""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from itertools import islice, takewhile

from kvtest.api.errors import AlreadyExists, ApiError
from kvtest.api.frozen import EMPTY, Json
from kvtest.api.objects import Kind, Object, untyped_class
from kvtest.api.syntax.times import format_time, parse_time
from kvtest.api.workloads import Job
from kvtest.fakes.actors.control_plane.workloads.schedules import Schedule
from kvtest.fakes.actors.edits import without_empty, write_status
from kvtest.runtime import Context, Controller

CronJob = untyped_class(Kind("batch/v1", "CronJob", "cronjobs"))

_MOST_MISSED = 100
_TOO_MANY_MISSED = "too many missed start times. Set or decrease .spec.startingDeadlineSeconds or check clock skew"
_FORBIDDEN = "Not starting job because prior execution is running and concurrency policy is Forbid"
_HISTORY_LIMITS = {"Complete": "successfulJobsHistoryLimit", "Failed": "failedJobsHistoryLimit"}


def _controller_uid(job: Job) -> list[str]:
    return [job.controller.uid]


class CronJobController(Controller):
    workers = 1

    def __init__(self, context: Context, minor: int, is_held: Callable[[], bool]) -> None:
        """While `is_held`, no Job is started."""
        super().__init__(context)
        self._minor = minor
        self._is_held = is_held
        self._cron_jobs = self.watch(CronJob)
        self._jobs = self.watch(Job)
        self._jobs_of = self._jobs.index(_controller_uid)
        self._cron_jobs.on_change(self.enqueue)
        self._jobs.on_change(self._job_changed)

    def sync(self, key: str) -> None:
        self.queue.cancel_delayed(key)
        cron_job = self._cron_jobs.get(key)
        if cron_job is None:
            return
        status, jobs = dict(cron_job.raw.get("status", EMPTY)), self._jobs_of[cron_job.uid]
        status["active"] = [each for each in status.get("active", ()) if self._is_still_active(cron_job, each)]
        ends = [job.status.completion_time for job in jobs if job.status.is_true("Complete")]
        status["lastSuccessfulTime"] = max([status.get("lastSuccessfulTime", ""), *ends])
        self._prune_history(cron_job, jobs)
        if not cron_job.deleting and not cron_job.raw["spec"]["suspend"]:
            self._follow_schedule(cron_job, status)
        write_status(self.client, cron_job, without_empty(status))

    def _is_still_active(self, cron_job: Object, reference: Json) -> bool:
        key = f"{cron_job.namespace}/{reference['name']}"
        job = self._jobs.get(key) or self.client.find(Job, key)
        if job is None:
            self.recorder.normal(cron_job, "MissingJob", f"Active job went missing: {reference['name']}")
        elif job.finished:
            label = "condition" if self._minor >= 31 else "status"
            end = "Complete" if job.status.is_true("Complete") else "Failed"
            self.recorder.normal(cron_job, "SawCompletedJob", f"Saw completed job: {job.name}, {label}: {end}")
        return job is not None and not job.finished

    def _prune_history(self, cron_job: Object, jobs: list[Job]) -> None:
        for end, limit in _HISTORY_LIMITS.items():
            ended = [job for job in jobs if job.status.is_true(end) and not job.deleting]
            ended.sort(key=lambda job: (job.status.start_time, job.name), reverse=True)
            for job in ended[cron_job.raw["spec"][limit] :]:
                self._delete(cron_job, job)

    def _follow_schedule(self, cron_job: Object, status: Json) -> None:
        spec, now = cron_job.raw["spec"], self.clock.now()
        schedule = Schedule(spec["schedule"], spec.get("timeZone"))
        since = parse_time(status.get("lastScheduleTime") or cron_job.metadata.creation_timestamp)
        due = schedule.latest(since, now)
        if (following := next(schedule.after(due or since), None)) is not None:
            self.queue.add_at(cron_job.key, following)
        since = max(since, now - spec.get("startingDeadlineSeconds", now))
        if due is None or due <= since or self._is_held():
            return
        missed = takewhile(lambda time: time <= now, schedule.after(since))
        if next(islice(missed, _MOST_MISSED, None), None):
            self.recorder.warning(cron_job, "TooManyMissedTimes", _TOO_MANY_MISSED)
        if status["active"] and spec["concurrencyPolicy"] == "Forbid":
            self.recorder.normal(cron_job, "JobAlreadyActive", _FORBIDDEN)
            return
        job = _job_for(cron_job, datetime.fromtimestamp(due, schedule.zone))
        if spec["concurrencyPolicy"] == "Replace":
            for name in (each["name"] for each in status["active"] if each["name"] != job.name):
                if running := self.client.find(Job, f"{cron_job.namespace}/{name}"):
                    self._delete(cron_job, running)
            status["active"] = []
        self._start(cron_job, job, status)
        status["lastScheduleTime"] = format_time(due)

    def _start(self, cron_job: Object, job: Job, status: Json) -> None:
        try:
            job = self.client.create(job)
            self.recorder.normal(cron_job, "SuccessfulCreate", f"Created job {job.name}")
        except AlreadyExists:
            job = self.client.get(Job, job.key)
        except ApiError as error:
            self.recorder.warning(cron_job, "FailedCreate", f"Error creating job: {error}")
            raise
        is_known = any(each.get("uid") == job.uid for each in status["active"])
        if job.controller.uid == cron_job.uid and not job.finished and not is_known:
            fields = {name: job.raw["metadata"][name] for name in ("namespace", "name", "uid", "resourceVersion")}
            status["active"].append({"apiVersion": "batch/v1", "kind": "Job", **fields})

    def _delete(self, cron_job: Object, job: Job) -> None:
        if self.client.delete(job, propagation="Background"):
            self.recorder.normal(cron_job, "SuccessfulDelete", f"Deleted job {job.name}")

    def _job_changed(self, job: Job) -> None:
        if job.controller.kind == "CronJob":
            self.queue.add(f"{job.namespace}/{job.controller.name}")


def _job_for(cron_job: Object, due: datetime) -> Job:
    template = cron_job.raw["spec"]["jobTemplate"]
    own = template.get("metadata", EMPTY)
    scheduled = {"batch.kubernetes.io/cronjob-scheduled-timestamp": due.isoformat().replace("+00:00", "Z")}
    metadata = {
        "namespace": cron_job.namespace,
        "name": f"{cron_job.name}-{int(due.timestamp()) // 60}",
        "labels": own.get("labels"),
        "annotations": {**own.get("annotations", EMPTY), **scheduled},
        "ownerReferences": [cron_job.as_owner().raw],
    }
    return Job(metadata=without_empty(metadata), spec=template["spec"])
