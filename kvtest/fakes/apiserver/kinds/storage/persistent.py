"""What claims and volumes have in common."""

from __future__ import annotations

from collections.abc import Iterator

from kvtest.api.frozen import EMPTY, Json
from kvtest.api.syntax.quantity import parse_quantity
from kvtest.fakes.apiserver.kinds.parts.cells import shown
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults, inside
from kvtest.fakes.apiserver.kinds.parts.shapes import Problems, Scope, dig
from kvtest.schema.fields import Invalid

BETA_CLASS = "volume.beta.kubernetes.io/storage-class"
_MODE_INITIALS = {"ReadWriteOnce": "RWO", "ReadOnlyMany": "ROX", "ReadWriteMany": "RWX", "ReadWriteOncePod": "RWOP"}
ATTRIBUTES_CLASS_COLUMN = shown("VolumeAttributesClass", "spec.volumeAttributesClassName", "<unset>")
VOLUME_MODE_COLUMN = shown("VolumeMode", "spec.volumeMode", "<unset>", wide=True)
PENDING = inside("status", Defaults(phase="Pending"))


def class_of(obj: Json) -> str:
    return str(dig(obj, "metadata.annotations", EMPTY).get(BETA_CLASS, dig(obj, "spec.storageClassName", "")))


def class_warnings(obj: Json) -> Iterator[str]:
    if BETA_CLASS in dig(obj, "metadata.annotations", ()):
        yield f'metadata.annotations[{BETA_CLASS}]: deprecated since v1.8; use "storageClassName" attribute instead'


def protect(obj: Json, finalizer: str) -> None:
    if finalizer not in (finalizers := obj["metadata"].get("finalizers", ())):
        obj["metadata"]["finalizers"] = [*finalizers, finalizer]


def shown_phase(obj: Json) -> str:
    return "Terminating" if obj["metadata"].get("deletionTimestamp") else str(dig(obj, "status.phase", ""))


def shown_modes(modes: list[str]) -> str:
    return ",".join(initials for mode, initials in _MODE_INITIALS.items() if mode in modes)


def amounts(resources: Json, path: str, scope: Scope) -> Problems:
    for name, quantity in resources.items():
        if (value := parse_quantity(quantity)) < 0:
            yield Invalid(f"{path}[{name}]", int(value), "must be a valid resource quantity")
