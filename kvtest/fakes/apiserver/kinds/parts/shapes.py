"""Small parts from which each kind's validation is declared.

A `Rule` is given a value, its path and a `Scope`, and yields what is wrong. A `Record` lists the rules for a mapping in
the order in which the real server reports them, since a refusal's message keeps that order. Values have been decoded
and defaulted, so their types are right, and an empty optional field is absent.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from kvtest.api.frozen import EMPTY, Json
from kvtest.schema import names
from kvtest.schema.fields import (
    Duplicate,
    FieldError,
    Forbidden,
    Immutable,
    Invalid,
    NotSupported,
    Required,
    TooLong,
)


class Scope(NamedTuple):
    """What a rule may consult beyond its own value."""

    minor: int
    pod: Json = EMPTY
    """The enclosing pod spec."""
    volumes: Mapping[str, Json] = EMPTY
    """Its sound volumes, by name."""


Problems: TypeAlias = Iterator[FieldError]
Rule: TypeAlias = Callable[[Any, str, Scope], Iterable[FieldError]]


class Field(NamedTuple):
    key: str
    rules: tuple[Rule, ...]
    shown: str
    """The field's name in messages, which is not always its key."""
    missing: str | None = None
    """For a required field, what to add to the complaint that it is empty."""
    zero: Any = None
    """What the rules are given if the field is absent. With None, they are skipped."""


def optional(key: str, *rules: Rule, shown: str = "") -> Field:
    return Field(key, rules, shown or key)


def required(key: str, *rules: Rule, why: str = "", shown: str = "") -> Field:
    return Field(key, rules, shown or key, missing=why)


def always(key: str, *rules: Rule, zero: Any = "", shown: str = "") -> Field:
    return Field(key, rules, shown or key, zero=zero)


class Record:
    """The rule for a mapping: rules for its fields, and among them rules for the whole."""

    def __init__(self, *parts: Field | Rule) -> None:
        self._parts = [part if isinstance(part, Field) else Field("", (part,), "") for part in parts]
        self._parts_for = lru_cache(maxsize=64)(self._applicable)

    def _applicable(self, *keys: str) -> list[Field]:
        """Most fields are optional and absent, and most mappings have the same few keys."""
        return [part for part in self._parts if part.key in ("", *keys) or (part.missing, part.zero) != (None, None)]

    def __call__(self, record: Json, path: str, scope: Scope) -> Problems:
        prefix = f"{path}." if path else ""
        for key, rules, shown, missing, zero in self._parts_for(*record):
            value = record.get(key) if key else record
            if missing is not None and not value and value != {}:
                yield Required(prefix + shown, missing)
            elif value is not None or zero is not None:
                for rule in rules:
                    yield from rule(zero if value is None else value, prefix + shown if key else path, scope)


def section(key: str, *parts: Field | Rule) -> Record:
    """The rule for a mapping in which only the mapping at `key`, if there is one, is checked."""
    return Record(optional(key, Record(*parts)))


def each(*rules: Rule, unique: str = "", indexed: bool = True) -> Rule:
    """Rules for every item of a list, no two of which may share the field `unique`."""

    def check(items: Sequence[Any], path: str, scope: Scope) -> Problems:
        seen = set()
        for index, item in enumerate(items):
            here = f"{path}[{index}]" if indexed else path
            for rule in rules:
                yield from rule(item, here, scope)
            if unique and (identity := item.get(unique)):
                if identity in seen:
                    yield Duplicate(f"{here}.{unique}", identity)
                seen.add(identity)

    return check


def distinct(items: Sequence[str], path: str, scope: Scope) -> Problems:
    seen = set()
    for index, item in enumerate(items):
        if item in seen:
            yield Duplicate(f"{path}[{index}]", item)
        seen.add(item)


def text(syntax: names.Check) -> Rule:
    return lambda value, path, scope: names.check(syntax, value, path)


def unless_empty(rule: Rule) -> Rule:
    return lambda value, path, scope: rule(value, path, scope) if value else ()


def holds(test: Callable[[Any], object], complaint: str) -> Rule:
    return lambda value, path, scope: () if test(value) else (Invalid(path, value, complaint),)


def forbidden(why: str) -> Rule:
    return lambda value, path, scope: (Forbidden(path, why),)


def one_of(*choices: str) -> Rule:
    return lambda value, path, scope: () if value in choices else (NotSupported(path, value, choices),)


def between(low: int, high: int) -> Rule:
    return holds(lambda number: low <= number <= high, f"must be between {low} and {high}, inclusive")


def no_longer_than(most: int) -> Rule:
    return lambda value, path, scope: (TooLong(path, most, scope.minor),) if len(value) > most else ()


def since(minor: int, rule: Rule, before: Rule | None = None) -> Rule:
    """`rule` from Kubernetes 1.`minor` on, and `before` until then."""

    def check(value: Any, path: str, scope: Scope) -> Iterable[FieldError]:
        chosen = rule if scope.minor >= minor else before
        return chosen(value, path, scope) if chosen else ()

    return check


def single_choice(choices: Mapping[str, Rule], what: str, shown: Mapping[str, str] = EMPTY) -> Rule:
    """The rule for a mapping that holds exactly one of `choices`, of which messages misname those in `shown`."""

    def check(record: Json, path: str, scope: Scope) -> Problems:
        chosen = [key for key in choices if key in record]
        if not chosen:
            yield Required(path, f"must specify a {what}")
            return
        yield from choices[chosen[0]](record[chosen[0]], f"{path}.{shown.get(chosen[0], chosen[0])}", scope)
        for key in chosen[1:]:
            yield Forbidden(f"{path}.{key.replace('cephfs', 'cephFS')}", f"may not specify more than 1 {what}")

    return check


def counts(*keys: str) -> Record:
    return Record(*(optional(key, NON_NEGATIVE) for key in keys))


def labels(value: Json, path: str, scope: Scope) -> Problems:
    return names.validate_labels(value, path)


def annotation_map(value: Json, path: str, scope: Scope) -> Problems:
    return names.validate_annotations(value, path, scope.minor)


def label_selector(value: Json, path: str, scope: Scope) -> Problems:
    return names.validate_label_selector(value, path)


def not_empty(value: str, path: str, scope: Scope) -> Problems:
    if not value:
        yield Required(path)


ANYTHING = Record()
NON_NEGATIVE = holds(lambda number: number >= 0, "must be greater than or equal to 0")
POSITIVE = holds(lambda number: number > 0, "must be greater than 0")
DNS_LABEL = text(names.dns_label)
DNS_SUBDOMAIN = text(names.dns_subdomain)
PATH_SEGMENT = text(names.path_segment)
QUALIFIED_NAME = text(names.qualified_name)


def dig(obj: Json, path: str, default: Any = None) -> Any:
    """The value at a dotted path."""
    value: Any = obj
    for key in path.split("."):
        value = value.get(key)
        if value is None:
            return default
    return value


def found_at(value: Any, pattern: str, path: str = "") -> Iterator[tuple[str, Any]]:
    """The path and value of each match of a dotted pattern, in which `*` stands for every item of a list."""
    key, _, rest = pattern.partition(".")
    if not key:
        yield path, value
    elif key == "*":
        for index, item in enumerate(value):
            yield from found_at(item, rest, f"{path}[{index}]")
    elif (inner := value.get(key)) is not None:
        yield from found_at(inner, rest, f"{path}.{key}" if path else key)


def without(record: Json, *keys: str) -> Json:
    return {key: value for key, value in record.items() if key not in keys}


def differs(new: Any, old: Any) -> bool:
    """Whether two values differ in meaning: an empty list is as good as none."""
    return bool(new != old and (new or old or (new not in (None, []) or old not in (None, []))))


def unchanged(obj: Json, old: Json, *paths: str) -> Problems:
    for path in paths:
        if differs(value := dig(obj, path), dig(old, path)):
            yield Immutable(path, value)


def as_struct(value: Json, **zeros: Any) -> Json:
    """`value` as messages show one of the server's own structures: every field, under its capitalised name."""
    given = {key.lower(): each for key, each in value.items()}
    return {name: given.get(name.lower(), zero) for name, zero in zeros.items()}
