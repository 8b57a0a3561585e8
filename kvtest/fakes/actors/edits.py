"""Small edits that several actors make.

They share whatever they leave alone with the cached object, which lets the fake server skip those parts.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from contextlib import suppress

from kvtest.api.errors import NotFound
from kvtest.api.frozen import Json
from kvtest.api.objects import AnyObject, Object
from kvtest.api.syntax.times import format_time
from kvtest.runtime import Client


def with_status(obj: AnyObject, status: Json) -> AnyObject:
    return type(obj)({**obj.raw, "status": status})


def without_empty(fields: Json) -> Json:
    """As Go writes a struct whose fields are all `omitempty`."""
    return {name: value for name, value in fields.items() if value}


def share_of(total: int, amount: int | str, *, round_up: bool) -> int:
    """`amount` is a number, or a percentage such as `25%`."""
    if isinstance(amount, int):
        return amount
    exact = total * int(amount.removesuffix("%")) / 100
    return math.ceil(exact) if round_up else math.floor(exact)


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


def patch_metadata(client: Client, obj: AnyObject, **fields: object) -> AnyObject:
    """Raises `Conflict` if the object has changed since it was read. An empty value removes the field."""
    changes = {name: value or None for name, value in fields.items()}
    return client.patch(obj, {"metadata": {**changes, "resourceVersion": obj.metadata.resource_version}})


def remove_finalizer(client: Client, obj: Object, finalizer: str) -> None:
    with suppress(NotFound):
        patch_metadata(client, obj, finalizers=[other for other in obj.metadata.finalizers if other != finalizer])


def write_status(client: Client, obj: Object, status: Json) -> None:
    """Unless it would change nothing."""
    if status != obj.raw.get("status"):
        client.update_status(with_status(obj, status))
