"""Validation of the volume sources that pods and PersistentVolumes have in common."""

from __future__ import annotations

import re

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    DNS_LABEL,
    Problems,
    Record,
    Rule,
    Scope,
    always,
    between,
    holds,
    one_of,
    optional,
    required,
)
from kvtest.fakes.apiserver.kinds.parts.syntax import no_backsteps
from kvtest.schema import names
from kvtest.schema.fields import Invalid, NotSupported, Required, TooLong

_HOST_PATH_TYPES = ("", "BlockDevice", "CharDevice", "Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket")
_ABSOLUTE = holds(lambda file: file.startswith("/"), "must be an absolute path")
_ISCSI_NAMES = {
    "iqn": r"iqn\.\d{4}-\d{2}\.[-.a-zA-Z0-9]+:[^,;*&$|\s]+",
    "eui": "eui.[a-zA-Z0-9]{16}",
    "naa": "naa.[a-zA-Z0-9]{32}",
}
_PARTITION = optional("partition", between(1, 255))
_LUN = optional("lun", between(0, 255))
_MANAGED_DISK = ("/subscriptions/", "{sub-id}/resourcegroups/{group-name}/providers/microsoft.compute/disks/{disk-id}")
_BLOB_DISK = ("https://", "{account-name}.blob.core.windows.net/{container-name}/{disk-name}.vhd")
_REGISTRIES = "must be a host:port pair or multiple pairs separated by commas"


def needs(*keys: str) -> Record:
    return Record(*map(required, keys))


def csi_driver_name(name: str, path: str, scope: Scope) -> Problems:
    if not name:
        yield Required(path)
    if len(name) > 63:
        yield TooLong(path, 63, scope.minor)
    yield from (Invalid(path, name, complaint) for complaint in names.dns_subdomain(name.lower()))


def _iscsi_name(name: str, path: str, scope: Scope) -> Problems:
    if name[:3] not in _ISCSI_NAMES:
        yield Invalid(path, name, "must be valid format starting with iqn, eui, or naa")
    elif not re.fullmatch(_ISCSI_NAMES[name[:3]], name):
        yield Invalid(path, name, "must be valid format")


def _chap_secret(source: Json, path: str, scope: Scope) -> Problems:
    if source.keys() & {"chapAuthDiscovery", "chapAuthSession"} and "secretRef" not in source:
        yield Required(f"{path}.secretRef")


def _fibre_channel(source: Json, path: str, scope: Scope) -> Problems:
    targets = source.get("targetWWNs")
    if not targets and "wwids" not in source:
        yield Required(f"{path}.targetWWNs", "must specify either targetWWNs or wwids, but not both")
    if targets and "wwids" in source:
        yield Invalid(f"{path}.targetWWNs", targets, "targetWWNs and wwids can not be specified simultaneously")
    if targets and "lun" not in source:
        yield Required(f"{path}.lun", "lun is required if targetWWNs is specified")
    elif targets:
        yield from Record(_LUN)(source, path, scope)


def _one_dataset(source: Json, path: str, scope: Scope) -> Problems:
    if not source:
        yield Required(path, "one of datasetName and datasetUUID is required")
    elif len(source) > 1:
        yield Invalid(path, "resource", "datasetName and datasetUUID can not be specified simultaneously")


def _disk_uri(source: Json, path: str, scope: Scope) -> Problems:
    start, form = _MANAGED_DISK if source["kind"] == "Managed" else _BLOB_DISK
    if not source["diskURI"].startswith(start):
        yield NotSupported(f"{path}.diskURI", source["diskURI"], (start + form,))


def _flex_options(options: Json, path: str, scope: Scope) -> Problems:
    for key in options:
        if f".{key.partition('/')[0].lower()}".endswith((".kubernetes.io", ".k8s.io")):
            yield Invalid(f"{path}[{key}]", key, "kubernetes.io and k8s.io namespaces are reserved")


STORAGE_SOURCES: dict[str, Rule] = {
    "hostPath": Record(required("path", no_backsteps), optional("type", one_of(*_HOST_PATH_TYPES))),
    "gcePersistentDisk": Record(required("pdName"), _PARTITION),
    "awsElasticBlockStore": Record(required("volumeID"), _PARTITION),
    "nfs": Record(required("server"), required("path"), always("path", _ABSOLUTE)),
    "iscsi": Record(
        required("targetPortal"),
        required("iqn", _iscsi_name),
        _LUN,
        _chap_secret,
        optional("initiatorName", _iscsi_name, shown="initiatorname"),
    ),
    "glusterfs": needs("endpoints", "path"),
    "flocker": Record(
        _one_dataset, optional("datasetName", holds(lambda name: "/" not in name, "must not contain '/'"))
    ),
    "rbd": needs("monitors", "image"),
    "cinder": needs("volumeID"),
    "cephfs": needs("monitors"),
    "quobyte": Record(
        required(
            "registry", holds(lambda hosts: all(":" in host for host in hosts.split(",")), _REGISTRIES), why=_REGISTRIES
        ),
        required("volume"),
    ),
    "fc": _fibre_channel,
    "flexVolume": Record(required("driver"), optional("options", _flex_options)),
    "azureFile": needs("secretName", "shareName"),
    "vsphereVolume": needs("volumePath"),
    "photonPersistentDisk": needs("pdID"),
    "portworxVolume": needs("volumeID"),
    "azureDisk": Record(
        needs("diskName", "diskURI"),
        optional("cachingMode", one_of("None", "ReadOnly", "ReadWrite")),
        optional("kind", one_of("Dedicated", "Managed", "Shared")),
        _disk_uri,
    ),
    "storageos": Record(required("volumeName", DNS_LABEL), optional("volumeNamespace", DNS_LABEL)),
    "scaleIO": needs("gateway", "system", "volumeName"),
}
