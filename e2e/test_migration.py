"""Live migration: when it works, when it cannot, and when it is called off."""

import pytest

from kvtest import ApiError
from kvtest.api.kubevirt import Annotation, Label

ALL_PHASES = ["Pending", "Scheduling", "Scheduled", "PreparingTarget", "TargetReady", "Running", "Succeeded"]


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    return cluster.start("kubevirt")


@pytest.fixture
def vmi(cluster, make):
    return start(cluster, make.vmi())


@pytest.fixture
def pinned_vmi(cluster, make):
    """No target of its can ever be scheduled."""
    return start(cluster, make.vmi(node_selector={"kubernetes.io/hostname": a_node(cluster)}))


def start(cluster, manifest):
    return cluster.wait_for(cluster.create(manifest), phase="Running", condition="LiveMigratable")


def a_node(cluster):
    return cluster.wait_until(lambda: cluster.list("Node", f"{Label.SCHEDULABLE}=true"))[0].name


def pods_of(cluster, vmi):
    return cluster.list("Pod", f"{Label.CREATED_BY}={vmi.uid}")


def where_it_comes_to_rest(cluster, vmi):
    """Waits until the guest runs in its only launcher, and returns the node."""
    cluster.wait_until(lambda: sum(not pod.finished for pod in pods_of(cluster, vmi)) == 1)
    vmi = cluster.wait_for(vmi, lambda vmi: Label.MIGRATION_TARGET_NODE not in vmi.labels, condition="Ready")
    assert [pod.spec.node_name for pod in pods_of(cluster, vmi) if not pod.finished] == [vmi.status.node_name]
    return vmi.status.node_name


def outcome(cluster, migration):
    """Waits until the controller has let go of the migration."""
    return cluster.wait_for(migration, lambda migration: migration.final and not migration.metadata.finalizers)


def test_a_migration_moves_the_vmi(cluster, make, vmi):
    migration = outcome(cluster, cluster.create(make.migration(vmi)))

    state = migration.status.migration_state
    assert migration.status.phases == ALL_PHASES
    assert vmi.status.node_name == state.source_node != state.target_node == where_it_comes_to_rest(cluster, vmi)
    assert sorted(pod.status.phase for pod in pods_of(cluster, vmi)) == ["Running", "Succeeded"]
    cluster.events.expect("Normal SuccessfulMigration", on=migration)


def test_a_vmi_can_be_migrated_twice(cluster, make, vmi):
    first = outcome(cluster, cluster.create(make.migration(vmi)))

    second = outcome(cluster, cluster.create(make.migration(vmi)))

    assert first.status.phases == second.status.phases == ALL_PHASES
    assert second.status.migration_state.source_node == first.status.migration_state.target_node
    assert second.status.migration_state.target_node == where_it_comes_to_rest(cluster, vmi)


@pytest.mark.kvtest_needs("own-controllers")
def test_a_migration_created_right_after_its_vmi_waits_for_it(cluster, make):
    vmi = cluster.create(make.vmi())

    migration = outcome(cluster, cluster.create(make.migration(vmi)))

    assert migration.status.phases == ALL_PHASES
    assert migration.status.migration_state.target_node == where_it_comes_to_rest(cluster, vmi)


def test_a_recreated_vmi_can_be_migrated(cluster, make, vmi):
    earlier = outcome(cluster, cluster.create(make.migration(vmi)))
    cluster.delete(vmi)
    cluster.wait_for(vmi, "gone")
    cluster.wait_for(earlier, "gone")
    successor = start(cluster, make.vmi(name=vmi.name))

    migration = outcome(cluster, cluster.create(make.migration(successor)))

    assert migration.status.phase == "Succeeded"
    assert where_it_comes_to_rest(cluster, successor) != successor.status.node_name


def test_a_vmi_that_is_tied_to_its_node_cannot_be_migrated(cluster, make):
    vmi = cluster.wait_for(cluster.create(make.vmi(migratable=False)), condition="LiveMigratable=False")

    with pytest.raises(ApiError, match="Cannot migrate VMI, Reason: InterfaceNotLiveMigratable"):
        cluster.create(make.migration(vmi))


@pytest.mark.kvtest_needs("simulated-nodes")
def test_the_guest_stays_on_its_source_when_the_target_dies(cluster, make, kubevirt, vmi):
    with kubevirt.hold_transfer(vmi):
        migration = cluster.wait_for(cluster.create(make.migration(vmi)), phase="Running")

        cluster.kubernetes.crash(kubevirt.target_pod(migration))

        migration = outcome(cluster, migration)
    assert migration.status.phases[-2:] == ["Running", "Failed"]
    assert migration.status.migration_state.failed
    assert where_it_comes_to_rest(cluster, vmi) == vmi.status.node_name
    cluster.events.expect("Warning FailedMigration", on=migration)


@pytest.mark.kvtest_needs("simulated-nodes")
def test_a_target_that_is_deleted_around_the_hand_off_fails_the_migration(cluster, make, kubevirt, vmi):
    with kubevirt.hold_handler(vmi, before="prepare-target"):
        migration = cluster.create(make.migration(vmi))
        cluster.wait_for(migration, lambda migration: "Scheduled" in migration.status.phases)

        cluster.delete(kubevirt.target_pod(migration))

        assert outcome(cluster, migration).status.phase == "Failed"
    assert where_it_comes_to_rest(cluster, vmi) == vmi.status.node_name


@pytest.mark.kvtest_needs("simulated-nodes")
def test_a_failed_transfer_can_be_tried_again(cluster, make, kubevirt, vmi):
    with kubevirt.fail_transfer(vmi):
        assert outcome(cluster, cluster.create(make.migration(vmi))).status.phase == "Failed"

    assert outcome(cluster, cluster.create(make.migration(vmi))).status.phases == ALL_PHASES
    assert where_it_comes_to_rest(cluster, vmi) != vmi.status.node_name


def test_an_unschedulable_target_times_out(cluster, make, pinned_vmi):
    impatient = make.migration(pinned_vmi, annotations={Annotation.UNSCHEDULABLE_TIMEOUT: "2"})

    migration = outcome(cluster, cluster.create(impatient))

    assert migration.status.phases == ["Pending", "Scheduling", "Failed"]
    assert where_it_comes_to_rest(cluster, pinned_vmi) == pinned_vmi.status.node_name
    cluster.events.expect("Warning migrationTargetPodUnschedulable", on=migration)


def test_an_early_abort_removes_the_target(cluster, make, pinned_vmi):
    migration = cluster.wait_for(cluster.create(make.migration(pinned_vmi)), phase="Scheduling")

    cluster.delete(migration)

    cluster.wait_for(migration, "gone")
    assert where_it_comes_to_rest(cluster, pinned_vmi) == pinned_vmi.status.node_name
    assert not cluster.get(pinned_vmi).status.migration_state


@pytest.mark.kvtest_needs("simulated-nodes")
def test_a_late_abort_stops_the_transfer(cluster, make, kubevirt, vmi):
    with kubevirt.hold_transfer(vmi):
        migration = cluster.wait_for(cluster.create(make.migration(vmi)), phase="Running")

        cluster.delete(migration)

        cluster.wait_for(migration, "gone")
    assert where_it_comes_to_rest(cluster, vmi) == vmi.status.node_name
    assert cluster.get(vmi).status.migration_state.abort_status == "Succeeded"
    cluster.events.expect("Normal SuccessfulAbortMigration", on=migration)


@pytest.mark.kvtest_needs("simulated-nodes")
def test_an_abort_after_the_guest_has_arrived_is_too_late(cluster, make, kubevirt, vmi):
    with kubevirt.hold_handler(vmi, before="switch-node"):
        migration = cluster.create(make.migration(vmi))
        cluster.wait_for(vmi, lambda vmi: vmi.status.migration_state.target_node_domain_detected)

        cluster.delete(migration)

        cluster.wait_for(migration, condition="migrationAbortRequested")
    cluster.wait_for(migration, "gone")
    assert where_it_comes_to_rest(cluster, vmi) != vmi.status.node_name


@pytest.mark.kvtest_needs("simulated-nodes")
def test_a_guest_that_has_arrived_outlives_a_crash_of_its_source(cluster, make, kubevirt, vmi):
    source = kubevirt.launcher_pod(vmi)
    with kubevirt.hold_handler(vmi, before="switch-node") as hold:
        migration = cluster.create(make.migration(vmi))
        cluster.wait_until(lambda: hold.reached)

        cluster.kubernetes.crash(source)

        cluster.wait_for(source, phase="Failed")
    assert outcome(cluster, migration).status.phase == "Succeeded"
    assert where_it_comes_to_rest(cluster, vmi) != vmi.status.node_name


def test_deleting_the_vmi_removes_its_migration_and_both_pods(cluster, make, pinned_vmi):
    migration = cluster.wait_for(cluster.create(make.migration(pinned_vmi)), phase="Scheduling")

    cluster.delete(pinned_vmi)

    cluster.wait_for(pinned_vmi, "gone")
    cluster.wait_for(migration, "gone")
    assert pods_of(cluster, pinned_vmi) == []


def test_two_vmis_migrate_at_once(cluster, make):
    vmis = [start(cluster, make.vmi()) for _ in range(2)]

    migrations = [cluster.create(make.migration(vmi)) for vmi in vmis]

    for vmi, migration in zip(vmis, migrations, strict=True):
        assert outcome(cluster, migration).status.phases == ALL_PHASES
        assert where_it_comes_to_rest(cluster, vmi) != vmi.status.node_name


@pytest.mark.kvtest_needs("whole-cluster")
@pytest.mark.parametrize("limit", ["parallelMigrationsPerCluster", "parallelOutboundMigrationsPerNode"])
def test_a_migration_waits_for_a_free_slot(cluster, make, limit):
    [installation] = cluster.list("KubeVirt", namespace="*")
    cluster.patch(installation, {"spec": {"configuration": {"migrations": {limit: 1}}}})
    one_node = {"kubernetes.io/hostname": a_node(cluster)}
    vmis = [start(cluster, make.vmi(node_selector=one_node)) for _ in range(2)]
    first = cluster.wait_for(cluster.create(make.migration(vmis[0])), phase="Scheduling")

    second = cluster.wait_for(cluster.create(make.migration(vmis[1])), phase="Pending")

    cluster.settle()
    assert len(pods_of(cluster, vmis[1])) == 1
    cluster.delete(first)
    cluster.wait_for(second, phase="Scheduling")


def test_a_second_migration_of_one_vmi_is_refused(cluster, make, pinned_vmi):
    cluster.wait_for(cluster.create(make.migration(pinned_vmi)), phase="Scheduling")

    with pytest.raises(ApiError, match="in-flight migration detected"):
        cluster.create(make.migration(pinned_vmi))
