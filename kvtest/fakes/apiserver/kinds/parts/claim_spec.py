"""The spec of a PersistentVolumeClaim, which pods and StatefulSets embed too."""

from __future__ import annotations

from collections.abc import Iterator

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults, Gates
from kvtest.fakes.apiserver.kinds.parts.resources import fractional_bytes, positive_amount, round_up
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    DNS_SUBDOMAIN,
    Problems,
    Record,
    Scope,
    dig,
    each,
    label_selector,
    one_of,
    optional,
    required,
    unless_empty,
    without,
)
from kvtest.schema.fields import Forbidden, Invalid, Required

_MODES = ("ReadOnlyMany", "ReadWriteMany", "ReadWriteOnce", "ReadWriteOncePod")
_KNOWN_MODES = each(one_of(*_MODES), indexed=False)

VOLUME_MODE = one_of("Block", "Filesystem")
CLAIM_DEFAULTS = Defaults(volumeMode="Filesystem", resources=Defaults(limits=round_up, requests=round_up))
CLAIM_GATES: Gates = {"volumeAttributesClassName": 34}


def access_modes(modes: list[str], path: str, scope: Scope) -> Problems:
    yield from _KNOWN_MODES(modes, path, scope)
    if "ReadWriteOncePod" in modes and any(mode in _MODES[:3] for mode in modes):
        yield Forbidden(path, "may not use ReadWriteOncePod with other access modes")


def _storage(spec: Json, path: str, scope: Scope) -> Problems:
    if (size := dig(spec, "resources.requests.storage")) is None:
        yield Required(f"{path}.resources[storage]")
    else:
        yield from positive_amount(size, f"{path}.resources[storage]", scope)


def _source_kind(source: Json, path: str, scope: Scope) -> Problems:
    if not source.get("apiGroup") and (kind := source.get("kind", "")) != "PersistentVolumeClaim":
        yield Invalid(path, kind, "must be 'PersistentVolumeClaim' when referencing the default apiGroup")


def _sources_agree(spec: Json, path: str, scope: Scope) -> Problems:
    if (
        "dataSource" in spec
        and "dataSourceRef" in spec
        and without(spec["dataSourceRef"], "namespace") != spec["dataSource"]
    ):
        yield Invalid(path, {}, "must match dataSourceRef")


_SOURCE = Record(required("name"), required("kind"), _source_kind, optional("apiGroup", unless_empty(DNS_SUBDOMAIN)))
CLAIM_SPEC = Record(
    required("accessModes", why="at least 1 access mode is required"),
    optional("selector", label_selector),
    optional("accessModes", access_modes),
    _storage,
    optional("storageClassName", unless_empty(DNS_SUBDOMAIN)),
    optional("volumeMode", VOLUME_MODE),
    optional("dataSource", _SOURCE),
    optional("dataSourceRef", _SOURCE),
    _sources_agree,
    optional("volumeAttributesClassName", unless_empty(DNS_SUBDOMAIN)),
)


def claim_warnings(spec: Json, path: str) -> Iterator[str]:
    for bound in ("requests", "limits"):
        yield from fractional_bytes(dig(spec, f"resources.{bound}.storage"), f"{path}.resources.{bound}[storage]")
