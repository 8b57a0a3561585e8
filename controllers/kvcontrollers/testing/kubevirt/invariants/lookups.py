"""Look-ups for invariants. They go by label, and so cost what one VMI's objects cost."""

from __future__ import annotations

from kvcontrollers import launchers
from kvtest import World
from kvtest.api.core import Pod
from kvtest.api.kubevirt import Annotation, Label, Migration, Vmi
from kvtest.api.objects import Object


def vmi_name(obj: Object) -> str:
    """The VMI that a VMI, a migration or a pod is about; empty for a pod that is no launcher."""
    if isinstance(obj, Pod):
        return obj.annotations.get(Annotation.DOMAIN, "")
    return obj.spec.vmi_name if isinstance(obj, Migration) else obj.name


def own_pods(world: World, vmi: Vmi) -> list[Pod]:
    labelled = world.list(Pod, vmi.namespace, labels=f"{Label.CREATED_BY}={vmi.uid}")
    return [pod for pod in labelled if pod.controller.uid == vmi.uid]


def migrations_of(world: World, namespace: str, name: str) -> list[Migration]:
    return world.list(Migration, namespace, labels=f"{Label.VMI_NAME}={launchers.label_id(name)}")
