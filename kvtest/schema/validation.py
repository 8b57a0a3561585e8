"""A custom resource against the OpenAPI keywords of its schema, in the real server's words.

Given an old value, a part that hasn't changed isn't visited. That is both the server's ratcheting and the fast path.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from kvtest.api.frozen import Json
from kvtest.schema import fields, formats
from kvtest.schema.embedded import validate_embedded
from kvtest.schema.fields import FieldError, Invalid, Required, TypeInvalid, Verbatim, quote
from kvtest.schema.paths import (
    ABSENT,
    MapKey,
    Path,
    bracketed,
    dotted,
    identity,
    key_fields,
    old_items,
)
from kvtest.schema.patterns import compile_pattern
from kvtest.schema.values import identical

NO_PATH = "<nil>"
_EXACT_FLOATS = 2**53


@dataclass(slots=True)
class Findings:
    """Kept apart, because the server reports them in this order and forgives them on different terms."""

    values: list[FieldError] = field(default_factory=list)
    embedded: list[FieldError] = field(default_factory=list)
    duplicates: list[FieldError] = field(default_factory=list)
    visited: int = 0


class Validator:
    def __init__(self, raw: Json, minor: int) -> None:
        self._raw = raw
        self._minor = minor
        self._type = "integer,string" if raw.get("x-kubernetes-int-or-string") else raw.get("type", "")
        self._format_check = formats.checker(raw.get("format", ""), minor)
        self._list_keys = raw.get("x-kubernetes-list-map-keys", ())
        self._checks = [check for keywords, check in _CHECKS if not raw.keys().isdisjoint(keywords)]
        self._properties: dict[str, Validator] = {}
        self._unchecked_type = None if self._checks else {"string": str, "boolean": bool}.get(self._type)
        """Most fields ask for nothing but a scalar type, and a value of that type needs no visit."""

    def check(self, value: Any, old: Any = ABSENT, path: Path = ()) -> Findings:
        findings = Findings()
        self._visit(value, old, path, findings)
        return findings

    def property(self, name: str) -> Validator | None:
        if name not in self._properties and name in self._raw.get("properties", ()):
            self._properties[name] = Validator(self._raw["properties"][name], self._minor)
        return self._properties.get(name)

    def _visit(self, value: Any, old: Any, path: Path, findings: Findings) -> None:
        if old is not ABSENT and identical(value, old):
            return
        findings.visited += 1
        found = _type_of(value)
        if found != self._type:
            findings.values += self._check_type(value, found, path)
        if isinstance(value, list):
            self._visit_items(value, old, path, findings)
        for check in self._checks:
            findings.values += check(self, value, path)
        if isinstance(value, dict):
            self._visit_fields(value, old if isinstance(old, dict) else {}, path, findings)

    def _visit_fields(self, value: Json, old: Json, path: Path, findings: Findings) -> None:
        for key, item in value.items():
            if (before := old.get(key, ABSENT)) is item and key in self._properties:
                continue
            if child := self._properties.get(key) or self.property(key):
                if type(item) is child._unchecked_type:
                    findings.visited += 1
                else:
                    child._visit(item, before, (*path, key), findings)
            elif self._values:
                self._values._visit(item, before, (*path, MapKey(key)), findings)
            elif self._raw.get("additionalProperties") is False:
                findings.values.append(
                    Invalid(dotted(path), key, f"{dotted(path)}.{key} in body is a forbidden property")
                )
        for key in self._raw.get("required", ()):
            if key not in value:
                findings.values.append(Required(dotted((*path, key))))
        if path and self._raw.get("x-kubernetes-embedded-resource"):
            findings.embedded += validate_embedded(value, bracketed(path), self._minor)

    def _visit_items(self, value: list[Any], old: Any, path: Path, findings: Findings) -> None:
        if self._items:
            for index, before in enumerate(old_items(value, old, self._list_keys)):
                self._items._visit(value[index], before, (*path, index), findings)
        if len(value) > 1 and self._raw.get("x-kubernetes-list-type") in ("set", "map"):
            findings.duplicates += self._check_duplicates(value, path)

    @cached_property
    def _items(self) -> Validator | None:
        return self._nested(self._raw.get("items"))

    @cached_property
    def _values(self) -> Validator | None:
        return self._nested(self._raw.get("additionalProperties"))

    @cached_property
    def _alternatives(self) -> dict[str, list[Validator]]:
        listed = {keyword: self._raw.get(keyword, ()) for keyword in ("anyOf", "oneOf", "allOf")}
        listed["not"] = [self._raw["not"]] if "not" in self._raw else []
        return {keyword: [Validator(raw, self._minor) for raw in schemas] for keyword, schemas in listed.items()}

    def _nested(self, raw: Any) -> Validator | None:
        return Validator(raw, self._minor) if isinstance(raw, dict) else None

    def _check_type(self, value: Any, found: str, path: Path) -> Iterator[FieldError]:
        wanted = self._type
        is_unconstrained = not wanted and (value is None or not self._format_check)
        if is_unconstrained or found in wanted.split(",") or (found, wanted) == ("integer", "number"):
            return
        if value is None:
            if not self._raw.get("nullable"):
                yield _wrong_type(path, wanted, found)
        elif not self._format_check or (found in ("string", "array") and wanted.startswith(("integer", "number"))):
            yield _wrong_type(path, wanted, found)
        elif found not in ("string", "array"):  # the server does let a list pass for a string with a format
            yield _wrong_type(path, self._raw["format"], {"integer": "int64", "number": "float64"}.get(found, ""))

    def _check_alternatives(self, value: Any, path: Path) -> Iterator[FieldError]:
        for keyword, validators in self._alternatives.items():
            if value is None or not validators:
                continue
            results = [validator.check(value, ABSENT, path) for validator in validators]
            failures = [result for result in results if result.values]
            complaint = _complaint(keyword, len(results) - len(failures), len(failures))
            if not complaint:
                continue
            if keyword == "allOf":
                yield from (error for failure in failures for error in failure.values)
            yield Invalid(NO_PATH, "", f"{quote(dotted(path))} {complaint}")
            if keyword in ("anyOf", "oneOf") and len(failures) == len(results):
                yield from max(failures, key=lambda failure: failure.visited).values

    def _check_string(self, value: Any, path: Path) -> Iterator[FieldError]:
        raw = self._raw
        if not isinstance(value, str):
            return
        if len(value) > raw.get("maxLength", math.inf):
            error = fields.TooLong(dotted(path) or NO_PATH, raw["maxLength"], self._minor)
            yield error if self._minor >= 32 else error._replace(detail=f"may not be longer than {raw['maxLength']}")
        elif len(value) < raw.get("minLength", 0):
            yield _in_body(path, value, f"should be at least {raw['minLength']} chars long")
        elif "pattern" in raw and not compile_pattern(raw["pattern"]).search(value):
            yield _in_body(path, value, f"should match '{raw['pattern']}'")
        if self._format_check and not self._format_check(value):
            yield _wrong_type(path, raw["format"], value)

    def _check_number(self, value: Any, path: Path) -> Iterator[FieldError]:
        if type(value) not in (int, float):
            return
        limits = {key: self._raw[key] for key in ("multipleOf", "minimum", "maximum") if key in self._raw}
        if self._type != "number":
            limits = {key: type(value)(limit) for key, limit in limits.items()}  # the server cuts them to integers
        elif isinstance(value, float) or any(isinstance(limit, float) for limit in limits.values()):
            value, limits = float(value), {key: float(limit) for key, limit in limits.items()}
        if "multipleOf" in limits:
            factor = limits["multipleOf"]
            if factor <= 0:
                detail = f"factor MultipleOf declared for {dotted(path)} must be positive: {go_number(factor)}"
                yield Invalid(dotted(path), go_number(factor), detail)
            elif not _is_multiple(value, factor):
                yield _in_body(path, go_number(value), f"should be a multiple of {go_number(factor)}")
        for keyword, sign, relation in (("minimum", -1, "greater than"), ("maximum", 1, "less than")):
            if keyword in limits:
                exclusive = self._raw.get(f"exclusive{keyword.title()}")
                if sign * value > sign * limits[keyword] or (exclusive and value == limits[keyword]):
                    bound = f"{relation}{'' if exclusive else ' or equal to'} {go_number(limits[keyword])}"
                    yield _in_body(path, go_number(value), f"should be {bound}")

    def _check_size(self, value: Any, path: Path) -> Iterator[FieldError]:
        if not isinstance(value, list | dict):
            return
        noun = "Items" if isinstance(value, list) else "Properties"
        least, most = self._raw.get(f"min{noun}", 0), self._raw.get(f"max{noun}", math.inf)
        if len(value) < least:
            yield _in_body(path, len(value), f"should have at least {least} {noun.lower()}")
        if len(value) > most:
            yield fields.TooMany(dotted(path) or NO_PATH, len(value), most, self._minor)

    def _check_enum(self, value: Any, path: Path) -> Iterator[FieldError]:
        choices = self._raw["enum"]
        if value is None or not any(identical(value, choice) for choice in choices):
            shown = [choice if isinstance(choice, str) else fields.show(choice) for choice in choices]
            yield fields.NotSupported(dotted(path) or NO_PATH, value, shown)

    def _check_duplicates(self, value: list[Any], path: Path) -> Iterator[FieldError]:
        if self._list_keys:
            for index, item in enumerate(value):
                if item is not None and not isinstance(item, dict):
                    yield Invalid(bracketed((*path, index)), item, "must be an object for an array of list-type map")
                    return
            value = [key_fields(item, self._list_keys) for item in value]
        seen: Counter[str] = Counter()
        for index, item in enumerate(value):
            key = identity(item)
            seen[key] += 1
            if seen[key] == 2:
                yield fields.Duplicate(bracketed((*path, index)), item)


_CHECKS: tuple[tuple[tuple[str, ...], Callable[[Validator, Any, Path], Iterator[FieldError]]], ...] = (
    (("anyOf", "oneOf", "allOf", "not"), Validator._check_alternatives),
    (("maxLength", "minLength", "pattern", "format"), Validator._check_string),
    (("multipleOf", "minimum", "maximum"), Validator._check_number),
    (("minItems", "maxItems", "minProperties", "maxProperties"), Validator._check_size),
    (("enum",), Validator._check_enum),
)
_SCALAR_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}


def go_number(number: float) -> Verbatim:
    """A number as the server prints it: a float has an exponent from 1e+06 up."""
    if isinstance(number, int) or number == 0 or 1e-4 <= abs(number) < 1e6:
        return Verbatim(repr(number).removesuffix(".0"))
    spellings = (f"{number:.{digits}e}" for digits in range(17))
    return Verbatim(next(spelling for spelling in spellings if float(spelling) == number))


def _type_of(value: Any) -> str:
    return _SCALAR_TYPES.get(type(value)) or ("object" if isinstance(value, dict) else "array")


def _is_multiple(value: float, factor: float) -> bool:
    if isinstance(value, int):
        return value % factor == 0
    quotient = 1 / factor * value if factor < 1 else value / factor
    return abs(quotient) < _EXACT_FLOATS and math.isclose(quotient, int(quotient), rel_tol=2e-9)


def _complaint(keyword: str, passed: int, failed: int) -> str:
    if keyword == "anyOf" and not passed:
        return "must validate at least one schema (anyOf)"
    if keyword == "oneOf" and passed != 1:
        found = f"{passed} valid alternatives" if passed else "none valid"
        return f"must validate one and only one schema (oneOf). Found {found}"
    if keyword == "allOf" and failed:
        return "must validate all the schemas (allOf)" + ("" if passed else ". None validated")
    return "must not validate the schema (not)" if keyword == "not" and passed else ""


def _in_body(path: Path, value: Any, complaint: str) -> FieldError:
    return Invalid(dotted(path) or NO_PATH, value, f"{dotted(path)} in body {complaint}")


def _wrong_type(path: Path, wanted: str, found: str) -> FieldError:
    return TypeInvalid(
        dotted(path) or NO_PATH, found, f"{dotted(path)} in body must be of type {wanted}: {quote(found)}"
    )


def under(prefix: str, errors: list[FieldError]) -> list[FieldError]:
    """Errors that were found in a value by itself, moved to where that value is."""
    return [error._replace(path=prefix if error.path == NO_PATH else f"{prefix}.{error.path}") for error in errors]
