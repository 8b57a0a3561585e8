"""Label and field selectors. One that cannot be parsed raises `ValueError`, in the real server's words."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from kvtest.api.frozen import Json
from kvtest.api.syntax.labels import label_value, qualified_name

_SYMBOLS = {"=": "In", "==": "In", "!=": "NotIn", ">": "Gt", "<": "Lt"}
_SET_OPERATORS = {"in": "In", "notin": "NotIn"}
_PUNCTUATION = frozenset({"", "!", "(", ")", ",", *_SYMBOLS})
_TOKEN = re.compile(r"==|!=|[=!(),<>]|[^=!(),<> \t\r\n]+")
_is_integer = re.compile("[-+]?[0-9]{1,19}").fullmatch


class Requirement(NamedTuple):
    key: str
    operator: str
    """In, NotIn, Exists, DoesNotExist, Gt or Lt. `a=b` is In with one value, and `a!=b` is NotIn."""
    values: tuple[str, ...] = ()

    def matches(self, labels: Mapping[str, str]) -> bool:
        value = labels.get(self.key)
        match self.operator:
            case "In":
                return value in self.values
            case "NotIn":
                return value not in self.values
            case "Exists":
                return value is not None
            case "DoesNotExist":
                return value is None
        if value is None or not _is_integer(value):
            return False
        return int(value) > int(self.values[0]) if self.operator == "Gt" else int(value) < int(self.values[0])

    def __str__(self) -> str:
        if not self.values:
            return self.key if self.operator == "Exists" else f"!{self.key}"
        if len(self.values) > 1 or (isinstance(self, _Expression) and self.operator in ("In", "NotIn")):
            return f"{self.key} {self.operator.lower()} ({','.join(self.values)})"
        symbol = next(symbol for symbol, operator in _SYMBOLS.items() if operator == self.operator)
        return f"{self.key}{symbol}{self.values[0]}"


class _Expression(Requirement):
    """One that was written with a set of values, and is printed so even if there is only one."""


@dataclass(frozen=True, slots=True)
class Selector:
    """Requirements that must all hold. With none, it matches everything."""

    requirements: tuple[Requirement, ...] = ()

    @staticmethod
    def from_json(selector: Json) -> Selector:
        """From `matchLabels` and `matchExpressions`."""
        found = [Requirement(key, "In", (value,)) for key, value in (selector.get("matchLabels") or {}).items()]
        for each in selector.get("matchExpressions") or ():
            operator, values = each.get("operator", ""), tuple(sorted(each.get("values") or ()))
            if operator not in ("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"):
                raise ValueError(f"{_quote(operator)} is not a valid label selector operator")
            found.append(_Expression(each.get("key", ""), operator, values))
        return Selector(tuple(sorted(map(_checked, found), key=lambda requirement: requirement.key)))

    def matches(self, labels: Mapping[str, str] | None) -> bool:
        labels = labels or {}
        return all(requirement.matches(labels) for requirement in self.requirements)

    def __str__(self) -> str:
        return ",".join(map(str, self.requirements))


@lru_cache(maxsize=1024)
def parse_labels(text: str) -> Selector:
    tokens = _Tokens(text)
    found = []
    while tokens.peek():
        if tokens.peek() in _PUNCTUATION - {"!"}:
            raise ValueError(f"found '{tokens.peek()}', expected: !, identifier, or 'end of string'")
        try:
            found.append(_checked(_requirement(tokens)))
        except ValueError as error:
            raise ValueError(f"unable to parse requirement: {error}") from None
        if (separator := tokens.take()) not in ("", ","):
            raise ValueError(f"found '{separator}', expected: ',' or 'end of string'")
        if separator and tokens.peek() in _PUNCTUATION - {"!"}:
            raise ValueError(f"found '{tokens.peek()}', expected: identifier after ','")
    return Selector(tuple(sorted(found, key=lambda requirement: requirement.key)))


@lru_cache(maxsize=1024)
def parse_fields(text: str) -> Selector:
    """A field selector. It matches a mapping from field paths to their values as text."""
    found = []
    for term in sorted(re.findall(r"(?:\\.?|[^,\\])+", text, re.DOTALL)):
        match = re.fullmatch("(.*?)(!=|==|=)(.*)", term, re.DOTALL)
        if not match:
            raise ValueError(f"invalid selector: '{text}'; can't understand '{term}'")
        value = re.sub(r"\\.?|=", _unescape, match[3], flags=re.DOTALL)
        if match[1] or value:
            found.append(Requirement(match[1], _SYMBOLS[match[2]], (value,)))
    return Selector(tuple(found))


def _unescape(match: re.Match[str]) -> str:
    if match[0] == "=":
        raise ValueError("invalid field selector: unescaped character in value: 61")
    if match[0] not in ("\\\\", "\\,", "\\="):
        raise ValueError(f"invalid field selector: invalid escape sequence: {match[0]}")
    return match[0][1]


class _Tokens:
    """The words and symbols of a label selector, and then empty strings."""

    def __init__(self, text: str) -> None:
        self._rest: list[str] = _TOKEN.findall(text)[::-1]

    def peek(self) -> str:
        return self._rest[-1] if self._rest else ""

    def take(self) -> str:
        return self._rest.pop() if self._rest else ""

    def identifier(self) -> str:
        if (token := self.take()) in _PUNCTUATION:
            raise ValueError(f"found '{token}', expected: identifier")
        return token


def _requirement(tokens: _Tokens) -> Requirement:
    if tokens.peek() == "!":
        tokens.take()
        return Requirement(tokens.identifier(), "DoesNotExist")
    key = _checked(Requirement(tokens.identifier(), "Exists")).key
    if tokens.peek() in ("", ","):
        return Requirement(key, "Exists")
    operator = tokens.take()
    if operator in _SET_OPERATORS:
        return _Expression(key, _SET_OPERATORS[operator], _value_set(tokens))
    if operator not in _SYMBOLS:
        raise ValueError(f"found '{operator}', expected: in, notin, =, ==, !=, gt, lt")
    return Requirement(key, _SYMBOLS[operator], ("" if tokens.peek() in ("", ",") else tokens.identifier(),))


def _value_set(tokens: _Tokens) -> tuple[str, ...]:
    if (token := tokens.take()) != "(":
        raise ValueError(f"found '{token}' expected: '('")
    if tokens.peek() in _PUNCTUATION - {",", ")"}:
        raise ValueError(f"found '{tokens.peek()}', expected: ',', ')' or identifier")
    values = set()
    while token != ")":
        if tokens.peek() in _PUNCTUATION - {",", ")"}:
            raise ValueError(f"found '{tokens.peek()}', expected: ',', or identifier")
        values.add("" if tokens.peek() in (",", ")") else tokens.take())
        if (token := tokens.take()) not in (",", ")"):
            raise ValueError(f"found '{token}', expected: ',' or ')'")
    return tuple(sorted(values))


def _checked(requirement: Requirement) -> Requirement:
    key, operator, values = requirement
    if complaints := qualified_name(key):
        raise ValueError(f"<nil>: Invalid value: {_quote(key)}: {'; '.join(complaints)}")
    if operator in ("In", "NotIn") and not values:
        raise ValueError("values: Invalid value: null: for 'in', 'notin' operators, values set can't be empty")
    if operator in ("Exists", "DoesNotExist") and values:
        raise ValueError(
            f"values: Invalid value: {_quote(values)}: values set must be empty for exists and does not exist"
        )
    if operator in ("Gt", "Lt") and not (len(values) == 1 and _is_integer(values[0])):
        shown = _quote(values[0] if values else "")
        raise ValueError(f"values[0]: Invalid value: {shown}: for 'Gt', 'Lt' operators, the value must be an integer")
    for index, value in enumerate(values):
        if complaints := label_value(value):
            raise ValueError(f"values[{index}][{key}]: Invalid value: {_quote(value)}: {'; '.join(complaints)}")
    return requirement


def _quote(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
