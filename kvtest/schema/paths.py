"""Places in a custom resource, and which place in the old object corresponds to each."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any, Final, TypeAlias

from kvtest.api.frozen import Json

Path: TypeAlias = tuple[str | int, ...]

ABSENT: Final[Any] = object()
"""In place of an old value, where there is none."""


class MapKey(str):
    """A key under `additionalProperties`, which some messages put in brackets."""

    __slots__ = ()


def dotted(path: Path) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


def bracketed(path: Path) -> str:
    return "".join(f"[{step}]" if isinstance(step, int | MapKey) else f".{step}" for step in path).removeprefix(".")


def identity(value: Any) -> str:
    return json.dumps(value, sort_keys=True)


def key_fields(item: Any, keys: Sequence[str]) -> Json:
    return {key: item[key] for key in keys if key in item} if isinstance(item, dict) else {}


def old_items(items: list[Any], old: Any, keys: Sequence[str]) -> list[Any]:
    """The old value of each item. Only lists with keys have any."""
    if not keys or not isinstance(old, list):
        return [ABSENT] * len(items)
    by_key = {identity(key_fields(item, keys)): item for item in reversed(old)}
    return [by_key.get(identity(key_fields(item, keys)), ABSENT) for item in items]
