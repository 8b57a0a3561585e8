"""Eviction: a delete that a PodDisruptionBudget may refuse. It goes by the status that a controller keeps."""

from __future__ import annotations

from kvtest.api.errors import ApiError, BadRequest, TooManyRequests
from kvtest.api.frozen import EMPTY, Json, freeze
from kvtest.api.syntax.selectors import Selector
from kvtest.api.wire import Response
from kvtest.fakes.apiserver import admission, ownership, statuses
from kvtest.fakes.apiserver.pipeline import deletion
from kvtest.fakes.apiserver.requests import bodies
from kvtest.fakes.apiserver.requests.calls import SERVER, Call
from kvtest.fakes.apiserver.requests.options import DeleteOptions, read_delete_options
from kvtest.fakes.apiserver.storage.drafts import draft_of
from kvtest.fakes.apiserver.storage.query import NAMESPACE, Query, field_is
from kvtest.fakes.apiserver.subresources.binding import with_condition

_BUDGETS = statuses.Subject("policy", "poddisruptionbudget")
_MOST_DISRUPTED_PODS = 2000
_DISRUPTION_TARGET = {
    "type": "DisruptionTarget",
    "status": "True",
    "reason": "EvictionByEvictionAPI",
    "message": "Eviction API: evicting",
}


def evict(call: Call) -> Response:
    body = call.request.body
    if isinstance(body, dict) and body.get("apiVersion") == "policy/v1beta1":
        call = call.but(body={**body, "apiVersion": "policy/v1"})
    options = _admitted_options(call)
    with call.state.lock:  # so that two evictions cannot spend the same disruption
        _evict(call, options)
    return call.reply(201, statuses.success(code=201))


def _evict(call: Call, options: DeleteOptions) -> None:
    pod = call.require()
    if (
        pod["status"].get("phase") not in ("Succeeded", "Failed", "Pending")
        and "deletionTimestamp" not in pod["metadata"]
    ):
        _consult_budget(call, pod)
    pod = call.require()
    deletion.check_preconditions(call, pod, options.preconditions)
    marked = with_condition(pod, call.time, _DISRUPTION_TARGET)
    if marked != pod:
        pod = call.commit(pod, freeze(marked))
    deletion.remove(call.but(verb="delete"), pod, options._replace(preconditions=EMPTY))


def _admitted_options(call: Call) -> DeleteOptions:
    eviction = bodies.decode_as(call, "policy/v1", "Eviction")
    bodies.place(call, eviction)
    call.context.dry_run |= bool(eviction.get("deleteOptions", EMPTY).get("dryRun"))
    eviction = admission.admit(call, "CREATE", eviction)
    if eviction["metadata"].get("name") != call.request.name:
        raise BadRequest("name in URL does not match name in Eviction object")
    return read_delete_options(eviction.get("deleteOptions", EMPTY))


def _consult_budget(call: Call, pod: Json) -> None:
    in_namespace = Query((field_is(NAMESPACE, call.request.namespace),))
    budgets = [
        budget
        for _, budget in call.state.store.table("policy", "poddisruptionbudgets").select(in_namespace)
        if "selector" in budget["spec"]
        and Selector.from_json(budget["spec"]["selector"]).matches(pod["metadata"].get("labels"))
    ]
    if len(budgets) > 1:
        why = "This pod has more than one PodDisruptionBudget, which the eviction subresource does not support."
        raise statuses.unclassified(why)
    if budgets and not _is_expendable(pod, budgets[0]):
        _check(budgets[0])
        _spend(call, budgets[0])


def _is_expendable(pod: Json, budget: Json) -> bool:
    """A pod that is not ready was never counted as healthy, so its going costs the budget nothing."""
    if any((each["type"], each["status"]) == ("Ready", "True") for each in pod["status"].get("conditions", ())):
        return False
    if budget["spec"].get("unhealthyPodEvictionPolicy") == "AlwaysAllow":
        return True
    return bool(budget["status"]["currentHealthy"] >= budget["status"]["desiredHealthy"] > 0)


def _check(budget: Json) -> None:
    name, status = budget["metadata"]["name"], budget["status"]
    if status.get("observedGeneration", 0) < budget["metadata"].get("generation", 0):
        raise _refusal(f"The disruption budget {name} is still being processed by the server.", retryAfterSeconds=10)
    if status["disruptionsAllowed"] < 0:
        raise statuses.forbidden(_BUDGETS, name, "pdb disruptions allowed is negative")
    if len(status.get("disruptedPods", ())) > _MOST_DISRUPTED_PODS:
        why = "DisruptedPods map too big - too many evictions not confirmed by PDB controller"
        raise statuses.forbidden(_BUDGETS, name, why)
    if status["disruptionsAllowed"] == 0:
        needs = f"needs {status['desiredHealthy']} healthy pods and has {status['currentHealthy']} currently"
        raise _refusal(f"The disruption budget {name} {needs}")


def _refusal(why: str, **details: int) -> ApiError:
    causes = [{"reason": "DisruptionBudget", "message": why}]
    message = "Cannot evict pod as it would violate the pod's disruption budget."
    return TooManyRequests(message, details={"causes": causes, **details})


def _spend(call: Call, budget: Json) -> None:
    status = dict(budget["status"])
    status["disruptionsAllowed"] -= 1
    status["disruptedPods"] = {**status.get("disruptedPods", {}), call.request.name: call.time}
    if status["disruptionsAllowed"] == 0:
        status["conditions"] = _exhausted(status, call.time)
    draft = draft_of(budget) | {"status": status}
    write = call.but(
        caller=SERVER,
        verb="update",
        api_version="policy/v1",
        resource="poddisruptionbudgets",
        name=budget["metadata"]["name"],
        subresource="status",
        params={},
    )
    ownership.record_update(write.writer, budget, draft)
    write.commit(budget, freeze(draft))


def _exhausted(status: Json, time: str) -> list[Json]:
    conditions = {each["type"]: each for each in status.get("conditions", ())}
    conditions["DisruptionAllowed"] = {
        "type": "DisruptionAllowed",
        "status": "False",
        "observedGeneration": status["observedGeneration"],
        "lastTransitionTime": time,
        "reason": "InsufficientPods",
        "message": "",
    }
    return list(conditions.values())
