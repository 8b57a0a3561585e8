"""What virt-api adds to a VM: an instancetype and a preference that its disk suggests, and a storage class."""

from __future__ import annotations

from kvcontrollers.api.cdi import DataVolume
from kvcontrollers.api.instancetype import GROUP
from kvcontrollers.disks import Find, claim_name
from kvcontrollers.instancetypes.paths import fill, read
from kvcontrollers.instancetypes.references import INSTANCETYPE, PREFERENCE
from kvcontrollers.testing.kubevirt.admission.vm_needs import found_profile
from kvtest.api.core import PersistentVolumeClaim
from kvtest.api.errors import ApiError
from kvtest.api.kubevirt import VirtualMachine
from kvtest.api.objects import join_key


def apply_defaults(vm: VirtualMachine, find: Find) -> None:
    for reference in (INSTANCETYPE, PREFERENCE):
        matcher = reference.matcher(vm)
        if matcher.infer_from_volume and not (matcher.name or matcher.kind):
            _infer(vm, reference.field, find)
    if vm.spec.data_volume_templates:
        storage_class = read(found_profile(vm, find).preference, "volumes.preferredStorageClassName")
        for template in vm.spec.data_volume_templates:
            for field in template.spec.raw.keys() & {"pvc", "storage"}:
                fill(template.spec.raw, f"{field}.storageClassName", storage_class)


def _infer(vm: VirtualMachine, field: str, find: Find) -> None:
    matcher, label = vm.spec.raw[field], f"{GROUP}/default-{field}"
    volume = next((each for each in vm.spec.template.spec.volumes if each.name == matcher["inferFromVolume"]), None)
    if volume is None:
        raise ApiError(f"unable to find volume {matcher['inferFromVolume']} to infer defaults", code=400)
    claim = claim_name(volume)
    if labels := next((each for each in _labels_behind(vm, claim, find) if label in each), None) if claim else None:
        inferred = {"name": labels[label], "kind": labels.get(f"{label}-kind")}
        vm.spec.raw[field] = {name: value for name, value in inferred.items() if value}
    elif matcher.get("inferFromVolumeFailurePolicy") == "Ignore":
        del vm.spec.raw[field]
    elif claim:
        raise ApiError(f"unable to find required {label} label on the volume", code=400)
    else:
        raise ApiError(f"unable to infer defaults from volume {volume.name} as type is not supported", code=400)


def _labels_behind(vm: VirtualMachine, name: str, find: Find) -> list[dict[str, str]]:
    """Those of the disk's DataVolume, of the claim that it is cloned from, and of its own claim."""
    key = join_key(vm.namespace, name)
    templates = (DataVolume(each.raw) for each in vm.spec.data_volume_templates if each.metadata.name == name)
    volume = next(templates, None) or find(DataVolume, key) or DataVolume()
    source = volume.spec.source.pvc
    keys = [join_key(source.namespace or vm.namespace, source.name), key] if source.name else [key]
    claims = (find(PersistentVolumeClaim, each) for each in keys)
    return [volume.labels, *(claim.labels for claim in claims if claim)]
