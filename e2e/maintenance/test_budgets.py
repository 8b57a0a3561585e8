"""Budgets follow their guests at once, whatever others do to them and whatever the caches miss."""

import pytest

from e2e.moves import KEEP, force_out, set_finalizers, stopped_in, wound_up

pytestmark = pytest.mark.kvtest_needs("own-controllers", "simulated-nodes", "deterministic-loop", "virtual-clock")

CONTROLLER = "budget-controller"


@pytest.fixture
def budget(cluster, vmi):
    return cluster.wait_until(lambda: cluster.list("pdb"))[0]


def copy_of(budget, name):
    metadata = {"name": name, "ownerReferences": budget.raw["metadata"]["ownerReferences"]}
    return {"apiVersion": "policy/v1", "kind": budget.kind, "metadata": metadata, "spec": budget.raw["spec"]}


def replace(cluster, make, vmi):
    cluster.delete(vmi)
    cluster.wait_for(vmi, "gone")
    return cluster.create(make.vmi(name=vmi.name, eviction_strategy="LiveMigrate"))


def soon_there_are(cluster, *pods):
    """Budgets for so many pods each, not counting those that are being deleted."""

    def budgets():
        return sorted(each.spec.min_available for each in cluster.list("pdb") if not each.deleting)

    cluster.wait_until(lambda: budgets() == list(pods), timeout=30)


def test_a_younger_twin_is_deleted(cluster, budget):
    cluster.create(copy_of(budget, "twin"))

    soon_there_are(cluster, 1)
    assert cluster.list("pdb")[0].uid == budget.uid


def test_a_twin_stays_if_the_older_one_is_on_its_way_out(cluster, budget):
    cluster.delete(set_finalizers(cluster, budget, KEEP))
    cluster.settle()

    cluster.create(copy_of(budget, "twin"))

    cluster.events.expect_none("SuccessfulDelete")
    set_finalizers(cluster, budget)
    soon_there_are(cluster, 1)


def test_a_budget_that_is_taken_from_its_guest_is_replaced_and_left_alone(cluster, budget):
    cluster.patch(budget, {"metadata": {"ownerReferences": None}})

    soon_there_are(cluster, 1, 1)


def test_a_budget_that_is_slow_to_go_holds_up_nothing(cluster, make, vmi, budget):
    with stopped_in(cluster, make, vmi, "Running"):
        [slow] = [set_finalizers(cluster, each, KEEP) for each in cluster.list("pdb") if each.uid != budget.uid]
    soon_there_are(cluster, 1)

    cluster.delete(budget)

    soon_there_are(cluster, 1)
    set_finalizers(cluster, slow)


def test_a_twin_that_comes_back_within_a_gap_in_the_watch_is_deleted_again(cluster, budget):
    with cluster.pause(CONTROLLER):
        twin = cluster.create(copy_of(budget, "twin"))
        cluster.settle()
        with cluster.faults.watch_gap(CONTROLLER, "pdb"):
            cluster.resume(CONTROLLER)
            cluster.wait_for(twin, "gone")
            cluster.create(copy_of(budget, "twin"))

    soon_there_are(cluster, 1)


@pytest.mark.parametrize("how", ["ends", "vanishes"])
def test_a_migration_that_never_had_a_target_gives_up_its_budget(cluster, make, vmi, how):
    with stopped_in(cluster, make, vmi, "Pending", finalizers=[KEEP]) as migration:
        soon_there_are(cluster, 1, 2)

        with cluster.faults.watch_gap(CONTROLLER, "vmim"):
            cluster.delete(migration) if how == "ends" else force_out(cluster, migration)

        soon_there_are(cluster, 1)


def test_a_source_that_vanishes_frees_the_migrations_budget(cluster, make, kubevirt, vmi):
    source = kubevirt.launcher_pod(vmi)
    with kubevirt.linger(vmi):
        wound_up(cluster, cluster.create(make.migration(vmi)))
        with cluster.pause("vmi-controller"):
            with cluster.faults.watch_gap(CONTROLLER, "Pod"):
                cluster.delete(source, grace_period=0)

            soon_there_are(cluster, 1)


def test_a_migrations_budget_stays_for_a_target_that_the_cache_lacks(cluster, make, kubevirt, vmi):
    with cluster.kubernetes.keep_terminating(kubevirt.TARGET_PODS), cluster.faults.lag(CONTROLLER, "Pod"):
        migration = cluster.create(make.migration(vmi))
        cluster.wait_for(kubevirt.target_pod(migration), phase="Running")

        cluster.delete(migration)

        cluster.events.expect_none("SuccessfulDelete", on=vmi)
    soon_there_are(cluster, 1)


def test_a_migrations_budget_stays_for_a_migration_that_the_cache_lacks(cluster, make, vmi):
    earlier = wound_up(cluster, cluster.create(make.migration(vmi)))
    with stopped_in(cluster, make, vmi, "Running"):
        cluster.faults.restart(CONTROLLER, stale=earlier)

        with cluster.faults.lag(CONTROLLER, "vmim"):
            cluster.clock.advance(15)

        soon_there_are(cluster, 1, 2)


@pytest.mark.parametrize("change", ["unprotected", "gone", "replaced"])
def test_no_budget_is_made_for_a_guest_that_has_changed_unseen(cluster, make, kubevirt, change):
    cluster.pause(CONTROLLER)
    vmi = cluster.wait_for(cluster.create(make.vmi(eviction_strategy="LiveMigrate")), condition="Ready")
    cluster.settle()

    with cluster.faults.lag(CONTROLLER, "vmi"):
        kubevirt.change_eviction_strategy(vmi, "None") if change == "unprotected" else force_out(cluster, vmi)
        if change == "replaced":
            cluster.create(make.vmi(name=vmi.name, eviction_strategy="LiveMigrate"))
        cluster.resume(CONTROLLER)

        cluster.events.expect_none("SuccessfulCreate", message="PodDisruptionBudget")


def test_a_predecessors_budget_is_replaced_without_the_garbage_collector(cluster, make, vmi, budget):
    with cluster.pause("garbage-collector"):
        with cluster.pause(CONTROLLER):
            successor = replace(cluster, make, vmi)
            cluster.settle()

        cluster.wait_until(lambda: [each.controller.uid for each in cluster.list("pdb")] == [successor.uid], timeout=30)


def test_a_guests_own_budget_is_no_twin_of_its_predecessors(cluster, make, vmi, budget):
    with cluster.pause("garbage-collector"):
        with cluster.pause(CONTROLLER):
            successor = replace(cluster, make, vmi)
            own = copy_of(budget, "own")
            own["metadata"]["ownerReferences"] = [successor.as_owner()]
            cluster.create(own)
            cluster.settle()

        cluster.wait_for(budget, "gone")
        cluster.events.expect_none("SuccessfulDelete", message="PodDisruptionBudget own")


@pytest.mark.parametrize("verb", ["create", "delete"])
def test_a_call_that_is_refused_is_reported_and_tried_again(cluster, vmi, budget, verb):
    cluster.faults.fail(verb, "pdb", by=CONTROLLER, times=2)

    cluster.delete(budget) if verb == "create" else cluster.create(copy_of(budget, "twin"))

    soon_there_are(cluster, 1)
    cluster.events.expect(f"Warning Failed{verb.title()}", on=vmi)
