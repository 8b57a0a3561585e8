"""Somebody else writes between the controller's read and its write, and loses nothing by it."""

import pytest

from e2e.moves import KEEP, force_out, forge_state, migrate, set_finalizers, state_of, stopped_in, targets, wound_up
from kvtest.api.kubevirt import MIGRATION_FINALIZER

pytestmark = pytest.mark.kvtest_needs("own-controllers", "simulated-nodes", "deterministic-loop", "virtual-clock")


def just_before(cluster, verb, kind, action, skip=0):
    race = cluster.faults.before(verb, kind, action, by="migration-controller", skip=skip)
    return lambda: cluster.wait_until(lambda: race.fired)


def test_a_hand_off_keeps_a_label_that_has_just_been_added(cluster, make, vmi):
    just_before(cluster, "patch", "vmi", lambda: cluster.patch(vmi, {"metadata": {"labels": {"tier": "db"}}}))

    migrate(cluster, make, vmi, "Succeeded")

    assert cluster.get(vmi).labels["tier"] == "db"


@pytest.mark.parametrize("ending", ["abort", "failure"])
def test_a_state_that_has_just_been_taken_over_is_not_ended(cluster, make, kubevirt, vmi, ending):
    with kubevirt.hold_handler(vmi, before="fail-transfer"), stopped_in(cluster, make, vmi, "Running") as migration:
        raced = just_before(cluster, "patch", "vmi", lambda: forge_state(cluster, vmi, {"migrationUid": "another"}))

        cluster.delete(migration) if ending == "abort" else cluster.kubernetes.crash(*targets(cluster))

        raced()
        state = state_of(cluster, vmi)
        assert (state.abort_requested, state.failed) == (False, False)
        cluster.delete(vmi)


def test_a_finalizer_that_has_just_been_added_stays(cluster, make, vmi):
    with stopped_in(cluster, make, vmi, "Running") as migration:

        def hold_on():
            set_finalizers(cluster, migration, MIGRATION_FINALIZER, KEEP)

        just_before(cluster, "update", "vmim/", hold_on)

    assert wound_up(cluster, migration).metadata.finalizers == [KEEP]


@pytest.mark.parametrize("skip", [0, 1], ids=["its phase", "its state"])
def test_a_successor_of_the_same_name_inherits_no_status(cluster, make, vmi, skip):
    with stopped_in(cluster, make, vmi, "Running") as migration:

        def replace():
            force_out(cluster, migration)
            cluster.create(make.migration(vmi, name=migration.name))

        raced = just_before(cluster, "update", "vmim/status", replace, skip)

    raced()

    successor = wound_up(cluster, cluster.get("vmim", migration.name))
    assert successor.status.migration_state.source_node != vmi.status.node_name
    assert successor.status.phase == "Succeeded"


def test_a_successor_of_the_same_name_is_not_deleted_with_the_old_guest(cluster, make, vmi):
    def replace():
        cluster.delete(ended)
        cluster.create(make.migration(cluster.create(make.vmi(name=vmi.name)), name=ended.name))

    ended = wound_up(cluster, cluster.create(make.migration(vmi)))
    raced = just_before(cluster, "delete", "vmim", replace)

    cluster.delete(vmi)

    raced()
    cluster.wait_for("vmim", ended.name, phase="Succeeded")


def test_the_target_of_a_predecessor_is_not_taken_for_a_successors(cluster, make, vmi):
    with stopped_in(cluster, make, vmi, "Scheduling") as migration:
        [left] = targets(cluster)
        force_out(cluster, migration)

        successor = migrate(cluster, make, vmi, "Pending", name=migration.name)

        cluster.clock.advance(15)
        assert cluster.get(successor).status.phase == "Pending"
        cluster.delete(left)
    cluster.wait_for(successor, phase="Succeeded")
