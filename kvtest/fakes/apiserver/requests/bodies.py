"""From what a client sent to a draft: decoded, checked against the URL, and defaulted."""

from __future__ import annotations

import json
from typing import Any

from kvtest.api.errors import ApiError, BadRequest
from kvtest.api.frozen import Json, thaw
from kvtest.fakes.apiserver.kinds.parts.rules import Rules
from kvtest.fakes.apiserver.requests.calls import Call
from kvtest.fakes.apiserver.storage.drafts import draft_of
from kvtest.schema import BuiltinType, CustomType, DecodeError, fields
from kvtest.schema.fields import Invalid, quote
from kvtest.schema.values import go_type

UNREADABLE = "couldn't get version/kind; json parse error: "


class Ambiguous(dict[str, Any]):
    """A body whose text gave some key twice."""

    def __init__(self, body: Json, complaints: list[str]) -> None:
        super().__init__(body)
        self.complaints = complaints


def decode_object(call: Call, old: Json | None = None) -> Json:
    """The body of a create or an update, as a draft of the resource's own kind."""
    resource, body = call.resource, call.request.body
    if old and isinstance(body, dict) and isinstance(body.get("metadata"), dict):
        body = _sharing_managed_fields(body, old)
    return defaulted(call, decode(call, body, resource.api_version, resource.kind, resource.type, old), old)


def decode_as(call: Call, api_version: str, kind: str) -> Json:
    """The body of a request to a subresource that has a kind of its own."""
    return decode(call, call.request.body, api_version, kind, call.resource.catalog.type(api_version, kind))


def decode(
    call: Call, body: Any, api_version: str, kind: str, type_: BuiltinType | CustomType, old: Json | None = None
) -> Json:
    """A draft of `body`. Every other mistake is a 400, but a patch that leads to one is a 422."""
    body = {} if body is None else body
    try:
        _check_type(call, body, api_version, kind, is_custom=isinstance(type_, CustomType))
        decoded, unknown = type_.decode(body, old)
        _report_strictly(call, unknown)
    except DecodeError as error:
        raise _undecodable(call, body, api_version, kind, error) from None
    draft = draft_of(decoded)
    draft["apiVersion"] = api_version
    draft.setdefault("kind", kind)
    if type(body.get("metadata")) is dict and body["metadata"].get("managedFields") == []:
        draft["metadata"]["managedFields"] = []  # decoding drops an empty list, but this one asks for a reset
    return draft


def defaulted(call: Call, draft: Json, old: Json | None) -> Json:
    """Sections that come out as they were in `old` are `old`'s own, which lets later stages skip them."""
    resource = call.resource
    rules = resource.rules
    if type(rules).default is Rules.default:
        return draft
    if old and not rules.defaults_metadata and {**draft, "metadata": None} == {**old, "metadata": None}:
        return draft
    entries = draft["metadata"].pop("managedFields", None)
    internal = resource.internal(draft)
    editable = thaw(internal)
    rules.default(editable, call.context)
    result = editable if internal is draft else draft_of(resource.served(editable))
    if entries is not None:
        result["metadata"]["managedFields"] = entries
    for key, section in old.items() if old else ():
        if key != "metadata" and result.get(key) == section:
            result[key] = section
    return result


def place_in_namespace(call: Call, draft: Json) -> None:
    request, metadata = call.request, draft["metadata"]
    if not request.namespace:
        metadata.pop("namespace", None)
    elif metadata.setdefault("namespace", request.namespace) != request.namespace:
        raise BadRequest("the namespace of the provided object does not match the namespace sent on the request")


def place(call: Call, draft: Json) -> None:
    """Put the draft in the URL's namespace, and insist on the URL's name."""
    place_in_namespace(call, draft)
    request, metadata = call.request, draft["metadata"]
    if request.verb == "create":
        return
    if not (name := metadata.get("name")):
        raise BadRequest(
            f"the name of the object ({request.name} based on URL) was undeterminable: name must be provided"
        )
    if name != request.name:
        raise BadRequest(f"the name of the object ({name}) does not match the name on the URL ({request.name})")


def _sharing_managed_fields(body: Json, old: Json) -> Json:
    """Clients send back the entries that they read, which are often most of the object and need no second look."""
    entries = old["metadata"].get("managedFields")
    if not entries or body["metadata"].get("managedFields") != entries:
        return body
    return {**body, "metadata": {**body["metadata"], "managedFields": entries}}


def _check_type(call: Call, body: Any, api_version: str, kind: str, *, is_custom: bool) -> None:
    if not isinstance(body, dict):
        raise DecodeError(f"{UNREADABLE}json: cannot unmarshal {go_type(body)} into Go value of type struct")
    for key in ("apiVersion", "kind"):
        if not isinstance(body.get(key), str | None):
            found = go_type(body[key])
            raise DecodeError(f"{UNREADABLE}json: cannot unmarshal {found} into Go struct field .{key} of type string")
    if is_custom and not body.get("kind"):
        raise DecodeError(f"Object 'Kind' is missing in '{json.dumps(body, default=str)}'")
    sent_version, sent_kind = body.get("apiVersion") or ("" if is_custom else api_version), body.get("kind") or kind
    if not is_custom and (sent_version, sent_kind) != (api_version, kind):
        if sent_kind not in call.resource.catalog.kinds(sent_version):
            scheme = "pkg/api/legacyscheme/scheme.go:30"
            raise DecodeError(f'no kind "{sent_kind}" is registered for version "{sent_version}" in scheme "{scheme}"')
        if sent_kind != kind:
            package = api_version.partition("/")[0].partition(".")[0] if "/" in api_version else "core"
            source = f"{sent_version.rpartition('/')[2]}.{sent_kind}"
            raise DecodeError(f"converting ({source}) to ({package}.{kind}): unknown conversion")
    if sent_version != api_version:
        problem = (
            f"the API version in the data ({sent_version}) does not match the expected API version ({api_version})"
        )
        raise DecodeError(problem) if call.request.verb == "patch" else BadRequest(problem)


def _report_strictly(call: Call, unknown: list[str]) -> None:
    body = call.request.body
    if not unknown and not isinstance(body, Ambiguous):
        return
    problems = list(body.complaints) if isinstance(body, Ambiguous) else []
    problems += [f"unknown field {quote(path)}" for path in unknown]
    match call.request.params.get("fieldValidation"):
        case "Strict":
            raise DecodeError(f"strict decoding error: {', '.join(problems)}")
        case "Ignore":
            pass
        case _:
            call.context.warnings.extend(problems)


def _undecodable(call: Call, body: Any, api_version: str, kind: str, error: DecodeError) -> ApiError:
    if call.request.verb == "patch":
        shown = json.dumps(body, separators=(",", ":"), default=str)
        return fields.refusal("", "", "", [Invalid("patch", shown, str(error))])
    if str(error).startswith((UNREADABLE, "Object 'Kind' is missing")):
        return unrecognized(kind, str(error), json.dumps(body, default=str).encode())
    version = (body.get("apiVersion") or api_version).rpartition("/")[2]
    return BadRequest(f'{body.get("kind") or kind} in version "{version}" cannot be handled as a {kind}: {error}')


def unrecognized(kind: str, problem: str, data: bytes) -> BadRequest:
    start = data[:30].decode(errors="replace") if data.startswith(b"{") else data[:30].hex() or "<empty>"
    excerpt = f"{start} ..." if len(data) > 30 else start
    return BadRequest(f"the object provided is unrecognized (must be of type {kind}): {problem} ({excerpt})")
