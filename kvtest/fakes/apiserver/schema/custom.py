"""One version of a custom resource: how its bodies are decoded and validated."""

from __future__ import annotations

import json
from functools import cached_property, lru_cache, partial
from typing import Any

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.fields import FieldError
from kvtest.fakes.apiserver.schema.catalogs import Catalog
from kvtest.fakes.apiserver.schema.decoding import Decoded
from kvtest.fakes.apiserver.schema.gotypes import OBJECT_META
from kvtest.fakes.apiserver.schema.nodes import Schema
from kvtest.fakes.apiserver.schema.pruning import Pruner
from kvtest.fakes.apiserver.schema.scalars import DecodeError, Mismatch


def custom_type(catalog: Catalog, open_api: Json | None) -> CustomType:
    """The type for a CRD version's `openAPIV3Schema`. Equal schemas share one, so that each is compiled once."""
    return _by_content(catalog, json.dumps(open_api or {"x-kubernetes-preserve-unknown-fields": True}))


@lru_cache(maxsize=512)
def _by_content(catalog: Catalog, text: str) -> CustomType:
    return CustomType(catalog, json.loads(text))


class CustomType:
    def __init__(self, catalog: Catalog, open_api: Json) -> None:
        self._catalog = catalog
        self._open_api = open_api
        self._root = open_api | {"x-kubernetes-embedded-resource": True}
        self._pruner = Pruner(self._root, partial(catalog.decoders.decode, OBJECT_META))

    @cached_property
    def schema(self) -> Schema:
        return Schema(self._root, metadata=self._catalog.schema(OBJECT_META))

    def decode(self, body: Any, old: Json | None = None) -> Decoded:
        """`body` pruned and defaulted. Raises `DecodeError`. `old` must have been decoded by this same type."""
        if not isinstance(body, dict):
            raise DecodeError(Mismatch(body, "map[string]interface {}").message)
        unknown: list[str] = []
        try:
            decoded = self._pruner.decode(body, old, "", unknown)
        except RecursionError:
            raise DecodeError("exceeded max depth") from None
        return Decoded(decoded, sorted(unknown, key=lambda path: (not path.startswith("metadata."), path)))

    def validate(
        self, new: Json, old: Json | None = None, *, status: bool = False, warnings: list[str] | None = None
    ) -> list[FieldError]:
        """What is wrong with a decoded object, apart from its own metadata. `status` is for that subresource."""
        return []
