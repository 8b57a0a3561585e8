"""The writes that a row expects, and how they are compared with those that were made.

Fields are keyword arguments in snake case whose values are JSON; `labels`, `annotations` and `finalizers` stand for
those in `metadata`. `None` means absent and `ANY` anything. Conditions are matched by type, and only on the fields
given; `{"type": "Ready", "status": None}` means that it was removed.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from kvtest.api.diffs import Difference, differences, is_conditions
from kvtest.api.frozen import Json
from kvtest.api.masking import masked_field
from kvtest.api.objects import Object
from kvtest.api.views import camel_case
from kvtest.api.wire import Request
from kvtest.clients.models import as_view

_IN_METADATA = ("name", "generateName", "labels", "annotations", "finalizers", "ownerReferences")
_BOOKKEEPING = frozenset(
    {"resourceVersion", "generation", "managedFields", "phaseTransitionTimestamps"}
    | {"lastTransitionTime", "lastProbeTime", "observedGeneration"}
)
"""Changes to these are checked only in rows that mention them."""


@dataclass(frozen=True)
class ExpectedWrite:
    verbs: tuple[str, ...]
    target: Object | type[Object] | str
    subresource: str
    fields: Json
    code: int | None = None

    def __post_init__(self) -> None:
        if isinstance(self.target, dict):
            vars(self)["target"] = as_view(self.target, self.verbs[0])


@dataclass(frozen=True)
class ExpectedRead:
    target: Object | type[Object] | str


def read(target: Object | type[Object] | str, /) -> ExpectedRead:
    """A get of that object, or a list of that kind."""
    return ExpectedRead(as_view(target, "read") if isinstance(target, dict) else target)


def create(kind: type[Object] | str, /, **fields: Any) -> ExpectedWrite:
    """A new object of the kind, with at least these fields."""
    return ExpectedWrite(("create",), kind, "", _as_json(fields))


def update(obj: Object, /, **fields: Any) -> ExpectedWrite:
    """An update that changes these fields and no others."""
    return ExpectedWrite(("update",), obj, "", _as_json(fields))


def patch(obj: Object, /, **fields: Any) -> ExpectedWrite:
    """A patch that changes these fields and no others."""
    return ExpectedWrite(("patch",), obj, "", _as_json(fields))


def status(obj: Object, /, **fields: Any) -> ExpectedWrite:
    """An update or patch of the status subresource that changes these fields and no others."""
    changes = {camel_case(name): value for name, value in fields.items()}
    return ExpectedWrite(("update", "patch"), obj, "status", {"status": changes} if changes else {})


def delete(obj: Object, /) -> ExpectedWrite:
    return ExpectedWrite(("delete",), obj, "", {})


def evict(pod: Object, /) -> ExpectedWrite:
    return ExpectedWrite(("create",), pod, "eviction", {})


def refused(write: ExpectedWrite, code: int) -> ExpectedWrite:
    """The write is sent and the server itself refuses it, as it does one from a stale cache with 409."""
    return replace(write, code=code, fields={})


@dataclass(frozen=True)
class MadeWrite:
    request: Request
    kind: str
    before: Json | None
    after: Json
    refusal: int | None = None
    ignore: Sequence[str] = ()
    """The fields that its row leaves open."""

    @cached_property
    def changes(self) -> list[Difference]:
        if self.before is None or self.refusal or self.request.verb not in ("update", "patch"):
            return []
        found = differences(_without_owners(self.before), _without_owners(self.after))
        changes = (change for change in found if _BOOKKEEPING.isdisjoint(change.path))
        beneath = tuple(f"{field}{mark}" for field in self.ignore for mark in ".[")
        return [change for change in changes if not f"{change.field}.".startswith(beneath)]

    def __str__(self) -> str:
        request = self.request
        metadata = request.body.get("metadata", {}) if request.verb == "create" else {}
        name = request.name or metadata.get("name") or f"{metadata.get('generateName')}*"
        return _headline(request.verb, self.kind, name, request.subresource, self.refusal)


def describe(expected: ExpectedWrite) -> str:
    kind, name = _kind_and_name(expected.target)
    return _headline("/".join(expected.verbs), kind, name, expected.subresource, expected.code)


def describe_read(expected: ExpectedRead) -> str:
    kind, name = _kind_and_name(expected.target)
    return _headline("get" if name else "list", kind, name, "", None)


def is_same_call(expected: ExpectedWrite, made: MadeWrite) -> bool:
    kind, name = _kind_and_name(expected.target)
    request = made.request
    return (
        request.verb in expected.verbs
        and (made.kind, request.subresource, made.refusal) == (kind, expected.subresource, expected.code)
        and (not name or name == request.name)
        and (not isinstance(expected.target, Object) or expected.target.namespace == request.namespace)
    )


def wrong_fields(expected: ExpectedWrite, made: MadeWrite) -> list[str]:
    wrong = [
        "{}: expected {}, got {}".format(miss.field, *_shown(made.kind, miss))
        for miss in _misses(expected.fields, made.after, ())
    ]
    return wrong + [f"{line}, which the row does not list" for line in changed_fields(made, expected.fields)]


def changed_fields(made: MadeWrite, unless_in: Json) -> list[str]:
    unlisted = (change for change in made.changes if not _lists(unless_in, change.path))
    return ["{}: changed from {} to {}".format(change.field, *_shown(made.kind, change)) for change in unlisted]


def _without_owners(obj: Json) -> Json:
    """Its managedFields would be most of the work of comparing it."""
    return {**obj, "metadata": {**obj.get("metadata", {}), "managedFields": None}}


def _misses(wanted: Any, got: Any, path: tuple[str | int, ...]) -> Iterator[Difference]:
    if (wanted or not path) and isinstance(wanted, dict) and isinstance(got, dict | None):
        for name, value in wanted.items():
            yield from _misses(value, (got or {}).get(name), (*path, name))
    elif is_conditions(wanted):
        by_type = {condition["type"]: condition for condition in got or ()}
        for condition in wanted:
            fields = None if condition["status"] is None else condition
            yield from _misses(fields, by_type.get(condition["type"]), (*path, condition["type"]))
    elif isinstance(wanted, list) and isinstance(got, list) and len(wanted) == len(got):
        for index, pair in enumerate(zip(wanted, got, strict=True)):
            yield from _misses(*pair, (*path, index))
    elif got is None:
        if wanted is not None and not (isinstance(wanted, dict | list) and not wanted):
            yield Difference(path, wanted, got)
    elif wanted != got:
        yield Difference(path, wanted, got)


def _lists(fields: Any, path: tuple[str | int, ...]) -> bool:
    """Whether the row speaks of the field at this path, or of something that holds it."""
    if is_conditions(fields):
        return not path or any(condition["type"] == path[0] for condition in fields)
    if not path or not isinstance(fields, dict):
        return True
    return path[0] in fields and (fields[path[0]] == {} or _lists(fields[path[0]], path[1:]))


def _as_json(fields: Json) -> Json:
    named = {camel_case(name): value for name, value in fields.items()}
    if metadata := {name: named.pop(name) for name in _IN_METADATA if name in named}:
        return named | {"metadata": named.get("metadata", {}) | metadata}
    return named


def _kind_and_name(target: Object | type[Object] | str) -> tuple[str, str]:
    if isinstance(target, Object):
        return target.kind, target.name
    return target if isinstance(target, str) else target.KIND.name, ""


def _headline(verb: str, kind: str, name: str, subresource: str, code: int | None) -> str:
    words = (verb, f"{kind}/{subresource}" if subresource else kind, name, f"(refused with {code})" if code else "")
    return " ".join(filter(None, words))


def _shown(kind: str, change: Difference) -> Iterator[str]:
    for value in (change.old, change.new):
        yield "nothing" if value is None else json.dumps(masked_field(kind, change.path, value), default=repr)
