"""What one Kubernetes version serves. Catalogs are shared by the whole process, and parse their data as it is used."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from kvtest.api.errors import UsageError
from kvtest.api.frozen import Json, freeze
from kvtest.schema.builtin import gotypes
from kvtest.schema.builtin.decoding import Decoded, Decoders
from kvtest.schema.nodes import Schema

BUNDLED = Path(__file__).parent / "data"
NEWEST_BUNDLED = "1.34"
FORMAT = 1
"""Of the data files, which `extract` describes."""


def learned_folder() -> Path:
    """Where `kvtest setup` keeps the versions that it has learned."""
    import platformdirs

    return Path(os.environ.get("KVTEST_CACHE") or platformdirs.user_cache_path("kvtest")) / "schemas"


def catalog(k8s: str) -> Catalog:
    """The catalog of a version such as `1.34`. A leading `v` and a patch number are ignored."""
    match = re.fullmatch(r"v?(\d+\.\d+)(\.\d+)?", str(k8s))
    if not match:
        raise UsageError(f"{k8s!r} is not a Kubernetes version such as '1.34'")
    return _load(match[1])


@cache
def _load(k8s: str) -> Catalog:
    path = BUNDLED / f"{k8s}.tsv"
    if not path.exists():
        path = learned_folder() / path.name
    if not path.exists():
        known = sorted({path.stem for folder in (BUNDLED, learned_folder()) for path in folder.glob("*.tsv")})
        raise UsageError(
            f"Kubernetes {k8s} is not available; the fake knows {', '.join(known)}. "
            f"`kvtest setup --k8s {k8s}` learns another version from its real binaries."
        )
    lines = path.read_text(encoding="ascii").splitlines()
    records = {key: value for key, _, value in (line.partition("\t") for line in lines)}
    if (found := records.get("format", "1")) != str(FORMAT):
        raise UsageError(
            f"{path} has format {found}, and this kvtest reads format {FORMAT}. "
            f"`kvtest setup --k8s {k8s}` learns that version again."
        )
    return Catalog(k8s, records)


@dataclass(frozen=True)
class BuiltinType:
    """A kind that the server holds in Go structs."""

    catalog: Catalog
    name: str

    @cached_property
    def schema(self) -> Schema:
        return self.catalog.schema(self.name)

    def decode(self, body: Any, old: Json | None = None) -> Decoded:
        """What is left of `body` after a round trip through Go. Raises `DecodeError`."""
        return self.catalog.decoders.decode(self.name, body, old)


class Catalog:
    def __init__(self, k8s: str, lines: Mapping[str, str]) -> None:
        self.k8s = k8s
        self.minor = int(k8s.partition(".")[2])
        self.decoders = Decoders(self.struct, self.minor)
        self._lines = lines
        self._records: dict[str, Any] = {}
        self._schemas: dict[str, Schema] = {}
        self._types: dict[tuple[str, str], BuiltinType] = {}

    def __repr__(self) -> str:
        return f"catalog({self.k8s!r})"

    @property
    def version(self) -> Json:
        """The /version document."""
        return dict(self._record("version"))

    @cached_property
    def groups(self) -> Mapping[str, list[str]]:
        """Each group's versions, the preferred first, in discovery order. The core group is `""`."""
        return dict(self._record("groups"))

    def resources(self, api_version: str) -> list[Json]:
        """The `resources` of a group-version's APIResourceList, subresources included; empty if it isn't served."""
        return list(self._record(f"resources {api_version}") or ())

    def kinds(self, api_version: str) -> Mapping[str, str]:
        """The names of the types behind a group-version's kinds."""
        return self._record(f"kinds {api_version}") or {}

    def type(self, api_version: str, kind: str) -> BuiltinType:
        """Raises `KeyError` for an unknown kind. Also knows lists, DeleteOptions, Scale, Eviction and TokenRequest."""
        if (api_version, kind) not in self._types:
            name = self.kinds(api_version).get(kind) or self.kinds("v1").get(f"{api_version}/{kind}")
            if name is None:
                raise KeyError(f"{api_version} {kind}")
            self._types[api_version, kind] = BuiltinType(self, name)
        return self._types[api_version, kind]

    def bootstrap(self, api_version: str, resource: str) -> list[Json]:
        """The RBAC objects or PriorityClasses that a new server creates, without apiVersion, kind, uid and times."""
        return list(self._record(f"bootstrap {api_version} {resource}") or ())

    def struct(self, name: str) -> Json:
        """The record of a Go struct, as `extract` describes it."""
        return dict(json.loads(self._lines[f"type {name}"]))

    def schema(self, name: str) -> Schema:
        if name not in self._schemas:
            definition = gotypes.definition(self.struct(name))
            if name == "runtime.RawExtension":  # it is owned as a whole, though OpenAPI doesn't say so
                definition = definition | {"x-kubernetes-map-type": "atomic"}
            self._schemas[name] = Schema(definition, self._resolve)
        return self._schemas[name]

    def _resolve(self, reference: str) -> Schema:
        return self.schema(gotypes.short_name(reference.removeprefix(gotypes.REFERENCE_PREFIX)))

    def _record(self, key: str) -> Any:
        if key not in self._records and key in self._lines:
            self._records[key] = freeze(json.loads(self._lines[key]))
        return self._records.get(key)
