"""What deleting a migration does depends on how far it has got."""

from contextlib import ExitStack

import pytest

from e2e.guests import start
from e2e.moves import KEEP, force_out, has_moved, migrate, state_of, stopped_in, targets, touch, wound_up

pytestmark = pytest.mark.kvtest_needs("own-controllers", "simulated-nodes", "deterministic-loop", "virtual-clock")

ABORTING = "migrationAbortRequested"


def test_before_the_hand_off_it_fails_as_canceled(cluster, make, vmi):
    with stopped_in(cluster, make, vmi, "Scheduling", finalizers=[KEEP]) as migration:
        cluster.delete(migration)

        assert wound_up(cluster, migration).status.is_true(ABORTING)
    cluster.events.expect("Warning FailedMigration", on=migration, message="canceled")


def test_a_hand_off_counts_even_if_the_phase_does_not_show_it_yet(cluster, make, kubevirt, vmi):
    with kubevirt.hold_transfer(vmi):
        with stopped_in(cluster, make, vmi, "Scheduled", finalizers=[KEEP]) as migration:
            silence = cluster.faults.fail("update", "vmim/status", times=None)
        cluster.wait_until(lambda: state_of(cluster, vmi))

        cluster.delete(migration)
        silence.clear()

        assert wound_up(cluster, migration).status.migration_state.abort_status == "Succeeded"


def test_the_source_is_asked_to_abort_only_once_it_has_begun(cluster, make, kubevirt, vmi):
    with stopped_in(cluster, make, vmi, "PreparingTarget") as migration:
        cluster.delete(migration)
        asked = cluster.wait_for(migration, condition=ABORTING).status.condition(ABORTING)

        cluster.clock.advance(10)
        touch(cluster, migration)
        cluster.settle()

        assert not state_of(cluster, vmi).abort_requested
        assert cluster.get(migration).status.condition(ABORTING) == asked
    cluster.wait_for(migration, "gone")


def test_a_transfer_that_is_over_is_not_aborted(cluster, make, kubevirt, vmi):
    with kubevirt.hold_handler(vmi, before="complete"):
        migration = migrate(cluster, make, vmi, "Running")
        has_moved(cluster, vmi)

        cluster.delete(migration)

        cluster.wait_for(migration, condition=ABORTING)
    cluster.wait_for(migration, "gone")
    cluster.events.expect_none("SuccessfulAbortMigration")


def test_a_target_that_the_cache_has_yet_to_show_is_removed(cluster, make, vmi):
    with cluster.faults.lag("migration-controller", "Pod"):
        migration = cluster.create(make.migration(vmi))
        cluster.wait_until(lambda: targets(cluster))

        cluster.delete(migration)

        cluster.wait_until(lambda: not targets(cluster))
    cluster.wait_for(migration, "gone")


def test_a_migration_whose_guest_has_gone_waits_for_no_cache(cluster, make, vmi):
    with cluster.faults.lag("migration-controller", "Pod"):
        migration = cluster.create(make.migration(vmi))
        cluster.wait_until(lambda: targets(cluster))

        force_out(cluster, vmi)

        cluster.wait_for(migration, "gone", timeout=60)


def test_a_migration_that_is_forced_out_holds_up_no_other(cluster, make, vmi):
    [other] = start(cluster, make.vmi())
    with cluster.faults.lag("migration-controller", "Pod"):
        migration = cluster.create(make.migration(vmi))
        cluster.wait_until(lambda: targets(cluster))
        with cluster.faults.watch_gap("migration-controller", "vmim"):
            force_out(cluster, migration)
        cluster.settle()

    following = cluster.create(make.migration(other))

    cluster.events.expect("Normal SuccessfulCreate", on=following)
    cluster.delete(vmi)


def test_a_migration_that_is_forced_out_unseen_gets_no_target(cluster, make, vmi):
    with stopped_in(cluster, make, vmi, "Pending") as migration:
        cluster.pause("migration-controller")

    with cluster.faults.lag("migration-controller", "vmim"):
        force_out(cluster, migration)
        cluster.resume("migration-controller")
        cluster.clock.advance(15)

    assert targets(cluster) == []


def test_a_migration_whose_cancellation_has_yet_to_reach_the_cache_is_not_handed_off(cluster, make, vmi):
    with ExitStack() as lag:
        with stopped_in(cluster, make, vmi, "Scheduled") as migration:
            cluster.settle()
            lag.enter_context(cluster.faults.lag("migration-controller", "vmim"))
            cluster.delete(migration)
        cluster.clock.advance(5)

    cluster.wait_for(migration, "gone")
    assert not state_of(cluster, vmi)
