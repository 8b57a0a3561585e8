"""Views of the Cozystack applications that an import produces."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.api.objects import Object
from kvtest.api.views import View

API_VERSION = "apps.cozystack.io/v1alpha1"


def data_volume_name(disk: str) -> str:
    """What the DataVolume behind a VMDisk is called, and so its claim."""
    return f"vm-disk-{disk}"


class DiskSpec(View):
    storage: str
    storage_class: str
    optical: bool | None


class VMDisk(Object, api_version=API_VERSION, resource="vmdisks"):
    spec: DiskSpec


class AttachedDisk(View):
    name: str


class InstanceSpec(View):
    disks: list[AttachedDisk]
    run_strategy: str
    instance_type: str | None
    """Absent means the default type. Empty means none, so that `resources` applies."""
    instance_profile: str
    resources: dict[str, str]
    firmware: Json


class VMInstance(Object, api_version=API_VERSION, resource="vminstances"):
    spec: InstanceSpec
