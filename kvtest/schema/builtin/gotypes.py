"""The vocabulary of the data files: type names, Go type expressions, and their OpenAPI equivalents."""

from __future__ import annotations

from typing import NamedTuple

from kvtest.api.frozen import Json

REFERENCE_PREFIX = "#/components/schemas/"
OBJECT_META = "meta.v1.ObjectMeta"

CUSTOM_ENCODINGS = frozenset(
    {"Time", "MicroTime", "Quantity", "IntOrString", "RawExtension", "FieldsV1", "Patch"}
    | {"JSON", "JSONSchemaPropsOrArray", "JSONSchemaPropsOrBool", "JSONSchemaPropsOrStringArray"}
)
"""Structs that write their own JSON."""

KEYWORDS = {
    "default": "default",
    "enum": "enum",
    "required": "required",
    "list": "x-kubernetes-list-type",
    "keys": "x-kubernetes-list-map-keys",
    "map": "x-kubernetes-map-type",
    "patch": "x-kubernetes-patch-strategy",
    "merge": "x-kubernetes-patch-merge-key",
    "unions": "x-kubernetes-unions",
    "kinds": "x-kubernetes-group-version-kind",
}
"""The OpenAPI keywords that a data file keeps, by their short names there."""

_PACKAGES = {
    "meta.": "io.k8s.apimachinery.pkg.apis.meta.",
    "resource.Quantity": "io.k8s.apimachinery.pkg.api.resource.Quantity",
    "intstr.": "io.k8s.apimachinery.pkg.util.intstr.",
    "runtime.": "io.k8s.apimachinery.pkg.runtime.",
    "apiextensions.": "io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.",
    "apiregistration.": "io.k8s.kube-aggregator.pkg.apis.apiregistration.",
    "": "io.k8s.api.",
}

SCALARS: dict[str, Json] = {
    "string": {"type": "string"},
    "bool": {"type": "boolean"},
    "int": {"type": "integer", "format": "int32"},
    "int32": {"type": "integer", "format": "int32"},
    "int64": {"type": "integer", "format": "int64"},
    "float64": {"type": "number", "format": "double"},
    "[]uint8": {"type": "string", "format": "byte"},
}


class Expression(NamedTuple):
    """The outermost layer of a Go type."""

    form: str
    """`pointer`, `slice`, `map`, `struct`, or a key of `SCALARS`."""
    inner: str
    """What it holds; for a struct, its name."""
    label: str
    """How Go's error messages name it."""


def parse(go: str) -> Expression:
    if not go.startswith(("*", "[]", "map[")) and "=" in go:
        label, _, underlying = go.partition("=")
        return parse(underlying)._replace(label=label)
    if go in SCALARS:
        return Expression(go, "", go)
    for form, prefix in (("pointer", "*"), ("slice", "[]"), ("map", "map[string]")):
        if go.startswith(prefix):
            inner = go.removeprefix(prefix)
            return Expression(form, inner, prefix + parse(inner).label)
    return Expression("struct", go, ".".join(go.split(".")[-2:]))


def short_name(name: str) -> str:
    """`io.k8s.api.core.v1.Pod` is `core.v1.Pod` in a data file."""
    for short, full in _PACKAGES.items():
        if name.startswith(full):
            return short + name.removeprefix(full)
    return name


def full_name(name: str) -> str:
    short = next(short for short in _PACKAGES if name.startswith(short))
    return _PACKAGES[short] + name.removeprefix(short)


def reference(name: str) -> Json:
    return {"$ref": REFERENCE_PREFIX + full_name(name)}


def definition(record: Json) -> Json:
    """The OpenAPI v3 schema of a struct's record."""
    schema = _keywords(record) | {key: record[key] for key in ("type", "format", "oneOf") if key in record}
    if "fields" in record:
        schema["type"] = "object"
        schema["properties"] = {name: _property(field) for name, field in record["fields"].items()}
    return schema


def _property(field: Json) -> Json:
    schema = _schema(field["go"]) | _keywords(field)
    if "itemsEnum" in field:
        schema["items"] = schema["items"] | {"enum": field["itemsEnum"]}
    return schema


def _schema(go: str) -> Json:
    form, inner, _ = parse(go)
    if form == "pointer":
        return _schema(inner)
    if form == "slice":
        return {"type": "array", "items": _schema(inner)}
    if form == "map":
        return {"type": "object", "additionalProperties": _schema(inner)}
    return {"allOf": [reference(inner)]} if form == "struct" else SCALARS[form]


def _keywords(record: Json) -> Json:
    return {keyword: record[short] for short, keyword in KEYWORDS.items() if short in record}
