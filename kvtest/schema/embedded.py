"""What the server asks of an object that is embedded in a custom resource."""

from __future__ import annotations

from collections.abc import Iterator

from kvtest.api.frozen import Json
from kvtest.schema import names
from kvtest.schema.fields import FieldError, Invalid, Required


def validate_embedded(obj: Json, path: str, minor: int) -> Iterator[FieldError]:
    for key in ("apiVersion", "kind"):
        if key not in obj:
            yield Required(f"{path}.{key}", "" if minor >= 34 else "must not be empty")
        elif not obj[key]:
            yield Invalid(f"{path}.{key}", "", "must not be empty")
    if (api_version := obj.get("apiVersion", "")).count("/") > 1:
        yield Invalid(f"{path}.apiVersion", api_version, f"unexpected GroupVersion string: {api_version}")
    if obj.get("kind"):
        yield from validate_kind(obj["kind"], f"{path}.kind")
    metadata = obj.get("metadata", {})
    for key in ("generateName", "name"):
        yield from names.check(names.path_segment, metadata.get(key, ""), f"{path}.metadata.{key}")
    if "namespace" in metadata:
        yield from names.check(names.dns_label, metadata["namespace"], f"{path}.metadata.namespace")
    for finalizer in metadata.get("finalizers", ()):
        yield from names.check(names.qualified_name, finalizer, f"{path}.metadata.finalizers")
    yield from names.validate_annotations(metadata.get("annotations", {}), f"{path}.metadata.annotations", minor)
    yield from names.validate_labels(metadata.get("labels", {}), f"{path}.metadata.labels")


def validate_kind(kind: str, path: str) -> Iterator[FieldError]:
    if complaints := names.dns_1035_label(kind.lower()):
        yield Invalid(path, kind, f"may have mixed case, but should otherwise match: {','.join(complaints)}")
