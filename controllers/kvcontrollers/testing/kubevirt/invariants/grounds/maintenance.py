"""When the budget controller, the evacuation controller and the workload updater may write."""

from __future__ import annotations

from kvcontrollers.configuration import ClusterConfiguration
from kvcontrollers.testing.kubevirt.invariants.directory import installation
from kvcontrollers.testing.kubevirt.invariants.grounds.decisions import Decision, Rule
from kvcontrollers.testing.kubevirt.invariants.syncs import BUDGETS, EVACUATIONS, UPDATER
from kvcontrollers.testing.kubevirt.invariants.terms import is_for_migration, is_update
from kvtest.api.core import Pod, PodDisruptionBudget
from kvtest.api.kubevirt import Annotation, KubeVirt, Migration, Vmi


def _budget_is_wanted(decision: Decision) -> None:
    budget, guest = decision.new, decision.guest
    if decision.could_ask:
        assert guest.needs_budget, f"{decision.key} needs no budget"
        assert budget.controller.uid == guest.vmi.uid, f"{budget} is for an earlier VMI"
    for other in guest.budgets:
        is_known = decision.knew(PodDisruptionBudget) or decision.sync.remembers(other)
        assert is_for_migration(other) or not is_known, f"{decision.key} has {other} already"


def _budget_is_unwanted(decision: Decision) -> None:
    budget, guest = decision.old, decision.guest
    if not decision.could_ask or not guest.needs(budget):
        return
    # The cache may still show an older twin, of which this one would be the duplicate.
    may_be_a_twin = not is_for_migration(budget) and not decision.knew(PodDisruptionBudget)
    assert may_be_a_twin, f"{guest.vmi} still needs {budget}"


def _evacuation_is_wanted(decision: Decision) -> None:
    guest, node = decision.guest, decision.new.annotations.get(Annotation.EVACUATION)
    if decision.could_ask:
        assert node == guest.vmi.status.evacuation_node_name, f"{decision.key} is not marked to leave {node}"
    if decision.knew(Vmi):
        assert guest.must_be_evacuated, f"{guest.vmi} cannot or need not be migrated"
    if decision.knew(Vmi, Pod, Migration):
        assert guest.is_between_moves, f"{guest.vmi} has not finished its last move"


def _check_update_is_due(decision: Decision, method: str) -> None:
    if not decision.knew(Vmi, Migration, KubeVirt):
        return
    guest, kubevirt = decision.guest, installation(decision.world)
    assert kubevirt or len(decision.world.list(KubeVirt)) > 1, "KubeVirt is still being rolled out"
    assert guest.update_need(decision.image) == "move", f"{decision.key} needs no move now"
    if kubevirt:
        due = guest.update_method(kubevirt.spec.workload_update_strategy.workload_update_methods)
        assert due == method, f"the method for {guest.vmi} is {due or 'none'}, not {method}"


def _update_is_wanted(decision: Decision) -> None:
    guest = decision.guest
    if decision.could_ask:
        asks = guest.is_outdated(decision.image) or guest.awaits_hot_plug
        assert guest.is_serving, f"{decision.key} is not running"
        assert asks or Annotation.ABORT_CHANGE in guest.vmi.annotations, f"{guest.vmi} is up to date"
    _check_update_is_due(decision, "LiveMigrate")
    if decision.sync.knew_everything and (kubevirt := installation(decision.world)):
        free = ClusterConfiguration.of([kubevirt]).migrations_per_cluster - len(decision.directory.under_way)
        assert decision.sync.creates <= free, f"{decision.sync.creates} were asked for at once, with room for {free}"


def _eviction_is_wanted(decision: Decision) -> None:
    _check_update_is_due(decision, "Evict")
    if decision.knew(Vmi, Pod):
        assert decision.old == decision.guest.home, f"{decision.key} does not run in {decision.old}"


def _abort_is_wanted(decision: Decision) -> None:
    migration = decision.old
    assert is_update(migration), f"{migration} is somebody else's"
    if decision.knew(Vmi, Migration):
        assert not migration.final, f"{migration} has ended"
        assert decision.guest.update_need(decision.image) == "abort", f"{decision.key} still wants {migration}"


RULES = [
    Rule("a budget is made only where one is missing", BUDGETS, "creates", PodDisruptionBudget, _budget_is_wanted),
    Rule("a budget stays while it is needed", BUDGETS, "deletes", PodDisruptionBudget, _budget_is_unwanted),
    Rule("only a marked guest is evacuated", EVACUATIONS, "creates", Migration, _evacuation_is_wanted),
    Rule("the updater migrates only guests that need it", UPDATER, "creates", Migration, _update_is_wanted),
    Rule("the updater evicts only guests that need it", UPDATER, "deletes", Pod, _eviction_is_wanted),
    Rule("the updater aborts only a move that is not wanted", UPDATER, "deletes", Migration, _abort_is_wanted),
]
