"""What a job's status must keep to."""

from __future__ import annotations

from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver.kinds.job.spec import count_indexes
from kvtest.fakes.apiserver.kinds.parts.shapes import Problems, Scope, counts, dig
from kvtest.schema.fields import OMIT, Duplicate, FieldError, Immutable, Invalid, Required

_COUNTS = counts("active", "succeeded", "failed", "ready", "terminating")


def has_condition(job: Json, name: str) -> bool:
    return any(each.get("type") == name and each.get("status") == "True" for each in dig(job, "status.conditions", ()))


def _uncounted(pods: Json) -> Problems:
    seen = set()
    for key in ("succeeded", "failed"):
        for index, uid in enumerate(pods.get(key, ())):
            path = f"status.uncountedTerminatedPods.{key}[{index}]"
            if not uid:
                yield Invalid(path, uid, "must not be empty")
            elif uid in seen:
                yield Duplicate(path, uid)
            seen.add(uid)


def job_status(job: Json, old: Json, scope: Scope) -> Problems:
    yield from _COUNTS(job["status"], "status", scope)
    yield from _uncounted(dig(job, "status.uncountedTerminatedPods", EMPTY))
    if scope.minor >= 32:  # when jobs could first be run by other controllers
        # A flaw that the status already had is let stand.
        known = {problem.detail for problem in _consistency(old)}
        yield from (problem for problem in _consistency(job) if problem.detail not in known)
        yield from _progress(job, old)
    elif scope.minor == 31:
        yield from _success_stands(job)


def _conditions(why: str) -> FieldError:
    return Invalid("status.conditions", OMIT, why)


def _consistency(job: Json) -> Problems:
    status = job["status"]
    complete, failed, doomed, met = (
        has_condition(job, name) for name in ("Complete", "Failed", "FailureTarget", "SuccessCriteriaMet")
    )
    started, ended = status.get("startTime"), status.get("completionTime")
    if complete and failed:
        yield _conditions("cannot set Complete=True and Failed=true conditions")
    if complete and doomed:
        yield _conditions("cannot set Complete=True and FailureTarget=true conditions")
    if ended and not complete:
        yield Invalid(
            "status.completionTime", ended, "cannot set completionTime when there is no Complete=True condition"
        )
    if complete and not ended:
        yield Required("status.completionTime", "completionTime is required for Complete jobs")
    if started and ended and ended < started:
        yield Invalid("status.completionTime", ended, "must be equal to or after `startTime`")
    if failed and not doomed:
        yield _conditions("cannot set Failed=True condition without the FailureTarget=true condition")
    if complete and not met:
        yield _conditions("cannot set Complete=True condition without the SuccessCriteriaMet=true condition")
    if complete or failed:
        yield from _finished(status)
    yield from _indexes(status, job["spec"])
    if "ready" in status and status["ready"] > status.get("active", 0):
        yield Invalid("status.ready", status["ready"], "cannot set more ready pods than active")
    yield from _success_stands(job)


def _success_stands(job: Json) -> Problems:
    for name in ("Failed", "FailureTarget") if has_condition(job, "SuccessCriteriaMet") else ():
        if has_condition(job, name):
            yield _conditions(f"cannot set SuccessCriteriaMet=True and {name}=true conditions")


def _finished(status: Json) -> Problems:
    if status.get("active", 0) > 0:
        yield Invalid("status.active", status["active"], "active>0 is invalid for finished job")
    if "startTime" not in status:
        yield Required("status.startTime", "startTime is required for finished job")
    if pods := status.get("uncountedTerminatedPods"):
        yield Invalid("status.uncountedTerminatedPods", pods, "must be empty for finished job")
    if status.get("terminating", 0) > 0:
        yield Invalid("status.terminating", status["terminating"], "terminating>0 is invalid for finished job")


def _indexes(status: Json, spec: Json) -> Problems:
    if "completedIndexes" in status and spec["completionMode"] != "Indexed":
        yield Invalid(
            "status.completedIndexes",
            status["completedIndexes"],
            "cannot set non-empty completedIndexes when non-indexed completion mode",
        )
    if "failedIndexes" in status and "backoffLimitPerIndex" not in spec:
        yield Invalid(
            "status.failedIndexes",
            status["failedIndexes"],
            "cannot set non-null failedIndexes when backoffLimitPerIndex is null",
        )
    for key in ("completedIndexes", "failedIndexes"):
        try:
            if "completions" in spec:
                count_indexes(status.get(key, ""), spec["completions"])
        except ValueError as error:
            yield Invalid(f"status.{key}", status[key], f"error parsing {key}: {error}")


def _progress(job: Json, old: Json) -> Problems:
    status, before, spec = job["status"], old["status"], job["spec"]
    for name in ("Failed", "Complete", "FailureTarget"):
        if has_condition(old, name) and not has_condition(job, name):
            yield _conditions(f"cannot disable the terminal {name}=True condition")
    elastic = spec["completionMode"] == "Indexed" and spec.get("completions") == spec["parallelism"]
    for key in ("failed",) if elastic else ("failed", "succeeded"):
        if status.get(key, 0) < before.get(key, 0):
            yield Invalid(f"status.{key}", status.get(key, 0), f"cannot decrease the {key} counter")
    if (
        "completionTime" in before
        and status.get("completionTime", before["completionTime"]) != before["completionTime"]
    ):
        yield Immutable("status.completionTime", status["completionTime"])
    if "startTime" in before and status.get("startTime") != before["startTime"] and not spec["suspend"]:
        yield Required("status.startTime", "startTime cannot be removed for unsuspended job")
    if has_condition(old, "SuccessCriteriaMet") and not has_condition(job, "SuccessCriteriaMet"):
        yield _conditions("cannot disable the SuccessCriteriaMet=True condition")
