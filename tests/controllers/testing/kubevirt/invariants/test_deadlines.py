"""A controller that misses a wake-up is caught, and one that is held up is not."""

import pytest

from kvcontrollers.disruption_budget import DisruptionBudgetController
from kvtest.cluster.invariants import InvariantBroken

pytestmark = pytest.mark.kvtest_needs("fake-server", "own-controllers")


@pytest.fixture
def unprotected(cluster, make, monkeypatch):
    """A guest whose budget has just been deleted, which the controller does not notice."""
    monkeypatch.setattr(DisruptionBudgetController, "budget_deleted", lambda self, budget: None)
    cluster.start("kubevirt")
    vmi = cluster.wait_for(cluster.create(make.vmi(eviction_strategy="LiveMigrate")), condition="Ready")
    cluster.delete(cluster.list("pdb")[0])
    return vmi


def wake_after(cluster, vmi, seconds):
    cluster.clock.advance(seconds)
    cluster.patch(vmi, {"metadata": {"annotations": {"woken": "yes"}}})


def test_a_later_event_does_not_hide_a_missed_one(cluster, unprotected):
    with pytest.raises(InvariantBroken, match=r"budget-controller should give .* a budget, and has let 3 s pass"):
        wake_after(cluster, unprotected, 3)


def test_nothing_is_owed_at_rest(cluster, unprotected):
    cluster.settle()
    [check] = [each for each in cluster.backend.invariants.at_rest if "anything left to do" in each.name]

    with pytest.raises(InvariantBroken, match="budget-controller has yet to give"):
        cluster.backend.invariants.verify(check)


def test_time_does_not_count_while_it_is_paused(cluster, unprotected):
    with cluster.pause("budget-controller"):
        cluster.clock.advance(60)

    wake_after(cluster, unprotected, 1)

    assert cluster.wait_until(lambda: cluster.list("pdb"))


def test_time_does_not_count_while_its_call_is_on_its_way(cluster, unprotected):
    def time_passes():
        cluster.backend.loop.fire_timers(cluster.backend.clock.now() + 5)

    cluster.faults.before("create", "pdb", time_passes, by="budget-controller")

    wake_after(cluster, unprotected, 1)

    assert cluster.wait_until(lambda: cluster.list("pdb"))


def test_after_a_gap_in_a_watch_it_may_wait_for_its_expectations(cluster, unprotected):
    with cluster.faults.watch_gap("budget-controller", "pdb"):
        cluster.settle()

    wake_after(cluster, unprotected, 300)

    assert cluster.wait_until(lambda: cluster.list("pdb"))


def test_a_controller_may_believe_a_fault_that_says_an_object_has_gone(cluster, make):
    cluster.start("kubevirt")
    vmi = cluster.wait_for(cluster.create(make.vmi(eviction_strategy="LiveMigrate")), condition="Ready")
    cluster.faults.fail("delete", "pdb", code=404, by="budget-controller", times=None)

    cluster.kubevirt.change_eviction_strategy(vmi, "None")

    wake_after(cluster, vmi, 60)
    assert cluster.list("pdb")
