"""`make.vmi()`, `make.vm()` and the rest: valid for KubeVirt's real CRDs and webhooks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kvcontrollers.api.cdi import DataVolume
from kvcontrollers.api.instancetype import (
    VirtualMachineClusterInstancetype,
    VirtualMachineClusterPreference,
    VirtualMachineInstancetype,
    VirtualMachinePreference,
)
from kvtest.api.kubevirt import Migration, VirtualMachine, Vmi, VmiSpec
from kvtest.api.objects import Object
from kvtest.api.views import Untyped

if TYPE_CHECKING:
    from kvtest import Make

GUEST_IMAGE = "quay.io/kubevirt/cirros-container-disk-demo:v1.9.0"


def vmi(
    make: Make,
    *,
    memory: str = "128Mi",
    cores: int = 0,
    migratable: bool = True,
    eviction_strategy: str = "",
    node_selector: dict[str, str] | None = None,
    grace_period: int | None = 0,
    image: str = GUEST_IMAGE,
    disks: Sequence[Object | str] = (),
) -> Vmi:
    """The smallest guest that boots. With `migratable=False` its interface is a bridge, which ties it to its node.

    `disks` come after the one that it boots from. Each is a DataVolume, a claim, or a claim's name.
    """
    devices = {
        "disks": [{"name": "disk0", "disk": {"bus": "virtio"}}],
        "interfaces": [{"name": "default", "masquerade" if migratable else "bridge": {}}],
    }
    made = Vmi(
        spec={
            "domain": {"memory": {"guest": memory}, "devices": devices},
            "networks": [{"name": "default", "pod": {}}],
            "volumes": [{"name": "disk0", "containerDisk": {"image": image}}],
        }
    )
    made.spec.domain.cpu.cores = cores
    made.spec.eviction_strategy = eviction_strategy
    made.spec.node_selector = node_selector or {}
    made.spec.termination_grace_period_seconds = grace_period
    for disk in disks:
        _attach(made.spec, disk)
    return made


def _attach(spec: VmiSpec, disk: Object | str) -> None:
    name, claim = f"disk{len(spec.volumes)}", disk if isinstance(disk, str) else disk.name
    source = (
        {"dataVolume": {"name": claim}}
        if isinstance(disk, DataVolume)
        else {"persistentVolumeClaim": {"claimName": claim}}
    )
    spec.volumes.append(Untyped({"name": name, **source}))
    spec.domain.devices.disks.append(Untyped({"name": name, "disk": {"bus": "virtio"}}))


def vm(
    make: Make,
    template: Vmi | None = None,
    *,
    run_strategy: str = "Always",
    instancetype: Object | None = None,
    preference: Object | None = None,
    data_volumes: Sequence[DataVolume] = (),
) -> VirtualMachine:
    """Its guests have the spec, labels and annotations of `template`, which by default is `make.vmi()`.

    An instancetype takes the place of the template's memory. Each of `data_volumes` becomes a template, and a disk.
    """
    template = vmi(make) if template is None else template
    made = VirtualMachine(spec={"template": {"spec": template.spec}})
    made.spec.run_strategy = run_strategy
    inherited = {"labels": template.labels, "annotations": template.annotations}
    made.spec.template.metadata = {name: value for name, value in inherited.items() if value}
    for field, named in (("instancetype", instancetype), ("preference", preference)):
        if named:
            made.spec.raw[field] = {"kind": named.kind, "name": named.name}
    if instancetype:
        made.spec.template.spec.domain.raw.pop("memory", None)
    for volume in data_volumes:
        made.spec.data_volume_templates.append(Untyped(metadata=volume.metadata, spec=volume.spec))
        _attach(made.spec.template.spec, volume)
    return made


def instancetype(
    make: Make, *, cpus: int = 1, memory: str = "128Mi", cluster_wide: bool = False
) -> VirtualMachineInstancetype | VirtualMachineClusterInstancetype:
    view = VirtualMachineClusterInstancetype if cluster_wide else VirtualMachineInstancetype
    return view(spec={"cpu": {"guest": cpus}, "memory": {"guest": memory}})


def preference(make: Make, *, cluster_wide: bool = False) -> VirtualMachinePreference | VirtualMachineClusterPreference:
    """It prefers nothing, until `spec=` says what."""
    return (VirtualMachineClusterPreference if cluster_wide else VirtualMachinePreference)(spec={})


def migration(make: Make, vmi: Vmi | str) -> Migration:
    """A migration of a VMI, given as an object or by name."""
    if isinstance(vmi, str):
        return Migration(spec={"vmiName": vmi})
    made = Migration(spec={"vmiName": vmi.name})
    made.metadata.namespace = vmi.namespace
    return made
