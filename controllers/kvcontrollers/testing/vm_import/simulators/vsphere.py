"""How simulators reach a vCenter, and the record of what has been copied out of one."""

from __future__ import annotations

import uuid
from dataclasses import dataclass

from kvcontrollers.api.vsphere import VCenter, VsphereVm
from kvtest.api.syntax.times import parse_time
from kvtest.runtime import Client


class Vsphere:
    """Reads VCenters live: one stands for the world outside the cluster, which no cache is in front of."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def at(self, url: str, namespace: str) -> VCenter | None:
        """The vCenter with that URL. One in the caller's namespace comes before any other."""
        for scope in (namespace, ""):
            for vcenter in self._client.list(VCenter, scope):
                if vcenter.spec.url == url:
                    return vcenter
        return None


def outage_ends(vcenter: VCenter) -> float:
    """When the vCenter will answer again; in the past if it does now."""
    faults = vcenter.spec.faults
    if faults.unreachable:
        return float("inf")
    return parse_time(faults.unreachable_until) if faults.unreachable_until else 0


def bios_uuid(vm: VsphereVm) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, vm.id))


@dataclass
class Copy:
    """One attempt to copy a source disk into a volume."""

    disk: str
    volume: str
    plan: str
    """The `plan` label of the DataVolume that asked for it."""
    started: float
    finished: bool = False


class Copies:
    """What is really on the volumes, which no object in the cluster says."""

    def __init__(self) -> None:
        self._by_volume: dict[str, Copy] = {}

    def begin(self, copy: Copy) -> Copy:
        """Records the copy, or returns the one that is already going into that volume."""
        return self._by_volume.setdefault(copy.volume, copy)

    def all(self) -> list[Copy]:
        return list(self._by_volume.values())

    def disk_on(self, volume: str) -> str:
        """The source disk of which that volume holds a whole copy; empty if there is none."""
        copy = self._by_volume.get(volume)
        return copy.disk if copy and copy.finished else ""
