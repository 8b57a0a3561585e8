"""Binding: how a scheduler gives a pod its node."""

from __future__ import annotations

from kvtest.api.errors import BadRequest
from kvtest.api.frozen import Json, freeze
from kvtest.api.wire import Response
from kvtest.fakes.apiserver import admission, statuses
from kvtest.fakes.apiserver.pipeline import writes
from kvtest.fakes.apiserver.requests import bodies
from kvtest.fakes.apiserver.requests.calls import Call
from kvtest.fakes.apiserver.storage.drafts import draft_of
from kvtest.schema.fields import FieldError, NotSupported, Required, quote, summary


def bind(call: Call) -> Response:
    binding = bodies.decode_as(call, "v1", "Binding")
    bodies.place(call, binding)
    binding = admission.admit(call, "CREATE", binding)
    name = binding["metadata"].get("name", "")
    if call.request.name and name != call.request.name:
        raise BadRequest("name in URL does not match name in Binding object")
    _check_target(binding["target"])
    with call.state.lock:
        _assign(call.but(resource="pods", name=name, subresource="binding"), binding)
    return call.reply(201, statuses.success(code=201))


def _assign(call: Call, binding: Json) -> None:
    metadata, name = binding["metadata"], call.request.name
    pod = call.require()
    for field in ("uid", "resourceVersion"):
        writes.check_stored(call, field, metadata, pod)
    if why := _obstacle(pod):
        raise statuses.conflict(statuses.Subject("", "pods/binding"), name, why)

    bound = draft_of(pod)
    bound["spec"] = {**pod["spec"], "nodeName": binding["target"]["name"]}
    if "annotations" in metadata:
        bound["metadata"]["annotations"] = {**pod["metadata"].get("annotations", {}), **metadata["annotations"]}
    call.commit(pod, freeze(with_condition(bound, call.time, {"type": "PodScheduled", "status": "True"})))


def with_condition(pod: Json, time: str, condition: Json) -> Json:
    conditions = {each["type"]: each for each in pod["status"].get("conditions", ())}
    old = conditions.get(condition["type"], {})
    since = old.get("lastTransitionTime") if old.get("status") == condition["status"] else time
    conditions[condition["type"]] = {**condition, "lastProbeTime": None, "lastTransitionTime": since}
    return {**pod, "status": {**pod["status"], "conditions": list(conditions.values())}}


def _check_target(target: Json) -> None:
    problems: list[FieldError] = []
    if target.get("kind", "Node") != "Node":
        problems.append(NotSupported("target.kind", target["kind"], ["Node", "<empty>"]))
    if "name" not in target:
        problems.append(Required("target.name"))
    if problems:
        raise statuses.unclassified(summary(problems))


def _obstacle(pod: Json) -> str:
    name = pod["metadata"]["name"]
    if "deletionTimestamp" in pod["metadata"]:
        return f"pod {name} is being deleted, cannot be assigned to a host"
    if "nodeName" in pod["spec"]:
        return f"pod {name} is already assigned to node {quote(pod['spec']['nodeName'])}"
    return f"pod {name} has non-empty .spec.schedulingGates" if pod["spec"].get("schedulingGates") else ""
