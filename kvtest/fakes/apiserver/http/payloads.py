"""From the bytes of a request body to JSON values. Whatever the bytes, the cost is in proportion to their number."""

from __future__ import annotations

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NoReturn

from kvtest.api.errors import ApiError, BadRequest
from kvtest.api.manifests import YamlError, parse_yaml
from kvtest.api.wire import PATCH_MEDIA_TYPES, Request
from kvtest.fakes.apiserver import statuses
from kvtest.fakes.apiserver.http.negotiation import JSON, PROTOBUF, YAML
from kvtest.fakes.apiserver.pipeline import patching
from kvtest.fakes.apiserver.registry.resources import Resource
from kvtest.fakes.apiserver.requests import bodies
from kvtest.fakes.apiserver.requests.bodies import Ambiguous
from kvtest.schema import DecodeError
from kvtest.schema.fields import quote
from kvtest.schema.values import MOST_BYTES, MOST_DEPTH, is_too_deep

_PATCH_TYPES = {media_type: name for name, media_type in PATCH_MEDIA_TYPES.items()}
_ESCAPE = re.compile(r"(?i)\\(?:ud[89ab]\w\w\\ud[c-f]\w\w|(?P<lone>ud[89a-f][0-9a-f]{2})|.)")
"""Finds half of a surrogate pair, which Go reads as the replacement character."""
_TOO_DEEP = "exceeded max depth"


def read_body(resource: Resource, request: Request, media_type: str, data: bytes) -> None:
    """Fill in the request's body and patch type. Of two equal keys the last wins, and the body is `Ambiguous`."""
    if request.verb.startswith("delete") and not data:
        return
    _check_media_type(resource, request, media_type)
    if len(data) > MOST_BYTES:
        raise statuses.too_large(f"limit is {MOST_BYTES}")
    request.patch_type = _PATCH_TYPES.get(media_type, request.patch_type)
    try:
        if media_type == PROTOBUF:
            from kvtest.schema.builtin import protobuf

            request.body = protobuf.decode(resource.catalog, data)
        else:
            text = data.decode(errors="replace")
            request.body = _parse_yaml(text) if media_type.endswith("yaml") else _parse_json(text)
    except ValueError as error:
        raise _unreadable(resource, request, error, data) from None


def read_any_body(request: Request, content_type: str, data: bytes) -> None:
    """For an aggregated API, which takes what comes: None if nothing does, and the bytes if they are not JSON."""
    if len(data) > MOST_BYTES:
        raise statuses.too_large(f"limit is {MOST_BYTES}")
    request.patch_type = _PATCH_TYPES.get(content_type.partition(";")[0].strip(), request.patch_type)
    request.body = data or None
    with suppress(ValueError):
        request.body = _parse_json(data.decode())


def _check_media_type(resource: Resource, request: Request, media_type: str) -> None:
    if request.verb != "patch":
        if media_type not in ("", JSON, YAML, PROTOBUF):
            raise statuses.unsupported_media_type(JSON, YAML, PROTOBUF)
    elif media_type not in _PATCH_TYPES:
        if resource.definition:
            raise patching.unsupported_for_custom_resources()
        raise ApiError("415: Unsupported Media Type", code=415, reason="UnsupportedMediaType", details={})


def _unreadable(resource: Resource, request: Request, error: ValueError, data: bytes) -> ApiError:
    problem = f"error converting YAML to JSON: yaml: {error}" if isinstance(error, YamlError) else str(error)
    if request.verb == "patch":
        prefix = {"apply": "error decoding YAML: ", "strategic": ""}.get(request.patch_type, "error decoding patch: ")
        return BadRequest(prefix + problem)
    if not isinstance(error, YamlError | DecodeError):
        problem = bodies.UNREADABLE + problem
    return (
        BadRequest(problem) if request.verb.startswith("delete") else bodies.unrecognized(resource.kind, problem, data)
    )


def _parse_json(text: str) -> Any:
    ambiguous: list[Ambiguous] = []

    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        result = dict(pairs)
        if len(result) == len(pairs):
            return result
        ambiguous.append(Ambiguous(result, [key for key, n in Counter(key for key, _ in pairs).items() if n > 1]))
        return ambiguous[-1]

    if "\\ud" in text or "\\uD" in text:
        text = _ESCAPE.sub(lambda escape: "\\ufffd" if escape["lone"] else escape[0], text)
    try:
        value = json.loads(text, object_pairs_hook=mapping, parse_constant=_refuse_constant, parse_float=_finite)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        if error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated"):
            raise ValueError("unexpected end of JSON input") from None
        raise ValueError(f"invalid character {text[error.pos]!r}: {error}") from None
    if text.count("{") + text.count("[") > MOST_DEPTH and is_too_deep(value):
        raise ValueError(_TOO_DEEP)
    if ambiguous and isinstance(value, dict):
        return Ambiguous(value, [f"duplicate field {quote(path[1:])}" for path in _duplicates(value)])
    return value


def _parse_yaml(text: str) -> Any:
    with suppress(ValueError):
        value = _parse_json(text)  # most clients send JSON as their YAML, and it is far quicker to read
        if not isinstance(value, Ambiguous):
            return value
    complaints: list[str] = []
    value = parse_yaml(text, lambda key, line: complaints.append(f"line {line}: key {quote(key)} already set in map"))
    if is_too_deep(value):
        raise ValueError(_TOO_DEEP)
    return Ambiguous(value, complaints) if complaints and isinstance(value, dict) else value


def _refuse_constant(text: str) -> NoReturn:
    raise ValueError(f"invalid character {text[0]!r} looking for beginning of value")


def _finite(text: str) -> float:
    if math.isinf(number := float(text)):
        raise ValueError(f"json: cannot unmarshal number {text} into Go value of type float64")
    return number


def _duplicates(value: Any) -> Iterator[str]:
    if isinstance(value, Ambiguous):
        yield from (f".{key}" for key in value.complaints)
    if isinstance(value, dict):
        yield from (f".{key}{path}" for key, child in value.items() for path in _duplicates(child))
    elif isinstance(value, list):
        yield from (f"[{index}]{path}" for index, item in enumerate(value) for path in _duplicates(item))
