"""PersistentVolumeClaim."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from kvtest.api.frozen import EMPTY, Json, thaw
from kvtest.api.syntax.quantity import parse_quantity
from kvtest.fakes.apiserver.kinds.parts.admission import default_class, denial
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, column, shown
from kvtest.fakes.apiserver.kinds.parts.claim_spec import CLAIM_DEFAULTS, CLAIM_GATES, CLAIM_SPEC, claim_warnings
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults, inside
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.resources import round_up
from kvtest.fakes.apiserver.kinds.parts.rules import WriteContext, editable
from kvtest.fakes.apiserver.kinds.parts.shapes import Problems, Record, Scope, dig, optional, unchanged, without
from kvtest.fakes.apiserver.kinds.storage.persistent import (
    ATTRIBUTES_CLASS_COLUMN,
    BETA_CLASS,
    PENDING,
    VOLUME_MODE_COLUMN,
    amounts,
    class_of,
    class_warnings,
    protect,
    shown_modes,
    shown_phase,
)
from kvtest.fakes.apiserver.kinds.storage.storage_class import DEFAULT_MARKS
from kvtest.schema import names
from kvtest.schema.fields import Forbidden, Immutable, NotSupported

_SIZE = "spec.resources.requests.storage"


def _size(claim: Json, path: str = _SIZE) -> Any:
    return parse_quantity(dig(claim, path, "0"))


def _resize_states(states: Json, path: str, scope: Scope) -> Problems:
    known = [f"{side}Resize{state}" for side in ("Controller", "Node") for state in ("InProgress", "Infeasible")]
    known.append("NodeResizePending")
    for name in states:
        yield from names.check(names.qualified_name, name, path)
    yield from (NotSupported(path, name, known) for name, state in states.items() if state not in known)


CLAIM_OBJECT_DEFAULTS = Defaults(inside("spec", CLAIM_DEFAULTS), PENDING, status=Defaults(capacity=round_up))


class PersistentVolumeClaim(Kind):
    returns_deleted = True
    defaults = CLAIM_OBJECT_DEFAULTS
    gates = {
        "spec": CLAIM_GATES,
        "status": {
            "allocatedResources": 32,
            "allocatedResourceStatuses": 32,
            "currentVolumeAttributesClassName": 34,
            "modifyVolumeStatus": 34,
        },
    }
    initial_status = {"phase": "Pending"}
    shape = Record(optional("spec", CLAIM_SPEC))
    status_shape = Record(
        optional("capacity", amounts),
        optional("allocatedResources", amounts),
        optional("allocatedResourceStatuses", _resize_states),
    )
    columns = (
        NAME,
        column("Status", shown_phase),
        shown("Volume", "spec.volumeName"),
        column(
            "Capacity", lambda claim: dig(claim, "spec.volumeName", "") and dig(claim, "status.capacity.storage", "0")
        ),
        column(
            "Access Modes",
            lambda claim: dig(claim, "spec.volumeName", "") and shown_modes(dig(claim, "status.accessModes", [])),
        ),
        column("StorageClass", class_of),
        ATTRIBUTES_CLASS_COLUMN,
        AGE,
        VOLUME_MODE_COLUMN,
    )

    def admit(self, obj: Json, old: Json | None, context: WriteContext) -> None:
        if old is not None:
            return
        if context.flags.enables("StorageObjectInUseProtection"):
            protect(obj, "kubernetes.io/pvc-protection")
        has_class = "storageClassName" in obj["spec"] or BETA_CLASS in dig(obj, "metadata.annotations", ())
        if has_class or not context.flags.enables("DefaultStorageClass"):
            return
        if name := default_class(context.stored.all("storage.k8s.io", "storageclasses"), *DEFAULT_MARKS):
            editable(obj, "spec")["storageClassName"] = name

    def prepare_create(self, obj: Json, context: WriteContext) -> None:
        if dig(obj, "spec.dataSourceRef.namespace"):  # sources in other namespaces are switched off
            del editable(obj, "spec")["dataSourceRef"]
        super().prepare_create(obj, context)
        _pair_sources(editable(obj, "spec"))

    def prepare_update(self, obj: Json, old: Json, context: WriteContext) -> None:
        super().prepare_update(obj, old, context)
        if obj["spec"] != old["spec"]:
            _pair_sources(editable(obj, "spec"), any_kind="dataSource" in old["spec"])

    def validate_update(self, obj: Json, old: Json, context: WriteContext) -> Problems:
        yield from super().validate_update(obj, old, context)
        named, before = (dig(claim, "metadata.annotations", EMPTY).get(BETA_CLASS, "") for claim in (obj, old))
        if named != before and class_of(obj) != class_of(old):
            yield Immutable(f"metadata.annotations.{BETA_CLASS}", named)

    def vet(self, obj: Json, old: Json | None, context: WriteContext) -> None:
        if old and _size(obj) > _size(old) and context.flags.enables("PersistentVolumeClaimResize"):
            storage_class = context.stored.get("storage.k8s.io", "storageclasses", "", class_of(old)) or EMPTY
            if not storage_class.get("allowVolumeExpansion"):
                why = (
                    "only dynamically provisioned pvc can be resized "
                    "and the storageclass that provisions the pvc must support resize"
                )
                raise denial("persistentvolumeclaims", obj, why)

    def validate_change(self, obj: Json, old: Json, context: WriteContext) -> Problems:
        # What was left open may be settled once.
        free = [key for key in ("volumeName", "storageClassName") if key not in old["spec"]]
        spec, before = thaw(obj["spec"]), thaw(old["spec"])
        if dig(obj, "status.phase") == "Bound":
            free.append("volumeAttributesClassName")
        if "requests" in spec["resources"] and (dig(obj, "status.phase") == "Bound" or _size(obj) == _size(old)):
            spec["resources"]["requests"]["storage"] = dig(old, _SIZE)
        if without(spec, *free) != without(before, *free):
            exceptions = "resources.requests and volumeAttributesClassName"
            yield Forbidden("spec", f"spec is immutable after creation except {exceptions} for bound claims")
        if _size(obj) < _size(old):
            if context.minor < 32:
                yield Forbidden(_SIZE, "field can not be less than previous value")
            elif _size(obj) <= _size(old, "status.capacity.storage"):
                yield Forbidden(_SIZE, "field can not be less than status.capacity")
        yield from (problem._replace(path="volumeMode") for problem in unchanged(obj, old, "spec.volumeMode"))

    def warnings(self, obj: Json, old: Json | None, context: WriteContext) -> Iterator[str]:
        yield from class_warnings(obj)
        yield from claim_warnings(obj["spec"], "spec")


def _pair_sources(spec: Json, *, any_kind: bool = False) -> None:
    """Each of the two source fields fills in the other. Alone, the older one may name only a claim or a snapshot."""
    if "dataSourceRef" in spec:
        spec.setdefault("dataSource", without(spec["dataSourceRef"], "namespace"))
    elif (source := spec.pop("dataSource", None)) is not None:
        kind = (source.get("apiGroup") or "", source.get("kind"))
        if any_kind or kind in (("", "PersistentVolumeClaim"), ("snapshot.storage.k8s.io", "VolumeSnapshot")):
            spec["dataSource"] = spec["dataSourceRef"] = source
