"""From a patch and the current object to a draft with owners."""

from __future__ import annotations

from typing import Any

from kvtest.api.errors import ApiError, BadRequest
from kvtest.api.frozen import Json
from kvtest.api.wire import PATCH_MEDIA_TYPES
from kvtest.fakes.apiserver import ownership, statuses
from kvtest.fakes.apiserver.patches import json_patch, merge_patch, strategic_patch
from kvtest.fakes.apiserver.requests import bodies, options
from kvtest.fakes.apiserver.requests.calls import Call
from kvtest.fakes.apiserver.storage.drafts import draft_of
from kvtest.schema import DecodeError, Schema
from kvtest.schema.values import go_type


def accepted_types(*, is_custom: bool) -> list[str]:
    """Only built-in kinds have the merge keys that a strategic patch goes by."""
    return [media for name, media in PATCH_MEDIA_TYPES.items() if name != "strategic" or not is_custom]


def unsupported_for_custom_resources() -> ApiError:
    return statuses.unsupported_media_type(*accepted_types(is_custom=True))


def check(call: Call) -> None:
    if call.request.patch_type == "strategic" and call.resource.definition:
        raise unsupported_for_custom_resources()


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
    if call.request.patch_type == "strategic":
        if not isinstance(patch, dict | None):
            raise BadRequest(_not_an_object(patch))
        return strategic_patch(target, patch or {}, schema)
    if not isinstance(patch, dict):
        raise BadRequest("Invalid JSON Patch" if patch is None else f"error decoding patch: {_not_an_object(patch)}")
    return merge_patch(target, patch)


def configuration(call: Call, api_version: str, kind: str) -> Json:
    """The body of an apply, which has to say what it is."""
    config = {} if call.request.body is None else call.request.body
    if not isinstance(config, dict):
        raise BadRequest(f"error decoding YAML: error unmarshaling JSON: while decoding JSON: {_not_an_object(config)}")
    _report_duplicates(call, config)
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
        raise _unconvertible(call, config, error) from None
    if resource.definition:
        decoded = _with_nulls({**merged, "metadata": decoded["metadata"]}, decoded)
    draft = bodies.defaulted(call, draft_of(decoded), old)
    if old is None and (uid := draft["metadata"].get("uid")):
        why = f"uid mismatch: the provided object specified uid {uid}, and no existing object was found"
        raise statuses.conflict(resource, call.request.name, why)
    bodies.place(call, draft)
    return draft


def _with_nulls(merged: Any, decoded: Any) -> Any:
    """Decoding drops the nulls that a schema forbids. Those that come from an apply are left for validation to find."""
    if merged is decoded:
        return decoded
    if isinstance(merged, dict) and isinstance(decoded, dict):
        nulls = {key: None for key, value in merged.items() if value is None}
        return nulls | {key: _with_nulls(merged.get(key), value) for key, value in decoded.items()}
    if isinstance(merged, list) and isinstance(decoded, list):
        return [_with_nulls(*pair) for pair in zip(merged, decoded, strict=True)]
    return decoded


def _report_duplicates(call: Call, config: Json) -> None:
    if not isinstance(config, bodies.Ambiguous):
        return
    strictness = call.request.params.get("fieldValidation")
    if strictness == "Strict":
        problems = "\n  ".join(["yaml: unmarshal errors:", *config.complaints])
        raise BadRequest(f"error strict decoding YAML: error converting YAML to JSON: {problems}")
    if strictness != "Ignore":
        call.context.warnings.extend(config.complaints)


def _unconvertible(call: Call, config: Json, error: DecodeError) -> ApiError:
    resource, metadata = call.resource, config.get("metadata") or {}
    kind = f"{resource.group}/{resource.version}, Kind={resource.kind}"
    subject = f"{metadata.get('namespace', '')}/{metadata.get('name', '')}; {kind}"
    step = "error decoding from json: " if "illegal base64" in str(error) else ""
    why = f"unable to convert unstructured object to {kind}: {step}{error}"
    return statuses.unclassified(f"failed to convert new object ({subject}) to proper version: {why}")


def _not_an_object(value: Any) -> str:
    return f"json: cannot unmarshal {go_type(value)} into Go value of type map[string]interface {{}}"
