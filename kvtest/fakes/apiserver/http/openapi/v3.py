"""The OpenAPI v3 document of one group-version, which kubectl reads to apply, validate and explain."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import cache

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.pipeline import patching
from kvtest.fakes.apiserver.registry.custom_resources import CustomResource
from kvtest.fakes.apiserver.registry.resources import Resource
from kvtest.fakes.apiserver.registry.served import Registry
from kvtest.schema import Catalog
from kvtest.schema.builtin import gotypes
from kvtest.schema.values import dig

KIND = "x-kubernetes-group-version-kind"

_WRITE_OPTIONS = ("dryRun", "fieldManager", "fieldValidation")
_LIST_OPTIONS = ("continue", "fieldSelector", "labelSelector", "limit", "resourceVersion", "timeoutSeconds")
_DELETE_OPTIONS = ("dryRun", "gracePeriodSeconds", "propagationPolicy")
_OPTION_TYPES = {"force": "boolean", "watch": "boolean"} | dict.fromkeys(
    ("limit", "timeoutSeconds", "gracePeriodSeconds"), "integer"
)
_VERBS = {  # the HTTP method, the action and the query parameters
    "get": ("get", "get", ()),
    "list": ("get", "list", (*_LIST_OPTIONS, "watch")),
    "create": ("post", "post", _WRITE_OPTIONS),
    "update": ("put", "put", _WRITE_OPTIONS),
    "patch": ("patch", "patch", (*_WRITE_OPTIONS, "force")),
    "delete": ("delete", "delete", _DELETE_OPTIONS),
    "deletecollection": ("delete", "deletecollection", _DELETE_OPTIONS + _LIST_OPTIONS),
}
_TYPE_FIELDS = {"apiVersion": {"type": "string"}, "kind": {"type": "string"}}


def root(api_version: str) -> str:
    return f"apis/{api_version}" if "/" in api_version else f"api/{api_version}"


def document(registry: Registry, api_version: str) -> Json:
    paths: Json = {}
    schemas: Json = {}
    for resource in registry.resources(api_version):
        for path, method, operation in _operations(resource):
            parameters = [_parameter(name, "path") | {"required": True} for name in re.findall(r"{(\w+)}", path)]
            paths.setdefault(path, {"parameters": parameters})[method] = operation
        if isinstance(resource, CustomResource):
            schemas |= _custom_schemas(resource)
    pending = _references([paths, schemas])
    while pending:
        name = pending.pop()
        if name not in schemas:
            schemas[name], references = _built_in_schema(registry.catalog, name)
            pending += references
    return {
        "openapi": "3.0.0",
        "info": {"title": "Kubernetes", "version": registry.catalog.k8s},
        "paths": dict(sorted(paths.items())),
        "components": {"schemas": dict(sorted(schemas.items()))},
    }


def _operations(resource: Resource) -> Iterator[tuple[str, str, Json]]:
    everywhere = f"/{root(resource.api_version)}/{resource.plural}"
    scope = "/namespaces/{namespace}" if resource.namespaced else ""
    collection = f"/{root(resource.api_version)}{scope}/{resource.plural}"
    for entry in resource.entries:
        subresource = entry["name"].partition("/")[2]
        if entry["kind"].endswith("Options"):
            continue  # exec, attach and the proxies exchange no objects
        for verb in (verb for verb in _VERBS if verb in entry["verbs"]):
            method, operation = _VERBS[verb][0], _operation(resource, entry, verb)
            if subresource or verb not in ("list", "create", "deletecollection"):
                yield f"{collection}/{{name}}/{subresource}".rstrip("/"), method, operation
            else:
                yield collection, method, operation
            if verb == "list" and resource.namespaced:
                yield everywhere, method, operation


def _operation(resource: Resource, entry: Json, verb: str) -> Json:
    group, version = entry.get("group", resource.group), entry.get("version", resource.version)
    own = _reference(resource, group, version, entry["kind"])
    reply = _reference(resource, group, version, resource.list_kind) if verb == "list" else own
    bodies = {"application/json": own} if verb in ("create", "update") else {}
    if verb == "patch":
        accepted = patching.accepted_types(is_custom=bool(resource.definition))
        bodies = dict.fromkeys(sorted(accepted), gotypes.reference("meta.v1.Patch"))
    elif verb.startswith("delete"):
        reply, bodies = (
            gotypes.reference("meta.v1.Status"),
            {"application/json": gotypes.reference("meta.v1.DeleteOptions")},
        )
    _, action, options = _VERBS[verb]
    operation = {
        "parameters": [_parameter(name, "query") for name in options],
        "responses": {"200": {"description": "OK", "content": {"application/json": {"schema": reply}}}},
        "x-kubernetes-action": action,
        KIND: {"group": group, "version": version, "kind": entry["kind"]},
    }
    if bodies:
        operation["requestBody"] = {"content": {media_type: {"schema": body} for media_type, body in bodies.items()}}
    return operation


def _parameter(name: str, place: str) -> Json:
    return {"name": name, "in": place, "schema": {"type": _OPTION_TYPES.get(name, "string")}}


def _reference(resource: Resource, group: str, version: str, kind: str) -> Json:
    if resource.definition and group == resource.group:
        return {"$ref": gotypes.REFERENCE_PREFIX + _custom_name(resource, kind)}
    return gotypes.reference(resource.catalog.type(f"{group}/{version}".lstrip("/"), kind).name)


def _custom_name(resource: Resource, kind: str) -> str:
    return ".".join([*reversed(resource.group.split(".")), resource.version, kind])


def _custom_schemas(resource: CustomResource) -> Json:
    items = {"type": "array", "items": _reference(resource, resource.group, resource.version, resource.kind)}
    metadata = {"allOf": [gotypes.reference("meta.v1.ListMeta")]}
    schemas = {
        resource.kind: _as_resource(_published(dig(resource.version_spec, "schema.openAPIV3Schema"))),
        resource.list_kind: {
            "type": "object",
            "required": ["items"],
            "properties": _TYPE_FIELDS | {"items": items, "metadata": metadata},
        },
    }
    return {
        _custom_name(resource, kind): schema
        | {KIND: [{"group": resource.group, "kind": kind, "version": resource.version}]}
        for kind, schema in schemas.items()
    }


def _published(schema: Json) -> Json:
    """A CRD's schema, with what its extensions imply spelt out."""
    published = dict(schema)
    if "properties" in schema:
        published["properties"] = {name: _published(child) for name, child in schema["properties"].items()}
    for keyword in ("items", "additionalProperties"):
        if isinstance(schema.get(keyword), dict):
            published[keyword] = _published(schema[keyword])
    if schema.get("x-kubernetes-int-or-string"):
        published.setdefault("anyOf", [{"type": "integer"}, {"type": "string"}])
    if schema.get("x-kubernetes-embedded-resource"):
        return _as_resource(published) | {
            "required": list(dict.fromkeys([*schema.get("required", ()), "kind", "apiVersion"]))
        }
    return published


def _as_resource(schema: Json) -> Json:
    metadata = {"allOf": [gotypes.reference(gotypes.OBJECT_META)]}
    return schema | {"properties": schema.get("properties", {}) | _TYPE_FIELDS | {"metadata": metadata}}


@cache
def _built_in_schema(catalog: Catalog, name: str) -> tuple[Json, list[str]]:
    schema = catalog.schema(gotypes.short_name(name)).raw
    return schema, _references(schema)


def _references(value: object) -> list[str]:
    return re.findall(rf'[{{\[]"\$ref": "{gotypes.REFERENCE_PREFIX}(io\.k8s\.[-\w.]+)"', json.dumps(value))
