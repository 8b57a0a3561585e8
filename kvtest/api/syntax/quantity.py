"""Amounts such as `100m` and `1.5Gi`, exact to the nano-unit."""

from __future__ import annotations

import math
import re
from fractions import Fraction
from functools import lru_cache
from typing import Literal, TypeAlias

Notation: TypeAlias = Literal["decimal", "binary", "exponent"]

_DECIMAL = {"n": -9, "u": -6, "m": -3, "": 0, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}
_DECIMAL_SUFFIXES = {exponent: suffix for suffix, exponent in _DECIMAL.items()}
_BINARY = ("", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei")
_QUANTITY = re.compile(r"([-+]?)([0-9]*)(?:\.([0-9]*))?([eEinumkKMGTP]*[-+]?[0-9]*)")
_NANO = 10**9
_LARGEST_BINARY = 2**63 - 1
_MOST_DIGITS = 1000  # more would only serve to exhaust memory


def parse_quantity(text: str | int | float) -> Fraction:
    """The amount that `text` stands for. Raises `ValueError` in the real server's words."""
    return _parse(str(text))[0]


@lru_cache(maxsize=1024, typed=True)
def canonical(text: str | int | float) -> str:
    """`text` as a server stores it: `0.5` is `500m`, and `1024Mi` is `1Gi`."""
    text = str(text).strip()
    amount, notation = _parse(text)
    return text if _is_kept(text) else format_quantity(amount, notation)


def notation_of(text: str | int | float) -> Notation:
    return _parse(str(text))[1]


def add_quantities(left: str, right: str) -> str:
    """In the notation of the first that is not zero."""
    first, notation = _parse(left)
    return format_quantity(first + parse_quantity(right), notation if first else notation_of(right))


def subtract_quantities(left: str, right: str) -> str:
    return add_quantities(left, format_quantity(-parse_quantity(right), notation_of(right)))


def format_quantity(amount: Fraction | int, notation: Notation = "decimal") -> str:
    """The shortest exact spelling. Binary notation gives way to decimal for small or fractional amounts."""
    if amount == 0:
        return "0"
    if notation == "binary" and amount == int(amount) and abs(int(amount)) >= 1024:
        digits, power = int(amount), 0
        while digits % 1024 == 0 and power < len(_BINARY) - 1:
            digits, power = digits // 1024, power + 1
        return f"{digits}{_BINARY[power]}"
    digits, exponent = _nanos(Fraction(amount)), -9
    while digits % 1000 == 0:
        digits, exponent = digits // 1000, exponent + 3
    if notation == "exponent":
        return f"{digits}e{exponent}" if exponent else str(digits)
    return f"{digits}{_DECIMAL_SUFFIXES.get(exponent, '')}"


def _nanos(amount: Fraction) -> int:
    """Rounded away from zero, so that asking for a little never gives nothing."""
    return math.ceil(amount * _NANO) if amount > 0 else math.floor(amount * _NANO)


def _is_kept(text: str) -> bool:
    """Whether the server takes `text` to be canonical at a glance, as it does `+5`, `007`, `1.500` and `1E3`."""
    match = re.fullmatch(r"[-+]?0*([1-9][0-9]*)(?:\.([0-9]*))?(.*)", text)
    if not match:
        return False
    whole, fraction, suffix = match.groups("")
    if suffix and suffix in _BINARY:
        return not fraction and len(whole) <= 14 - 3 * _BINARY.index(suffix) and int(whole) % 8 != 0
    digits = whole + fraction
    exponent = (_DECIMAL[suffix] if suffix in _DECIMAL else int(suffix[1:])) - len(fraction)
    return len(digits) <= 18 and exponent >= -9 and exponent % 3 == 0 and not digits.endswith("000")


@lru_cache(maxsize=1024)
def _parse(text: str) -> tuple[Fraction, Notation]:
    match = _QUANTITY.fullmatch(text)
    if not text or not match or len(text) > _MOST_DIGITS:
        raise ValueError("quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'")
    sign, whole, fraction, suffix = match.groups("")
    number = Fraction(int(f"{sign}0{whole}{fraction}"), 10 ** len(fraction))
    notation: Notation
    if suffix in _DECIMAL:
        amount, notation = number * Fraction(10) ** _DECIMAL[suffix], "decimal"
    elif suffix in _BINARY:
        amount, notation = number * 1024 ** _BINARY.index(suffix), "binary"
        amount = max(min(amount, Fraction(_LARGEST_BINARY)), Fraction(-_LARGEST_BINARY))
    elif re.fullmatch("[eE][-+]?[0-9]+", suffix) and abs(int(suffix[1:])) <= _MOST_DIGITS:
        amount, notation = number * Fraction(10) ** int(suffix[1:]), "exponent"
    else:
        raise ValueError("unable to parse quantity's suffix")
    return Fraction(_nanos(amount), _NANO), notation
