"""Jobs. A Job's verdict is reached first, and announced once all its pods have ended and been counted."""

from __future__ import annotations

from itertools import islice

from kvtest.api.core import Pod
from kvtest.api.errors import NotSupported
from kvtest.api.frozen import Json
from kvtest.api.syntax.times import format_time, parse_time
from kvtest.api.workloads import Job
from kvtest.fakes.actors.control_plane.census import Census, Tags
from kvtest.fakes.actors.control_plane.workloads.parent import Parent
from kvtest.fakes.actors.control_plane.workloads.pods import is_active, is_ready, pod_from, value_of
from kvtest.fakes.actors.control_plane.workloads.tally import INDEX, TRACKING, Tally, index_of, is_tracked
from kvtest.fakes.actors.edits import condition, remove_finalizer, with_conditions, without_empty, write_status
from kvtest.runtime import Context

_BUILT_IN = "kubernetes.io/job-controller"
_FIRST_BACK_OFF, _LONGEST_BACK_OFF = 10, 600
_ANNOUNCEMENTS = {"SuccessCriteriaMet": "Complete", "FailureTarget": "Failed"}
_COMPLETED = condition("SuccessCriteriaMet", True, "CompletionsReached", "Reached expected number of succeeded pods")
_GAVE_UP = condition("FailureTarget", True, "BackoffLimitExceeded", "Job has reached the specified backoff limit")
_TOO_LATE = condition("FailureTarget", True, "DeadlineExceeded", "Job was active longer than specified deadline")
_INDEX_VARIABLE = {
    "name": "JOB_COMPLETION_INDEX",
    "valueFrom": {"fieldRef": {"fieldPath": f"metadata.labels['{INDEX}']"}},
}


class JobController(Parent[Job, Pod]):
    def __init__(self, context: Context, *, shows_verdicts: bool) -> None:
        """Since Kubernetes 1.31 a verdict has a condition of its own, beside `Complete` or `Failed`."""
        super().__init__(context, Job, Pod)
        self._shows_verdicts = shows_verdicts

    def reconcile(self, owner: Job) -> None:
        if owner.finished or owner.deleting or owner.spec.raw.get("managedBy", _BUILT_IN) != _BUILT_IN:
            return
        pods = self.census(owner, self.child_at, _tags)
        tally = Tally(owner, pods.members("to count"))
        _refuse_unmodelled(owner, tally)
        verdict = self._verdict(owner, pods, tally)
        status = self._status(owner, pods, tally, verdict)
        if status != owner.status.raw:  # nothing is done until the stored status accounts for it
            write_status(self.client, owner, status)
            self._announce(Job({**owner.raw, "status": status}))
            return
        for pod in tally.recorded:
            remove_finalizer(self.client, pod, TRACKING)
        if verdict:
            for pod in pods.members("active"):
                self.delete_child(owner, pod)
        else:
            self._staff(owner, pods, tally)

    def _verdict(self, job: Job, pods: Census[Pod], tally: Tally) -> Json | None:
        if reached := next(filter(None, map(job.status.condition, _ANNOUNCEMENTS)), None):
            return condition(reached.type, True, reached.reason, reached.message)
        spec, restarted = job.spec.raw, pods.members("restarted")
        restarts = sum(map(_restarts, restarted))
        if tally.failed > spec["backoffLimit"] or restarts >= max(spec["backoffLimit"], 1):
            return _GAVE_UP
        if "activeDeadlineSeconds" in spec and job.status.start_time and not spec.get("suspend"):
            deadline = parse_time(job.status.start_time) + spec["activeDeadlineSeconds"]
            if deadline <= self.clock.now():
                return _TOO_LATE
            self.queue.add_at(job.key, deadline)
        return _COMPLETED if tally.succeeded >= spec.get("completions", 1) and not pods.count("active") else None

    def _staff(self, job: Job, pods: Census[Pod], tally: Tally) -> None:
        spec = job.spec.raw
        working = pods.count("working")
        if "completions" in spec:
            wanted = min(spec["parallelism"], max(spec["completions"] - tally.succeeded, 0))
        else:
            wanted = min(spec["parallelism"], working) if tally.succeeded else spec["parallelism"]
        wanted = 0 if spec.get("suspend") else wanted
        active = pods.members("active") if pods.count("active") > wanted else []
        for pod in sorted(active, key=value_of, reverse=True)[wanted:]:
            remove_finalizer(self.client, pod, TRACKING)  # being stopped is no failure
            self.delete_child(job, pod)
        if wanted <= working or self._backing_off(job, pods):
            return
        free = (index for index in tally.indexes.gaps(spec.get("completions", wanted)) if not pods.count(("on", index)))
        for index in islice(free, wanted - working):
            pod = self.create_child(job, _pod_for(job, index))
            self.recorder.normal(job, "SuccessfulCreate", f"Created pod: {pod.name}")

    def _backing_off(self, job: Job, pods: Census[Pod]) -> bool:
        """After each failure in a row, the next pod waits twice as long."""
        failures = [_end_of(pod) for pod in pods.members("Failed")]
        for key in pods.keys("Succeeded"):
            if not failures:
                break
            success = _end_of(pods[key])
            failures = [end for end in failures if end >= success]
        if not failures:
            return False
        due = max(failures) + min(_FIRST_BACK_OFF * 2 ** (len(failures) - 1), _LONGEST_BACK_OFF)
        if due <= self.clock.now():
            return False
        self.queue.add_at(job.key, due)
        return True

    def _status(self, job: Job, pods: Census[Pod], tally: Tally, verdict: Json | None) -> Json:
        now, suspended = format_time(self.clock.now()), bool(job.spec.suspend)
        start = job.status.start_time
        wanted = [verdict] if verdict and self._shows_verdicts else []
        if not verdict and suspended != job.status.is_true("Suspended"):
            change = "Suspended" if suspended else "Resumed"
            wanted.append(condition("Suspended", suspended, f"Job{change}", f"Job {change.lower()}"))
            start = start if suspended else now
        ended = verdict is not None and tally.closed and not pods.count("open")
        if verdict and ended:
            final = {**verdict, "type": _ANNOUNCEMENTS[verdict["type"]]}
            plain = not self._shows_verdicts and final["type"] == "Complete"
            wanted.append(condition("Complete", True) if plain else final)
        probed = [{**each, "lastProbeTime": now} for each in wanted]
        optional = {
            "conditions": with_conditions(job.status.raw.get("conditions", ()), probed, self.clock.now()),
            "startTime": start or ("" if suspended else now),
            "completionTime": now if ended and verdict == _COMPLETED else "",
            "active": pods.count("active"),
        }
        return {
            **without_empty(optional),
            **tally.status(),
            "ready": pods.count("ready"),
            "terminating": pods.count("terminating"),
        }

    def _announce(self, job: Job) -> None:
        if job.status.is_true("Complete"):
            self.recorder.normal(job, "Completed", "Job completed")
        elif job.finished:
            failure = job.status.condition("Failed")
            self.recorder.warning(job, failure.reason, failure.message)


def _tags(job: Job, pod: Pod) -> Tags:
    active = is_active(pod)
    working = active or (job.spec.pod_replacement_policy == "Failed" and not pod.finished)
    return {
        pod.status.phase: pod.finished,
        "active": active,
        "ready": active and is_ready(pod),
        "restarted": active and _restarts(pod),
        "terminating": pod.deleting and not pod.finished,
        "working": working,
        ("on", index_of(pod)): working,
        "to count": is_tracked(pod) and not active,
        "open": is_tracked(pod) or not pod.finished,
    }


def _restarts(pod: Pod) -> int:
    return sum(each.raw.get("restartCount", 0) for each in pod.status.container_statuses)


def _pod_for(job: Job, index: int) -> Pod:
    pod = pod_from(job.template, job)
    pod.metadata.finalizers.append(TRACKING)
    if job.spec.completion_mode == "Indexed":
        pod.labels[INDEX] = pod.annotations[INDEX] = str(index)
        pod.spec.hostname = f"{job.name}-{index}"
        pod.metadata.generate_name = f"{job.name}-{index}-"
        containers = pod.spec.raw["containers"]
        pod.spec.raw["containers"] = [{**each, "env": [*each.get("env", ()), _INDEX_VARIABLE]} for each in containers]
    return pod


def _end_of(pod: Pod) -> float:
    ends = [(each.state.terminated or {}).get("finishedAt") for each in pod.status.container_statuses]
    return max(map(parse_time, filter(None, ends)), default=parse_time(pod.metadata.creation_timestamp))


def _refuse_unmodelled(job: Job, tally: Tally) -> None:
    """Each is refused only once it would make a difference."""
    matters = {"successPolicy": tally.succeeded, "podFailurePolicy": tally.failed, "backoffLimitPerIndex": tally.failed}
    for field, does in matters.items():
        if does and field in job.spec.raw:
            raise NotSupported(f"the simulated Job controller does not model spec.{field}, which {job} has")
