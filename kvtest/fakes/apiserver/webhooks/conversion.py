"""The ConversionReview: what a CRD's converter is sent, and what it may change."""

from __future__ import annotations

import uuid
from collections.abc import Sequence
from random import Random
from typing import Any

from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver.webhooks.answers import CallFailed, read_review, type_of
from kvtest.fakes.apiserver.webhooks.client import Question, WebhookClient
from kvtest.schema import fields, names
from kvtest.schema.values import go_dynamic_type

_SECONDS = 30
_V1 = "apiextensions.k8s.io/v1"


class ConversionFailed(Exception):
    """The text is the real server's."""


def convert(
    client: WebhookClient, crd: Json, objects: Sequence[Json], api_version: str, *, subject: str, random: Random
) -> list[Json]:
    """One call for all of `objects`. `subject` is how a failure names them."""
    webhook = crd["spec"]["conversion"]["webhook"]
    version = next(each for each in webhook["conversionReviewVersions"] if each in ("v1", "v1beta1"))
    uid = str(uuid.UUID(int=random.getrandbits(128), version=4))
    request = {"uid": uid, "desiredAPIVersion": api_version, "objects": objects}
    sent = {"kind": "ConversionReview", "apiVersion": f"apiextensions.k8s.io/{version}", "request": request}
    (answer,) = client.ask([Question(crd["metadata"]["name"], webhook["clientConfig"], sent, _SECONDS)])
    try:
        converted = _converted_objects(sent, read_review(answer))
    except CallFailed as failure:
        raise ConversionFailed(f"conversion webhook for {subject} failed: {failure}") from None
    if len(converted) != len(objects):
        count = f"{len(converted)} objects, expected {len(objects)}"
        raise ConversionFailed(f"conversion webhook for {subject} returned {count}")
    results = []
    for index, (before, after) in enumerate(zip(objects, converted, strict=True)):
        place = f" at index {index}" if subject.endswith("List") else ""
        if flaw := _flaw(before, after, api_version, place):
            raise ConversionFailed(f"conversion webhook for {subject} returned {flaw}")
        results.append(after | {"metadata": _restored(before["metadata"], after["metadata"])})
    return results


def _converted_objects(sent: Json, received: Json) -> list[Any]:
    is_v1, uid = sent["apiVersion"] == _V1, sent["request"]["uid"]
    if is_v1 and type_of(received) != type_of(sent):
        raise CallFailed(f"expected webhook response of {type_of(sent)}, got {type_of(received)}")
    if "response" not in received:
        raise CallFailed("no response provided")
    response = received["response"]
    if is_v1 and response.get("uid") != uid:
        raise CallFailed(f"expected response.uid={fields.quote(uid)}, got {fields.quote(response.get('uid', ''))}")
    result = response.get("result", EMPTY)
    if result.get("status") != "Success":
        unexplained = f"response.result.status was '{result.get('status', '')}', not 'Success'"
        raise CallFailed(result.get("message") or unexplained)
    return list(response.get("convertedObjects", ()))


def _flaw(before: Json, after: Any, api_version: str, place: str) -> str:
    if not isinstance(after, dict) or not after.get("kind"):
        return f"invalid converted object{place}: Object 'Kind' is missing"
    invalid = f"invalid converted object{place}" if place else "invalid object"
    if after.get("apiVersion") != api_version:
        return f"{invalid}: invalid groupVersion (expected {api_version}, received {after.get('apiVersion', '')})"
    if after["kind"] != before["kind"]:
        return f"{invalid}: invalid kind (expected {before['kind']}, received {after['kind']})"
    metadata = after["metadata"] if isinstance(after.get("metadata"), dict) else EMPTY
    for key, label in (("name", "name"), ("namespace", "namespace"), ("uid", "UID")):
        was, now = before["metadata"].get(key, ""), metadata.get(key) or ""
        if was != now:
            return f"{invalid}: must have the same {label}: {was} != {now}"
    flaw = _metadata_flaw(metadata) if metadata is not EMPTY else "missing metadata in converted object"
    return flaw and f"invalid metadata{f' in object{place}' if place else ''}: {flaw}"


def _metadata_flaw(metadata: Json) -> str:
    for key in ("labels", "annotations"):
        entries = metadata.get(key)
        if not isinstance(entries, dict | None):
            return f"invalid metadata.{key} of type {go_dynamic_type(entries)} in converted object"
        for name, value in (entries or EMPTY).items():
            if not isinstance(value, str):
                return f"metadata.{key}[{name}] must be a string, but is {go_dynamic_type(value)} in converted object"
    problems = list(names.validate_labels(metadata.get("labels") or EMPTY, "metadata.labels"))
    problems = problems or list(
        names.validate_annotations(metadata.get("annotations") or EMPTY, "metadata.annotation", 34)
    )
    return fields.summary(problems) if problems else ""


def _restored(original: Json, converted: Json) -> Json:
    """Of the metadata, a converter may change only labels and annotations. Other changes are dropped."""
    kept = {key: value for key, value in original.items() if key not in ("labels", "annotations")}
    return kept | {key: converted[key] for key in ("labels", "annotations") if converted.get(key)}
