"""What an unquoted word means to Kubernetes, which follows neither YAML 1.1 nor 1.2.

`on` and `y` are true, `0644` and `0o644` are octal, `1e3` is the integer 1000, and dates, `=` and `1:30` are text.
"""

from __future__ import annotations

import base64
import math
import re
import struct
from typing import TypeAlias

Scalar: TypeAlias = str | int | float | bool | None

_STANDARD_TAG = "tag:yaml.org,2002:"
_TYPES: dict[str, tuple[type, ...]] = {"int": (int,), "float": (int, float), "bool": (bool,), "null": (type(None),)}


def _spelt(meaning: Scalar, *words: str) -> dict[str, Scalar]:
    return {spelling: meaning for word in words for spelling in (word, word.title(), word.upper())}


_WORDS = {
    **_spelt(True, "y", "yes", "true", "on"),
    **_spelt(False, "n", "no", "false", "off"),
    **_spelt(None, "", "~", "null"),
    **_spelt(math.inf, ".inf", "+.inf"),
    **_spelt(-math.inf, "-.inf"),
    **dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan),
}
_PREFIXED_INTEGER = re.compile(r"[-+]?(0x[0-9a-f]+|0o[0-7]+|0b[01]+|[1-9][0-9]{0,19})", re.IGNORECASE)
_BARE_OCTAL = re.compile(r"[-+]?0[0-7]*")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")


def plain(word: str) -> Scalar:
    if word in _WORDS:
        return _WORDS[word]
    if word[0] not in "+-.0123456789":
        return word
    digits = word.replace("_", "")
    base = 8 if _BARE_OCTAL.fullmatch(digits) else 0
    if (base or _PREFIXED_INTEGER.fullmatch(digits)) and -(2**63) <= (integer := int(digits, base)) < 2**64:
        return integer
    if _FLOAT.fullmatch(digits) and math.isfinite(number := float(digits)):
        return number
    return word


def tagged(tag: str, word: str) -> Scalar:
    """Raises `ValueError` if the word is not of that type. Any unknown tag makes it text."""
    name = tag.removeprefix(_STANDARD_TAG)
    if name == "binary":
        return base64.b64decode(word).decode()
    if name not in _TYPES:
        return word
    if type(value := plain(word)) not in _TYPES[name]:
        raise ValueError(f"{word!r} is not a !!{name}")
    return value


def json_number(number: float) -> float:
    """kubectl writes a whole number without its point, so the server takes `1.0` for an integer."""
    if not math.isfinite(number):
        raise ValueError(f"JSON has no number {number}; put it in quotes if it is text")
    return int(number) if number.is_integer() and abs(number) < 2**63 else number


def key_text(key: object) -> str:
    """JSON keys are text, so a bare `on:` ends up as `"true":`."""
    if isinstance(key, bool):
        return str(key).lower()
    if isinstance(key, str | int):
        return str(key)
    if isinstance(key, float):
        return _single_precision(key)
    raise ValueError("a key must be text or a number; put it in quotes (or is this an unrendered {{ template }}?)")


def _single_precision(number: float) -> str:
    """The shortest text that gives the same 32-bit float, as Go's `%g` writes it."""
    if not abs(number) < 3.4e38:
        return ".nan" if math.isnan(number) else ".inf" if number > 0 else "-.inf"
    exact = struct.pack("f", number)
    single = struct.unpack("f", exact)[0]
    digits = next(count for count in range(1, 10) if struct.pack("f", float(f"{single:.{count}g}")) == exact)
    rounded = float(f"{single:.{digits}g}")
    return f"{rounded:.{digits}g}" if abs(rounded) >= 1e6 else f"{rounded:.{max(digits, 6)}g}"
