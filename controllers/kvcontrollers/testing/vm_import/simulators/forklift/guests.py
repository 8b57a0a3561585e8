"""The objects that Forklift builds for a source VM."""

from __future__ import annotations

import math
import re

from kvcontrollers.api.cdi import DataVolume
from kvcontrollers.api.forklift import DISK_INDEX, DISK_SOURCE, Provider
from kvcontrollers.api.vsphere import Disk, VsphereVm
from kvcontrollers.testing.vm_import.simulators.vsphere import bios_uuid
from kvtest.api.frozen import Json
from kvtest.api.kubevirt import VirtualMachine
from kvtest.api.syntax.quantity import canonical, parse_quantity


def kubernetes_name(name: str) -> str:
    dashed = re.sub(r"[\s_./]+", "-", name.lower())
    return re.sub("[^a-z0-9-]", "", dashed)[:63].strip("-") or "vm"


def mebibytes(disk: Disk) -> int:
    return math.ceil(parse_quantity(disk.size) / 2**20)


def data_volume(vm: VsphereVm, index: int, provider: Provider, storage_class: str, metadata: Json) -> DataVolume:
    """It has no owner, so nothing collects it."""
    volume = DataVolume(metadata=metadata)
    volume.metadata.annotations = {DISK_SOURCE: vm.disk_file(index), DISK_INDEX: str(index)}
    source = volume.spec.source.vddk
    source.backing_file, source.uuid = vm.disk_file(index), bios_uuid(vm)
    source.url, source.secret_ref = provider.spec.url, provider.spec.secret.name
    volume.spec.storage.storage_class_name = storage_class
    volume.spec.storage.resources.requests = {"storage": canonical(f"{mebibytes(vm.disks[index])}Mi")}
    return volume


def virtual_machine(vm: VsphereVm, claims: list[str], target_power_state: str, metadata: Json) -> VirtualMachine:
    runs = target_power_state == "on" or (target_power_state != "off" and not vm.powered_off)
    domain = {
        "cpu": {"sockets": max(1, vm.cpu_count // vm.cores_per_socket), "cores": vm.cores_per_socket},
        "memory": {"guest": canonical(f"{vm.memory_mb}Mi")},
        "firmware": {"bootloader": {"efi": {"secureBoot": vm.secure_boot}} if vm.firmware == "efi" else {"bios": {}}},
        "devices": {"disks": [{"name": f"vol-{index}", "disk": {"bus": "virtio"}} for index in range(len(claims))]},
    }
    if vm.secure_boot:
        domain["features"] = {"smm": {"enabled": True}}
    volumes = [{"name": f"vol-{index}", **_volume_source(vm, claim)} for index, claim in enumerate(claims)]
    spec = {"runStrategy": "Always" if runs else "Halted", "template": {"spec": {"domain": domain, "volumes": volumes}}}
    return VirtualMachine(metadata=metadata, spec=spec)


def _volume_source(vm: VsphereVm, claim: str) -> Json:
    if "keeps-data-volumes" in vm.faults.quirks:
        return {"dataVolume": {"name": claim}}
    return {"persistentVolumeClaim": {"claimName": claim}}
