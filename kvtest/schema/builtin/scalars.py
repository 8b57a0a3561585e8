"""How Go reads the leaves of a built-in object, and how it complains."""

from __future__ import annotations

import binascii
import json
import math
import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import Any

from kvtest.api.frozen import FrozenDict, FrozenList
from kvtest.api.syntax import quantity
from kvtest.schema.fields import quote

_INT64 = range(-(2**63), 2**63)
_INT32 = range(-(2**31), 2**31)


class DecodeError(ValueError):
    """The body doesn't fit the kind's Go type. The text is Go's; the verb decides what goes before it, and the code."""


class Mismatch(Exception):
    """A JSON value of the wrong type. It collects its path as it unwinds."""

    def __init__(self, value: Any, wanted: str, *, show_number: bool = False) -> None:
        self._found = f"number {json.dumps(value)}" if show_number else json_type(value)
        self._wanted = wanted
        self._struct = ""
        self._path: list[str] = []

    def inside(self, struct: str, key: str) -> None:
        self._struct = self._struct or struct.rpartition(".")[2]
        self._path.insert(0, key)

    @property
    def message(self) -> str:
        target = f"struct field {self._struct}.{'.'.join(self._path)}" if self._path else "value"
        return f"json: cannot unmarshal {self._found} into Go {target} of type {self._wanted}"


def json_type(value: Any) -> str:
    for kind, name in (
        (bool, "bool"),
        (int | float, "number"),
        (str, "string"),
        (dict, "object"),
        (list | tuple, "array"),
    ):
        if isinstance(value, kind):
            return name
    raise DecodeError(f"{value!r} is a Python {type(value).__name__}, which JSON cannot hold")


def untyped(value: Any) -> Any:
    """Free-form JSON as Go holds it, frozen: keys are sorted, and a whole number is an integer if it fits 64 bits."""
    if isinstance(value, dict):
        return FrozenDict(sorted((str(key), untyped(item)) for key, item in value.items()))
    if isinstance(value, list | tuple):
        return FrozenList([untyped(item) for item in value])
    if value is None or isinstance(value, bool):
        return value
    return _number(value) if json_type(value) == "number" else str.__str__(value)


def _number(value: float) -> float:
    if isinstance(value, int) and int(value) in _INT64:
        return int(value)
    if abs(value) > 1.7976931348623157e308 or math.isnan(value):
        raise DecodeError(Mismatch(value, "float64", show_number=True).message)
    return int(value) if value == int(value) and int(value) in _INT64 else float(value)


def _string(label: str, value: Any, *_: Any) -> str:
    if not isinstance(value, str):
        raise Mismatch(value, label)
    return str.__str__(value)  # an enum member becomes its text


def _bool(label: str, value: Any, *_: Any) -> bool:
    if not isinstance(value, bool):
        raise Mismatch(value, label)
    return value


def _integer(bounds: range, label: str, value: Any, *_: Any) -> int:
    if type(value) is int and value in bounds:
        return value
    if json_type(value) != "number":
        raise Mismatch(value, label)
    if isinstance(value, float) or int(value) not in bounds:
        raise Mismatch(value, label, show_number=True)
    return int(value)


def _float(label: str, value: Any, *_: Any) -> float:
    if json_type(value) != "number":
        raise Mismatch(value, label)
    return _number(value)


def _bytes(label: str, value: Any, *_: Any) -> str:
    if isinstance(value, list):
        data = bytes(_integer(range(256), "uint8", 0 if item is None else item) for item in value)
    else:
        data = decode_base64(_string(label, value))
    return binascii.b2a_base64(data, newline=False).decode()


def decode_base64(text: str) -> bytes:
    compact = text.replace("\n", "").replace("\r", "")
    if len(compact) % 4 or not re.fullmatch("[A-Za-z0-9+/]*={0,2}", compact):
        raise DecodeError(f"illegal base64 data at input byte {_first_bad_byte(text)}")
    return binascii.a2b_base64(compact)


def _first_bad_byte(text: str) -> int:
    stop = len(text) - len(re.sub(r"\A[A-Za-z0-9+/\r\n]*", "", text))
    dangling = (stop - text.count("\n", 0, stop) - text.count("\r", 0, stop)) % 4
    if stop == len(text):
        return stop - dangling
    if text[stop] != "=" or dangling < 2:
        return stop
    rest = text[stop + 1 :].lstrip("\r\n")
    if dangling == 2 and rest:
        if rest[0] != "=":
            return len(text) - len(rest) - 1
        rest = rest[1:].lstrip("\r\n")
    return len(text) - len(rest)


def _int_or_string(_label: str, value: Any, *_: Any) -> int | str:
    return _string("string", value) if isinstance(value, str) else _integer(_INT32, "int32", value)


def _quantity(_label: str, value: Any, *_: Any) -> str:
    try:
        return quantity.canonical(value if isinstance(value, str) else json.dumps(value, default=json_type))
    except ValueError as error:
        raise DecodeError(str(error)) from None


def _time(micro: bool, _label: str, value: Any, *_: Any) -> str | None:
    return _canonical_time(_string("string", value), micro)


_TIME_STEPS = (
    ("2006", r"\d{4}", ""),
    ("-", "-", ""),
    ("01", r"\d\d", "month"),
    ("-", "-", ""),
    ("02", r"\d\d", ""),
    ("T", "T", ""),
    ("15", r"\d\d?", "hour"),
    (":", ":", ""),
    ("04", r"\d\d", "minute"),
    (":", ":", ""),
    ("05", r"\d\d", "second"),
)
_TIME_RANGES = {"month": range(1, 13), "hour": range(24), "minute": range(60), "second": range(60)}


@lru_cache(maxsize=1024)
def _canonical_time(text: str, micro: bool) -> str | None:
    """UTC, in whole seconds or microseconds. Go's zero time is null."""
    fraction = (".000000", r"[.,]\d{6}", "") if micro else ("", r"([.,]\d+)?", "")
    steps = (*_TIME_STEPS, fraction, ("Z07:00", r"Z|[-+]\d\d:\d\d", ""))
    failure = f"parsing time {quote(text)}"
    rest, parts = text, []
    for layout, pattern, unit in steps:
        match = re.match(pattern, rest, re.ASCII)
        if not match:
            whole = "".join(step[0] for step in steps)
            raise DecodeError(f'{failure} as "{whole}": cannot parse {quote(rest)} as "{layout}"')
        if unit and int(match[0]) not in _TIME_RANGES[unit]:
            raise DecodeError(f"{failure}: {unit} out of range")
        parts.append(match[0].zfill(2) if unit else match[0])
        rest = rest[match.end() :]
    if rest:
        raise DecodeError(f"{failure}: extra text: {quote(rest)}")
    try:
        moment = datetime.fromisoformat("".join(parts)).astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError):
        raise DecodeError(f"{failure}: day out of range") from None
    return None if moment == datetime.min else moment.isoformat(timespec="microseconds" if micro else "seconds") + "Z"


def _free_form(_label: str, value: Any, *_: Any) -> Any:
    return untyped(value)


def _field_set(_label: str, value: Any, *_: Any) -> Any:
    return value if type(value) is FrozenDict else untyped(value)


DECODERS: dict[str, Callable[..., Any]] = {
    "string": _string,
    "bool": _bool,
    "int": partial(_integer, _INT64),
    "int32": partial(_integer, _INT32),
    "int64": partial(_integer, _INT64),
    "float64": _float,
    "[]uint8": _bytes,
    "IntOrString": _int_or_string,
    "Quantity": _quantity,
    "Time": partial(_time, False),
    "MicroTime": partial(_time, True),
    "FieldsV1": _field_set,
    "RawExtension": _free_form,
    "JSON": _free_form,
}
ZEROS = {"IntOrString": 0, "Quantity": "0"}
"""What structs with their own encoding write when they are empty, if not null."""
