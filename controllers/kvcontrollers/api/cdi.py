"""The view of CDI's DataVolume."""

from __future__ import annotations

from kvtest.api.core import Resources
from kvtest.api.frozen import Json
from kvtest.api.objects import Object, Status
from kvtest.api.views import View

POPULATED_FOR = "cdi.kubevirt.io/storage.populatedFor"
"""On a claim: it has its data already, and the DataVolume of this name may adopt it."""
PRE_POPULATED = "cdi.kubevirt.io/storage.prePopulated"
ALLOW_CLAIM_ADOPTION = "cdi.kubevirt.io/allowClaimAdoption"
"""On a DataVolume: it may adopt a claim of its name that has no controller, whatever is on it."""


class VddkSource(View):
    backing_file: str
    url: str
    uuid: str
    secret_ref: str


class ClaimSource(View):
    namespace: str
    name: str


class DataSource(View):
    blank: Json | None
    pvc: ClaimSource
    vddk: VddkSource


class Storage(View):
    access_modes: list[str]
    resources: Resources
    storage_class_name: str
    volume_mode: str


class DataVolumeSpec(View):
    content_type: str
    source: DataSource
    storage: Storage
    pvc: Storage


class DataVolumeStatus(Status):
    claim_name: str
    phase: str
    progress: str
    restart_count: int


class DataVolume(Object, api_version="cdi.kubevirt.io/v1beta1", resource="datavolumes"):
    spec: DataVolumeSpec
    status: DataVolumeStatus

    @property
    def is_filled(self) -> bool:
        """Or will be by a populator, before any pod can use it."""
        return self.status.phase in ("Succeeded", "PendingPopulation")

    @property
    def may_adopt_claim(self) -> bool:
        return self.annotations.get(ALLOW_CLAIM_ADOPTION) == "true"
