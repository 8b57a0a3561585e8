"""Keeps credentials out of what kvtest prints, since that ends up in the logs of CI."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from kvtest.api.frozen import EMPTY, Json

MASK = "***"

_SENSITIVE_NAME = re.compile(
    r"(pass(word|wd|phrase)|token|(secret|api|access|private)[-_.]?key|(client|_)secret)s?$|^userData(Base64)?$"
    r"|last-applied-configuration$",
    re.IGNORECASE,
)
_SHORTEST_RECOGNISED = 6
"""Shorter values turn up in ordinary text by chance."""


class Masked(str):
    """Shows as `***`, but compares as the value, so that a diff still notices that it changed."""

    __slots__ = ("hidden",)
    hidden: object

    def __new__(cls, hidden: object) -> Masked:
        masked = super().__new__(cls, MASK)
        masked.hidden = hidden
        return masked

    def __eq__(self, other: object) -> bool:
        return self.hidden == other.hidden if isinstance(other, Masked) else other == MASK

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


def masked(obj: Json) -> Json:
    """A copy without a Secret's values, nor those of fields and variables that are named like passwords or tokens."""
    result: Json = _mask_named(obj)
    for section in ("data", "stringData") if obj.get("kind") == "Secret" else ():
        if obj.get(section):
            result[section] = {name: Masked(value) for name, value in obj[section].items()}
    return result


class Redactor:
    """Hides the values of Secrets wherever they were copied to: in a message, say."""

    def __init__(self, objects: Iterable[Json]) -> None:
        values = {text for obj in objects if obj.get("kind") == "Secret" for text in _values(obj)}
        self._values = sorted(
            (text for text in values if len(text) >= _SHORTEST_RECOGNISED), key=lambda t: (-len(t), t)
        )

    def __call__(self, text: str) -> str:
        for value in self._values:
            text = text.replace(value, MASK)
        return text


def _values(secret: Json) -> Iterable[str]:
    for encoded in (secret.get("data") or EMPTY).values():
        yield encoded or ""
        with suppress(ValueError):
            text = base64.b64decode(encoded or "").decode().strip()
            yield from (text, repr(text)[1:-1], json.dumps(text)[1:-1])  # messages quote it, too


def _mask_named(value: Any) -> Any:
    if isinstance(value, list):
        return [_mask_named(item) for item in value]
    if not isinstance(value, dict):
        return value
    variable = value.get("name")
    hides_value = isinstance(variable, str) and _SENSITIVE_NAME.search(variable)
    return {
        name: Masked(item)
        if _is_text(item) and (_SENSITIVE_NAME.search(name) or (hides_value and name == "value"))
        else _mask_named(item)
        for name, item in value.items()
    }


def _is_text(value: object) -> bool:
    """Switches such as `automountServiceAccountToken` and references to a Secret give nothing away."""
    return isinstance(value, str | int) and not isinstance(value, bool)
