"""When a migration gets its target, and how long the target may take."""

import pytest

from e2e.guests import outcomes, start
from e2e.moves import KEEP, forge_state, migrate, refusing, start_on, stopped_in, targets, touch, wound_up
from kvtest.api.kubevirt import Annotation, Label

pytestmark = pytest.mark.kvtest_needs("own-controllers", "simulated-nodes", "deterministic-loop", "virtual-clock")

ASKED_BY = {"user": {}, "drain": {Annotation.EVACUATION: "node"}, "update": {Annotation.WORKLOAD_UPDATE: ""}}
IMPATIENT = {Annotation.PENDING_TIMEOUT: "10"}


def test_a_migration_waits_for_its_guest_to_run(cluster, make, kubevirt):
    with kubevirt.hold_handler(before="start-guest"):
        vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Scheduled")
        migration = migrate(cluster, make, vmi, "Pending")

        cluster.clock.advance(15)
        assert targets(cluster) == []
    cluster.wait_for(migration, phase="Succeeded")


def test_a_migration_is_taken_up_as_soon_as_the_cache_shows_its_guest(cluster, make):
    with cluster.pause("vmi-controller"):
        with cluster.faults.lag("migration-controller", "vmi"):
            migration = cluster.create(make.migration(cluster.create(make.vmi())))
            cluster.clock.advance(100)

        cluster.wait_for(migration, phase="Pending", timeout=10)


@pytest.mark.parametrize(
    ("history", "asker", "backs_off"),
    [
        (["drain fails"], "update", True),
        (["update fails"], "drain", True),
        (["drain fails"], "user", False),
        (["user fails"], "drain", False),
        (["drain fails", "user succeeds"], "drain", True),
        (["drain is-canceled"], "drain", False),
    ],
    ids=lambda value: ", ".join(value) if isinstance(value, list) else None,
)
def test_only_failures_of_automatic_migrations_delay_the_next(cluster, make, kubevirt, vmi, history, asker, backs_off):
    cluster.pause("workload-updater")  # it would abort an update that nothing calls for
    for number, (who, outcome) in enumerate(map(str.split, history)):
        kubevirt.fail_transfer(vmi, times=1) if outcome != "succeeds" else None
        earlier = make.migration(vmi, name=f"move-{number}", annotations=ASKED_BY[who], finalizers=[KEEP])
        earlier = wound_up(cluster, cluster.create(earlier))
        if outcome == "is-canceled":
            cluster.delete(earlier)

    migration = migrate(cluster, make, vmi, "Succeeded", name="move-last", annotations=ASKED_BY[asker])

    (cluster.events.expect if backs_off else cluster.events.expect_none)("Warning MigrationBackoff", on=vmi)
    assert migration.status.phases[0] == "Pending"
    cluster.resume("workload-updater")


def test_guests_on_different_nodes_do_not_share_a_nodes_limit(cluster, make, kubevirt, vmi):
    kubevirt.configure(migrations_per_node=1)
    elsewhere = next(node for node in cluster.kubernetes.nodes if node != vmi.status.node_name)
    other = start_on(cluster, elsewhere, make.vmi())

    with stopped_in(cluster, make, vmi, "Running"):
        migrate(cluster, make, other, "Succeeded")


def test_a_limit_holds_before_the_cache_shows_it(cluster, make, kubevirt, vmi):
    [other] = start(cluster, make.vmi())
    with stopped_in(cluster, make, vmi, "Running"), cluster.faults.lag("migration-controller", "KubeVirt"):
        kubevirt.configure(migrations_per_cluster=1)

        migrate(cluster, make, other, "Pending")

        cluster.clock.advance(15)
        assert len(targets(cluster)) == 1


def test_a_target_whose_creation_seemed_to_fail_takes_up_a_slot(cluster, make, kubevirt, vmi):
    kubevirt.configure(migrations_per_cluster=1)
    [other] = start(cluster, make.vmi())
    cluster.faults.lose_reply("create", "Pod", by="migration-controller")

    with cluster.faults.lag("migration-controller", "Pod"):
        for guest in (vmi, other):
            cluster.create(make.migration(guest))
        cluster.clock.advance(15)

        assert len(targets(cluster)) == 1
    assert [phase for _, phase in outcomes(cluster)] == ["Succeeded", "Succeeded"]


def test_a_rival_that_came_before_the_hand_off_waits_for_its_turn(cluster, make, kubevirt, vmi):
    with kubevirt.hold_transfer(vmi):
        with stopped_in(cluster, make, vmi, "Scheduling") as first:
            rival = migrate(cluster, make, vmi, "Pending")
        cluster.wait_for(first, phase="Running")

        cluster.clock.advance(15)
        assert cluster.get(rival).status.phase == "Pending"
    cluster.wait_for(rival, phase="Succeeded")


def test_a_rival_waits_until_a_migration_without_a_target_has_failed(cluster, make, vmi):
    with stopped_in(cluster, make, vmi, "Scheduling"):
        rival = migrate(cluster, make, vmi, "Pending")
        with refusing(cluster, "update", "vmim/status"):
            cluster.delete(*targets(cluster), grace_period=0)

            cluster.clock.advance(15)
            assert targets(cluster) == []
    cluster.wait_for(rival, phase="Succeeded")


def test_a_rival_waits_until_a_migration_whose_target_died_unreported_has_failed(cluster, make, vmi):
    with stopped_in(cluster, make, vmi, "Pending"):
        migrate(cluster, make, vmi, "Pending")
        silence = cluster.faults.fail("update", "vmim/status", times=None)

    cluster.kubernetes.crash(*cluster.wait_until(lambda: targets(cluster)))

    cluster.clock.advance(15)
    assert len(targets(cluster)) == 1
    silence.clear()
    assert outcomes(cluster) == [(vmi.name, "Failed"), (vmi.name, "Succeeded")]


def test_no_hand_off_takes_the_state_from_a_migration_that_has_not_ended(cluster, make, vmi):
    with stopped_in(cluster, make, vmi, "Scheduled") as migration:
        rival = migrate(cluster, make, vmi, "Pending")
        forge_state(cluster, vmi, {"migrationUid": rival.uid})

    cluster.clock.advance(15)

    assert cluster.get(migration).status.phase == "Scheduled"
    forge_state(cluster, vmi, None)
    cluster.wait_for(migration, phase="Succeeded")


@pytest.mark.parametrize("difference", [Label.APP, Label.CREATED_BY, "namespace"])
def test_a_pod_that_only_resembles_the_target_is_not_taken_for_it(cluster, make, vmi, difference):
    elsewhere = cluster.create(make.namespace()).name
    with stopped_in(cluster, make, vmi, "Pending") as migration:
        labels = {Label.APP: "virt-launcher", Label.CREATED_BY: vmi.uid, Label.MIGRATION_UID: migration.uid}
        namespace = elsewhere if difference == "namespace" else vmi.namespace
        stray = cluster.create(make.pod(namespace=namespace, labels=labels | {difference: "other"}))
        cluster.settle()
        touch(cluster, migration)
        cluster.settle()

        assert cluster.get(migration).status.phase == "Pending"
        cluster.delete(stray, grace_period=0)
    cluster.wait_for(migration, phase="Succeeded")


def test_a_target_that_starts_at_the_last_moment_is_kept(cluster, make, kubevirt, vmi):
    def start_after_all():
        pending.release()
        cluster.settle()

    pending = cluster.kubernetes.keep_pending(kubevirt.TARGET_PODS)
    cluster.faults.before("delete", "Pod", start_after_all, by="migration-controller")

    migration = cluster.create(make.migration(vmi, annotations=IMPATIENT))

    assert wound_up(cluster, migration).status.phase == "Succeeded"
    cluster.events.expect_none("migrationTargetPodUnschedulable")
