"""A migration that fails says why, and leaves alone what is not its to clean up."""

import pytest

from e2e.guests import running
from e2e.moves import (
    KEEP,
    force_out,
    forge_state,
    has_moved,
    migrate,
    state_of,
    stopped_in,
    targets,
    wound_up,
)

pytestmark = pytest.mark.kvtest_needs("own-controllers", "simulated-nodes", "deterministic-loop", "virtual-clock")

ABORTING = "migrationAbortRequested"
CAUSES = {
    "vmi does not exist": lambda cluster, vmi: force_out(cluster, vmi),
    "vmi shutdown": lambda cluster, vmi: cluster.kubevirt.shut_down_guest(vmi),
    "target pod shutdown": lambda cluster, vmi: cluster.kubernetes.crash(*targets(cluster)),
    "target pod was removed": lambda cluster, vmi: cluster.delete(*targets(cluster), grace_period=0),
    "state was cleared": lambda cluster, vmi: forge_state(cluster, vmi, None),
    "state was taken over": lambda cluster, vmi: forge_state(cluster, vmi, {"migrationUid": "another"}),
}


@pytest.mark.parametrize("cause", CAUSES)
def test_a_canceled_transfer_that_has_failed_anyway_gives_the_true_cause(cluster, make, vmi, cause):
    with stopped_in(cluster, make, vmi, "Running", finalizers=[KEEP]) as migration:
        with cluster.pause("migration-controller"):
            cluster.delete(migration)
            CAUSES[cause](cluster, vmi)
            cluster.settle()

        assert wound_up(cluster, migration).status.phase == "Failed"

    cluster.events.expect("Warning FailedMigration", on=migration, message=cause)
    cluster.events.expect_none("SuccessfulMigration")
    cluster.events.expect_none("FailedAbortMigration")
    assert not cluster.get(migration).status.condition(ABORTING)
    assert cluster.get(migration).metadata.finalizers == [KEEP]
    for left in cluster.list("vmi"):
        cluster.delete(left)


def test_a_migration_that_succeeds_warns_of_nothing(cluster, make, vmi):
    migration = wound_up(cluster, cluster.create(make.migration(vmi)))

    assert not migration.status.conditions
    cluster.events.expect_none("Warning")


def test_a_guest_that_has_ended_is_not_handed_off(cluster, make, kubevirt, vmi):
    with kubevirt.linger(vmi), cluster.pause("vmi-controller"):
        with stopped_in(cluster, make, vmi, "Scheduled") as migration:
            cluster.pause("migration-controller")
            kubevirt.shut_down_guest(vmi)
            cluster.wait_for(vmi, phase="Succeeded")
        cluster.resume("migration-controller")

        assert wound_up(cluster, migration).status.phase == "Failed"
    cluster.events.expect_none("SuccessfulHandOver")


def test_a_transfer_that_its_node_does_not_end_is_ended_for_it(cluster, make, kubevirt, vmi):
    with kubevirt.hold_handler(vmi, before="fail-transfer"), stopped_in(cluster, make, vmi, "Running") as migration:
        began = state_of(cluster, vmi).start_timestamp
        cluster.clock.advance(10)

        cluster.kubernetes.crash(kubevirt.target_pod(migration))

        state = wound_up(cluster, migration).status.migration_state
    assert (state.failed, state.completed, state.failure_reason) == (True, True, "Target pod is down")
    assert began == state.start_timestamp < state.end_timestamp


def test_a_failure_that_the_node_has_reported_is_left_as_it_is(cluster, make, vmi):
    with stopped_in(cluster, make, vmi, "Running") as migration:
        forge_state(cluster, vmi, {"failed": True})

        assert not wound_up(cluster, migration).status.migration_state.failure_reason


def test_a_completed_transfer_is_not_marked_failed_when_the_guest_then_ends(cluster, make, kubevirt, vmi):
    with stopped_in(cluster, make, vmi, "Running") as migration:
        cluster.pause("migration-controller")
    cluster.wait_for(vmi, lambda vmi: vmi.status.migration_state.completed)
    kubevirt.shut_down_guest(vmi)
    cluster.wait_for(vmi, phase="Succeeded")

    cluster.resume("migration-controller")

    assert not wound_up(cluster, migration).status.migration_state.failed


def test_the_target_of_a_failed_transfer_is_the_nodes_to_stop(cluster, make, kubevirt, vmi):
    with kubevirt.linger(vmi), kubevirt.fail_transfer(vmi):
        migration = wound_up(cluster, cluster.create(make.migration(vmi)))

        assert [(pod.status.phase, pod.deleting) for pod in targets(cluster)] == [("Running", False)]
    cluster.events.expect("Warning FailedMigration", on=migration, message="source node reported")
    cluster.events.expect_none("FailedMigration", on=vmi)


def test_a_target_that_holds_the_guest_is_spared_when_its_migration_fails(cluster, make, kubevirt, vmi):
    with kubevirt.hold_handler(vmi, before="complete"):
        migration = migrate(cluster, make, vmi, "Running")
        moved = has_moved(cluster, vmi)

        forge_state(cluster, vmi, None)

        assert wound_up(cluster, migration).status.phase == "Failed"
    assert running(cluster, vmi).status.node_name == moved.status.node_name
    cluster.events.expect_none("SuccessfulDelete", on=migration)


def test_a_target_that_vanishes_within_a_gap_in_the_watch_is_missed_at_once(cluster, make, vmi):
    with stopped_in(cluster, make, vmi, "Scheduling") as migration, cluster.pause("vmi-controller"):
        with cluster.faults.watch_gap("migration-controller", "Pod"):
            cluster.delete(*targets(cluster), grace_period=0)

        cluster.events.expect("Warning FailedMigration", on=migration, message="was removed")


def test_a_target_that_loses_its_label_is_missed_at_once(cluster, make, kubevirt, vmi):
    with stopped_in(cluster, make, vmi, "Scheduling") as migration:
        [target] = targets(cluster)

        cluster.patch(target, {"metadata": {"labels": {kubevirt.TARGET_PODS: None}}})

        cluster.events.expect("Warning FailedMigration", on=migration, message="was removed")
        cluster.delete(target)
