"""What one VM's import leaves for the user.

Outputs have no owner, because they outlive the task. Two labels mark them instead, and whatever has an output's name
without those labels is never used or changed.
"""

from __future__ import annotations

from collections.abc import Iterator

from kvcontrollers.api.cdi import POPULATED_FOR, DataVolume
from kvcontrollers.api.cozystack import VMDisk, VMInstance, data_volume_name
from kvcontrollers.vmimport import names
from kvcontrollers.vmimport.errors import Refusal
from kvcontrollers.vmimport.kinds import VMImportTask, VmRequest
from kvtest.api.core import PersistentVolume, PersistentVolumeClaim
from kvtest.api.frozen import Json
from kvtest.api.kubevirt import Domain
from kvtest.api.objects import AnyObject, Metadata, Object, join_key
from kvtest.api.syntax.quantity import canonical
from kvtest.runtime import AlreadyExists, Client, NoSuchKind

_HELM_RELEASE = "meta.helm.sh/release-name"


def is_blank(claim: PersistentVolumeClaim) -> bool:
    """CDI made it from our DataVolume, whose labels and annotations it has, in place of one that was deleted."""
    return _HELM_RELEASE in claim.annotations and POPULATED_FOR not in claim.annotations


class Outputs:
    def __init__(self, client: Client, task: VMImportTask, request: VmRequest) -> None:
        self.namespace = task.namespace
        self.request = request
        self._client = client
        self._markers = {names.OUTPUT_OF_TASK: task.uid, names.OUTPUT_OF_VM: names.slug(request.id)}

    def find(self, kind: type[AnyObject], name: str) -> AnyObject | None:
        """Ours, or nothing. Raises a `Refusal` if somebody else has the name."""
        try:
            found = self._client.find(kind, join_key(self.namespace, name))
        except NoSuchKind:
            return None
        return found and self._checked(found)

    def all(self, kind: type[AnyObject]) -> list[AnyObject]:
        selector = ",".join(f"{label}={value}" for label, value in self._markers.items())
        return self._client.list(kind, self.namespace, labels=selector)

    def check_free(self, instance: str, disks: int) -> None:
        for kind, name in _names(instance, disks):
            self.find(kind, name)

    def create_claim(self, name: str, volume: PersistentVolume) -> PersistentVolumeClaim:
        claim = PersistentVolumeClaim(metadata=self._metadata(name, names.MANAGED, {POPULATED_FOR: name}))
        claim.spec.volume_name = volume.name
        claim.spec.access_modes = volume.spec.access_modes
        claim.spec.volume_mode = volume.spec.volume_mode
        claim.spec.storage_class_name = volume.spec.storage_class_name
        claim.spec.resources.requests = {"storage": volume.spec.capacity["storage"]}
        return self._create(claim)

    def ensure_data_volume(self, claim: PersistentVolumeClaim) -> DataVolume:
        """Dressed as the VMDisk's Helm release would make it, so that the release adopts it and makes no blank one."""
        labels = {"app.kubernetes.io/instance": claim.name, "app.kubernetes.io/managed-by": "Helm"}
        annotations = {
            _HELM_RELEASE: claim.name,
            "meta.helm.sh/release-namespace": claim.namespace,
            "vm-disk.cozystack.io/optical": "false",
        }
        volume = DataVolume(metadata=self._metadata(claim.name, labels, annotations))
        volume.spec.content_type = "kubevirt"
        volume.spec.source.blank = {}
        volume.spec.storage.resources.requests = claim.spec.resources.requests
        volume.spec.storage.storage_class_name = claim.spec.storage_class_name or ""
        return self._ensure(volume)

    def ensure_disk(self, name: str, claim: PersistentVolumeClaim) -> None:
        disk = VMDisk(metadata=self._metadata(name))
        disk.spec.storage = claim.spec.resources.requests["storage"]
        disk.spec.storage_class = claim.spec.storage_class_name or ""
        disk.spec.optical = False
        self._ensure(disk)

    def ensure_instance(self, name: str, disks: list[str], domain: Domain) -> None:
        instance = VMInstance(metadata=self._metadata(name), spec={"disks": [{"name": disk} for disk in disks]})
        instance.spec.run_strategy = "Halted"
        instance.spec.instance_profile = self.request.instance_profile
        instance.spec.firmware = _firmware(domain)
        if self.request.instance_type:
            instance.spec.instance_type = self.request.instance_type
        elif resources := _resources(domain):
            instance.spec.instance_type = ""
            instance.spec.resources = resources
        self._ensure(instance)

    def _ensure(self, wanted: AnyObject) -> AnyObject:
        return self.find(type(wanted), wanted.name) or self._create(wanted)

    def _create(self, wanted: AnyObject) -> AnyObject:
        try:
            return self._client.create(wanted)
        except AlreadyExists:
            return self._checked(self._client.get(type(wanted), wanted.key))

    def _checked(self, obj: AnyObject) -> AnyObject:
        if not self._markers.items() <= obj.labels.items():
            raise Refusal("OutputExists", f'{obj.kind} "{obj.name}" already exists, and is not from {self.request.id}')
        return obj

    def _metadata(self, name: str, labels: Json | None = None, annotations: Json | None = None) -> Metadata:
        labels = self._markers | (labels or {})
        return Metadata(name=name, namespace=self.namespace, labels=labels, annotations=annotations)


def _names(instance: str, disks: int) -> Iterator[tuple[type[Object], str]]:
    yield VMInstance, instance
    for index in range(disks):
        disk = names.disk(instance, index)
        yield VMDisk, disk
        yield PersistentVolumeClaim, data_volume_name(disk)
        yield DataVolume, data_volume_name(disk)


def _resources(domain: Domain) -> dict[str, str]:
    cores = domain.cpu.cores
    memory = _quantity(domain.memory.guest) or _quantity(domain.resources.requests.get("memory", ""))
    found = {"cpu": cores, "sockets": domain.cpu.sockets or (1 if cores else 0), "memory": memory}
    return {name: str(value) for name, value in found.items() if value}


def _quantity(text: str) -> str:
    try:
        return canonical(text)
    except ValueError:
        return ""


def _firmware(domain: Domain) -> Json:
    bootloader = domain.firmware.bootloader
    if "efi" in bootloader.raw:
        return {"bootloader": "uefi"} | ({"secureBoot": True} if bootloader.efi.secure_boot is True else {})
    return {"bootloader": "bios"} if "bios" in bootloader.raw else {}
