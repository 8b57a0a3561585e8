"""The kinds that CSI drivers work with: CSIDriver, CSINode, VolumeAttachment and VolumeAttributesClass."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, column, joined, shown
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.rules import WriteContext
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    DNS_SUBDOMAIN,
    QUALIFIED_NAME,
    Problems,
    Record,
    Scope,
    always,
    counts,
    dig,
    distinct,
    each,
    holds,
    not_empty,
    one_of,
    optional,
    required,
    section,
    unchanged,
)
from kvtest.fakes.apiserver.kinds.parts.storage_sources import csi_driver_name
from kvtest.fakes.apiserver.kinds.parts.syntax import TOKEN_LIFETIME
from kvtest.fakes.apiserver.kinds.storage.persistent import protect
from kvtest.schema.fields import Forbidden, Required


class CSIDriver(Kind):
    unconditional_update = False
    returns_deleted = True
    defaults = Defaults(
        spec=Defaults(
            attachRequired=True,
            podInfoOnMount=False,
            storageCapacity=False,
            requiresRepublish=False,
            seLinuxMount=False,
            fsGroupPolicy="ReadWriteOnceWithFSType",
            volumeLifecycleModes=["Persistent"],
        )
    )
    shape = section(
        "spec",
        optional("fsGroupPolicy", one_of("File", "None", "ReadWriteOnceWithFSType")),
        optional("tokenRequests", each(TOKEN_LIFETIME, unique="audience")),
        optional("volumeLifecycleModes", each(one_of("Persistent", "Ephemeral"), indexed=False)),
    )
    columns = (
        NAME,
        *(
            shown(key[0].upper() + key[1:], f"spec.{key}", False, "boolean")
            for key in ("attachRequired", "podInfoOnMount", "storageCapacity")
        ),
        column(
            "TokenRequests",
            lambda obj: joined((each["audience"] for each in dig(obj, "spec.tokenRequests", ())), "<unset>"),
        ),
        shown("RequiresRepublish", "spec.requiresRepublish", False, "boolean"),
        column("Modes", lambda obj: joined(obj["spec"]["volumeLifecycleModes"])),
        AGE,
    )

    def validate_change(self, obj: Json, old: Json, context: WriteContext) -> Problems:
        yield from (each._replace(path="spec.attachedRequired") for each in unchanged(obj, old, "spec.attachRequired"))
        yield from unchanged(obj, old, "spec.volumeLifecycleModes")


def _topology_keys(driver: Json, path: str, scope: Scope) -> Problems:
    keys = driver.get("topologyKeys") or ()
    yield from each(not_empty, QUALIFIED_NAME, indexed=False)(keys, path, scope)
    yield from (problem._replace(path=path) for problem in distinct(keys, path, scope))


_DRIVER = Record(
    always("name", csi_driver_name),
    required("nodeID", holds(lambda name: len(name) <= 256, "must be 256 characters or less")),
    optional("allocatable", counts("count")),
    _topology_keys,
)


class CSINode(Kind):
    shape = section("spec", optional("drivers", each(_DRIVER, unique="name")))
    unconditional_update = False
    returns_deleted = True
    columns = (NAME, column("Drivers", lambda obj: len(dig(obj, "spec.drivers", ())), "integer"), AGE)


def _one_source(source: Json, path: str, scope: Scope) -> Problems:
    if len(source) != 1:
        yield (Forbidden if source else Required)(
            path, "must specify exactly one of inlineVolumeSpec and persistentVolumeName"
        )
    elif (name := source.get("persistentVolumeName")) is not None:
        if not name:
            yield Required(f"{path}.persistentVolumeName", "must specify non empty persistentVolumeName")
        yield from DNS_SUBDOMAIN(name, f"{path}.persistentVolumeName", scope)


class VolumeAttachment(Kind):
    unconditional_update = False
    returns_deleted = True
    initial_status = {"attached": False}
    shape = section(
        "spec", always("attacher", csi_driver_name), optional("source", _one_source), always("nodeName", DNS_SUBDOMAIN)
    )
    immutable = ("spec",)
    columns = (
        NAME,
        shown("Attacher", "spec.attacher")._replace(format="name"),
        shown("PV", "spec.source.persistentVolumeName"),
        shown("Node", "spec.nodeName"),
        shown("Attached", "status.attached", False, "boolean"),
        AGE,
    )


class VolumeAttributesClass(Kind):
    def admit(self, obj: Json, old: Json | None, context: WriteContext) -> None:
        if old is None and context.flags.enables("StorageObjectInUseProtection"):
            protect(obj, "kubernetes.io/vac-protection")
