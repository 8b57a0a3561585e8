"""`Schema`: one node of an OpenAPI schema, built-in or custom, as patching and field ownership need to see it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

from kvtest.api.frozen import Json

Resolve = Callable[[str], "Schema"]


class Schema:
    """Children are built on first use, so recursive and very large schemas cost only what is visited."""

    def __init__(self, raw: Json, resolve: Resolve | None = None, *, metadata: Schema | None = None) -> None:
        """`resolve` finds a built-in `$ref`. `metadata` is given for custom schemas, whose resources imply theirs."""
        self._target = resolve(raw["allOf"][0]["$ref"]) if resolve and "allOf" in raw else None
        if self._target:
            raw = self._target.raw | {key: value for key, value in raw.items() if key != "allOf"}
        self.raw: Json = raw
        self._resolve = resolve
        self._metadata = metadata
        self.type: str = raw.get("type", "")
        """Empty where more than one type is allowed."""
        self.default: Any = raw.get("default")
        self.patch_strategy: tuple[str, ...] = tuple(
            filter(None, raw.get("x-kubernetes-patch-strategy", "").split(","))
        )
        """Any of `merge`, `retainKeys` and `replace`."""
        self.merge_key: str = raw.get("x-kubernetes-patch-merge-key", "")
        self.list_type: str = raw.get("x-kubernetes-list-type") or self._implied_list_type()
        """`atomic`, `set` or `map`. Like server-side apply, it falls back on the patch strategy."""
        self.map_keys: tuple[str, ...] = tuple(raw.get("x-kubernetes-list-map-keys") or filter(None, [self.merge_key]))
        self.map_type: str = raw.get("x-kubernetes-map-type", "granular")
        """`granular` or `atomic`."""
        self.preserves_unknown: bool = raw.get("x-kubernetes-preserve-unknown-fields", False)
        self.is_resource: bool = raw.get("x-kubernetes-embedded-resource", False)

    @cached_property
    def properties(self) -> Mapping[str, Schema]:
        if self._target:
            return self._target.properties
        properties = {name: self._child(raw) for name, raw in self.raw.get("properties", {}).items()}
        if self.is_resource and self._metadata:
            text = Schema({"type": "string"})
            properties |= {"apiVersion": text, "kind": text, "metadata": self._metadata}
        return properties

    @cached_property
    def items(self) -> Schema | None:
        """The schema of a list's items."""
        return self._child(self.raw["items"]) if "items" in self.raw else None

    @cached_property
    def values(self) -> Schema | None:
        """The schema of a map's values: `additionalProperties`."""
        raw = self.raw.get("additionalProperties")
        return self._child(raw) if isinstance(raw, dict) else None

    def child(self, key: str) -> Schema | None:
        """The schema of `key` in an object or map; None if nothing is declared about it."""
        return self.properties.get(key) or self.values

    def _child(self, raw: Json) -> Schema:
        return Schema(raw, self._resolve, metadata=self._metadata)

    def _implied_list_type(self) -> str:
        if "merge" not in self.patch_strategy:
            return "atomic"
        return "map" if self.merge_key else "set"
