"""CEL's types, and the type that a schema gives to `self`, with the largest size that a value of it can have."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from kvtest.api.frozen import Json
from kvtest.schema.values import MOST_BYTES

UNBOUNDED = 2**64 - 1

RESERVED = frozenset(
    [
        "true",
        "false",
        "null",
        "in",
        "as",
        "break",
        "const",
        "continue",
        "else",
        "for",
        "function",
        "if",
        "import",
        "let",
        "loop",
        "package",
        "namespace",
        "return",
        "var",
        "void",
        "while",
    ]
)
_ESCAPES = {"__": "__underscores__", ".": "__dot__", "-": "__dash__", "/": "__slash__"}
_SCALARS = {"integer": "int", "number": "double", "boolean": "bool"}
_FORMATS = {"duration": ("duration", 32, 3), "date": ("timestamp", 12, 12), "date-time": ("timestamp", 32, 21)}
_TEXT: Json = {"type": "string"}
_RESOURCE = {
    "apiVersion": _TEXT,
    "kind": _TEXT,
    "metadata": {"type": "object", "properties": {"name": _TEXT, "generateName": _TEXT}},
}


@dataclass(frozen=True, slots=True)
class Type:
    name: str
    parameters: tuple[Type, ...] = ()
    size: int | None = field(default=None, compare=False)
    """The most items, entries or bytes, if that is known."""
    schema: Json | None = field(default=None, compare=False)
    """For an object, whose name is its path from `self`."""
    members: Mapping[str, Type] | None = field(default=None, compare=False)
    """For an object that has no schema, such as an admission request."""

    def __str__(self) -> str:
        return (
            f"{self.name}({', '.join(map(str, self.parameters))})"
            if self.parameters
            else self.name.replace("_var", "dyn")
        )

    def sized(self, size: int | None) -> Type:
        return replace(self, size=size)

    def member(self, name: str) -> Type | None:
        for key, schema in properties(self.schema or {}).items():
            if name in spellings(key):
                return type_of(schema, f"{self.name}.{key}")
        return None


DYN, BOOL, STRING = Type("dyn"), Type("bool"), Type("string")


def optional(inner: Type) -> Type:
    return Type("optional_type", (inner,))


def spellings(key: str) -> tuple[str, ...]:
    """How a rule may name a property."""
    if key in RESERVED:
        return f"__{key}__", key
    return (key if key.isalnum() else re.sub("__|[-./]", lambda match: _ESCAPES[match[0]], key),)


def properties(schema: Json) -> Json:
    """The properties that rules can see. Of a resource's metadata, that is only the name and its prefix."""
    declared: Json = schema.get("properties", {})
    if not schema.get("x-kubernetes-embedded-resource"):
        return declared
    named = declared.get("metadata", {}).get("properties", {})
    complete = _RESOURCE.keys() <= declared.keys() and "name" in named and "generateName" in named
    return declared if complete else declared | _RESOURCE


def type_of(schema: Json, name: str = "selfType") -> Type | None:
    """None if the schema doesn't say what the value is, which hides it from rules."""
    kind = schema.get("type", "")
    if schema.get("x-kubernetes-int-or-string"):
        return DYN.sized(4 * schema["maxLength"] if "maxLength" in schema else MOST_BYTES - 2)
    if kind == "array":
        item = type_of(schema.get("items", {}), f"{name}.@idx")
        most = schema.get("maxItems", (MOST_BYTES - 2) // (smallest_json(schema.get("items", {})) + 1))
        return item and Type("list", (item,), most)
    if kind == "object" and isinstance(values := schema.get("additionalProperties"), dict):
        value = type_of(values, f"{name}.@elem")
        most = schema.get("maxProperties", (MOST_BYTES - 2) // (smallest_json(values) + 6))
        return value and Type("map", (STRING.sized(0), value), most)
    if kind == "object":
        return Type(name, size=0, schema=schema)
    if kind == "string":
        return _string_type(schema)
    return Type(_SCALARS[kind], size=0) if kind in _SCALARS else None


def smallest_json(schema: Json) -> int:
    """The fewest bytes that a value can take in a request, which bounds how many of them one can hold."""
    kind = schema.get("type", "")
    if kind == "object":
        required = {key: child for key, child in properties(schema).items() if key in schema.get("required", ())}
        return 2 + sum(len(key) + smallest_json(child) + 4 for key, child in required.items() if "default" not in child)
    if kind == "string" and schema.get("format") in _FORMATS:
        return _FORMATS[schema["format"]][2]
    return {"string": 2, "array": 2, "boolean": 4}.get(kind, 1)


def _string_type(schema: Json) -> Type:
    if schema.get("format") in _FORMATS:
        name, size, _ = _FORMATS[schema["format"]]
        return Type(name, size=size)
    if schema.get("format") == "byte":
        return Type("bytes", size=schema.get("maxLength", MOST_BYTES - 2))
    if "maxLength" in schema:
        return STRING.sized(4 * schema["maxLength"])
    return STRING.sized(max((len(str(choice)) for choice in schema.get("enum", ())), default=MOST_BYTES - 2))
