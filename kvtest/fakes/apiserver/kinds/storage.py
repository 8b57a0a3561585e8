"""PersistentVolumeClaim, PersistentVolume and StorageClass."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from kvtest.api.frozen import EMPTY, Json, thaw
from kvtest.api.quantity import parse_quantity
from kvtest.api.times import format_time
from kvtest.fakes.apiserver.fields import Forbidden, Immutable, Invalid, NotSupported, Required
from kvtest.fakes.apiserver.kinds.admission import default_class, denial, is_marked
from kvtest.fakes.apiserver.kinds.cells import AGE, NAME, column, shown
from kvtest.fakes.apiserver.kinds.claim_spec import CLAIM_DEFAULTS, CLAIM_GATES, CLAIM_SPEC, VOLUME_MODE, access_modes
from kvtest.fakes.apiserver.kinds.defaults import Defaults, inside
from kvtest.fakes.apiserver.kinds.kind import Kind
from kvtest.fakes.apiserver.kinds.pod.defaults import STORAGE_DEFAULTS
from kvtest.fakes.apiserver.kinds.pod.scheduling import NODE_SELECTOR
from kvtest.fakes.apiserver.kinds.pod.security import no_backsteps
from kvtest.fakes.apiserver.kinds.pod.volumes import STORAGE_SOURCES, csi_driver_name
from kvtest.fakes.apiserver.kinds.resources import fractional_bytes, positive_amount, round_up
from kvtest.fakes.apiserver.kinds.shapes import (
    DNS_LABEL,
    DNS_SUBDOMAIN,
    QUALIFIED_NAME,
    Problems,
    Record,
    Scope,
    always,
    dig,
    distinct,
    each,
    one_of,
    optional,
    required,
    single_choice,
    unchanged,
    unless_empty,
    without,
)
from kvtest.fakes.apiserver.rules import Context, editable

_BETA_CLASS = "volume.beta.kubernetes.io/storage-class"
_DEFAULT_MARKS = ("storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class")
_MODE_INITIALS = {"ReadWriteOnce": "RWO", "ReadOnlyMany": "ROX", "ReadWriteMany": "RWX", "ReadWriteOncePod": "RWOP"}
_SIZE = "spec.resources.requests.storage"


def _class_of(obj: Json) -> str:
    return str(dig(obj, "metadata.annotations", EMPTY).get(_BETA_CLASS, dig(obj, "spec.storageClassName", "")))


def _protect(obj: Json, finalizer: str) -> None:
    if finalizer not in (finalizers := obj["metadata"].get("finalizers", ())):
        obj["metadata"]["finalizers"] = [*finalizers, finalizer]


def _phase(obj: Json) -> str:
    return "Terminating" if obj["metadata"].get("deletionTimestamp") else str(dig(obj, "status.phase", ""))


def _modes(modes: list[str]) -> str:
    return ",".join(initials for mode, initials in _MODE_INITIALS.items() if mode in modes)


def _size(claim: Json, path: str = _SIZE) -> Any:
    return parse_quantity(dig(claim, path, "0"))


def _amounts(resources: Json, path: str, scope: Scope) -> Problems:
    for name, quantity in resources.items():
        if (value := parse_quantity(quantity)) < 0:
            yield Invalid(f"{path}[{name}]", int(value), "must be a valid resource quantity")


def _resize_states(states: Json, path: str, scope: Scope) -> Problems:
    known = [f"{side}Resize{state}" for side in ("Controller", "Node") for state in ("InProgress", "Infeasible")]
    known.append("NodeResizePending")
    yield from (NotSupported(path, name, known) for name, state in states.items() if state not in known)


_ATTRIBUTES_CLASS = shown("VolumeAttributesClass", "spec.volumeAttributesClassName", "<unset>")
_VOLUME_MODE = shown("VolumeMode", "spec.volumeMode", "<unset>", wide=True)
_PENDING = inside("status", Defaults(phase="Pending"))
CLAIM_OBJECT_DEFAULTS = Defaults(inside("spec", CLAIM_DEFAULTS), _PENDING, status=Defaults(capacity=round_up))


class PersistentVolumeClaim(Kind):
    returns_deleted = True
    defaults = CLAIM_OBJECT_DEFAULTS
    gates = {
        "spec": CLAIM_GATES,
        "status": {
            "allocatedResources": 32,
            "allocatedResourceStatuses": 32,
            "currentVolumeAttributesClassName": 34,
            "modifyVolumeStatus": 34,
        },
    }
    initial_status = {"phase": "Pending"}
    shape = Record(optional("spec", CLAIM_SPEC))
    status_shape = Record(
        optional("capacity", _amounts),
        optional("allocatedResources", _amounts),
        optional("allocatedResourceStatuses", _resize_states),
    )
    columns = (
        NAME,
        column("Status", _phase),
        shown("Volume", "spec.volumeName"),
        column(
            "Capacity", lambda claim: dig(claim, "spec.volumeName", "") and dig(claim, "status.capacity.storage", "0")
        ),
        column(
            "Access Modes",
            lambda claim: dig(claim, "spec.volumeName", "") and _modes(dig(claim, "status.accessModes", [])),
        ),
        column("StorageClass", _class_of),
        _ATTRIBUTES_CLASS,
        AGE,
        _VOLUME_MODE,
    )

    def admit(self, obj: Json, old: Json | None, context: Context) -> None:
        if old is not None:
            return
        _protect(obj, "kubernetes.io/pvc-protection")
        if "storageClassName" in obj["spec"] or _BETA_CLASS in dig(obj, "metadata.annotations", ()):
            return
        if name := default_class(context.stored.all("storage.k8s.io", "storageclasses"), *_DEFAULT_MARKS):
            editable(obj, "spec")["storageClassName"] = name

    def prepare_create(self, obj: Json, context: Context) -> None:
        if dig(obj, "spec.dataSourceRef.namespace"):  # sources in other namespaces are switched off
            del editable(obj, "spec")["dataSourceRef"]
        super().prepare_create(obj, context)
        _pair_sources(editable(obj, "spec"))

    def prepare_update(self, obj: Json, old: Json, context: Context) -> None:
        super().prepare_update(obj, old, context)
        if obj["spec"] != old["spec"]:
            _pair_sources(editable(obj, "spec"), any_kind="dataSource" in old["spec"])

    def validate_update(self, obj: Json, old: Json, context: Context) -> Problems:
        problems = list(super().validate_update(obj, old, context))
        named, before = (dig(claim, "metadata.annotations", EMPTY).get(_BETA_CLASS, "") for claim in (obj, old))
        if named != before and _class_of(obj) != _class_of(old):
            problems.append(Immutable(f"metadata.annotations.{_BETA_CLASS}", named))
        yield from problems
        if not problems and _size(obj) > _size(old):
            storage_class = context.stored.get("storage.k8s.io", "storageclasses", "", _class_of(old)) or EMPTY
            if not storage_class.get("allowVolumeExpansion"):
                why = (
                    "only dynamically provisioned pvc can be resized "
                    "and the storageclass that provisions the pvc must support resize"
                )
                raise denial("persistentvolumeclaims", obj, why)

    def validate_change(self, obj: Json, old: Json, context: Context) -> Problems:
        # What was left open may be settled once.
        free = [key for key in ("volumeName", "storageClassName") if key not in old["spec"]]
        spec, before = thaw(obj["spec"]), thaw(old["spec"])
        if dig(obj, "status.phase") == "Bound":
            free.append("volumeAttributesClassName")
        if dig(obj, _SIZE) and (dig(obj, "status.phase") == "Bound" or _size(obj) == _size(old)):
            spec["resources"]["requests"]["storage"] = dig(old, _SIZE)
        if without(spec, *free) != without(before, *free):
            exceptions = "resources.requests and volumeAttributesClassName"
            yield Forbidden("spec", f"spec is immutable after creation except {exceptions} for bound claims")
        if _size(obj) < _size(old):
            if context.minor < 32:
                yield Forbidden(_SIZE, "field can not be less than previous value")
            elif _size(obj) <= _size(old, "status.capacity.storage"):
                yield Forbidden(_SIZE, "field can not be less than status.capacity")
        yield from (problem._replace(path="volumeMode") for problem in unchanged(obj, old, "spec.volumeMode"))

    def warnings(self, obj: Json, old: Json | None, context: Context) -> Iterator[str]:
        if _BETA_CLASS in dig(obj, "metadata.annotations", ()):
            advice = 'deprecated since v1.8; use "storageClassName" attribute instead'
            yield f"metadata.annotations[{_BETA_CLASS}]: {advice}"
        yield from fractional_bytes(dig(obj, _SIZE), "spec.resources.requests[storage]")


def _pair_sources(spec: Json, *, any_kind: bool = False) -> None:
    """Each of the two source fields fills in the other. Alone, the older one may name only a claim or a snapshot."""
    if "dataSourceRef" in spec:
        spec.setdefault("dataSource", spec["dataSourceRef"])
    elif (source := spec.pop("dataSource", None)) is not None:
        kind = (source.get("apiGroup") or "", source.get("kind"))
        if any_kind or kind in (("", "PersistentVolumeClaim"), ("snapshot.storage.k8s.io", "VolumeSnapshot")):
            spec["dataSource"] = spec["dataSourceRef"] = source


def _capacity(spec: Json, path: str, scope: Scope) -> Problems:
    capacity, path = spec.get("capacity"), f"{path}.capacity"
    if not capacity:
        yield Required(path)
    if list(capacity or ()) != ["storage"]:
        yield NotSupported(path, capacity, ("storage",))
    yield from _amounts(capacity or EMPTY, path, scope)
    for name, quantity in (capacity or EMPTY).items():
        yield from positive_amount(quantity, f"{path}[{name}]", scope)


def _local_needs_affinity(spec: Json, path: str, scope: Scope) -> Problems:
    if "local" in spec and "nodeAffinity" not in spec:
        yield Required(f"{path}.nodeAffinity", "Local volume requires node affinity")


_SECRET = Record(required("name", DNS_SUBDOMAIN), required("namespace", DNS_LABEL))
_CSI_SECRETS = ("controllerPublish", "controllerExpand", "nodePublish", "nodeStage", "nodeExpand")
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
        _PENDING,
    )
    gates = {"spec": {"volumeAttributesClassName": 34}}
    shape = Record(optional("spec", _VOLUME_SPEC))
    columns = (
        NAME,
        shown("Capacity", "spec.capacity.storage"),
        column("Access Modes", lambda volume: _modes(volume["spec"]["accessModes"])),
        shown("Reclaim Policy", "spec.persistentVolumeReclaimPolicy"),
        column("Status", _phase),
        column("Claim", _claim),
        column("StorageClass", _class_of),
        _ATTRIBUTES_CLASS,
        shown("Reason", "status.reason"),
        AGE,
        _VOLUME_MODE,
    )

    def admit(self, obj: Json, old: Json | None, context: Context) -> None:
        if old is None:
            _protect(obj, "kubernetes.io/pv-protection")

    def prepare_create(self, obj: Json, context: Context) -> None:
        super().prepare_create(obj, context)
        obj["status"] = {"phase": "Pending", "lastPhaseTransitionTime": format_time(context.now)}

    def prepare_status(self, obj: Json, old: Json, context: Context) -> None:
        status, key = editable(obj, "status"), "lastPhaseTransitionTime"
        if status.get("phase") == old["status"]["phase"]:
            status.setdefault(key, old["status"][key])
        elif status.get(key) in (None, old["status"][key]):
            status[key] = format_time(context.now)

    def validate_change(self, obj: Json, old: Json, context: Context) -> Problems:
        spec, before = obj["spec"], old["spec"]
        if any(spec.get(source) != before.get(source) for source in _VOLUME_SOURCES):
            yield Forbidden("spec.persistentvolumesource", "spec.persistentvolumesource is immutable after creation")
        yield from unchanged(spec, before, "volumeMode")
        if "nodeAffinity" in before and spec.get("nodeAffinity") != before["nodeAffinity"]:
            why = "field is immutable, except for updating from beta label to GA"
            yield Invalid("nodeAffinity", spec.get("nodeAffinity"), why)

    def warnings(self, obj: Json, old: Json | None, context: Context) -> Iterator[str]:
        if obj["spec"]["persistentVolumeReclaimPolicy"] == "Recycle" and context.minor >= 33:
            yield (
                "spec.persistentVolumeReclaimPolicy: The Recycle reclaim policy is deprecated. "
                "Instead, the recommended approach is to use dynamic provisioning."
            )


def _parameter_keys(parameters: Json, path: str, scope: Scope) -> Problems:
    if "" in parameters:
        yield Invalid(path, "", "field can not be empty.")


def _provisioner(name: str, path: str, scope: Scope) -> Problems:
    yield from QUALIFIED_NAME(name.lower(), path, scope)


def _class_name(storage_class: Json, now: float) -> str:
    return str(storage_class["metadata"]["name"]) + (" (default)" if is_marked(storage_class, *_DEFAULT_MARKS) else "")


_TOPOLOGY = Record(required("values", distinct), always("key", QUALIFIED_NAME))


class StorageClass(Kind):
    returns_deleted = True
    defaults = Defaults(reclaimPolicy="Delete", volumeBindingMode="Immediate")
    shape = Record(
        required("provisioner", _provisioner),
        optional("parameters", _parameter_keys),
        optional("reclaimPolicy", unless_empty(one_of("Delete", "Retain"))),
        optional("volumeBindingMode", one_of("Immediate", "WaitForFirstConsumer")),
        optional("allowedTopologies", each(Record(optional("matchLabelExpressions", each(_TOPOLOGY, unique="key"))))),
    )
    columns = (
        NAME._replace(cell=_class_name),
        shown("Provisioner", "provisioner"),
        shown("ReclaimPolicy", "reclaimPolicy"),
        shown("VolumeBindingMode", "volumeBindingMode"),
        shown("AllowVolumeExpansion", "allowVolumeExpansion", False),
        AGE,
    )

    def validate_change(self, obj: Json, old: Json, context: Context) -> Problems:
        for key in ("parameters", "provisioner", "reclaimPolicy"):
            if obj.get(key) != old.get(key):
                yield Forbidden(key, f"updates to {key} are forbidden.")
        yield from unchanged(obj, old, "volumeBindingMode")
