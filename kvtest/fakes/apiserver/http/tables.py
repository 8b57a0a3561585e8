"""Objects as a Table, for `kubectl get`, or as their metadata alone."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import partial
from typing import Any

from kvtest.api.errors import BadRequest
from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.http import jsonpath
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, ago, number
from kvtest.fakes.apiserver.kinds.parts.rules import Column
from kvtest.fakes.apiserver.registry.custom_resources import CustomResource
from kvtest.fakes.apiserver.registry.resources import Resource
from kvtest.schema.values import go_format

_CREATED_AT = Column("Created At", lambda obj, _: obj["metadata"].get("creationTimestamp"), "date")
_SCALE = (NAME, number("Desired", "spec.replicas"), number("Available", "status.replicas"), AGE)
_AGE = {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}


def metadata_only(body: Json, version: str) -> Json:
    """Of an object or a list."""
    return {"kind": "PartialObjectMetadata", "apiVersion": f"meta.k8s.io/{version}", "metadata": body["metadata"]}


def metadata_list(body: Json, version: str) -> Json:
    items = [metadata_only(obj, version) for obj in body["items"]]
    header = metadata_only({"metadata": _set(body["metadata"])}, version)
    return header | {"kind": "PartialObjectMetadataList", "items": items or None}


def table(resource: Resource, objects: Sequence[Json], metadata: Json, version: str, include: str, now: float) -> Json:
    """`include` says how much of its object each row carries."""
    if include not in ("", "None", "Metadata", "Object"):
        problem = f"includeObject: Invalid value: \"{include}\": must be 'Metadata', 'Object', 'None', or empty"
        raise BadRequest(f"Unable to convert to Table as requested: {problem}")
    is_scale = bool(objects) and objects[0]["kind"] == "Scale" != resource.kind
    columns = _SCALE if is_scale else _columns(resource)
    rows = []
    for obj in objects:
        internal = obj if is_scale else resource.internal(obj)
        carried = {"None": None, "Object": obj}.get(include, metadata_only(obj, version))
        rows.append({"cells": [column.cell(internal, now) for column in columns], "object": carried})
    definitions = [
        {key: value for key, value in column._asdict().items() if key not in ("cell", "since")} for column in columns
    ]
    return {
        "kind": "Table",
        "apiVersion": f"meta.k8s.io/{version}",
        "metadata": _set(metadata),
        "columnDefinitions": definitions,
        "rows": rows or ([] if resource.definition or resource.rules.columns else None),
    }


def _set(metadata: Json) -> Json:
    return {key: value for key, value in metadata.items() if value}


def _columns(resource: Resource) -> Sequence[Column]:
    if not isinstance(resource, CustomResource):
        return [each for each in resource.rules.columns if each.since <= resource.catalog.minor] or (NAME, _CREATED_AT)
    return [NAME, *map(_printer_column, resource.version_spec.get("additionalPrinterColumns") or [_AGE])]


def _printer_column(spec: Json) -> Column:
    description = (
        spec.get("description") or f"Custom resource definition column (in JSONPath format): {spec['jsonPath']}"
    )
    cell = partial(_cell, spec["jsonPath"], spec["type"])
    return Column(spec["name"], cell, spec["type"], spec.get("priority", 0), spec.get("format", ""), description)


def _cell(path: str, type_: str, obj: Json, now: float) -> Any:
    """The first value found, if it is of the column's type."""
    value = next(iter(jsonpath.find(path, obj)), None)
    match type_, value:
        case "string", dict() | list():
            return json.dumps(value, separators=(",", ":"), sort_keys=True)
        case "string", str() | int() | float():
            return go_format(value)
        case _, bool():
            return value if type_ == "boolean" else None
        case "integer", int() | float():
            return int(value)
        case "number", int() | float():
            return value
        case "date", str():
            return _age(value, now)
    return None


def _age(time: str, now: float) -> str:
    try:
        return ago(time, now)
    except ValueError:
        return "<invalid>"
