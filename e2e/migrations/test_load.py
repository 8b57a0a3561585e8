"""With nothing to do the controllers leave the server in peace, and they do not repeat what they have done."""

from contextlib import contextmanager

import pytest

from e2e.guests import start
from e2e.moves import KEEP, migrate, refusing, set_finalizers, stopped_in, targets, touch, wound_up
from kvtest.api.kubevirt import Annotation

pytestmark = [
    pytest.mark.kvtest_needs("own-controllers", "simulated-nodes", "deterministic-loop", "virtual-clock"),
    pytest.mark.kvtest_explore(0),  # after a fault, a call is rightly made again
]

CONTROLLERS = ("migration-controller", "budget-controller", "evacuation-controller", "workload-updater")
IMPATIENT = {Annotation.PENDING_TIMEOUT: "10"}
OVER_QUOTA = "migrationRejectedByResourceQuota"


@contextmanager
def no_calls(cluster, verbs=("get", "list", "write"), kinds=("vmi", "vmim", "Pod", "pdb", "KubeVirt")):
    cluster.settle()
    traps = [cluster.faults.fail(verb, kind, by=by) for by in CONTROLLERS for verb in verbs for kind in kinds]
    yield
    cluster.clock.advance(40)
    assert [str(trap) for trap in traps if trap.fired] == []
    for trap in traps:
        trap.clear()


@pytest.mark.parametrize("strategy", ["None", "LiveMigrate"])
def test_a_resync_costs_no_call_during_a_transfer_or_after_it(cluster, make, kubevirt, strategy):
    [vmi] = start(cluster, make.vmi(eviction_strategy=strategy))
    with stopped_in(cluster, make, vmi, "Running") as migration, no_calls(cluster):
        cluster.faults.resync("migration-controller")

    with kubevirt.linger(vmi):
        wound_up(cluster, migration)
        with no_calls(cluster):
            cluster.faults.resync("migration-controller")


def test_a_migration_that_waits_for_a_slot_costs_no_call(cluster, make, kubevirt, vmi):
    kubevirt.configure(migrations_per_cluster=1)
    [other] = start(cluster, make.vmi())
    with stopped_in(cluster, make, vmi, "Running"):
        waiting = migrate(cluster, make, other, "Pending")

        with no_calls(cluster):
            touch(cluster, waiting)


def test_no_migration_starts_while_the_cache_lacks_the_last_target(cluster, make, vmi):
    [other] = start(cluster, make.vmi())
    with cluster.faults.lag("migration-controller", "Pod"):
        migrate(cluster, make, vmi, "Pending")

        with no_calls(cluster, kinds=["Pod"]):
            cluster.create(make.migration(other))


def test_a_late_target_is_deleted_once(cluster, make, kubevirt, vmi):
    with stopped_in(cluster, make, vmi, "Scheduling", annotations=IMPATIENT) as migration:
        target = set_finalizers(cluster, *targets(cluster), KEEP)
        with cluster.kubernetes.keep_terminating(target):
            cluster.settle()
            with cluster.faults.lag("migration-controller", "Pod"):
                cluster.wait_for(target, lambda pod: pod.deleting)
                with no_calls(cluster, ["delete"]):
                    touch(cluster, migration)

            with no_calls(cluster, ["delete"]):
                touch(cluster, migration)
        set_finalizers(cluster, target)


def test_an_old_launcher_that_is_on_its_way_out_is_not_deleted_again(cluster, make, kubevirt, vmi):
    source = set_finalizers(cluster, kubevirt.launcher_pod(vmi), KEEP)
    for number in range(5):
        wound_up(cluster, cluster.create(make.migration(vmi, name=f"move-{number}")))
    cluster.delete(source)

    with no_calls(cluster, ["delete"], ["Pod"]):
        migrate(cluster, make, vmi, "Succeeded", name="move-5")

    assert len(cluster.list("vmim")) == 5
    set_finalizers(cluster, source)


def test_a_budget_that_is_on_its_way_out_costs_no_call(cluster, make, kubevirt):
    [vmi] = start(cluster, make.vmi(eviction_strategy="LiveMigrate"))
    budget = set_finalizers(cluster, *cluster.list("pdb"), KEEP)
    kubevirt.change_eviction_strategy(vmi, "None")

    with no_calls(cluster):
        touch(cluster, budget)

    with no_calls(cluster):
        set_finalizers(cluster, budget)


def test_a_mark_for_a_node_that_the_guest_has_left_costs_no_call(cluster, make):
    [vmi] = start(cluster, make.vmi(eviction_strategy="LiveMigrate"))

    with no_calls(cluster):
        cluster.patch(vmi, {"status": {"evacuationNodeName": "elsewhere"}})

    cluster.patch(vmi, {"status": {"evacuationNodeName": None}})


def test_a_target_that_is_refused_is_asked_for_less_and_less_often(cluster, make, vmi):
    with refusing(cluster, "create", "Pod") as refusal:
        migration = migrate(cluster, make, vmi, "Pending")

        cluster.clock.advance(minutes=5)

        assert refusal.fired < 25
        assert not cluster.get(migration).status.condition(OVER_QUOTA)


def test_a_migration_over_quota_says_so_once_and_notices_room_within_seconds(cluster, make, vmi):
    one = {"pods": "1"}
    quota = cluster.create(
        {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "tight"}, "spec": {"hard": one}}
    )
    cluster.patch(quota, {"status": {"hard": one, "used": one}}, subresource="status")
    migration = cluster.wait_for(cluster.create(make.migration(vmi)), condition=OVER_QUOTA)
    with no_calls(cluster, ["write"], ["vmim"]):
        cluster.clock.advance(60)

    cluster.delete(quota)

    cluster.wait_until(lambda: targets(cluster), timeout=6)
    cluster.wait_for(migration, phase="Succeeded")
