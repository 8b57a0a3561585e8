"""Every invariant of the bundle, and the objects that are excused from coming to rest."""

from __future__ import annotations

from collections.abc import Mapping

from kvcontrollers.testing.kubevirt.invariants.at_rest import RestRules
from kvcontrollers.testing.kubevirt.invariants.deadlines import Deadlines
from kvcontrollers.testing.kubevirt.invariants.directory import KINDS, Directory
from kvcontrollers.testing.kubevirt.invariants.grounds import maintenance, migrations, vmis, vms
from kvcontrollers.testing.kubevirt.invariants.grounds.decisions import Judge
from kvcontrollers.testing.kubevirt.invariants.grounds.events import event_invariants
from kvcontrollers.testing.kubevirt.invariants.guests import WriteRules
from kvcontrollers.testing.kubevirt.invariants.lookups import vmi_name
from kvcontrollers.testing.kubevirt.invariants.maintenance import BatchRule, MaintenanceRestRules
from kvcontrollers.testing.kubevirt.invariants.syncs import Syncs
from kvcontrollers.testing.kubevirt.virt_handler.effects import Hold, Lingering
from kvcontrollers.testing.kubevirt.virt_operator import VirtOperator
from kvtest import Cluster, Invariant, World
from kvtest.fakes.actors.node.effects import NoContainerStatuses, Pending, StaleRunning, Terminating
from kvtest.runtime import Object

_HOLDS: Mapping[str, tuple[type, ...]] = {
    "VirtualMachineInstance": (Hold, Lingering),
    "Pod": (NoContainerStatuses, Pending, StaleRunning, Terminating),
}
"""The fates that keep an object of each kind from coming to rest."""


def kubevirt_invariants(
    cluster: Cluster, operator: VirtOperator, syncs: Syncs, components: set[str], *, refusals: bool
) -> list[Invariant]:
    """`components` names the actors that are part of KubeVirt. `refusals` says whether admission makes any."""
    directory, fates, now = Directory(), cluster.kubernetes.machines.fates, cluster.backend.calendar.now
    rules = WriteRules(components, syncs)

    def keep_records(world: World) -> None:
        directory.note(world)
        syncs.note(world)

    def is_excused(obj: Object) -> bool:
        is_forged = (obj.namespace, vmi_name(obj)) in rules.forged
        return is_forged or any(fates.find(effect, obj) for effect in _HOLDS.get(obj.kind, ()))

    def image() -> str:
        return operator.settings.launcher_image

    are_ours = operator.runs_our_controllers
    gauge = (lambda: operator.outdated_gauge) if are_ours else None
    of_any_controllers = [
        Invariant("the invariants' records are up to date", keep_records, KINDS),
        *rules.invariants(guards_evictions=refusals),
        BatchRule(cluster.backend.clock.now, syncs).invariant(),
        *RestRules(directory, image, is_excused).invariants(),
        *MaintenanceRestRules(directory, image, gauge, is_excused, has_budgets=are_ours).invariants(),
    ]
    if not are_ours:
        return of_any_controllers
    judge = Judge(syncs, directory, rules.tampered, now, image)
    return [
        *of_any_controllers,
        *map(judge.invariant, [*vmis.RULES, *migrations.RULES, *maintenance.RULES, *vms.RULES]),
        *event_invariants(judge),
        *Deadlines(cluster.backend, syncs, directory, rules.tampered, lambda: operator.settings).invariants(),
    ]
