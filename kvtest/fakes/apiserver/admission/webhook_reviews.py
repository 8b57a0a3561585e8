"""The AdmissionReview: what a webhook is sent, what it may answer, and what its patch does to the object."""

from __future__ import annotations

import uuid
from collections.abc import Mapping
from random import Random
from typing import Any

from kvtest.api.errors import ApiError
from kvtest.api.frozen import Json, freeze
from kvtest.fakes.apiserver import statuses
from kvtest.fakes.apiserver.admission import matching
from kvtest.fakes.apiserver.patches import json_patch
from kvtest.fakes.apiserver.registry.resources import Resource
from kvtest.fakes.apiserver.requests import bodies
from kvtest.fakes.apiserver.storage.drafts import draft_of
from kvtest.fakes.apiserver.webhooks.answers import Answer, CallFailed, parse_json, read_review, type_of
from kvtest.schema import DecodeError
from kvtest.schema.fields import quote

_V1 = "admission.k8s.io/v1"


def review(webhook: Json, variables: Mapping[str, Any], random: Random) -> Json:
    """In the first of the webhook's versions that the server knows."""
    version = next(each for each in webhook["admissionReviewVersions"] if each in ("v1", "v1beta1"))
    uid = str(uuid.UUID(int=random.getrandbits(128), version=4))
    request = {"uid": uid, **variables["request"], "object": variables["object"], "oldObject": variables["oldObject"]}
    return freeze({"kind": "AdmissionReview", "apiVersion": f"admission.k8s.io/{version}", "request": request})


def response(sent: Json, answer: Answer | CallFailed, *, mutating: bool) -> Json:
    """Raises `CallFailed` unless it is an answer to the review that was `sent`."""
    try:
        received = read_review(answer)
    except CallFailed as failure:
        raise CallFailed(f"failed to call webhook: {failure}") from None
    if flaw := _flaw(sent, received, mutating=mutating):
        raise CallFailed(f"received invalid webhook response: {flaw}")
    found: Json = received["response"]
    return found if sent["apiVersion"] == _V1 else found | {"patchType": "JSONPatch"}


def denial(name: str, status: Json) -> ApiError:
    why = status.get("message") or status.get("reason")
    message = f"admission webhook {quote(name)} denied the request" + (f": {why}" if why else " without explanation")
    return ApiError.from_status(status | {"message": message, "code": max(status.get("code", 0), 400)})


def apply_patch(name: str, response: Json, obj: Json | None) -> Any:
    """`obj` itself if there is nothing to apply."""
    try:
        patch = parse_json(response.get("patch") or b"[]")
    except ValueError as error:
        raise statuses.internal(str(error)) from None
    if patch in (None, []):
        return obj
    if obj is None:
        why = "attempted to modify the object, which is not supported for this operation"
        raise statuses.internal(f"admission webhook {quote(name)} {why}")
    if response["patchType"] != "JSONPatch":
        raise statuses.internal(f"unsupported patch type {quote(response['patchType'])}")
    try:
        return json_patch(obj, patch)
    except ApiError as error:
        raise statuses.internal(error.message) from None


def adopt(attributes: matching.Attributes, version: Resource, edited: Any) -> Json:
    """A draft of what a webhook made of the object in `version`. What it added is pruned and defaulted."""
    call, original = attributes.call, attributes.obj
    is_own_kind = original["kind"] == call.resource.kind
    type_ = version.type if is_own_kind else version.catalog.type(original["apiVersion"], original["kind"])
    try:
        decoded = type_.decode(edited, attributes.old if version is call.resource else None).object
    except DecodeError as error:
        raise statuses.internal(str(error)) from None
    if not is_own_kind:
        return draft_of(decoded)
    draft = draft_of(matching.converted(decoded, version, call.resource))
    draft = bodies.defaulted(call, draft, attributes.old)
    bodies.place(call, draft)
    return draft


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
