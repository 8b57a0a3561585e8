"""From what a webhook sent back to a review, as strictly and in the same words as the real server."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from kvtest.api.frozen import Json
from kvtest.api.manifests import parse_yaml
from kvtest.schema.fields import quote
from kvtest.schema.values import go_type

_LONGEST_EXCERPT = 2048
_UNREADABLE = "couldn't get version/kind; json parse error: "
_BY_CODE = {
    400: "the server rejected our request for an unknown reason",
    401: "the server has asked for the client to provide credentials",
    404: "the server could not find the requested resource",
    405: "the server does not allow this method on the requested resource",
    409: "the server reported a conflict",
    422: "the server rejected our request due to an error in our request",
    429: "the server has received too many requests and has asked us to try again later",
    503: "the server is currently unable to handle the request",
    504: "the server was unable to return a response in the time allotted, but may still be processing the request",
}
_DETAILS = {
    **dict.fromkeys(("name", "group", "kind", "uid"), str),
    "causes": [dict.fromkeys(("reason", "message", "field"), str)],
    "retryAfterSeconds": int,
}
_STATUS = {"status": str, "message": str, "reason": str, "code": int, "details": _DETAILS}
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


class BadBundle(CallFailed):
    def __init__(self) -> None:
        super().__init__("unable to load root certificates: unable to parse bytes as PEM block")


class Answer(NamedTuple):
    code: int
    media_type: str
    body: bytes


def read_review(answer: Answer | CallFailed, sent: Json) -> Json:
    """Nulls are dropped, the members of its `response` have their proper types, and a patch is bytes.

    It is read as JSON or YAML whatever its media type: controller-runtime's webhooks answer as text/plain.
    """
    if isinstance(answer, CallFailed):
        raise answer
    if not 200 <= answer.code <= 206:
        raise CallFailed(_refusal(answer))
    if not answer.body:
        raise CallFailed(f"0-length response with status code: {answer.code} and content type: {answer.media_type}")
    try:
        is_json = answer.body.lstrip().startswith(b"{")
        document = parse_json(answer.body) if is_json else parse_yaml(answer.body.decode(errors="replace"))
    except ValueError as error:
        raise CallFailed(f"{_UNREADABLE}{error}") from None
    if not isinstance(document, dict | None):
        raise CallFailed(not_an_object(document))
    shape = {"apiVersion": str, "kind": str, "response": _RESPONSE}
    review: Json = _typed(document or {}, shape, sent["kind"], "")
    _check_type(sent | review, sent)
    return review


def not_an_object(value: Any) -> str:
    struct = r'struct { APIVersion string "json:\"apiVersion,omitempty\""; Kind string "json:\"kind,omitempty\"" }'
    return f"{_UNREADABLE}json: cannot unmarshal {go_type(value)} into Go value of type {struct}"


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


def _check_type(received: Json, sent: Json) -> None:
    (group, _, version), kind = received["apiVersion"].rpartition("/"), received["kind"]
    wanted_group, _, wanted = sent["apiVersion"].partition("/")
    if not version or not kind or type_of(received) == type_of(sent):
        return
    if (group, kind) == (wanted_group, sent["kind"]) and version in ("v1", "v1beta1"):
        raise CallFailed(f"converting ({version}.{kind}) to ({wanted}.{kind}): unknown conversion")
    unknown = f"no kind {quote(kind)} is registered for version {quote(received['apiVersion'])}"
    raise CallFailed(f'{unknown} in scheme "pkg/util/webhook/client.go:71"')


def _typed(value: Any, shape: Any, struct: str, path: str) -> Any:
    """`struct` is the name in Go of the structure that holds the value."""
    wanted = shape if isinstance(shape, type) else type(shape)
    is_right = type(value) is (str if wanted is bytes else wanted)
    if not is_right:
        target = f"Go struct field {struct}{path} of type {_GO_TYPES.get(wanted, 'struct')}"
        raise CallFailed(f"json: cannot unmarshal {go_type(value)} into {target}")
    if isinstance(shape, dict):
        inner = "Status" if shape is _STATUS else struct.replace("Review", "Response") if path else struct
        given = (key for key in shape if value.get(key) is not None)
        return {key: _typed(value[key], shape[key], inner, f"{path}.{key}") for key in given}
    if isinstance(shape, list):
        return [_typed(item, shape[0], struct, path) for item in value if item is not None]
    return _from_base64(value) if shape is bytes else value


def _from_base64(text: str) -> bytes:
    try:
        return base64.b64decode(re.sub(r"[\r\n]", "", text), validate=True)
    except ValueError:
        position = len(re.split(r"[^A-Za-z0-9+/\r\n]", text, maxsplit=1)[0])
        raise CallFailed(f"illegal base64 data at input byte {position}") from None


def _refusal(answer: Answer) -> str:
    with suppress(ValueError):
        match parse_json(answer.body):
            case {"kind": "Status", "status": "Failure", "message": str(message)}:
                return message
    is_text = answer.media_type.startswith("text/") or not answer.media_type
    text = answer.body[:_LONGEST_EXCERPT].decode(errors="replace").strip() if is_text else "unknown"
    if answer.code in _BY_CODE:
        return _BY_CODE[answer.code]
    if answer.code in (403, 406, 415):
        return text
    if answer.code >= 500:
        return f"an error on the server ({quote(text)}) has prevented the request from succeeding"
    return f"the server responded with the status code {answer.code} but did not return more information"
