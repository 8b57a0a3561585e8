"""Running the `x-kubernetes-validations` of a schema over an object. Only paths that lead to a rule are walked."""

from __future__ import annotations

import binascii
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from kvtest.api.frozen import Json, thaw
from kvtest.schema import fields, formats
from kvtest.schema.cel import checking, engine, types
from kvtest.schema.cel.engine import CelError
from kvtest.schema.fields import FieldError, Invalid
from kvtest.schema.paths import ABSENT, MapKey, Path, bracketed, identity, old_items
from kvtest.schema.validation import NO_PATH
from kvtest.schema.values import identical

_LONGEST_MESSAGE = 5 * 1024
_FIELD_STEP = r"\.([^.\[\]]+)|\['((?:[^'\\]|\\.)*)'\]"


class Failure(NamedTuple):
    error: FieldError
    forgivable: bool
    """Whether the value is unchanged and the rule isn't about changes, so that ratcheting lets it pass."""


class Rules:
    """The rules at one node of a schema and below it."""

    def __init__(self, schema: Json) -> None:
        self._schema = schema
        self._own = [_Rule(rule, schema) for rule in schema.get("x-kubernetes-validations", ())]
        children = {name: Rules(child) for name, child in schema.get("properties", {}).items()}
        self._properties = {name: child for name, child in children.items() if child}
        nested = schema.get("items") or schema.get("additionalProperties")
        self._nested = Rules(nested) if isinstance(nested, dict) else None

    def __bool__(self) -> bool:
        return bool(self._own or self._properties or self._nested)

    def check(self, value: Any, old: Any = ABSENT, path: Path = (), *, settled: bool = False) -> Iterator[Failure]:
        """`settled` says that the value lies within something unchanged."""
        if value is None:
            return
        settled = settled or identical(value, old)
        if self._own:
            current = _to_cel(value, self._schema)
            previous = [] if old is ABSENT or old is None else [_to_cel(old, self._schema, like=value)]
            for rule in self._own:
                # The server hands over an optional old value as plain JSON, whatever the schema says of its type.
                seen = [thaw(old)] if previous and rule.optional_old else previous
                if error := rule.check(current, seen, path):
                    yield Failure(error, settled and not rule.uses_old)
        if isinstance(value, dict):
            before = old if isinstance(old, dict) else {}
            for key, item in value.items():
                if child := self._properties.get(key):
                    yield from child.check(item, before.get(key, ABSENT), (*path, key), settled=settled)
                elif self._nested:
                    yield from self._nested.check(item, before.get(key, ABSENT), (*path, MapKey(key)), settled=settled)
        elif isinstance(value, list) and self._nested:
            for index, item in enumerate(old_items(value, old, self._schema.get("x-kubernetes-list-map-keys", ()))):
                yield from self._nested.check(value[index], item, (*path, index), settled=settled)


class _Rule:
    def __init__(self, rule: Json, schema: Json) -> None:
        self._rule = rule
        self._schema = schema
        self.optional_old = rule.get("optionalOldSelf", False)
        self._label = rule.get("message", "").strip() or rule["rule"].strip()

    @cached_property
    def uses_old(self) -> bool:
        return "oldSelf" in self._rule["rule"] and "oldSelf" in checking.names_used(self._rule["rule"])

    def check(self, current: Any, previous: list[Any], path: Path) -> FieldError | None:
        if self.uses_old and not previous and not self.optional_old:
            return None
        kind = self._schema.get("type", "")
        try:
            if engine.evaluate(self._rule["rule"], current, previous, optional_old=self.optional_old) is True:
                return None
        except CelError as error:
            detail = f"{error} evaluating rule: {self._label}"
            if str(error) == "no such overload":
                mismatch = "call arguments did not match a supported operator, function or macro signature"
                detail = f"'{error}': {mismatch} for rule: {self._label}"
            return Invalid(bracketed(path) or NO_PATH, kind, detail)

        where = bracketed(path + (field_path(self._rule.get("fieldPath", ""), self._schema) or ())) or NO_PATH
        message = self._message(current, previous)
        match self._rule.get("reason"):
            case "FieldValueForbidden":
                return fields.Forbidden(where, message)
            case "FieldValueRequired":
                return fields.Required(where, message)
            case "FieldValueDuplicate":
                return fields.Duplicate(where, kind)
        return Invalid(where, kind, message)

    def _message(self, current: Any, previous: list[Any]) -> str:
        if source := self._rule.get("messageExpression"):
            with suppress(CelError):
                message = str(engine.evaluate(source, current, previous, optional_old=self.optional_old)).strip()
                if message and "\n" not in message and len(message) <= _LONGEST_MESSAGE:
                    return message
        return self._label if "message" in self._rule else f"failed rule: {self._label}"


def field_path(text: str, schema: Json) -> Path | None:
    """The steps of a rule's `fieldPath`, such as `.a['b.c']`; None if it leads nowhere in the schema."""
    if not re.fullmatch(f"(?:{_FIELD_STEP})*", text):
        return None
    steps: list[str] = []
    for plain, quoted in re.findall(_FIELD_STEP, text):
        name = plain or re.sub(r"\\(.)", r"\1", quoted)
        if name in schema.get("properties", ()):
            steps.append(name)
            schema = schema["properties"][name]
        elif isinstance(schema.get("additionalProperties"), dict):
            steps.append(MapKey(name))
            schema = schema["additionalProperties"]
        else:
            return None
    return tuple(steps)


def _to_cel(value: Any, schema: Json, like: Any = None) -> Any:
    """`value` as rules see it. `like` is the new value, when this is the old one."""
    if isinstance(value, dict):
        return _object_to_cel(value, schema, like if isinstance(like, dict) else {})
    if isinstance(value, list):
        like = like if isinstance(like, list) else []
        # Order doesn't count when sets and keyed lists are compared, but the runtime knows only plain lists.
        unordered = schema.get("x-kubernetes-list-type") in ("set", "map")
        if unordered and like and sorted(map(identity, value)) == sorted(map(identity, like)):
            value = like
        partners = [*like, *[None] * len(value)]
        return [_to_cel(item, schema.get("items", {}), other) for item, other in zip(value, partners, strict=False)]
    if isinstance(value, str) and "format" in schema:
        with suppress(ValueError, OverflowError):
            return _formatted(value, schema["format"])
    return float(value) if type(value) is int and schema.get("type") == "number" else value


def _object_to_cel(value: Json, schema: Json, like: Json) -> Json:
    if isinstance(values := schema.get("additionalProperties"), dict):
        return {key: _to_cel(item, values, like.get(key)) for key, item in value.items()}
    declared = types.properties(schema)
    converted: Json = {}
    for key, item in value.items():
        if key in declared and item is not None:
            converted |= dict.fromkeys(types.spellings(key), _to_cel(item, declared[key], like.get(key)))
        elif key not in declared and ("type" not in schema or "x-kubernetes-preserve-unknown-fields" in schema):
            converted[key] = thaw(item)  # no rule can name it, but it counts when objects are compared
    return converted


def _formatted(text: str, name: str) -> Any:
    if name in ("date", "date-time"):
        moment = datetime.fromisoformat(text.upper())
        return engine.native(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    if name == "duration":
        return engine.native(timedelta(seconds=formats.duration_seconds(text) or 0))
    return binascii.a2b_base64(text) if name == "byte" else text
