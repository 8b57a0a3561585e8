"""The parts from which our short CRDs are put together."""

from __future__ import annotations

from kvtest.api.frozen import Json, freeze

STRING = {"type": "string"}
INTEGER = {"type": "integer"}
BOOLEAN = {"type": "boolean"}
QUANTITY = {
    "anyOf": [INTEGER, STRING],
    "pattern": r"^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$",
    "x-kubernetes-int-or-string": True,
}
AGE = {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}


def object_of(*required: str, **properties: Json) -> Json:
    schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    return (
        schema | ({"required": list(required)} if required else {}) | ({"properties": properties} if properties else {})
    )


def list_of(items: Json) -> Json:
    return {"type": "array", "items": items}


def map_of(values: Json) -> Json:
    return {"type": "object", "additionalProperties": values}


def fields(**names_by_type: str) -> Json:
    """Properties of which only the type is checked, as in `fields(strings="name model", lists="ports")`."""
    schemas: dict[str, Json] = {"strings": STRING, "integers": INTEGER, "booleans": BOOLEAN, "quantities": QUANTITY}
    schemas |= {"objects": object_of(), "lists": list_of({"x-kubernetes-preserve-unknown-fields": True})}
    return {name: schemas[type] for type, names in names_by_type.items() for name in names.split()}


def column(name: str, path: str) -> Json:
    return {"name": name, "type": "string", "jsonPath": path}


def definition(group: str, names: Json, scope: str, schema: Json, **overrides: object) -> Json:
    version = {"served": True, "storage": True, "schema": {"openAPIV3Schema": schema}, "subresources": {"status": {}}}
    return freeze(
        {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": f"{names['plural']}.{group}"},
            "spec": {"group": group, "names": names, "scope": scope, "versions": [version | overrides]},
        }
    )
