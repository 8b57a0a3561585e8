"""Decoding a custom resource: one walk that drops unknown fields and nulls, fills in defaults and tidies metadata.

The result is frozen. Any part of it that equals the same part of the old object is that very part, and isn't
visited unless it may lack a default.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import cached_property
from typing import Any

from kvtest.api.frozen import EMPTY, FrozenDict, FrozenList, Json
from kvtest.schema.builtin.decoding import Decoded
from kvtest.schema.builtin.scalars import DecodeError, untyped
from kvtest.schema.fields import Invalid
from kvtest.schema.paths import ABSENT
from kvtest.schema.values import identical

DecodeMetadata = Callable[[Any, Json | None], Decoded]

_RESOURCE_FIELDS = ("apiVersion", "kind", "metadata")


class Pruner:
    """The walk for one node of a schema."""

    def __init__(self, raw: Json, decode_metadata: DecodeMetadata, *, keeps_unknown: bool = False) -> None:
        self._raw = raw
        self._decode_metadata = decode_metadata
        self._keeps_unknown = keeps_unknown or raw.get("x-kubernetes-preserve-unknown-fields", False)
        self._is_resource = raw.get("x-kubernetes-embedded-resource", False)
        self._nullable = raw.get("nullable", False)

    def decode(self, value: Any, old: Any, path: str, unknown: list[str]) -> Any:
        """`path` is where `value` is; the paths of dropped fields are added to `unknown`."""
        if value is old or (value == old and not self._has_defaults and identical(value, old)):
            return old
        if isinstance(value, dict):
            return self._object(value, old if type(old) is FrozenDict else None, path, unknown)
        if isinstance(value, (list, tuple)):
            return self._array(value, old if type(old) is FrozenList else None, path, unknown)
        value = value if type(value) is str else untyped(value)
        return old if type(value) is type(old) and value == old else value

    def _object(self, value: Json, old: Json | None, path: str, unknown: list[str]) -> Json:
        prefix = f"{path}." if path else ""
        decoded = {}
        properties, known = self._properties, old or EMPTY
        for key, item in value.items():
            before = known.get(key, ABSENT)
            if item is before:
                decoded[key] = item
            elif self._is_resource and key in _RESOURCE_FIELDS:
                decoded[key] = self._resource_field(key, item, before, prefix, unknown)
            elif (child := properties.get(key) or self._others) is None:
                unknown.append(f"{prefix}{key}")
            elif type(item) is str:
                decoded[str(key)] = before if item == before else item
            elif item is not None or child._nullable:
                decoded[str(key)] = child.decode(item, before, f"{prefix}{key}", unknown)
            elif child._default is not None:
                decoded[str(key)] = child._default
        for key, default in self._defaults.items():
            decoded.setdefault(key, default)
        if old is not None and identical(decoded, old):
            return old
        return FrozenDict(sorted(decoded.items()))

    def _array(self, value: list[Any] | tuple[Any, ...], old: list[Any] | None, path: str, unknown: list[str]) -> Any:
        items = self._items
        decoded = FrozenList(
            items._default
            if item is None and not items._nullable
            else items.decode(item, old[index] if old and index < len(old) else ABSENT, f"{path}[{index}]", unknown)
            for index, item in enumerate(value)
        )
        if old is not None and identical(decoded, old):
            return old
        return decoded

    def _resource_field(self, key: str, value: Any, old: Any, prefix: str, unknown: list[str]) -> Any:
        if key != "metadata":
            if prefix and not isinstance(value, str):
                raise DecodeError(str(Invalid(prefix + key, value, "must be a string")))
            return old if value == old else untyped(value)
        if not prefix and identical(value, old):
            return old
        try:
            metadata, dropped = self._decode_metadata(value, old if type(old) is FrozenDict else None)
        except DecodeError as error:
            if prefix:
                raise DecodeError(str(Invalid(prefix + key, value, str(error)))) from None
            raise
        unknown.extend(f"{prefix}metadata.{name}" for name in dropped)
        if metadata.get("creationTimestamp", "") is None:  # before 1.34 only Go structs write this null
            metadata = FrozenDict({name: item for name, item in metadata.items() if item is not None})
        if prefix and "metadata" in self._properties:
            metadata = self._properties["metadata"].decode(metadata, old, prefix + key, [])
        return old if identical(metadata, old) else metadata

    @cached_property
    def _properties(self) -> dict[str, Pruner]:
        properties = dict(self._raw.get("properties", {}))
        if self._is_resource and "metadata" in properties:
            properties["metadata"] = _only_defaults(properties["metadata"])
        return {name: Pruner(raw, self._decode_metadata) for name, raw in properties.items()}

    @cached_property
    def _others(self) -> Pruner | None:
        """The walk for keys that aren't declared, or None to drop them."""
        additional = self._raw.get("additionalProperties")
        if additional is not None:
            return Pruner(additional if isinstance(additional, dict) else {"nullable": True}, self._decode_metadata)
        return _ANYTHING if self._keeps_unknown else None

    @cached_property
    def _items(self) -> Pruner:
        if "items" not in self._raw and self._keeps_unknown:
            return _ANYTHING
        return Pruner(self._raw.get("items", {}), self._decode_metadata, keeps_unknown=self._keeps_unknown)

    @cached_property
    def _default(self) -> Any:
        default = self._raw.get("default")
        return None if default is None else self.decode(default, ABSENT, "default", [])

    @cached_property
    def _has_defaults(self) -> bool:
        """At any depth. An old object may lack them: one that is read in another version gets none."""
        return '"default":' in json.dumps(self._raw)

    @cached_property
    def _defaults(self) -> Json:
        return {name: child._default for name, child in self._properties.items() if child._default is not None}


def _only_defaults(raw: Json) -> Json:
    """Go's types prune metadata, so the schema of an embedded one may only add to it."""
    properties = {name: _only_defaults(child) for name, child in raw.get("properties", {}).items()}
    return raw | {"x-kubernetes-preserve-unknown-fields": True, "properties": properties}


_ANYTHING = Pruner(
    {"x-kubernetes-preserve-unknown-fields": True, "nullable": True}, lambda value, _: Decoded(value, [])
)
