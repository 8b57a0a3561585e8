"""PersistentVolume."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from kvtest.api.frozen import EMPTY, Json
from kvtest.api.syntax.times import format_time
from kvtest.fakes.apiserver.kinds.parts.advice import node_terms, old_volume
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, column, shown
from kvtest.fakes.apiserver.kinds.parts.claim_spec import VOLUME_MODE, access_modes
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults, inside
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.resources import positive_amount, round_up
from kvtest.fakes.apiserver.kinds.parts.rules import WriteContext, editable
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    DNS_LABEL,
    DNS_SUBDOMAIN,
    Problems,
    Record,
    Scope,
    always,
    dig,
    one_of,
    optional,
    required,
    single_choice,
    unchanged,
)
from kvtest.fakes.apiserver.kinds.parts.storage_sources import STORAGE_SOURCES, csi_driver_name
from kvtest.fakes.apiserver.kinds.parts.syntax import no_backsteps
from kvtest.fakes.apiserver.kinds.pod.defaults import STORAGE_DEFAULTS
from kvtest.fakes.apiserver.kinds.pod.scheduling import NODE_SELECTOR
from kvtest.fakes.apiserver.kinds.storage.persistent import (
    ATTRIBUTES_CLASS_COLUMN,
    PENDING,
    VOLUME_MODE_COLUMN,
    amounts,
    class_of,
    class_warnings,
    protect,
    shown_modes,
    shown_phase,
)
from kvtest.schema.fields import Forbidden, Invalid, NotSupported, Required


def _capacity(spec: Json, path: str, scope: Scope) -> Problems:
    capacity, path = spec.get("capacity"), f"{path}.capacity"
    if not capacity:
        yield Required(path)
    if list(capacity or ()) != ["storage"]:
        yield NotSupported(path, capacity, ("storage",))
    yield from amounts(capacity or EMPTY, path, scope)
    for name, quantity in (capacity or EMPTY).items():
        yield from positive_amount(quantity, f"{path}[{name}]", scope)


def _local_needs_affinity(spec: Json, path: str, scope: Scope) -> Problems:
    if "local" in spec and "nodeAffinity" not in spec:
        yield Required(f"{path}.nodeAffinity", "Local volume requires node affinity")


def _spares_the_root(spec: Json, path: str, scope: Scope) -> Problems:
    if spec["persistentVolumeReclaimPolicy"] == "Recycle" and posixpath.normpath(dig(spec, "hostPath.path", "")) == "/":
        yield Forbidden(f"{path}.persistentVolumeReclaimPolicy", "may not be 'recycle' for a hostPath mount of '/'")


_SECRET = Record(required("name", DNS_SUBDOMAIN), required("namespace", DNS_LABEL))
_CSI_SECRETS = ("controllerPublish", "controllerExpand", "nodePublish", "nodeExpand")
_VOLUME_SOURCES = STORAGE_SOURCES | {
    "local": Record(required("path", no_backsteps)),
    "csi": Record(
        always("driver", csi_driver_name),
        required("volumeHandle"),
        *(optional(f"{step}SecretRef", _SECRET) for step in _CSI_SECRETS),
    ),
}
_VOLUME_SPEC = Record(
    required("accessModes", access_modes),
    _capacity,
    optional("persistentVolumeReclaimPolicy", one_of("Delete", "Recycle", "Retain")),
    optional("nodeAffinity", Record(required("required", NODE_SELECTOR, why="must specify required node constraints"))),
    single_choice(_VOLUME_SOURCES, "volume type"),
    _local_needs_affinity,
    _spares_the_root,
    optional("storageClassName", DNS_SUBDOMAIN),
    optional("volumeMode", VOLUME_MODE),
)


def _claim(volume: Json) -> str:
    claim = dig(volume, "spec.claimRef")
    return "" if claim is None else f"{claim.get('namespace', '')}/{claim.get('name', '')}"


class PersistentVolume(Kind):
    returns_deleted = True
    defaults = Defaults(
        inside(
            "spec",
            Defaults(
                STORAGE_DEFAULTS, persistentVolumeReclaimPolicy="Retain", volumeMode="Filesystem", capacity=round_up
            ),
        ),
        PENDING,
    )
    gates = {"spec": {"volumeAttributesClassName": 34}}
    shape = Record(optional("spec", _VOLUME_SPEC))
    columns = (
        NAME,
        shown("Capacity", "spec.capacity.storage"),
        column("Access Modes", lambda volume: shown_modes(volume["spec"]["accessModes"])),
        shown("Reclaim Policy", "spec.persistentVolumeReclaimPolicy"),
        column("Status", shown_phase),
        column("Claim", _claim),
        column("StorageClass", class_of),
        ATTRIBUTES_CLASS_COLUMN,
        shown("Reason", "status.reason"),
        AGE,
        VOLUME_MODE_COLUMN,
    )

    def admit(self, obj: Json, old: Json | None, context: WriteContext) -> None:
        if old is None and context.flags.enables("StorageObjectInUseProtection"):
            protect(obj, "kubernetes.io/pv-protection")

    def prepare_create(self, obj: Json, context: WriteContext) -> None:
        super().prepare_create(obj, context)
        obj["status"] = {"phase": "Pending", "lastPhaseTransitionTime": format_time(context.now)}

    def prepare_status(self, obj: Json, old: Json, context: WriteContext) -> None:
        status, key = editable(obj, "status"), "lastPhaseTransitionTime"
        if status.get("phase") == old["status"]["phase"]:
            status.setdefault(key, old["status"][key])
        elif status.get(key) in (None, old["status"][key]):
            status[key] = format_time(context.now)

    def validate_change(self, obj: Json, old: Json, context: WriteContext) -> Problems:
        spec, before = obj["spec"], old["spec"]
        if any(spec.get(source) != before.get(source) for source in _VOLUME_SOURCES):
            yield Forbidden("spec.persistentvolumesource", "spec.persistentvolumesource is immutable after creation")
        yield from unchanged(spec, before, "volumeMode")
        if "nodeAffinity" in before and spec.get("nodeAffinity") != before["nodeAffinity"]:
            why = "field is immutable, except for updating from beta label to GA"
            yield Invalid("nodeAffinity", spec.get("nodeAffinity"), why)

    def warnings(self, obj: Json, old: Json | None, context: WriteContext) -> Iterator[str]:
        yield from class_warnings(obj)
        if obj["spec"]["persistentVolumeReclaimPolicy"] == "Recycle" and context.minor >= 31:
            yield (
                "spec.persistentVolumeReclaimPolicy: The Recycle reclaim policy is deprecated. "
                "Instead, the recommended approach is to use dynamic provisioning."
            )
        yield from node_terms(obj, "spec.nodeAffinity.required.nodeSelectorTerms.*", "", context.minor)
        yield from old_volume(obj["spec"], "spec")
