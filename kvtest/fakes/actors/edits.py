"""Small edits that several actors make.

They share whatever they leave alone with the cached object, which lets the fake server skip those parts.
"""

from __future__ import annotations

from collections.abc import Iterable

from kvtest.api.frozen import Json
from kvtest.api.objects import AnyObject
from kvtest.api.times import format_time


def with_status(obj: AnyObject, status: Json) -> AnyObject:
    return type(obj)({**obj.raw, "status": status})


def without_empty(fields: Json) -> Json:
    """As Go writes a struct whose fields are all `omitempty`."""
    return {name: value for name, value in fields.items() if value}


def condition(type: str, holds: bool, reason: str = "", message: str = "") -> Json:
    return without_empty({"type": type, "status": str(holds), "reason": reason, "message": message})


def with_conditions(conditions: Iterable[Json], wanted: Iterable[Json], now: float) -> list[Json]:
    """Replaces conditions where they stand, or appends them. A transition time moves only with the status."""
    by_type = {each["type"]: each for each in conditions}
    for new in wanted:
        old = by_type.get(new["type"], {})
        if any(old.get(field) != new.get(field) for field in ("status", "reason", "message")):
            since = old.get("lastTransitionTime") if old.get("status") == new["status"] else None
            by_type[new["type"]] = {**new, "lastTransitionTime": since or format_time(now)}
    return list(by_type.values())
