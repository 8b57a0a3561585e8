"""Why a guest may rightly not have started, however long it is given."""

from __future__ import annotations

from kvcontrollers.api import instancetype
from kvcontrollers.api.cdi import DataVolume
from kvcontrollers.testing.kubevirt.admission.vmi_checks import spec_problems
from kvtest import World
from kvtest.api.core import PersistentVolumeClaim
from kvtest.api.kubevirt import VirtualMachine, Vmi
from kvtest.api.objects import Object
from kvtest.api.views import Untyped
from kvtest.api.workloads import ControllerRevision


def lacks_a_disk(world: World, vmi: Vmi) -> bool:
    """One of its claims is missing or unbound, or has yet to get its data."""
    for volume in vmi.spec.volumes:
        named = volume.persistent_volume_claim or volume.ephemeral.persistent_volume_claim
        if name := named.claim_name or volume.data_volume.name:
            claim = world.find(PersistentVolumeClaim, vmi.namespace, name)
            if claim is None or claim.status.phase != "Bound":
                return True
            source = world.find(DataVolume, vmi.namespace, name)
            if claim.controller.kind == "DataVolume" and not (source and source.status.phase == "Succeeded"):
                return True
    return False


def can_start(world: World, vm: VirtualMachine) -> bool:
    spec, template = Untyped(vm.spec.raw), vm.spec.template.spec.copy()
    if spec.instancetype:
        template.domain.memory.guest = "1"
    return (
        not any(spec_problems(template))
        and all(_is_there(world, vm, field) for field in ("instancetype", "preference") if spec.raw.get(field))
        and all(_is_ready(world, vm, each.metadata.name) for each in vm.spec.data_volume_templates)
        and "conflicts with" not in vm.status.condition("Failure").message
    )


def _is_there(world: World, vm: VirtualMachine, field: str) -> bool:
    matcher = Untyped(vm.spec.raw[field])
    if matcher.revision_name:
        return world.find(ControllerRevision, vm.namespace, matcher.revision_name) is not None
    wanted = (matcher.kind or f"virtualmachinecluster{field}").lower().removesuffix("s")
    view: type[Object] | None = next((each for each in instancetype.KINDS if each.__name__.lower() == wanted), None)
    if view is None or not matcher.name:
        return False
    return world.find(view, vm.namespace if view.KIND.namespaced else "", matcher.name) is not None


def _is_ready(world: World, vm: VirtualMachine, name: str) -> bool:
    """A missing DataVolume is no excuse, unless the VM says that it cannot be made."""
    if (volume := world.find(DataVolume, vm.namespace, name)) is None:
        return not vm.status.is_true("Failure")
    return not volume.deleting and volume.status.phase in ("Succeeded", "WaitForFirstConsumer")
