"""A migration meets each delay and each change of mind at the worst moment.

These assert little: the bundle's invariants judge every write, and how long each controller takes.
"""

import pytest

from e2e.guests import outcomes, running, start
from e2e.moves import migrate, start_on, stopped_in
from kvtest.api.kubevirt import Annotation, Label

pytestmark = pytest.mark.kvtest_needs("own-controllers", "simulated-nodes", "virtual-clock")


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    return cluster.start("kubevirt")


@pytest.fixture
def vmi(cluster, make):
    return start(cluster, make.vmi(eviction_strategy="LiveMigrate"))[0]


def phase_after_a_while(cluster, migration):
    cluster.clock.advance(15)
    return cluster.get(migration).status.phase


def test_a_second_migration_follows_the_nodes_step_by_step(cluster, make, kubevirt, vmi):
    migrate(cluster, make, vmi, "Succeeded")
    steps = {"prepare-target": "PreparingTarget", "start-transfer": "TargetReady", "complete": "Running"}
    holds = [kubevirt.hold_handler(vmi, before=step) for step in steps]

    migration = migrate(cluster, make, vmi, "PreparingTarget")

    for hold, phase in zip(holds, steps.values(), strict=True):
        assert phase_after_a_while(cluster, migration) == phase
        hold.release()
    cluster.wait_for(migration, phase="Succeeded")


def test_a_target_that_reports_no_containers_is_not_ready(cluster, make, kubevirt, vmi):
    with cluster.kubernetes.hide_container_statuses(kubevirt.TARGET_PODS):
        migration = migrate(cluster, make, vmi, "Scheduling", annotations={Annotation.PENDING_TIMEOUT: "10"})

        assert phase_after_a_while(cluster, migration) == "Scheduling"
    cluster.wait_for(migration, phase="Succeeded")


def test_a_target_that_never_starts_gets_longer_than_one_that_fits_no_node(cluster, make, kubevirt, vmi):
    with cluster.kubernetes.keep_pending(kubevirt.TARGET_PODS):
        migration = migrate(cluster, make, vmi, "Scheduling")
        cluster.clock.advance(minutes=14)
        assert cluster.get(migration).status.phase == "Scheduling"

        cluster.wait_for(migration, phase="Failed")


def test_a_target_that_is_being_deleted_is_not_handed_off(cluster, make, kubevirt, vmi):
    with cluster.kubernetes.keep_terminating(kubevirt.TARGET_PODS):
        with stopped_in(cluster, make, vmi, "Scheduled") as migration:
            cluster.delete(kubevirt.target_pod(migration))
            cluster.settle()

        cluster.clock.advance(15)
    cluster.wait_for(migration, phase="Failed")
    assert running(cluster, vmi).status.node_name == vmi.status.node_name


@pytest.mark.parametrize("phase", ["Pending", "Scheduled", "PreparingTarget"])
def test_a_migration_can_be_canceled_before_its_transfer(cluster, make, kubevirt, vmi, phase):
    with stopped_in(cluster, make, vmi, phase) as migration:
        cluster.delete(migration)

    cluster.wait_for(migration, "gone")
    assert running(cluster, vmi).uid == vmi.uid


def test_a_slow_abort_is_asked_for_once(cluster, make, kubevirt, vmi):
    with kubevirt.hold_transfer(vmi):
        migration = migrate(cluster, make, vmi, "Running")
        with kubevirt.hold_handler(vmi, before="finish-abort"):
            cluster.delete(migration)

            assert phase_after_a_while(cluster, migration) == "Running"
        cluster.wait_for(migration, "gone")


@pytest.mark.parametrize("phase", ["Pending", "Scheduled"])
def test_a_guest_that_is_being_deleted_is_not_moved(cluster, make, kubevirt, phase):
    [vmi] = start(cluster, make.vmi(eviction_strategy="LiveMigrate", grace_period=30))
    with kubevirt.ignore_shutdown(vmi):
        with stopped_in(cluster, make, vmi, phase) as migration:
            cluster.delete(vmi)

        cluster.wait_for(migration, "gone")
    cluster.wait_until(lambda: not cluster.list("Pod") and not cluster.list("pdb"))


@pytest.mark.parametrize("phase", ["Pending", "PreparingTarget"])
def test_a_guest_that_shuts_down_ends_its_migration(cluster, make, kubevirt, vmi, phase):
    with kubevirt.linger(vmi):
        with stopped_in(cluster, make, vmi, phase) as migration:
            kubevirt.shut_down_guest(vmi)
            cluster.wait_for(vmi, phase="Succeeded")

        cluster.wait_for(migration, lambda migration: not migration.metadata.finalizers, phase="Failed")
        cluster.wait_until(lambda: all(pod.finished for pod in cluster.list("Pod")))


def test_a_migration_waits_until_the_last_source_has_exited(cluster, make, kubevirt, vmi):
    with kubevirt.linger(vmi):
        migrate(cluster, make, vmi, "Succeeded")

        second = migrate(cluster, make, vmi, "Pending")

        assert phase_after_a_while(cluster, second) == "Pending"
    cluster.wait_for(second, phase="Succeeded")


def test_a_target_keeps_to_the_placement_of_its_guest(cluster, make, kubevirt):
    apart = {"labelSelector": {"matchLabels": {"tier": "db"}}, "topologyKey": "kubernetes.io/hostname"}
    manifest = make.vmi(node_selector={"kubernetes.io/os": "linux"})
    manifest.spec.affinity = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [apart]}}
    manifest.spec.tolerations = [{"key": "example.com/guests", "operator": "Exists"}]
    [vmi] = start(cluster, manifest)

    target = kubevirt.target_pod(migrate(cluster, make, vmi, "Succeeded"))

    own, added = target.spec.affinity["podAntiAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    assert (own, added["labelSelector"]["matchLabels"]) == (apart, {Label.CREATED_BY: vmi.uid})


@pytest.mark.kvtest_needs("whole-cluster")
@pytest.mark.parametrize("limit", ["migrations_per_cluster", "migrations_per_node"])
def test_migrations_that_are_asked_for_together_take_turns(cluster, make, kubevirt, vmi, limit):
    kubevirt.configure(**{limit: 1})
    neighbour = start_on(cluster, vmi.status.node_name, make.vmi())

    with kubevirt.hold_handler(before="complete"):
        for guest in (vmi, neighbour):
            cluster.create(make.migration(guest))
        cluster.clock.advance(15)

        assert sorted(each.status.phase for each in cluster.list("vmim")) == ["Pending", "Running"]
    assert [phase for _, phase in outcomes(cluster)] == ["Succeeded", "Succeeded"]


def test_an_unused_target_that_is_slow_to_go_is_deleted_once(cluster, make, kubevirt, vmi):
    with cluster.kubernetes.keep_terminating(kubevirt.TARGET_PODS):
        with stopped_in(cluster, make, vmi, "Scheduled") as migration:
            cluster.delete(migration)
            cluster.wait_for(migration, "gone")

        assert [pod.deleting for pod in cluster.list("Pod", kubevirt.TARGET_PODS)] == [True]
