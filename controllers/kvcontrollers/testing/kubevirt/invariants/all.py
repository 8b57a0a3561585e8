"""Every invariant of the bundle, and the objects that are excused from coming to rest."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from kvcontrollers.testing.kubevirt.invariants.at_rest import RestRules
from kvcontrollers.testing.kubevirt.invariants.guests import WriteRules
from kvcontrollers.testing.kubevirt.invariants.lookups import vmi_name
from kvcontrollers.testing.kubevirt.invariants.maintenance import BatchRule, MaintenanceRestRules
from kvcontrollers.testing.kubevirt.virt_handler.effects import Hold, Lingering
from kvcontrollers.testing.kubevirt.virt_operator import VirtOperator
from kvtest import Invariant
from kvtest.fakes.actors.fates import Fates
from kvtest.fakes.actors.node.effects import NoContainerStatuses, Pending, StaleRunning, Terminating
from kvtest.runtime import Object

_HOLDS: Mapping[str, tuple[type, ...]] = {
    "VirtualMachineInstance": (Hold, Lingering),
    "Pod": (NoContainerStatuses, Pending, StaleRunning, Terminating),
}
"""The fates that keep an object of each kind from coming to rest."""


def kubevirt_invariants(
    operator: VirtOperator, batches: BatchRule, now: Callable[[], float], fates: Fates, components: set[str]
) -> list[Invariant]:
    """`components` names the actors that are part of KubeVirt."""
    rules = WriteRules(components)

    def is_excused(obj: Object) -> bool:
        is_forged = (obj.namespace, vmi_name(obj)) in rules.forged
        return is_forged or any(fates.find(effect, obj) for effect in _HOLDS.get(obj.kind, ()))

    def image() -> str:
        return operator.settings.launcher_image

    return [
        *rules.invariants(),
        batches.invariant(),
        *RestRules(image, is_excused).invariants(),
        *MaintenanceRestRules(image, lambda: operator.outdated_gauge, now, is_excused).invariants(),
    ]
