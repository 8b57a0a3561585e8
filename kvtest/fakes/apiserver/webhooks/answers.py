"""From what a webhook sent back to a review, as strictly and in the same words as the real server."""

from __future__ import annotations

import base64
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from kvtest.api.frozen import Json
from kvtest.schema.fields import quote
from kvtest.schema.values import go_type

_LONGEST_EXCERPT = 2048
_BY_CODE = {
    400: "the server rejected our request for an unknown reason",
    401: "the server has asked for the client to provide credentials",
    404: "the server could not find the requested resource",
    405: "the server does not allow this method on the requested resource",
    409: "the server reported a conflict",
    410: "the server responded with the status code 410 but did not return more information",
    422: "the server rejected our request due to an error in our request",
    429: "the server has received too many requests and has asked us to try again later",
    503: "the server is currently unable to handle the request",
    504: "the server was unable to return a response in the time allotted, but may still be processing the request",
}
_STATUS = {"status": str, "message": str, "reason": str, "code": int, "details": dict}
_RESPONSE = {
    "uid": str,
    "allowed": bool,
    "status": _STATUS,
    "patch": bytes,
    "patchType": str,
    "warnings": [str],
    "auditAnnotations": dict,
    "result": _STATUS,
    "convertedObjects": list,
}
_GO_TYPES: Mapping[type, str] = {str: "string", bool: "bool", int: "int32", bytes: "[]uint8", list: "[]string"}


class CallFailed(Exception):
    """No usable answer came."""


class Answer(NamedTuple):
    code: int
    media_type: str
    body: bytes


def read_review(answer: Answer | CallFailed) -> Json:
    """Nulls are dropped, the members of its `response` have their proper types, and a patch is bytes.

    It is read as JSON whatever its media type: controller-runtime's webhooks answer as text/plain.
    """
    if isinstance(answer, CallFailed):
        raise answer
    if not 200 <= answer.code <= 206:
        raise CallFailed(_refusal(answer))
    if not answer.body:
        raise CallFailed(f"0-length response with status code: {answer.code} and content type: {answer.media_type}")
    try:
        review: Json = _typed(parse_json(answer.body), {"apiVersion": str, "kind": str, "response": _RESPONSE}, "")
    except ValueError as error:
        raise CallFailed(f"couldn't get version/kind; json parse error: {error}") from None
    return review


def parse_json(data: bytes) -> Any:
    """Raises `ValueError`."""
    try:
        return json.loads(data.decode(errors="replace"), parse_constant=_refuse_constant)
    except RecursionError:
        raise ValueError("exceeded max depth") from None
    except json.JSONDecodeError as error:
        found = error.doc[error.pos : error.pos + 1]
        problem = f"invalid character {found!r} looking for beginning of value"
        raise ValueError(problem if found else "unexpected end of JSON input") from None


def type_of(review: Json) -> str:
    """As Go prints a group, version and kind."""
    group, _, version = review.get("apiVersion", "").rpartition("/")
    return f"{group}/{version}, Kind={review.get('kind', '')}"


def _refuse_constant(name: str) -> None:
    raise ValueError(f"invalid character {name.lstrip('-')[0]!r} looking for beginning of value")


def _typed(value: Any, shape: Any, path: str) -> Any:
    wanted = shape if isinstance(shape, type) else type(shape)
    if type(value) is not (str if wanted is bytes else wanted):
        place = f"Go struct field {path}" if path else "Go value"
        raise ValueError(
            f"json: cannot unmarshal {go_type(value)} into {place} of type {_GO_TYPES.get(wanted, 'struct')}"
        )
    if isinstance(shape, dict):
        return {key: _typed(value[key], shape[key], f"{path}.{key}") for key in shape if value.get(key) is not None}
    if isinstance(shape, list):
        return [_typed(item, shape[0], path) for item in value if item is not None]
    return base64.b64decode(value.replace("\n", "").replace("\r", ""), validate=True) if shape is bytes else value


def _refusal(answer: Answer) -> str:
    is_text = answer.media_type.startswith("text/") or not answer.media_type
    text = answer.body[:_LONGEST_EXCERPT].decode(errors="replace").strip() if is_text else "unknown"
    if answer.code in _BY_CODE:
        return _BY_CODE[answer.code]
    if answer.code in (403, 415):
        return text
    if answer.code >= 500:
        return f"an error on the server ({quote(text)}) has prevented the request from succeeding"
    return f"the server responded with the status code {answer.code} but did not return more information"
