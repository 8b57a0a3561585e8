"""StorageClass."""

from __future__ import annotations

from collections.abc import Iterator

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.admission import is_marked
from kvtest.fakes.apiserver.kinds.parts.advice import OLD_NODE_LABELS
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, shown
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.rules import WriteContext
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    QUALIFIED_NAME,
    Problems,
    Record,
    Scope,
    always,
    distinct,
    each,
    found_at,
    one_of,
    optional,
    required,
    unchanged,
    unless_empty,
)
from kvtest.schema.fields import Duplicate, Forbidden, Invalid

DEFAULT_MARKS = ("storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class")


def _parameter_keys(parameters: Json, path: str, scope: Scope) -> Problems:
    if "" in parameters:
        yield Invalid(path, "", "field can not be empty.")


def _provisioner(name: str, path: str, scope: Scope) -> Problems:
    yield from QUALIFIED_NAME(name.lower(), path, scope)


def _class_name(storage_class: Json, now: float) -> str:
    return str(storage_class["metadata"]["name"]) + (" (default)" if is_marked(storage_class, *DEFAULT_MARKS) else "")


def _distinct_terms(terms: list[Json], path: str, scope: Scope) -> Problems:
    seen = set()
    for index, term in enumerate(terms):
        expressions = term.get("matchLabelExpressions", ())
        meaning = frozenset((each.get("key"), frozenset(each.get("values") or ())) for each in expressions)
        if meaning in seen or not meaning:
            yield Duplicate(f"{path}[{index}].matchLabelExpressions", "")
        seen.add(meaning)


_TOPOLOGY = Record(required("values", distinct), always("key", QUALIFIED_NAME))


class StorageClass(Kind):
    returns_deleted = True
    defaults = Defaults(reclaimPolicy="Delete", volumeBindingMode="Immediate")
    shape = Record(
        required("provisioner", _provisioner),
        optional("parameters", _parameter_keys),
        optional("reclaimPolicy", unless_empty(one_of("Delete", "Retain"))),
        optional("volumeBindingMode", one_of("Immediate", "WaitForFirstConsumer")),
        optional(
            "allowedTopologies",
            each(Record(optional("matchLabelExpressions", each(_TOPOLOGY, unique="key")))),
            _distinct_terms,
        ),
    )
    columns = (
        NAME._replace(cell=_class_name),
        shown("Provisioner", "provisioner"),
        shown("ReclaimPolicy", "reclaimPolicy"),
        shown("VolumeBindingMode", "volumeBindingMode"),
        shown("AllowVolumeExpansion", "allowVolumeExpansion", False),
        AGE,
    )

    def validate_change(self, obj: Json, old: Json, context: WriteContext) -> Problems:
        for key in ("parameters", "provisioner", "reclaimPolicy"):
            if obj.get(key) != old.get(key):
                yield Forbidden(key, f"updates to {key} are forbidden.")
        yield from unchanged(obj, old, "volumeBindingMode")

    def warnings(self, obj: Json, old: Json | None, context: WriteContext) -> Iterator[str]:
        for path, label in found_at(obj, "allowedTopologies.*.matchLabelExpressions.*.key"):
            if label in OLD_NODE_LABELS:
                yield f"{path}: {OLD_NODE_LABELS[label]}"
