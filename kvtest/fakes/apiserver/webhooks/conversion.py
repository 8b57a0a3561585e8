"""The ConversionReview: what a CRD's converter is sent, and what it may change."""

from __future__ import annotations

import json
from random import Random
from typing import Any

from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver.webhooks.answers import CallFailed, read_review, type_of
from kvtest.fakes.apiserver.webhooks.client import Question, WebhookClient, new_review
from kvtest.schema import fields, names
from kvtest.schema.values import go_dynamic_type, go_type

_SECONDS = 30
_V1 = "apiextensions.k8s.io/v1"


class ConversionFailed(Exception):
    """The text is the real server's."""


def convert(client: WebhookClient, crd: Json, obj: Json, api_version: str, random: Random) -> Json:
    """The real server, too, makes one call for each object, even of a list."""
    webhook = crd["spec"]["conversion"]["webhook"]
    request = {"desiredAPIVersion": api_version, "objects": [obj]}
    sent = new_review("apiextensions.k8s.io", "ConversionReview", webhook["conversionReviewVersions"], request, random)
    (answer,) = client.ask([Question(crd["metadata"]["name"], webhook["clientConfig"], sent, _SECONDS)])
    subject = f"conversion webhook for {type_of(obj)}"
    try:
        objects = _converted_objects(sent, read_review(answer, sent))
    except CallFailed as failure:
        raise ConversionFailed(f"{subject} failed: {failure}") from None
    if len(objects) != 1:
        raise ConversionFailed(f"{subject} returned {len(objects)} objects, expected 1")
    converted = objects[0]
    if not isinstance(converted, dict):
        target = "Go value of type map[string]interface {}"
        raise ConversionFailed(f"json: cannot unmarshal {go_type(converted)} into {target}")
    if not converted.get("kind"):
        raise ConversionFailed(f"Object 'Kind' is missing in '{json.dumps(converted)}'")
    if flaw := _flaw(obj, converted, api_version):
        raise ConversionFailed(f"{subject} returned {flaw}")
    return converted | {"metadata": _restored(obj["metadata"], converted["metadata"])}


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


def _flaw(before: Json, after: Json, api_version: str) -> str:
    for key, label, wanted in (("apiVersion", "groupVersion", api_version), ("kind", "kind", before["kind"])):
        if after.get(key) != wanted:
            return f"invalid object at index 0: invalid {label} (expected {wanted}, received {after.get(key, '')})"
    metadata = after["metadata"] if isinstance(after.get("metadata"), dict) else EMPTY
    for key, label in (("name", "name"), ("namespace", "namespace"), ("uid", "UID")):
        was, now = before["metadata"].get(key, ""), metadata.get(key) or ""
        if was != now:
            return f"invalid object: must have the same {label}: {was} != {now}"
    flaw = _metadata_flaw(metadata) if metadata is not EMPTY else "missing metadata in converted object"
    return flaw and f"invalid metadata: {flaw}"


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
