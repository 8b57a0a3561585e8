"""The kinds that CSI drivers work with: CSIDriver, CSINode and VolumeAttachment."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, column, joined, shown
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    DNS_SUBDOMAIN,
    Problems,
    Scope,
    always,
    dig,
    optional,
    required,
    section,
)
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


class CSINode(Kind):
    unconditional_update = False
    returns_deleted = True
    columns = (NAME, column("Drivers", lambda obj: len(dig(obj, "spec.drivers", ())), "integer"), AGE)


def _one_source(source: Json, path: str, scope: Scope) -> Problems:
    if len(source) != 1:
        yield (Forbidden if source else Required)(
            path, "must specify exactly one of inlineVolumeSpec and persistentVolumeName"
        )


class VolumeAttachment(Kind):
    unconditional_update = False
    returns_deleted = True
    initial_status = {"attached": False}
    shape = section("spec", required("attacher"), optional("source", _one_source), always("nodeName", DNS_SUBDOMAIN))
    immutable = ("spec",)
    columns = (
        NAME,
        shown("Attacher", "spec.attacher")._replace(format="name"),
        shown("PV", "spec.source.persistentVolumeName"),
        shown("Node", "spec.nodeName"),
        shown("Attached", "status.attached", False, "boolean"),
        AGE,
    )
