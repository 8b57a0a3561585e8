"""From a patch and the current object to a draft with owners."""

from __future__ import annotations

from typing import Any

from kvtest.api.errors import BadRequest
from kvtest.api.frozen import Json
from kvtest.api.wire import PATCH_MEDIA_TYPES
from kvtest.fakes.apiserver import bodies, options, ownership, statuses
from kvtest.fakes.apiserver.calls import Call
from kvtest.fakes.apiserver.patches import json_patch, merge_patch, strategic_patch
from kvtest.fakes.apiserver.resources import draft_of
from kvtest.fakes.apiserver.schema import DecodeError, Schema
from kvtest.fakes.apiserver.values import go_type


def accepted_types(*, is_custom: bool) -> list[str]:
    """Only built-in kinds have the merge keys that a strategic patch goes by."""
    return [media for name, media in PATCH_MEDIA_TYPES.items() if name != "strategic" or not is_custom]


def check(call: Call) -> None:
    if call.request.patch_type == "strategic" and call.resource.definition:
        raise statuses.unsupported_media_type(*accepted_types(is_custom=True))


def patched(call: Call, old: Json | None) -> Json:
    request, resource = call.request, call.resource
    if old is None and (request.patch_type != "apply" or request.subresource):
        raise statuses.not_found(resource, request.name)
    if old is None or request.patch_type == "apply":
        return applied(call, configuration(call, resource.api_version, resource.kind), old)
    edited = edit(call, old, resource.type.schema)
    draft = bodies.decode(call, edited, resource.api_version, resource.kind, resource.type, old)
    draft = bodies.defaulted(call, draft, old)
    bodies.place(call, draft)
    ownership.record_update(call.writer, old, draft)
    return draft


def edit(call: Call, target: Json, schema: Schema) -> Any:
    """`target` after any patch but an apply."""
    patch = call.request.body
    if call.request.patch_type == "json":
        return json_patch(target, patch)
    if not isinstance(patch, dict):
        raise BadRequest(f"error decoding patch: {_not_an_object(patch)}")
    return merge_patch(target, patch) if call.request.patch_type == "merge" else strategic_patch(target, patch, schema)


def configuration(call: Call, api_version: str, kind: str) -> Json:
    """The body of an apply, which has to say what it is."""
    config = call.request.body
    if not isinstance(config, dict):
        raise BadRequest(f"error decoding YAML: error unmarshaling JSON: while decoding JSON: {_not_an_object(config)}")
    if (config.get("apiVersion"), config.get("kind")) != (api_version, kind):
        group, _, version = str(config.get("apiVersion", "")).rpartition("/")
        raise BadRequest(f"invalid object type: {group}/{version}, Kind={config.get('kind', '')}")
    if isinstance(config.get("metadata"), dict) and config["metadata"].get("managedFields") is not None:
        raise BadRequest("metadata.managedFields must be nil")
    return config


def applied(call: Call, config: Json, old: Json | None) -> Json:
    resource = call.resource
    force = options.flag(call.request.params, "force")
    merged = ownership.apply(call.writer, old or resource.empty, config, empty=resource.empty, force=force)
    try:
        decoded = resource.type.decode(merged, old).object
    except DecodeError as error:
        raise statuses.unclassified(f"failed to convert new object to proper version: {error}") from None
    draft = bodies.defaulted(call, draft_of(decoded), old)
    if old is None and (uid := draft["metadata"].get("uid")):
        why = f"uid mismatch: the provided object specified UID {uid}, and no existing object was found"
        raise statuses.conflict(resource, call.request.name, why)
    bodies.place(call, draft)
    return draft


def _not_an_object(value: Any) -> str:
    return f"json: cannot unmarshal {go_type(value)} into Go value of type map[string]interface {{}}"
