"""Validation of a job's spec, in a Job or in a CronJob's template."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.defaults import Gates
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    NON_NEGATIVE,
    QUALIFIED_NAME,
    Field,
    Problems,
    Record,
    Scope,
    always,
    counts,
    dig,
    distinct,
    each,
    holds,
    no_longer_than,
    one_of,
    optional,
    required,
)
from kvtest.fakes.apiserver.kinds.parts.syntax import domain_prefixed_path
from kvtest.fakes.apiserver.kinds.pod.defaults import TEMPLATE_GATES
from kvtest.fakes.apiserver.kinds.pod.spec import pod_template
from kvtest.schema.fields import OMIT, Invalid, NotSupported, Required, quote

_MOST_INDEXES, _MOST_TRACKED = 100_000, 10_000
_ACTIONS = ("Count", "FailIndex", "FailJob", "Ignore")
JOB_GATES: Gates = {"template": TEMPLATE_GATES, "successPolicy": 31, "managedBy": 32}


def count_indexes(listing: str, completions: int) -> int:
    """How many indexes text such as `1,3-5` names. Raises `ValueError` in the real server's words."""
    total, last = 0, -1
    for interval in listing.split(",") if listing else ():
        ends = interval.split("-")
        if len(ends) > 2:
            raise ValueError(
                f"the fragment {quote(interval)} violates the requirement that an index interval "
                "can have at most two parts separated by '-'"
            )
        for end in ends:
            if not re.fullmatch(r"\+?[0-9]{1,18}", end):
                raise ValueError(f"cannot convert string to integer for index: {quote(end)}")
            if int(end) >= completions:
                raise ValueError(f"too large index: {quote(end)}")
            if int(end) <= last:
                raise ValueError(f"non-increasing order, previous: {last}, current: {int(end)}")
            last = int(end)
        total += last - int(ends[0]) + 1
    return total


def _choice(key: str, *choices: str) -> Field:
    return required(key, one_of(*choices), why=f"valid values: [{' '.join(map(quote, choices))}]")


_COMPLETION_MODE = Record(optional("completionMode", one_of("NonIndexed", "Indexed")))
_OPERATOR = Record(_choice("operator", "In", "NotIn"))


def _indexing(spec: Json, path: str, scope: Scope) -> Problems:
    completions, failures = spec.get("completions"), spec.get("maxFailedIndexes")
    if failures is not None and "backoffLimitPerIndex" not in spec:
        yield Required(f"{path}.backoffLimitPerIndex", "when maxFailedIndexes is specified")
    yield from _COMPLETION_MODE(spec, path, scope)
    if (mode := spec.get("completionMode", "NonIndexed")) != "Indexed":
        for key in ("backoffLimitPerIndex", "maxFailedIndexes"):
            if key in spec and mode == "NonIndexed":
                yield Invalid(f"{path}.{key}", spec[key], "requires indexed completion mode")
        return
    if completions is None:
        yield Required(f"{path}.completions", "when completion mode is Indexed")
    if spec.get("parallelism", 0) > _MOST_INDEXES:
        why = f"must be less than or equal to {_MOST_INDEXES} when completion mode is Indexed"
        yield Invalid(f"{path}.parallelism", spec["parallelism"], why)
    if failures is not None and completions is not None and failures > completions:
        yield Invalid(f"{path}.maxFailedIndexes", failures, "must be less than or equal to completions")
    if failures is not None and failures > _MOST_INDEXES:
        yield Invalid(f"{path}.maxFailedIndexes", failures, f"must be less than or equal to {_MOST_INDEXES}")
    if (completions or 0) > _MOST_INDEXES and "backoffLimitPerIndex" in spec:
        if failures is None:
            yield Required(f"{path}.maxFailedIndexes", f"must be specified when completions is above {_MOST_INDEXES}")
        why = f"when completions are above {_MOST_INDEXES} and used with backoff limit per index"
        for key in ("parallelism", "maxFailedIndexes"):
            if spec.get(key, 0) > _MOST_TRACKED:
                yield Invalid(f"{path}.{key}", spec[key], f"must be less than or equal to {_MOST_TRACKED} {why}")


def job_warnings(spec: Json, path: str) -> Iterator[str]:
    is_huge = spec.get("completions", 0) > _MOST_INDEXES and spec.get("parallelism", 0) > _MOST_TRACKED
    if is_huge and spec.get("completionMode") == "Indexed":
        yield (
            f"{path}: In Indexed Jobs with a number of completions higher than 10^5 and a parallelism higher than "
            "10^4, Kubernetes might not be able to track completedIndexes when a big number of indexes fail"
        )


def _exit_codes(match: Json, path: str, scope: Scope) -> Problems:
    yield from _OPERATOR(match, path, scope)
    known = [each.get("name") for key in ("containers", "initContainers") for each in scope.pod.get(key) or ()]
    if match.get("containerName") not in (None, *known):
        why = "must be one of the container or initContainer names in the pod template"
        yield Invalid(f"{path}.containerName", match["containerName"], why)
    codes, path = match.get("values"), f"{path}.values"
    if not codes:
        yield Invalid(path, codes, "at least one value is required")
        return
    if match.get("operator") == "In":
        yield from each(holds(bool, "must not be 0 for the In operator"))(codes, path, scope)
    yield from distinct(codes, path, scope)
    if codes != sorted(codes):
        yield Invalid(path, codes, "must be ordered")


def _one_trigger(rule: Json, path: str, scope: Scope) -> Problems:
    by_code = rule.get("onExitCodes") is not None
    if by_code and rule.get("onPodConditions"):
        yield Invalid(path, OMIT, "specifying both OnExitCodes and OnPodConditions is not supported")
    elif not by_code and not rule.get("onPodConditions"):
        yield Invalid(path, OMIT, "specifying one of OnExitCodes and OnPodConditions is required")


_ON_CONDITION = Record(always("type", QUALIFIED_NAME), _choice("status", "False", "True", "Unknown"))
_FAILURE_RULE = Record(
    _choice("action", *_ACTIONS),
    optional("onExitCodes", _exit_codes),
    optional("onPodConditions", each(_ON_CONDITION)),
    _one_trigger,
)


def _failure_policy(spec: Json, path: str, scope: Scope) -> Problems:
    for index, rule in enumerate(dig(spec, "podFailurePolicy.rules", ())):
        here = f"{path}.podFailurePolicy.rules[{index}]"
        if rule.get("action") == "FailIndex" and "backoffLimitPerIndex" not in spec:
            yield Invalid(f"{here}.action", "FailIndex", "requires the backoffLimitPerIndex to be set")
        yield from _FAILURE_RULE(rule, here, scope._replace(pod=spec["template"]["spec"]))


def _success_policy(spec: Json, path: str, scope: Scope) -> Problems:
    policy, path = spec.get("successPolicy"), f"{path}.successPolicy"
    if policy is None:
        return
    if spec.get("completionMode") != "Indexed":
        yield Invalid(path, policy, "requires indexed completion mode")
    elif not policy.get("rules"):
        yield Required(f"{path}.rules", "at least one rules must be specified when the successPolicy is specified")
    else:
        for index, rule in enumerate(policy["rules"]):
            yield from _success_rule(rule, spec.get("completions", 0), f"{path}.rules[{index}]", scope)


def _success_rule(rule: Json, completions: int, path: str, scope: Scope) -> Problems:
    if not rule:
        yield Required(path, "at least one of succeededCount or succeededIndexes must be specified")
    limits = {"the number of specified completions": completions}
    if "succeededIndexes" in rule:
        listed = 0
        try:
            listed = count_indexes(rule["succeededIndexes"], completions)
        except ValueError as error:
            yield Invalid(
                f"{path}.succeededIndexes", rule["succeededIndexes"], f"error parsing succeededIndexes: {error}"
            )
        limits["the number of indexes in the specified succeededIndexes field"] = listed
    if (count := rule.get("succeededCount")) is not None:
        yield from NON_NEGATIVE(count, f"{path}.succeededCount", scope)
        for what, limit in limits.items():
            if count > limit:
                yield Invalid(f"{path}.succeededCount", count, f"must be less than or equal to {limit} ({what})")


def _replacement(spec: Json, path: str, scope: Scope) -> Problems:
    choices = ("Failed",) if "podFailurePolicy" in spec else ("Failed", "TerminatingOrFailed")
    if (policy := spec.get("podReplacementPolicy", "Failed")) not in choices:
        yield NotSupported(f"{path}.podReplacementPolicy", policy, choices)


def _pods_end(spec: Json, path: str, scope: Scope) -> Problems:
    policy, path = spec["template"]["spec"]["restartPolicy"], f"{path}.template.spec.restartPolicy"
    if policy == "Always":
        yield Required(path, 'valid values: "OnFailure", "Never"')
    elif policy not in ("OnFailure", "Never"):
        yield NotSupported(path, policy, ("OnFailure", "Never"))
    elif policy != "Never" and "podFailurePolicy" in spec:
        yield Invalid(path, policy, 'only "Never" is supported when podFailurePolicy is specified')


JOB_SPEC = Record(
    counts("parallelism", "completions", "activeDeadlineSeconds", "backoffLimit", "ttlSecondsAfterFinished"),
    counts("backoffLimitPerIndex", "maxFailedIndexes"),
    optional("managedBy", domain_prefixed_path, no_longer_than(63)),
    _indexing,
    _failure_policy,
    _success_policy,
    _replacement,
    optional("template", pod_template),
    _pods_end,
)
