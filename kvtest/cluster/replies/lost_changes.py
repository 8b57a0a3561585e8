"""What a write asked for and did not get, because it was sent to the wrong side of the status subresource.

It is worked out from the request and the reply alone, so it holds for a real server too.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from kvtest.api.frozen import EMPTY, Json
from kvtest.api.wire import Request

_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d")
_EDITABLE_METADATA = ("labels", "annotations", "finalizers")


def lost_field(request: Request, reply: Json) -> str:
    """The first field of the other side that the reply does not have as it was sent, if there is one."""
    body, to_status = request.body, request.subresource == "status"
    if isinstance(body, list):
        return next(_lost_operations(body, reply, to_status), "")
    if not isinstance(body, dict) or not (to_status or "status" in body):
        return ""
    for path in _other_side(body, to_status):
        sent, got = value_at(body, path), value_at(reply, path)
        if sent is not None and sent != got and (field := _first_loss(sent, got, ".".join(path), _means_zero(request))):
            return field
    return ""


def value_at(value: Any, path: Sequence[str | int]) -> Any:
    for step in path:
        if isinstance(value, list) and str(step).isdecimal() and int(step) < len(value):
            value = value[int(step)]
        elif isinstance(value, dict):
            value = value.get(step)
        else:
            return None
    return value


def _other_side(body: Json, to_status: bool) -> list[tuple[str, ...]]:
    if not to_status:
        return [("status",)]
    sections = [(name,) for name in body if name not in ("apiVersion", "kind", "metadata", "status")]
    return [*sections, *(("metadata", name) for name in _EDITABLE_METADATA)]


def _means_zero(request: Request) -> bool:
    """Typed clients fill an object that they made themselves with empty values, which ask for nothing."""
    if request.verb == "patch":
        return request.patch_type != "apply"
    return request.verb == "update" and bool(value_at(request.body, ("metadata", "resourceVersion")))


def _first_loss(sent: Any, got: Any, field: str, means_zero: bool) -> str:
    if isinstance(sent, dict):
        stored = got if isinstance(got, dict) else EMPTY
        wanted = ((name, item) for name, item in sent.items() if not str(name).startswith("$"))
        losses = (_first_loss(item, stored.get(name), f"{field}.{name}", means_zero) for name, item in wanted)
        return next(filter(None, losses), "")
    if isinstance(sent, list) and sent:
        items = got if isinstance(got, list) else []
        for at, item in enumerate(sent):  # a strategic patch may name only some items, and in any order
            if all(_first_loss(item, items[other - len(items)], field, means_zero) for other in _from(at, len(items))):
                return field
        return ""
    if isinstance(sent, str) and isinstance(got, str) and _TIME.match(sent) and _TIME.match(got):
        return ""  # clients spell one time in different ways
    return field if sent != got and (sent or (means_zero and got)) else ""


def _from(first: int, count: int) -> range:
    return range(min(first, count), min(first, count) + count)


def _lost_operations(operations: list[Any], reply: Json, to_status: bool) -> Iterator[str]:
    for operation in operations:
        path = [step.replace("~1", "/").replace("~0", "~") for step in operation.get("path", "").split("/")[1:]]
        if path and path[0] != "metadata" and (path[0] == "status") != to_status:
            sent = operation.get("value")
            if path[-1] == "-":
                path, sent = path[:-1], [sent]
            is_plain = operation["op"] in ("add", "replace") or (
                operation["op"] == "remove" and not path[-1].isdecimal()
            )
            if is_plain and (field := _first_loss(sent, value_at(reply, path), ".".join(path), means_zero=True)):
                yield field
