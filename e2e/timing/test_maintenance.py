"""Evacuations and updates meet slow nodes, failures and other people's migrations.

These assert little: the bundle's invariants judge every write, and how long each controller takes.
"""

import pytest

from e2e.guests import outcomes, running, start
from e2e.moves import has_moved, mark
from kvtest.api.kubevirt import Annotation

pytestmark = pytest.mark.kvtest_needs("own-controllers", "simulated-nodes", "virtual-clock", "whole-cluster")


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    return cluster.start("kubevirt")


@pytest.fixture
def vmi(cluster, make):
    return start(cluster, make.vmi(eviction_strategy="LiveMigrate"))[0]


def test_a_guest_that_is_marked_in_mid_migration_needs_no_other(cluster, make, kubevirt, vmi):
    with kubevirt.hold_handler(vmi, before="prepare-target"):
        cluster.wait_for(cluster.create(make.migration(vmi)), phase="PreparingTarget")

        mark(cluster, vmi)

        cluster.clock.advance(15)
    assert outcomes(cluster) == [(vmi.name, "Succeeded")]


def test_an_evacuation_waits_until_the_last_source_has_exited(cluster, make, kubevirt, vmi):
    with kubevirt.linger(vmi):
        cluster.wait_for(cluster.create(make.migration(vmi)), phase="Succeeded")
        moved = cluster.get(vmi)

        mark(cluster, vmi)

        cluster.clock.advance(15)
        assert len(cluster.list("vmim")) == 1
    has_moved(cluster, moved)


def test_evacuations_back_off_for_longer_after_each_failure_until_one_succeeds(cluster, kubevirt, vmi):
    kubevirt.fail_transfer(vmi, times=2)
    began = cluster.clock.elapsed

    mark(cluster, vmi)

    moved = has_moved(cluster, vmi)
    assert cluster.clock.elapsed - began >= 20 + 40
    mark(cluster, moved)
    has_moved(cluster, moved)


def test_a_users_migration_does_not_back_off(cluster, make, kubevirt, vmi):
    kubevirt.configure(update_methods=["LiveMigrate"])
    kubevirt.fail_transfer(vmi, times=1)
    kubevirt.hot_plug(vmi)
    cluster.wait_until(lambda: any(migration.final for migration in cluster.list("vmim")))
    kubevirt.withdraw_hot_plug(vmi)
    outcomes(cluster)

    cluster.wait_for(cluster.create(make.migration(vmi)), phase="Succeeded")


def test_an_update_that_has_arrived_is_not_taken_for_a_withdrawn_one(cluster, kubevirt, vmi):
    kubevirt.configure(update_methods=["LiveMigrate"])
    with kubevirt.hold_handler(vmi, before="complete"):
        kubevirt.upgrade(wait=False)
        has_moved(cluster, vmi)

        cluster.clock.advance(40)
    assert outcomes(cluster) == [(vmi.name, "Succeeded")]


@pytest.mark.parametrize("method", ["LiveMigrate", "Evict"])
def test_the_updater_leaves_a_guest_to_the_migration_that_it_has(cluster, make, kubevirt, method):
    kubevirt.configure(update_methods=[method])
    [vmi] = start(cluster, make.vmi())
    with kubevirt.hold_handler(vmi, before="prepare-target"):
        migration = cluster.wait_for(cluster.create(make.migration(vmi)), phase="PreparingTarget")

        kubevirt.upgrade(wait=False)

        cluster.clock.advance(40)
    cluster.wait_for(migration, phase="Succeeded")
    kubevirt.wait_for_updates()


def test_the_updater_waits_until_kubevirt_has_been_rolled_out(cluster, kubevirt, vmi):
    def report(**status):
        cluster.client.patch(kubevirt.installation, {"status": status}, subresource="status")

    kubevirt.configure(update_methods=["LiveMigrate"])
    deployed = kubevirt.installation.status.observed_deployment_id
    report(targetDeploymentID="next")
    cluster.settle()

    kubevirt.hot_plug(vmi)

    cluster.clock.advance(40)
    report(targetDeploymentID=deployed, phase="Deploying")
    cluster.clock.advance(40)
    assert cluster.list("vmim") == []
    report(phase="Deployed")
    has_moved(cluster, vmi)


def test_the_updater_asks_for_no_more_than_there_is_room_for(cluster, make, kubevirt):
    kubevirt.configure(update_methods=["LiveMigrate"], migrations_per_cluster=1)
    *movable, tied = start(cluster, make.vmi(), make.vmi(), make.vmi(migratable=False))
    with kubevirt.hold_handler(before="prepare-target"):
        image = kubevirt.upgrade(wait=False)

        cluster.clock.advance(40)
    for vmi in movable:
        running(cluster, vmi, image=image)
    assert running(cluster, tied).status.launcher_container_image_version != image


def test_evictions_come_in_batches(cluster, make, kubevirt):
    kubevirt.configure(update_methods=["Evict"], batch_size=1, batch_interval="45s")
    vmis = start(cluster, make.vmi(), make.vmi())

    kubevirt.upgrade()

    assert all(cluster.get(vmi).final for vmi in vmis)


def test_a_hot_plug_that_is_called_off_is_aborted_and_not_tried_again(cluster, kubevirt, vmi):
    kubevirt.configure(update_methods=["LiveMigrate"])
    with kubevirt.hold_transfer(vmi):
        kubevirt.hot_plug(vmi)
        [migration] = cluster.wait_until(lambda: cluster.list("vmim"))
        cluster.wait_for(migration, phase="Running")
        with kubevirt.hold_handler(vmi, before="finish-abort"):
            cluster.patch(vmi, {"metadata": {"annotations": {Annotation.ABORT_CHANGE: ""}}})

            cluster.clock.advance(40)
        cluster.wait_for(migration, "gone")
    cluster.clock.advance(40)
    assert cluster.list("vmim") == []


def test_a_marked_guest_that_is_being_deleted_is_not_evacuated(cluster, make, kubevirt):
    [vmi] = start(cluster, make.vmi(eviction_strategy="LiveMigrate", grace_period=30))
    with kubevirt.ignore_shutdown(vmi):
        with cluster.pause("evacuation-controller"):
            mark(cluster, vmi)
            cluster.delete(vmi)
            cluster.settle()

        cluster.clock.advance(15)
        assert cluster.list("vmim") == []
        cluster.wait_for(vmi, "gone")
