"""Deletion. An object goes when it has been asked to, its grace period is nil, and no finalizer holds it."""

from __future__ import annotations

from typing import NamedTuple

from kvtest.api.frozen import EMPTY, Json, freeze
from kvtest.api.syntax.times import format_time, parse_time
from kvtest.api.wire import Response
from kvtest.fakes.apiserver import admission, statuses
from kvtest.fakes.apiserver.pipeline import reads
from kvtest.fakes.apiserver.pipeline.attempts import Reading, keep_trying
from kvtest.fakes.apiserver.registry.resources import Resource
from kvtest.fakes.apiserver.requests.calls import CRDS, Call
from kvtest.fakes.apiserver.requests.options import DeleteOptions, delete_options
from kvtest.fakes.apiserver.storage.drafts import draft_of

CRD_FINALIZER = "customresourcecleanup.apiextensions.k8s.io"
_POLICY_FINALIZERS = {"Orphan": "orphan", "Foreground": "foregroundDeletion"}
_PODS_STAY = (
    "child pods are preserved by default when jobs are deleted; set propagationPolicy=Background to remove them "
    "or set propagationPolicy=Orphan to suppress this warning"
)
_NAMESPACES = ("", "namespaces")
_LATEST_TIME = 253402300799  # the end of the year 9999


class Outcome(NamedTuple):
    object: Json
    is_gone: bool = False
    was_pending: bool = False
    """Whether its grace period was already running, and was left to run."""


_ABSENT = Outcome(EMPTY)


def delete(call: Call) -> Response:
    options = _options(call)
    outcome, resource = _admit_and_remove(call, options), call.resource
    if outcome is _ABSENT:
        raise statuses.not_found(resource, call.request.name)
    if (outcome.is_gone or outcome.was_pending) and not resource.rules.returns_deleted:
        details = statuses.details(resource, call.request.name) | {"uid": outcome.object["metadata"]["uid"]}
        return call.reply(200, statuses.success(details=details))
    return call.reply(202 if options.keeps_no_orphans and not outcome.is_gone else 200, resource.served(outcome.object))


def delete_collection(call: Call) -> Response:
    options = _options(call)
    doomed = reads.list_objects(call)
    for obj in doomed.body["items"]:
        one = call.but(name=obj["metadata"]["name"], namespace=obj["metadata"].get("namespace", ""))
        _admit_and_remove(one, options)
    return call.reply(200, doomed.body)


def _admit_and_remove(call: Call, options: DeleteOptions) -> Outcome:
    def attempt(call: Call, reading: Reading) -> Outcome | None:
        if reading.stored is None:
            return _ABSENT
        served = call.resource.served(reading.stored)
        if options.preconditions:
            check_preconditions(call, served, options.preconditions)
        if not _is_left_to_run(call, reading.stored, options):
            admission.admit(call, "DELETE", EMPTY, served)
        with call.state.lock:
            return remove(call, reading.stored, options) if reading.is_current(call) else None

    return keep_trying(call, attempt)


def remove(call: Call, stored: Json, options: DeleteOptions) -> Outcome:
    """Take an object as far towards removal as it can go now. The caller holds the lock."""
    check_preconditions(call, stored, options.preconditions)
    table, deleting = call.resource.table, "deletionTimestamp" in stored["metadata"]
    if table in (_NAMESPACES, CRDS) and not deleting:
        return Outcome(call.commit(stored, freeze(_terminating(call, stored, options))))
    if table == _NAMESPACES and stored["spec"].get("finalizers"):
        return Outcome(stored)

    draft = draft_of(stored)
    metadata = draft["metadata"]
    grace = _grace_period(call, stored, options)
    if deleting and _is_left_to_run(call, stored, options):
        return Outcome(stored, was_pending=True)
    if call.resource.plural != "events":
        _set_policy_finalizer(metadata, options.policy, orphan=call.resource.rules.orphans_by_default)
    if grace is not None or metadata.get("finalizers"):
        _mark(metadata, grace, call.context.now)
        if draft != stored:
            stored = call.commit(stored, freeze(draft))
    if grace or metadata.get("finalizers"):
        return Outcome(stored)
    current = stored if call.context.dry_run else call.find()  # a watcher or an observer may have been quicker
    return Outcome(call.commit(current, None) if current else stored, is_gone=True)


def is_released(resource: Resource, new: Json, old: Json) -> bool:
    """Whether an update takes away the last thing that held a deleted object."""
    if "deletionTimestamp" not in old["metadata"] or old["metadata"].get("deletionGracePeriodSeconds"):
        return False
    return not new["metadata"].get("finalizers") and not (
        resource.table == _NAMESPACES and new["spec"].get("finalizers")
    )


def _options(call: Call) -> DeleteOptions:
    options = delete_options(call.request, call.resource.catalog)
    call.context.dry_run = options.dry_run
    if call.resource.table == ("batch", "jobs") and not options.policy:
        call.context.warnings.append(_PODS_STAY)
    return options


def check_preconditions(call: Call, stored: Json, preconditions: Json) -> None:
    checks = (
        ("uid", "UID", "The object might have been deleted and then recreated"),
        ("resourceVersion", "ResourceVersion", "The object might have been modified"),
    )
    for key, label, guess in checks:
        wanted, actual = preconditions.get(key), stored["metadata"][key]
        if wanted is None or wanted == actual:
            continue
        if call.resource.table in (_NAMESPACES, CRDS):
            why = f"Precondition failed: {label} in precondition: {wanted}, {label} in object meta: {actual}"
            raise statuses.conflict(call.resource, call.request.name, why)
        why = f"the {label} in the precondition ({wanted}) does not match the {label} in record ({actual}). {guess}"
        raise statuses.conflict(statuses.Subject(call.resource.group, call.resource.kind), call.request.name, why)


def _grace_period(call: Call, stored: Json, options: DeleteOptions) -> int | None:
    """The seconds that the object has from the first delete on. Later deletes can only shorten them."""
    requested = 1 if (options.grace_period or 0) < 0 else options.grace_period
    if "deletionTimestamp" not in stored["metadata"]:
        return call.resource.rules.grace_period(stored, requested)
    current: int | None = stored["metadata"].get("deletionGracePeriodSeconds")
    if not current:
        return None
    return current if requested is None else min(current, requested)


def _is_left_to_run(call: Call, stored: Json, options: DeleteOptions) -> bool:
    """Whether a grace period is running, which this delete does not shorten."""
    running = stored["metadata"].get("deletionGracePeriodSeconds")
    return bool(running) and _grace_period(call, stored, options) == running


def _mark(metadata: Json, grace: int | None, now: float) -> None:
    if "deletionTimestamp" not in metadata:
        deadline = now + (grace or 0)
        if metadata.get("generation"):
            metadata["generation"] += 1
    elif grace is None:
        deadline = min(parse_time(metadata["deletionTimestamp"]), now)
    else:
        deadline = parse_time(metadata["deletionTimestamp"]) - metadata["deletionGracePeriodSeconds"] + grace
        if deadline < now:
            deadline, grace = now, min(grace, 1)
    metadata["deletionTimestamp"] = format_time(min(deadline, _LATEST_TIME))
    metadata["deletionGracePeriodSeconds"] = grace or 0


def _set_policy_finalizer(metadata: Json, policy: str | None, *, orphan: bool) -> None:
    """The garbage collector learns of the policy from a finalizer. With none asked for, one already there stands."""
    finalizers = metadata.get("finalizers", [])
    others = [each for each in finalizers if each not in _POLICY_FINALIZERS.values()]
    if policy is None and (len(others) < len(finalizers) or not orphan):
        return
    wanted = _POLICY_FINALIZERS.get(policy or "Orphan")
    if wanted in finalizers:
        return
    metadata["finalizers"] = [*others, wanted] if wanted else others
    if not metadata["finalizers"]:
        del metadata["finalizers"]


def _terminating(call: Call, stored: Json, options: DeleteOptions) -> Json:
    """Namespaces and CRDs have contents, which go first."""
    draft = draft_of(stored)
    metadata, status = draft["metadata"], stored.get("status", EMPTY)
    metadata["deletionTimestamp"] = call.time
    if call.resource.table == _NAMESPACES:
        _set_policy_finalizer(metadata, options.policy, orphan=False)
        return draft | {"status": {**status, "phase": "Terminating"}}
    metadata["finalizers"] = list(dict.fromkeys([*metadata.get("finalizers", ()), CRD_FINALIZER]))
    condition = {
        "type": "Terminating",
        "status": "True",
        "lastTransitionTime": call.time,
        "reason": "InstanceDeletionPending",
        "message": "CustomResourceDefinition marked for deletion; CustomResource deletion will begin soon",
    }
    return draft | {"status": {**status, "conditions": [*(status.get("conditions") or ()), condition]}}
