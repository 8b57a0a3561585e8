"""Whether a guest can be moved while it runs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from kvtest.api.frozen import Json
from kvtest.api.kubevirt import Vmi
from kvtest.api.views import Untyped


def live_migratable(vmi: Vmi, access_modes: Callable[[str], Sequence[str]]) -> Json:
    """The VMI's `LiveMigratable` condition. `access_modes` gives those of a claim in its namespace."""
    # virt-controller tests whole condition lists as Go writes them, with these nulls.
    condition = {"type": "LiveMigratable", "status": "True", "lastProbeTime": None, "lastTransitionTime": None}
    for reason, message in _obstacles(vmi, access_modes):
        return {**condition, "status": "False", "reason": reason, "message": message}
    return condition


def migration_method(vmi: Vmi, access_modes: Callable[[str], Sequence[str]]) -> str:
    """A disk that other nodes cannot reach, such as a container disk, has to be copied unless it is read-only."""
    devices = vmi.spec.domain.devices
    uncopied = {each.name for each in devices.filesystems} | {
        each.name for each in devices.disks if "cdrom" in each.raw and each.cdrom.readonly is not False
    }
    local = {each.name for each in vmi.spec.volumes if not (_claim_of(each) or each.host_disk)}
    unshared = any(reason == "DisksNotLiveMigratable" for reason, _ in _obstacles(vmi, access_modes))
    return "BlockMigration" if unshared or local - uncopied else "LiveMigration"


def _claim_of(volume: Untyped) -> str:
    return str(volume.persistent_volume_claim.claim_name or volume.data_volume.name or "")


def _obstacles(vmi: Vmi, access_modes: Callable[[str], Sequence[str]]) -> Iterator[tuple[str, str]]:
    for volume in vmi.spec.volumes:
        if volume.host_disk and not volume.host_disk.shared:
            yield "DisksNotLiveMigratable", "cannot migrate VMI with non-shared HostDisk"
        if (claim := _claim_of(volume)) and "ReadWriteMany" not in access_modes(claim):
            rule = "live migration requires that all PVCs must be shared (using ReadWriteMany access mode)"
            yield "DisksNotLiveMigratable", f"cannot migrate VMI: PVC {claim} is not shared, {rule}"
    devices = vmi.spec.domain.devices
    pod_networks = [network.name for network in vmi.spec.networks if network.pod is not None]
    if any(interface.bridge is not None and interface.name in pod_networks for interface in devices.interfaces):
        yield (
            "InterfaceNotLiveMigratable",
            "cannot migrate VMI which does not use masquerade to connect to the pod network",
        )
    if devices.host_devices or devices.gpus:
        yield "HostDeviceNotLiveMigratable", "VMI uses a PCI host devices"
