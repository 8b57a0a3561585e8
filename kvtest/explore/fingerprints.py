"""Boils objects and requests down to what a controller is likely to tell apart: no names, times or versions."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from kvtest.api.frozen import Json

_ALWAYS_CHANGING = frozenset({"resourceVersion", "managedFields"})
_DEPTH = 3


def of_object(obj: Json) -> Hashable:
    status = obj.get("status")
    phase = str(status.get("phase")) if isinstance(status, dict) else None
    return obj.get("kind"), phase, "deletionTimestamp" in (obj.get("metadata") or ())


def of_change(old: Json | None, new: Json | None) -> Hashable:
    return of_object(new or old or {}), _changed_fields(old, new, _DEPTH) if old and new else bool(new)


def of_request(body: object) -> Hashable:
    if isinstance(body, list):
        return tuple(f"{step.get('op')} {step.get('path')}" for step in body if isinstance(step, dict))
    return of_object(body) if isinstance(body, dict) else None


def _changed_fields(old: Any, new: Any, depth: int) -> Hashable:
    """Keys that are no identifiers are data, such as a label or a UID."""
    if not (depth and isinstance(old, dict) and isinstance(new, dict)):
        return None
    return frozenset(
        (name, _changed_fields(old.get(name), value, depth - 1))
        for name, value in (dict.fromkeys(old) | new).items()
        if name not in _ALWAYS_CHANGING
        and value is not old.get(name)
        and value != old.get(name)
        and name.isidentifier()
    )
