"""Declaring what the server fills in, and what it drops because a feature is switched off."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from kvtest.api.frozen import Json, freeze, thaw
from kvtest.fakes.apiserver.kinds.parts.shapes import without

Filler: TypeAlias = Callable[[Json], None]
Gates: TypeAlias = Mapping[str, "int | Callable[[Any, int], Any] | Gates"]
"""Fields that a version's schema has but its default feature gates drop.

Each comes with the first minor to keep it, or with a function for what a minor makes of a value: None, if dropped.
"""

NOT_YET = 99
"""In `Gates`: still switched off in the newest version that we model."""


class Defaults:
    """Fills in a mapping, or each one in a list.

    A plain value is the default for its key. A function fills in that key's value, if there is one. Positional
    functions come last, and are given the mapping itself.
    """

    def __init__(self, *then: Filler, **fields: Any) -> None:
        self._values = [(key, freeze(value)) for key, value in fields.items() if not callable(value)]
        self._inner = [(key, fill) for key, fill in fields.items() if callable(fill)]
        self._then = then

    def __call__(self, target: Json | list[Json]) -> None:
        for record in target if isinstance(target, list) else (target,):
            for key, value in self._values:
                if record.get(key) is None:
                    record[key] = value if type(value) is str else thaw(value)
            for key, fill in self._inner:
                if (inner := record.get(key)) is not None:
                    fill(inner)
            for fill in self._then:
                fill(record)


def inside(key: str, fill: Filler) -> Filler:
    """Fills in the mapping at `key`, which is made if absent."""

    def fill_inside(record: Json) -> None:
        if record.get(key) is None:
            record[key] = {}
        fill(record[key])

    return fill_inside


def if_empty(**values: str) -> Filler:
    """Defaults for strings that are written even when empty."""

    def fill(record: Json) -> None:
        for key, value in values.items():
            record[key] = record.get(key) or value

    return fill


def ungated(value: Any, gates: Gates, minor: int) -> Any:
    """`value` without its switched-off fields. It is not edited, and is returned itself if it has none."""
    if isinstance(value, list):
        items = [ungated(item, gates, minor) for item in value]
        return value if items == value else items
    kept = value
    for key in gates.keys() & value.keys():
        gate, inner = gates[key], value[key]
        if inner is None:
            continue
        if isinstance(gate, int):
            left = inner if minor >= gate else None
        else:
            left = gate(inner, minor) if callable(gate) else ungated(inner, gate, minor)
        if left is None:
            kept = without(kept, key)
        elif left is not inner:
            kept = {**kept, key: left}
    return kept
