"""Validation of a pod's volumes, and of how containers mount them."""

from __future__ import annotations

from kvtest.api.frozen import EMPTY, Json
from kvtest.api.syntax.quantity import parse_quantity
from kvtest.fakes.apiserver.kinds.parts.claim_spec import CLAIM_SPEC
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    DNS_LABEL,
    DNS_SUBDOMAIN,
    Problems,
    Record,
    Scope,
    always,
    annotation_map,
    dig,
    each,
    holds,
    labels,
    one_of,
    optional,
    required,
    since,
    single_choice,
)
from kvtest.fakes.apiserver.kinds.parts.storage_sources import STORAGE_SOURCES, csi_driver_name, needs
from kvtest.fakes.apiserver.kinds.parts.syntax import TOKEN_LIFETIME, descending_path
from kvtest.fakes.apiserver.kinds.pod.environment import VOLUME_FIELD_REF, resource_ref
from kvtest.schema.fields import Duplicate, FieldError, Forbidden, Invalid, NotFound, Required


def _file_name(file: str, path: str, scope: Scope) -> Problems:
    yield from descending_path(file, path, scope)
    if file.startswith("..") and not file.startswith("../"):
        yield Invalid(path, file, "must not start with '..'")


def _size_limit(size: str, path: str, scope: Scope) -> Problems:
    if parse_quantity(size) < 0:
        yield Forbidden(path, "SizeLimit field must be a valid resource quantity")


def _downward_source(file: Json, path: str, scope: Scope) -> Problems:
    if "fieldRef" in file:
        yield from VOLUME_FIELD_REF(file["fieldRef"], f"{path}.fieldRef", scope)
        if "resourceFieldRef" in file:
            yield Invalid(path, "resource", "fieldRef and resourceFieldRef can not be specified simultaneously")
    elif "resourceFieldRef" not in file:
        yield Required(path, "one of fieldRef and resourceFieldRef is required")
    elif not file["resourceFieldRef"].get("containerName"):
        yield Required(f"{path}.resourceFieldRef.containerName")
    else:
        yield from resource_ref(file["resourceFieldRef"], f"{path}.resourceFieldRef", scope)


_MODE = holds(lambda mode: 0 <= mode <= 0o777, "must be a number between 0 and 0777 (octal), both inclusive")
_DEFAULT_MODE = optional("defaultMode", _MODE)
_FILE = (required("path"), always("path", _file_name))
_KEYS = optional("items", each(Record(required("key"), *_FILE, optional("mode", _MODE))))


def _downward_api(source: Json, path: str, scope: Scope) -> Problems:
    for file in source.get("items", ()):
        yield from _DOWNWARD_FILE(file, path, scope)


_DOWNWARD_FILE = Record(*_FILE, _downward_source, optional("mode", _MODE))
_PROJECTION = Record(
    optional("secret", Record(required("name"), _KEYS)),
    optional("configMap", Record(required("name"), _KEYS)),
    optional("downwardAPI", _downward_api),
)
_TOKEN_FILE = Record(required("path"), since(31, Record(always("path", _file_name))))


def _projections(volume: Json, path: str, scope: Scope) -> Problems:
    files = set()
    for index, source in enumerate(volume.get("sources") or ()):
        here = f"{path}.sources[{index}]"
        yield from _PROJECTION(source, here, scope)
        for key in ("secret", "configMap", "downwardAPI"):
            for item in dig(source, f"{key}.items", ()):
                if (file := item.get("path")) and file in files:
                    yield Invalid(path, source[key].get("name", file), "conflicting duplicate paths")
                files.add(file)
        if (token := source.get("serviceAccountToken")) is not None:
            yield from TOKEN_LIFETIME(token, f"{here}.serviceAccountToken", scope)
            yield from _TOKEN_FILE(token, path, scope)
        if len(source) > 1:
            yield Forbidden(here, "may not specify more than 1 volume type per source")


def _only_labels_and_annotations(metadata: Json, path: str, scope: Scope) -> Problems:
    for key, value in metadata.items():
        if value and key not in ("annotations", "labels"):
            yield Forbidden(f"{path}.{key}", "cannot be set")


def _csi_secret(source: Json, path: str, scope: Scope) -> Problems:
    if (secret := source.get("nodePublishSecretRef")) is None:
        return
    if name := secret.get("name"):
        yield from DNS_SUBDOMAIN(name, f"{path}.name", scope)
    else:
        yield Required(f"{path}.nodePublishSecretRef.name")


_CLAIM_TEMPLATE = Record(
    optional(
        "metadata",
        Record(optional("annotations", annotation_map), optional("labels", labels)),
        _only_labels_and_annotations,
    ),
    always("spec", CLAIM_SPEC, zero={}),
)
_SOURCE = single_choice(
    {
        "emptyDir": Record(optional("sizeLimit", _size_limit)),
        "hostPath": STORAGE_SOURCES["hostPath"],
        "gitRepo": Record(required("repository"), optional("directory", descending_path)),
        "secret": Record(required("secretName"), _DEFAULT_MODE, _KEYS),
        **STORAGE_SOURCES,
        "persistentVolumeClaim": needs("claimName"),
        "downwardAPI": Record(_DEFAULT_MODE, _downward_api),
        "configMap": Record(required("name"), _DEFAULT_MODE, _KEYS),
        "projected": Record(_DEFAULT_MODE, _projections),
        "csi": Record(always("driver", csi_driver_name), _csi_secret),
        "ephemeral": Record(required("volumeClaimTemplate", _CLAIM_TEMPLATE)),
    },
    "volume type",
    shown={"gcePersistentDisk": "persistentDisk"},
)


def _initiator_fits(volume: Json, path: str, scope: Scope) -> Problems:
    source, name = volume.get("iscsi", EMPTY), volume.get("name", "")
    if "initiatorName" in source and len(f"{name}:{source['targetPortal']}") > 64:
        why = "Total length of <volume name>:<iscsi.targetPortal> must be under 64 characters"
        yield Invalid(f"{path}.name", name, f"{why} if iscsi.initiatorName is specified.")


_VOLUME = Record(_SOURCE, _initiator_fits, required("name", DNS_LABEL))


def sort_volumes(volumes: list[Json], path: str, scope: Scope) -> tuple[dict[str, Json], list[FieldError]]:
    """The sound volumes by name, and what is wrong with the rest. To a mount, an unsound volume does not exist."""
    sound: dict[str, Json] = {}
    problems = []
    for index, volume in enumerate(volumes):
        found = list(_VOLUME(volume, f"{path}[{index}]", scope))
        if (name := volume.get("name", "")) in sound:
            found.append(Duplicate(f"{path}[{index}].name", name))
        if not found:
            sound[name] = volume
        problems += found
    return sound, problems


def _propagation(mount: Json, container: Json, path: str, scope: Scope) -> Problems:
    propagation, recursive = mount.get("mountPropagation", "None"), mount.get("recursiveReadOnly", "Disabled")
    yield from one_of("Bidirectional", "HostToContainer", "None")(propagation, f"{path}.mountPropagation", scope)
    if propagation == "Bidirectional" and not dig(container, "securityContext.privileged"):
        why = "Bidirectional mount propagation is available only to privileged containers"
        yield Forbidden(f"{path}.mountPropagation", why)
    path = f"{path}.recursiveReadOnly"
    yield from one_of("Disabled", "Enabled", "IfPossible")(recursive, path, scope)
    if recursive in ("Enabled", "IfPossible"):
        if not mount.get("readOnly"):
            yield Forbidden(path, "may only be specified when readOnly is true")
        if propagation != "None":
            yield Forbidden(path, "may only be specified when mountPropagation is None or not specified")


def _mounts(container: Json, path: str, scope: Scope) -> Problems:
    devices = {each.get("name"): each.get("devicePath") for each in container.get("volumeDevices", ())}
    device_paths, taken = set(devices.values()), set()
    for index, mount in enumerate(container["volumeMounts"]):
        here, name, target = f"{path}[{index}]", mount.get("name", ""), mount.get("mountPath", "")
        if not name:
            yield Required(f"{here}.name")
        if name not in scope.volumes:
            yield NotFound(f"{here}.name", name)
        if not target:
            yield Required(f"{here}.mountPath")
        if target in taken:
            yield Invalid(f"{here}.mountPath", target, "must be unique")
        taken.add(target)
        if name in devices:
            yield Invalid(f"{here}.name", name, "must not already exist in volumeDevices")
        if target in device_paths:
            yield Invalid(f"{here}.mountPath", target, "must not already exist as a path in volumeDevices")
        if "subPath" in mount:
            yield from descending_path(mount["subPath"], f"{path}.subPath", scope)
        if expression := mount.get("subPathExpr"):
            if "subPath" in mount:
                yield Invalid(f"{here}.subPathExpr", expression, "subPathExpr and subPath are mutually exclusive")
            yield from descending_path(expression, f"{path}.subPathExpr", scope)
        if "mountPropagation" in mount or "recursiveReadOnly" in mount:
            yield from _propagation(mount, container, path, scope)


def _devices(container: Json, path: str, scope: Scope) -> Problems:
    mounts = {each.get("name"): each.get("mountPath") for each in container.get("volumeMounts", ())}
    mount_paths, used, taken = set(mounts.values()), set(), set()
    for index, device in enumerate(container["volumeDevices"]):
        name, target = device.get("name", ""), device.get("devicePath", "")
        at_name, at_target = f"{path}[{index}].name", f"{path}[{index}].devicePath"
        if not name:
            yield Required(at_name)
        if name in used:
            yield Invalid(at_name, name, "must be unique")
        if name not in scope.volumes:
            yield NotFound(at_name, name)
        elif not scope.volumes[name].keys() & {"persistentVolumeClaim", "ephemeral"}:
            yield Invalid(
                at_name, name, "can only use volume source type of PersistentVolumeClaim or Ephemeral for block mode"
            )
        if not target:
            yield Required(at_target)
        if target in taken:
            yield Invalid(at_target, target, "must be unique")
        if ".." in target.split("/"):
            yield Invalid(at_target, target, "can not contain backsteps ('..')")
        if name in mounts:
            yield Invalid(at_name, name, "must not already exist in volumeMounts")
        if target in mount_paths:
            yield Invalid(at_target, target, "must not already exist as a path in volumeMounts")
        used.add(name)
        taken.add(target)


def attachments(container: Json, path: str, scope: Scope) -> Problems:
    if "volumeMounts" in container:
        yield from _mounts(container, f"{path}.volumeMounts", scope)
    if "volumeDevices" in container:
        yield from _devices(container, f"{path}.volumeDevices", scope)
