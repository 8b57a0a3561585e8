"""The one OpenAPI v2 document, made from the v3 ones. kubectl and helm fall back on it, and ask for it in protobuf."""

from __future__ import annotations

import json

from kvtest.api.frozen import Json
from kvtest.schema import Catalog
from kvtest.schema.builtin import gotypes
from kvtest.schema.builtin.wireformat import field

PROTOBUF = "application/com.github.proto-openapi.spec.v2.v1.0+protobuf"

_KEPT = ("type", "format", "description", "required")
_METHODS = {"get": 2, "put": 3, "post": 4, "delete": 5, "patch": 8}


def document(catalog: Catalog, documents: list[Json]) -> Json:
    return {
        "swagger": "2.0",
        "info": {"title": "Kubernetes", "version": catalog.k8s},
        "paths": {path: _path(item) for each in documents for path, item in each["paths"].items()},
        "definitions": {
            name: _schema(schema) for each in documents for name, schema in each["components"]["schemas"].items()
        },
    }


def _path(item: Json) -> Json:
    operations = {method: _operation(item[method]) for method in _METHODS if method in item}
    return operations | {"parameters": _parameters(item)}


def _operation(operation: Json) -> Json:
    reply = _schema(operation["responses"]["200"]["content"]["application/json"]["schema"])
    converted = {"parameters": _parameters(operation), "responses": {"200": {"description": "OK", "schema": reply}}}
    if "requestBody" in operation:
        converted["consumes"] = list(operation["requestBody"]["content"])
    return converted | _extensions(operation)


def _parameters(holder: Json) -> list[Json]:
    return [{key: each[key] for key in each if key != "schema"} | each["schema"] for each in holder["parameters"]]


def _schema(schema: Json) -> Json:
    """Version 2 has no junctions or nulls. What it can't say is left open, so that clients refuse nothing valid."""
    converted = {key: schema[key] for key in _KEPT if key in schema} | _extensions(schema)
    if reference := schema.get("$ref") or schema.get("allOf", [{}])[0].get("$ref"):
        return converted | {"$ref": reference.replace(gotypes.REFERENCE_PREFIX, "#/definitions/")}
    if schema.get("nullable") or schema.get("x-kubernetes-preserve-unknown-fields"):
        return {key: value for key, value in converted.items() if key not in ("type", "required")}
    if "type" not in schema and any("type" in choice for choice in schema.get("oneOf", ())):
        converted["type"] = "string"  # a quantity, or an int-or-string
    if "properties" in schema:
        converted["properties"] = {name: _schema(child) for name, child in schema["properties"].items()}
    for keyword in ("items", "additionalProperties"):
        if isinstance(schema.get(keyword), dict):
            converted[keyword] = _schema(schema[keyword])
    return converted


def _extensions(holder: Json) -> Json:
    return {key: value for key, value in holder.items() if key.startswith("x-")}


def to_protobuf(swagger: Json) -> bytes:
    """The parts that clients read, as an `openapi.v2.Document`."""
    info = field(1, swagger["info"]["title"]) + field(2, swagger["info"]["version"])
    paths = _named(2, {path: _encode_path(item) for path, item in swagger["paths"].items()})
    return (
        field(1, swagger["swagger"])
        + field(2, info)
        + field(8, paths)
        + field(9, _encode_schemas(swagger["definitions"]))
    )


def _encode_path(item: Json) -> bytes:
    return b"".join(
        field(number, _encode_operation(item[method])) for method, number in _METHODS.items() if method in item
    )


def _encode_operation(operation: Json) -> bytes:
    parts = [field(7, media_type) for media_type in operation.get("consumes", ())]
    for parameter in operation["parameters"]:
        query = field(2, parameter["in"]) + field(4, parameter["name"]) + field(6, parameter["type"])
        parts.append(field(8, field(1, field(2, field(3, query)))))
    return b"".join(parts) + _encode_extensions(13, operation)


def _encode_schemas(schemas: Json) -> bytes:
    return _named(1, {name: _encode_schema(schema) for name, schema in schemas.items()})


def _encode_schema(schema: Json) -> bytes:
    parts = [
        field(number, schema[key]) for key, number in (("$ref", 1), ("format", 2), ("description", 4)) if key in schema
    ]
    parts += [field(19, name) for name in schema.get("required", ())]
    if "type" in schema:
        parts.append(field(22, field(1, schema["type"])))
    for key, number in (("additionalProperties", 21), ("items", 23)):
        if key in schema:
            parts.append(field(number, field(1, _encode_schema(schema[key]))))
    if "properties" in schema:
        parts.append(field(25, _encode_schemas(schema["properties"])))
    return b"".join(parts) + _encode_extensions(31, schema)


def _encode_extensions(number: int, holder: Json) -> bytes:
    return _named(number, {key: field(2, json.dumps(value)) for key, value in _extensions(holder).items()})


def _named(number: int, values: dict[str, bytes]) -> bytes:
    return b"".join(field(number, field(1, name) + field(2, value)) for name, value in values.items())
