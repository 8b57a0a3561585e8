"""The PodDisruptionBudgets of guests that must be migrated rather than evicted."""

import pytest

from e2e.guests import start
from kvtest.api.kubevirt import Label


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    kubevirt = cluster.start("kubevirt")
    kubevirt.need_version_before("1.6", "later releases make no disruption budgets")
    return kubevirt


@pytest.fixture
def vmi(cluster, make):
    [vmi] = start(cluster, make.vmi(eviction_strategy="LiveMigrate"))
    budgets_become(cluster, (vmi, 1))
    return vmi


def budgets_become(cluster, *wanted):
    """Waits for exactly these budgets, each given as the guest that it covers and the pods that it asks for."""

    def budgets():
        found = cluster.list("PodDisruptionBudget")
        return sorted((each.spec.selector["matchLabels"][Label.CREATED_BY], each.spec.min_available) for each in found)

    cluster.wait_until(lambda: budgets() == sorted((vmi.uid, pods) for vmi, pods in wanted))


def test_only_a_guest_that_must_be_migrated_has_a_budget(cluster, make, vmi):
    start(cluster, make.vmi())

    budgets_become(cluster, (vmi, 1))
    [budget] = cluster.list("PodDisruptionBudget")
    assert budget.controller.uid == vmi.uid
    assert cluster.wait_for(budget, {"status": {"currentHealthy": 1}}).status.disruptions_allowed == 0


@pytest.mark.kvtest_needs("own-controllers", "simulated-nodes")
def test_a_migration_has_a_budget_for_both_pods_while_there_are_two(cluster, make, kubevirt, vmi):
    with kubevirt.linger(vmi):
        migration = cluster.wait_for(cluster.create(make.migration(vmi)), phase="Succeeded")

        budgets_become(cluster, (vmi, 1), (vmi, 2))
    budgets_become(cluster, (vmi, 1))
    assert cluster.get(migration).status.migration_state.target_node == cluster.get(vmi).status.node_name


@pytest.mark.kvtest_needs("own-controllers")
@pytest.mark.parametrize("hindrance", ["keep_unschedulable", "keep_pending"])
def test_a_canceled_migration_takes_its_budget_with_it(cluster, make, kubevirt, vmi, hindrance):
    with getattr(cluster.kubernetes, hindrance)(kubevirt.TARGET_PODS):
        migration = cluster.wait_for(cluster.create(make.migration(vmi)), phase="Scheduling")
        budgets_become(cluster, (vmi, 1), (vmi, 2))

        cluster.delete(migration)

        budgets_become(cluster, (vmi, 1))


@pytest.mark.kvtest_needs("own-controllers")
def test_the_budget_follows_a_change_of_strategy(cluster, kubevirt, vmi):
    kubevirt.change_eviction_strategy(vmi, "None")
    budgets_become(cluster)

    kubevirt.change_eviction_strategy(vmi, "LiveMigrate")
    budgets_become(cluster, (vmi, 1))


def test_a_guest_that_is_recreated_under_its_name_gets_a_budget_of_its_own(cluster, make, vmi):
    cluster.delete(vmi)
    cluster.wait_for(vmi, "gone")

    successor = cluster.create(make.vmi(name=vmi.name, eviction_strategy="LiveMigrate"))

    budgets_become(cluster, (successor, 1))


def test_a_budget_that_is_deleted_comes_back(cluster, vmi):
    [budget] = cluster.list("PodDisruptionBudget")

    cluster.delete(budget)

    cluster.wait_for(budget, "gone")
    budgets_become(cluster, (vmi, 1))


@pytest.mark.kvtest_needs("simulated-nodes")
def test_a_guest_that_has_ended_has_no_budget(cluster, kubevirt, vmi):
    kubevirt.crash_guest(vmi)

    cluster.wait_for(vmi, phase="Failed")
    budgets_become(cluster)


@pytest.mark.kvtest_explore(10, also=["recreate"])
def test_whichever_guest_has_the_name_has_a_budget(cluster, make):
    name = cluster.create(make.vmi(eviction_strategy="LiveMigrate")).name

    cluster.wait_for("VirtualMachineInstance", name, phase="Running")
    cluster.wait_until(
        lambda: [each.controller.uid for each in cluster.list("pdb")] == [each.uid for each in cluster.list("vmi")]
    )
