"""Jobs. A Job's verdict is reached first, and announced once all its pods have ended and been counted."""

from __future__ import annotations

from itertools import islice

from kvtest.api.core import Pod
from kvtest.api.errors import NotSupported
from kvtest.api.frozen import Json
from kvtest.api.syntax.times import format_time, parse_time
from kvtest.api.workloads import Job
from kvtest.fakes.actors.control_plane.workloads.parent import Parent
from kvtest.fakes.actors.control_plane.workloads.pods import is_active, is_ready, least_valuable_first, pod_from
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
        pods = self.children_of(owner)
        tally = Tally(owner, pods)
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
            for pod in filter(is_active, pods):
                self.delete_child(owner, pod)
        else:
            self._staff(owner, pods, tally)

    def _verdict(self, job: Job, pods: list[Pod], tally: Tally) -> Json | None:
        if reached := next(filter(None, map(job.status.condition, _ANNOUNCEMENTS)), None):
            return condition(reached.type, True, reached.reason, reached.message)
        spec, active = job.spec.raw, list(filter(is_active, pods))
        restarts = sum(each.raw.get("restartCount", 0) for pod in active for each in pod.status.container_statuses)
        if tally.failed > spec["backoffLimit"] or restarts >= max(spec["backoffLimit"], 1):
            return _GAVE_UP
        if "activeDeadlineSeconds" in spec and job.status.start_time and not spec.get("suspend"):
            deadline = parse_time(job.status.start_time) + spec["activeDeadlineSeconds"]
            if deadline <= self.clock.now():
                return _TOO_LATE
            self.queue.add_at(job.key, deadline)
        return _COMPLETED if tally.succeeded >= spec.get("completions", 1) and not active else None

    def _staff(self, job: Job, pods: list[Pod], tally: Tally) -> None:
        spec = job.spec.raw
        awaits_ends = spec.get("podReplacementPolicy") == "Failed"
        working = [pod for pod in pods if is_active(pod) or (awaits_ends and not pod.finished)]
        if "completions" in spec:
            wanted = min(spec["parallelism"], max(spec["completions"] - tally.succeeded, 0))
        else:
            wanted = min(spec["parallelism"], len(working)) if tally.succeeded else spec["parallelism"]
        wanted = 0 if spec.get("suspend") else wanted
        for pod in least_valuable_first(filter(is_active, pods))[::-1][wanted:]:
            remove_finalizer(self.client, pod, TRACKING)  # being stopped is no failure
            self.delete_child(job, pod)
        if wanted <= len(working) or self._backing_off(job, pods):
            return
        taken = tally.indexes | {index_of(pod) for pod in working}
        free = (index for index in range(spec.get("completions", wanted)) if index not in taken)
        for index in islice(free, wanted - len(working)):
            pod = self.create_child(job, _pod_for(job, index))
            self.recorder.normal(job, "SuccessfulCreate", f"Created pod: {pod.name}")

    def _backing_off(self, job: Job, pods: list[Pod]) -> bool:
        """After each failure in a row, the next pod waits twice as long."""
        last_success = max((_end_of(pod) for pod in pods if pod.status.phase == "Succeeded"), default=0)
        failures = [end for pod in pods if pod.status.phase == "Failed" and (end := _end_of(pod)) >= last_success]
        if not failures:
            return False
        due = max(failures) + min(_FIRST_BACK_OFF * 2 ** (len(failures) - 1), _LONGEST_BACK_OFF)
        if due <= self.clock.now():
            return False
        self.queue.add_at(job.key, due)
        return True

    def _status(self, job: Job, pods: list[Pod], tally: Tally, verdict: Json | None) -> Json:
        now, suspended = format_time(self.clock.now()), bool(job.spec.suspend)
        active = list(filter(is_active, pods))
        start = job.status.start_time
        wanted = [verdict] if verdict and self._shows_verdicts else []
        if not verdict and suspended != job.status.is_true("Suspended"):
            change = "Suspended" if suspended else "Resumed"
            wanted.append(condition("Suspended", suspended, f"Job{change}", f"Job {change.lower()}"))
            start = start if suspended else now
        ended = verdict is not None and tally.closed and all(pod.finished and not is_tracked(pod) for pod in pods)
        if verdict and ended:
            final = {**verdict, "type": _ANNOUNCEMENTS[verdict["type"]]}
            plain = not self._shows_verdicts and final["type"] == "Complete"
            wanted.append(condition("Complete", True) if plain else final)
        probed = [{**each, "lastProbeTime": now} for each in wanted]
        optional = {
            "conditions": with_conditions(job.status.raw.get("conditions", ()), probed, self.clock.now()),
            "startTime": start or ("" if suspended else now),
            "completionTime": now if ended and verdict == _COMPLETED else "",
            "active": len(active),
        }
        terminating = sum(pod.deleting and not pod.finished for pod in pods)
        return {
            **without_empty(optional),
            **tally.status(),
            "ready": sum(map(is_ready, active)),
            "terminating": terminating,
        }

    def _announce(self, job: Job) -> None:
        if job.status.is_true("Complete"):
            self.recorder.normal(job, "Completed", "Job completed")
        elif job.finished:
            failure = job.status.condition("Failed")
            self.recorder.warning(job, failure.reason, failure.message)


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
