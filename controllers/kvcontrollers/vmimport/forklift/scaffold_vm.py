"""The VirtualMachine that Forklift builds around the copied disks. It is read, and then deleted; it never runs."""

from __future__ import annotations

from collections.abc import Collection

from kvtest.api.kubevirt import VirtualMachine


def was_built_by(vm: VirtualMachine, identifiers: Collection[str]) -> bool:
    """Forklift's versions differ in whether these labels hold a UID or a name."""
    return any(vm.labels.get(label) in identifiers for label in ("plan", "migration"))


def claims_of(vm: VirtualMachine) -> list[str]:
    """In disk order. A DataVolume has its claim's name."""
    volumes = vm.spec.template.spec.volumes
    named = (volume.data_volume.name or volume.persistent_volume_claim.claim_name for volume in volumes)
    return [name for name in named if name]
