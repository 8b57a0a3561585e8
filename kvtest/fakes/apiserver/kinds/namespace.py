"""Namespace."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, reads, shown
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults, inside
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.rules import WriteContext, editable
from kvtest.fakes.apiserver.kinds.parts.shapes import QUALIFIED_NAME, Problems, Record, dig, each, holds, optional
from kvtest.schema import names
from kvtest.schema.fields import Invalid

_STANDARD = holds(
    lambda name: "/" in name or name in ("kubernetes", "orphan", "foregroundDeletion"),
    "name is neither a standard finalizer name nor is it fully qualified",
)


def _label_with_name(namespace: Json) -> None:
    if name := namespace["metadata"].get("name"):
        editable(namespace, "metadata", "labels")["kubernetes.io/metadata.name"] = name


class Namespace(Kind):
    returns_deleted = True
    defaults_metadata = True
    defaults = Defaults(_label_with_name, inside("status", Defaults(phase="Active")))
    initial_status = {"phase": "Active"}
    shape = Record(optional("spec", Record(optional("finalizers", each(QUALIFIED_NAME, _STANDARD, indexed=False)))))
    selectable = {"status.phase": reads("status.phase")}
    columns = (NAME, shown("Status", "status.phase"), AGE)

    def name_rule(self, name: str) -> tuple[str, ...]:
        return names.dns_label(name)

    def prepare_create(self, obj: Json, context: WriteContext) -> None:
        super().prepare_create(obj, context)
        _label_with_name(obj)  # a generated name was not known when defaults were filled in
        if "kubernetes" not in (finalizers := dig(obj, "spec.finalizers", [])):
            editable(obj, "spec")["finalizers"] = [*finalizers, "kubernetes"]

    def prepare_update(self, obj: Json, old: Json, context: WriteContext) -> None:
        if context.subresource != "finalize":
            obj["spec"] = old["spec"]

    def validate_status(self, obj: Json, old: Json, context: WriteContext) -> Problems:
        phase = dig(obj, "status.phase", "")
        if not obj["metadata"].get("deletionTimestamp"):
            if phase != "Active":
                yield Invalid("status.Phase", phase, "may only be 'Active' if `deletionTimestamp` is empty")
        elif phase != "Terminating":
            yield Invalid("status.Phase", phase, "may only be 'Terminating' if `deletionTimestamp` is not empty")
