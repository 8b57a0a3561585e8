"""The AdmissionReview: what a webhook is sent, what it may answer, and what its patch does to the object."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from itertools import accumulate
from random import Random
from typing import Any

from kvtest.api.errors import ApiError
from kvtest.api.frozen import Json, freeze
from kvtest.fakes.apiserver import ownership, statuses
from kvtest.fakes.apiserver.admission import matching
from kvtest.fakes.apiserver.patches.json_patch import Inapplicable, perform_all
from kvtest.fakes.apiserver.registry.resources import Resource
from kvtest.fakes.apiserver.requests import bodies
from kvtest.fakes.apiserver.storage.drafts import draft_of
from kvtest.fakes.apiserver.webhooks.answers import (
    Answer,
    BadBundle,
    CallFailed,
    not_an_object,
    parse_json,
    read_review,
    type_of,
)
from kvtest.fakes.apiserver.webhooks.client import new_review
from kvtest.schema import BuiltinType, CustomType, DecodeError
from kvtest.schema.fields import Invalid, quote, refusal
from kvtest.schema.values import dig, go_type

_V1 = "admission.k8s.io/v1"
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_MOST_WARNING_CHARACTERS = 4096
_SHORT_WARNING = 256
_BAD_MANAGERS = (
    ".metadata.managedFields was in an invalid state after admission; this could be caused by an outdated mutating "
    "admission controller; please fix your requests: "
)


def review(webhook: Json, variables: Mapping[str, Any], random: Random) -> Json:
    request = {**variables["request"], "object": variables["object"], "oldObject": variables["oldObject"]}
    versions = webhook["admissionReviewVersions"]
    return freeze(new_review("admission.k8s.io", "AdmissionReview", versions, request, random))


def response(sent: Json, answer: Answer | CallFailed, *, mutating: bool) -> Json:
    """Raises `CallFailed` unless it is an answer to the review that was `sent`."""
    try:
        received = read_review(answer, sent)
    except CallFailed as failure:
        stage = "could not get REST client" if isinstance(failure, BadBundle) else "failed to call webhook"
        raise CallFailed(f"{stage}: {failure}") from None
    if flaw := _flaw(sent, received, mutating=mutating):
        raise CallFailed(f"received invalid webhook response: {flaw}")
    found: Json = received["response"]
    return found if sent["apiVersion"] == _V1 else found | {"patchType": "JSONPatch"}


def add_warnings(warnings: list[str], sent: Iterable[str]) -> None:
    """One with a control character is dropped. Once they are too long together, each is cut short."""
    fit = list(dict.fromkeys([*warnings, *(each for each in sent if each and not _CONTROL.search(each))]))
    if sum(map(len, fit)) > _MOST_WARNING_CHARACTERS:
        short = [each[:_SHORT_WARNING] for each in fit]
        before = accumulate(map(len, short), initial=0)
        fit = [each for each, used in zip(short, before, strict=False) if used < _MOST_WARNING_CHARACTERS]
    warnings[:] = fit


def denial(name: str, status: Json) -> ApiError:
    why = status.get("message") or status.get("reason")
    message = f"admission webhook {quote(name)} denied the request" + (f": {why}" if why else " without explanation")
    return ApiError.from_status(status | {"message": message, "code": max(status.get("code", 0), 400)})


def patched(name: str, response: Json, obj: Json | None) -> Any:
    """`obj` itself if there is nothing to apply. Raises `CallFailed` for a patch that cannot even be read."""
    operations = _operations(response.get("patch") or b"[]")
    if not operations:
        return obj
    if obj is None:
        why = "attempted to modify the object, which is not supported for this operation"
        raise statuses.internal(f"admission webhook {quote(name)} {why}")
    if response["patchType"] != "JSONPatch":
        raise CallFailed(f"unsupported patch type {quote(response['patchType'])}")
    try:
        return perform_all(obj, operations)
    except Inapplicable as error:
        raise statuses.internal(str(error)) from None


def adopt(attributes: matching.Attributes, version: Resource, edited: Any) -> Json:
    """A draft of what a webhook made of the object in `version`. What it added is pruned and defaulted."""
    call, original = attributes.call, attributes.obj
    if original["kind"] != call.resource.kind:  # a Scale, a Binding or an Eviction
        return _decoded(version.catalog.type(original["apiVersion"], original["kind"]), edited, original)
    identity = {"apiVersion": version.api_version, "kind": version.kind}
    draft = draft_of(matching.converted(_decoded(version.type, edited, identity), version, call.resource))
    if flaw := ownership.flaw_in(draft["metadata"].get("managedFields", ())):
        ownership.write_entries(draft, original["metadata"].get("managedFields", ()))
        call.context.warnings.append(_BAD_MANAGERS + flaw)
    bodies.place_in_namespace(call, draft)
    return bodies.defaulted(call, draft, attributes.old)


def _operations(patch: bytes) -> list[Json | None]:
    try:
        operations = parse_json(patch)
        if not isinstance(operations, list | None):
            raise ValueError(f"json: cannot unmarshal {go_type(operations)} into Go value of type jsonpatch.Patch")
        for each in operations or ():
            if not isinstance(each, dict | None):
                raise ValueError(f"json: cannot unmarshal {go_type(each)} into Go value of type jsonpatch.Operation")
    except ValueError as error:
        raise CallFailed(f"received undecodable patch in webhook response: {error}") from None
    return operations or []


def _decoded(type_: BuiltinType | CustomType, edited: Any, like: Json) -> Json:
    """A draft, which must have the API version and kind of `like`."""
    if not isinstance(edited, dict):
        raise statuses.internal(not_an_object(edited))
    api_version, kind = (str(edited.get(key) or like[key]) for key in ("apiVersion", "kind"))
    if isinstance(type_, CustomType):
        if not edited.get("kind"):
            raise statuses.internal(f"Object 'Kind' is missing in '{json.dumps(edited, separators=(',', ':'))}'")
        if api_version != like["apiVersion"]:
            why = f"is unstructured and is not suitable for converting to {quote(like['apiVersion'])}"
            raise statuses.unclassified(f"{api_version}, Kind={kind} {why}")
        if kind != like["kind"]:
            name = str(dig(edited, "metadata.name") or "")
            raise refusal(api_version.partition("/")[0], kind, name, [Invalid("kind", kind, f"must be {like['kind']}")])
    elif (api_version, kind) != (like["apiVersion"], like["kind"]):
        unknown = f"no kind {quote(kind)} is registered for version {quote(api_version)}"
        raise statuses.internal(f'{unknown} in scheme "pkg/api/legacyscheme/scheme.go:30"')
    try:
        return draft_of(type_.decode({**edited, "apiVersion": api_version, "kind": kind}).object)
    except DecodeError as error:
        raise statuses.internal(str(error)) from None


def _flaw(sent: Json, received: Json, *, mutating: bool) -> str:
    """Of a v1beta1 answer, nothing is asked but that there is one."""
    if "response" not in received:
        return "webhook response was absent"
    if sent["apiVersion"] != _V1:
        return ""
    found, uid = received["response"], sent["request"]["uid"]
    if found.get("uid") != uid:
        return f"expected response.uid={quote(uid)}, got {quote(found.get('uid', ''))}"
    if type_of(received) != type_of(sent):
        return f"expected webhook response of {type_of(sent)}, got {type_of(received)}"
    has_patch, has_type = bool(found.get("patch")), "patchType" in found
    if not mutating and (has_patch or has_type):
        return f"validating webhook may not return response.{'patch' if has_patch else 'patchType'}"
    if has_patch != has_type:
        given, missing = ("patch", "patchType") if has_patch else ("patchType", "patch")
        return f"webhook returned response.{given} but not response.{missing}"
    return 'webhook returned invalid response.patchType of ""' if found.get("patchType") == "" else ""
