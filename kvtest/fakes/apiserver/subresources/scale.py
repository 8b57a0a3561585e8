"""The scale subresource: a view of an object's replicas. A write to it is a write of that one field."""

from __future__ import annotations

from typing import Any

from kvtest.api.errors import ApiError, BadRequest
from kvtest.api.frozen import EMPTY, Json, freeze
from kvtest.api.syntax.selectors import Selector
from kvtest.api.wire import Response
from kvtest.fakes.apiserver import admission, ownership, statuses
from kvtest.fakes.apiserver.patches import merge_patch
from kvtest.fakes.apiserver.pipeline import patching, writes
from kvtest.fakes.apiserver.registry.custom_resources import CustomResource
from kvtest.fakes.apiserver.registry.resources import Resource
from kvtest.fakes.apiserver.requests import bodies
from kvtest.fakes.apiserver.requests.calls import Call
from kvtest.fakes.apiserver.storage.drafts import draft_of
from kvtest.schema import fields
from kvtest.schema.values import dig

_VERSION, _KIND = "autoscaling/v1", "Scale"
_BUILTIN_PATHS = {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}
_IDENTITY = ("name", "namespace", "uid", "resourceVersion", "creationTimestamp")


def get(call: Call) -> Response:
    if (stored := call.find()) is None:
        raise _not_found(call)
    obj = call.resource.served(stored)
    path = _paths(call.resource)["specReplicasPath"]
    if dig(obj, path) is None:
        raise statuses.internal(f'the spec replicas field "{path}" does not exist')
    return call.reply(200, _scale_of(call.resource, obj))


def write(call: Call) -> Response:
    patching.check(call)
    written = writes.revise(call, lambda old: _rescaled(call, old))
    return written._replace(body=_scale_of(call.resource, written.body))


def _rescaled(call: Call, old: Json | None) -> Json:
    request, resource = call.request, call.resource
    if old is None:
        raise _not_found(call)
    current = _scale_of(resource, old)
    wanted = _wanted(call, current)
    bodies.place(call, wanted)
    wanted = admission.mutate(call, "UPDATE", wanted, current)
    path, replicas = _paths(resource)["specReplicasPath"], wanted["spec"].get("replicas", 0)
    if request.verb == "patch" and dig(old, path) is None and "replicas" not in wanted["spec"]:
        raise BadRequest(f'the spec replicas field "{path}" cannot be empty')
    if replicas < 0 and not resource.definition:
        problem = fields.Invalid("spec.replicas", replicas, "must be greater than or equal to 0")
        raise fields.refusal("autoscaling", _KIND, request.name, [problem])
    admission.validate(call, "UPDATE", wanted, current)
    writes.check_stored(call, "uid", wanted["metadata"], old)

    change = _nested(path, replicas)
    if request.verb == "patch" and request.patch_type == "apply":
        identity = {"apiVersion": resource.api_version, "kind": resource.kind, "metadata": {"name": request.name}}
        draft = patching.applied(call, identity | change, old)
    else:
        draft = draft_of(resource.type.decode(merge_patch(old, change), old).object)
        _record_scaling(call, old, draft, path)
    draft["metadata"]["resourceVersion"] = wanted["metadata"].get("resourceVersion", old["metadata"]["resourceVersion"])
    return draft


def _record_scaling(call: Call, old: Json, draft: Json, path: str) -> None:
    """Owners are worked out on the Scale. It leaves out a zero, and is not tracked once it has no owners."""
    field = path.replace(".", ".f:")
    if all(dig(entry.get("fieldsV1", EMPTY), field) is None for entry in old["metadata"].get("managedFields", ())):
        return
    is_removal = dig(old, path) and not dig(draft, path)
    tracked = draft_of(merge_patch(old, _nested(path, None))) if is_removal else draft
    ownership.record_update(call.writer, old, tracked)
    draft["metadata"] = tracked["metadata"]


def _not_found(call: Call) -> ApiError:
    resource = call.resource
    suffix = "/scale" if call.context.minor < 33 and not resource.definition else ""
    return statuses.not_found(statuses.Subject(resource.group, resource.plural + suffix), call.request.name)


def _wanted(call: Call, current: Json) -> Json:
    if call.request.verb == "update":
        return bodies.decode_as(call, _VERSION, _KIND)
    scale = call.resource.catalog.type(_VERSION, _KIND)
    if call.request.patch_type == "apply":
        body = merge_patch(current, patching.configuration(call, _VERSION, _KIND))
    else:
        body = patching.edit(call, current, scale.schema)
    return bodies.decode(call, body, _VERSION, _KIND, scale)


def _scale_of(resource: Resource, obj: Json) -> Json:
    paths = _paths(resource)
    replicas, selector = dig(obj, paths["specReplicasPath"]), _selector(resource, obj)
    status = {"replicas": dig(obj, paths["statusReplicasPath"]) or 0}
    scale = {
        "kind": _KIND,
        "apiVersion": _VERSION,
        "metadata": {key: obj["metadata"][key] for key in _IDENTITY if key in obj["metadata"]},
        "spec": {"replicas": replicas} if replicas else {},
        "status": status | {"selector": selector} if selector else status,
    }
    return freeze(scale)


def _selector(resource: Resource, obj: Json) -> Any:
    if isinstance(resource, CustomResource):
        return dig(obj, resource.scale_paths.get("labelSelectorPath", ""))
    selector = obj["spec"].get("selector", EMPTY)
    return str(Selector.from_json(selector if resource.group else {"matchLabels": selector}))


def _paths(resource: Resource) -> Json:
    return resource.scale_paths if isinstance(resource, CustomResource) else _BUILTIN_PATHS


def _nested(path: str, replicas: int | None) -> Json:
    head, _, rest = path.removeprefix(".").partition(".")
    return {head: _nested(rest, replicas) if rest else replicas}
