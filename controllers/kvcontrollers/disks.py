"""The claims and DataVolumes that a guest's volumes name."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from kvcontrollers.api.cdi import DataVolume
from kvtest.api.core import PersistentVolumeClaim
from kvtest.api.kubevirt import VmiSpec
from kvtest.api.objects import AnyObject, join_key
from kvtest.api.views import Untyped


class Find(Protocol):
    def __call__(self, kind: type[AnyObject], key: str, /) -> AnyObject | None: ...


@dataclass(frozen=True)
class Disk:
    volume: Untyped
    """The entry in the guest's `volumes`."""
    key: str
    claim: PersistentVolumeClaim | None
    data_volume: DataVolume | None

    @property
    def awaits_consumer(self) -> bool:
        return self.data_volume is not None and self.data_volume.status.phase == "WaitForFirstConsumer"

    @property
    def has_failed(self) -> bool:
        return self.data_volume is not None and self.data_volume.status.phase == "Failed"

    @property
    def is_usable(self) -> bool:
        """Whether a launcher may mount it. It is for the scheduler to wait until the claim is bound."""
        if self.claim is None or self.claim.controller.kind != DataVolume.KIND.name:
            return self.claim is not None
        return self.data_volume is not None and self.data_volume.is_filled


def claim_name(volume: Untyped) -> str:
    """Empty for a volume that needs no claim."""
    named = volume.persistent_volume_claim or volume.ephemeral.persistent_volume_claim
    return str(named.claim_name or volume.data_volume.name or "")


def disks_of(spec: VmiSpec, namespace: str, find: Find) -> list[Disk]:
    """Those that the guest starts with, so not the hot-pluggable ones."""
    disks = []
    for volume in spec.volumes:
        if (name := claim_name(volume)) and not (volume.persistent_volume_claim or volume.data_volume).hotpluggable:
            key = join_key(namespace, name)
            claim = find(PersistentVolumeClaim, key)
            is_cdis = volume.data_volume or (claim and claim.controller.kind == DataVolume.KIND.name)
            disks.append(Disk(volume, key, claim, find(DataVolume, key) if is_cdis else None))
    return disks
