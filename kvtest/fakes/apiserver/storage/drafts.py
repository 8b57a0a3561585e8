"""Cheap copies of a stored object, which share with it all that they do not change."""

from __future__ import annotations

from kvtest.api.frozen import FrozenDict, Json


def draft_of(obj: Json) -> Json:
    """A copy whose top level and whose metadata's top level may be edited."""
    return {**obj, "metadata": dict(obj.get("metadata") or ())}


def with_metadata(obj: Json, **fields: object) -> Json:
    return FrozenDict(obj, metadata=FrozenDict(obj["metadata"], **fields))
