"""`make.vmi()`, `make.vm()` and `make.migration(vmi)`: valid for KubeVirt's real CRDs and webhooks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kvtest.api.kubevirt import Migration, VirtualMachine, Vmi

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
) -> Vmi:
    """The smallest guest that boots. With `migratable=False` its interface is a bridge, which ties it to its node."""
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
    return made


def vm(make: Make, template: Vmi | None = None, *, run_strategy: str = "Always") -> VirtualMachine:
    """Its guests have the spec, labels and annotations of `template`, which by default is `make.vmi()`."""
    template = vmi(make) if template is None else template
    made = VirtualMachine(spec={"template": {"spec": template.spec}})
    made.spec.run_strategy = run_strategy
    inherited = {"labels": template.labels, "annotations": template.annotations}
    made.spec.template.metadata = {name: value for name, value in inherited.items() if value}
    return made


def migration(make: Make, vmi: Vmi | str) -> Migration:
    """A migration of a VMI, given as an object or by name."""
    if isinstance(vmi, str):
        return Migration(spec={"vmiName": vmi})
    made = Migration(spec={"vmiName": vmi.name})
    made.metadata.namespace = vmi.namespace
    return made
