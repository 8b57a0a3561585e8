"""A guest's start and end meet slow pods, namesakes and changes of mind.

These assert little: the bundle's invariants judge every write, and how long each controller takes.
"""

import pytest

from e2e.guests import running, start
from e2e.moves import KEEP, set_finalizers, targets
from kvtest.api.kubevirt import Label, Vmi

pytestmark = pytest.mark.kvtest_needs("own-controllers", "simulated-nodes", "virtual-clock")


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    return cluster.start("kubevirt")


def phase_after_a_while(cluster, vmi):
    cluster.clock.advance(15)
    return cluster.get(vmi).status.phase


def test_a_launcher_must_be_placed_and_report_its_containers(cluster, make):
    with cluster.kubernetes.hide_container_statuses():
        with cluster.kubernetes.keep_unschedulable():
            vmi = cluster.wait_for(cluster.create(make.vmi()), condition="PodScheduled=False")

        assert phase_after_a_while(cluster, vmi) == "Scheduling"
    assert not running(cluster, vmi).status.condition("PodScheduled")


def test_a_guest_whose_launcher_is_being_deleted_is_not_started(cluster, make):
    with cluster.kubernetes.keep_terminating():
        with cluster.kubernetes.hide_container_statuses():
            vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Scheduling")
            [launcher] = cluster.list("Pod")
            cluster.delete(cluster.wait_for(launcher, phase="Running"))

        assert phase_after_a_while(cluster, vmi) == "Failed"


def test_a_guest_whose_launcher_vanishes_after_the_hand_over_fails(cluster, make, kubevirt):
    with kubevirt.hold_handler(before="start-guest"):
        vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Scheduled")

        cluster.delete(kubevirt.launcher_pod(vmi), grace_period=0)

        cluster.wait_for(vmi, phase="Failed")


def test_a_deleted_guest_waits_for_both_its_pods(cluster, make, kubevirt):
    [vmi] = start(cluster, make.vmi(eviction_strategy="LiveMigrate"))
    with kubevirt.hold_transfer(vmi):
        cluster.wait_for(cluster.create(make.migration(vmi)), phase="Running")
        target = set_finalizers(cluster, *targets(cluster), KEEP)

        cluster.delete(vmi)

        assert phase_after_a_while(cluster, vmi) == "Succeeded"
    set_finalizers(cluster, target)
    cluster.wait_for(vmi, "gone")


def test_a_successor_waits_for_the_pods_and_the_migration_of_a_guest_that_was_forced_out(cluster, make, kubevirt):
    manifest = make.vmi(eviction_strategy="LiveMigrate")
    [first] = start(cluster, manifest)
    with cluster.kubernetes.keep_terminating(), kubevirt.hold_transfer(first):
        migration = cluster.wait_for(cluster.create(make.migration(first)), phase="Running")
        cluster.pause("migration-controller")
        cluster.delete(cluster.patch(first, {"metadata": {"finalizers": None}}))

        second = cluster.create(manifest)

        assert phase_after_a_while(cluster, second) == "Pending"
    assert phase_after_a_while(cluster, second) == "Pending"
    cluster.resume("migration-controller")
    assert running(cluster, second).uid == second.uid
    assert all(each.final for each in cluster.list("vmim") if each.uid == migration.uid)


@pytest.mark.kvtest_needs("whole-cluster")
def test_namesakes_in_two_namespaces_keep_apart(cluster, make):
    elsewhere = cluster.create(make.namespace()).name
    [here] = start(cluster, make.vmi(eviction_strategy="LiveMigrate"))
    there = cluster.create(make.vmi(name=here.name, namespace=elsewhere, eviction_strategy="LiveMigrate"))
    migrations = [cluster.create(make.migration(vmi, name="move")) for vmi in (here, there)]

    for migration in migrations:
        cluster.wait_for(migration, phase="Succeeded")
    cluster.delete(here)

    cluster.wait_for(here, "gone")
    assert phase_after_a_while(cluster, there) == "Running"
    cluster.delete(there)
    cluster.wait_for(there, "gone")


def test_a_vm_leaves_a_namesake_alone_and_starts_once_it_has_gone(cluster, make):
    theirs = make.vmi()
    theirs.metadata.owner_references = [cluster.create(make.config_map()).as_owner()]
    theirs = cluster.create(theirs)
    cluster.wait_for(theirs, phase="Running")
    vm = cluster.create(make.vm(name=theirs.name, run_strategy="Halted"))
    for strategy in ("Manual", "Always"):
        assert phase_after_a_while(cluster, theirs) == "Running"
        cluster.patch(vm, {"spec": {"runStrategy": strategy}})

    cluster.delete(theirs)

    assert running(cluster, vm, after=theirs).controller.uid == vm.uid


def test_a_manual_vm_is_neither_started_nor_stopped(cluster, make, kubevirt):
    vm = cluster.create(make.vm())
    vmi = running(cluster, vm)
    cluster.wait_for(cluster.patch(vm, {"spec": {"runStrategy": "Manual"}}), {"status": {"runStrategy": "Manual"}})

    kubevirt.crash_guest(vmi)

    assert phase_after_a_while(cluster, vmi) == "Failed"
    cluster.delete(vmi)
    cluster.clock.advance(15)
    assert cluster.list(Vmi) == []


def test_a_vm_that_is_being_deleted_starts_no_new_guest(cluster, make):
    vm = cluster.create(make.vm())
    running(cluster, vm)

    cluster.delete(vm, propagation="Foreground")

    cluster.wait_for(vm, "gone")
    cluster.wait_until(lambda: not cluster.list("Pod", Label.CREATED_BY) and not cluster.list(Vmi))


def test_a_guest_whose_compute_container_has_died_is_not_ready(cluster, make, kubevirt):
    [vmi] = start(cluster, make.vmi())
    with kubevirt.hold_handler(vmi, before="stop-guest"), kubevirt.crash_compute(kubevirt.launcher_pod(vmi)):
        cluster.wait_for(vmi, phase="Running", condition="Ready=False")
    cluster.wait_for(vmi, phase="Failed")


def test_a_budget_that_is_slow_to_go_is_deleted_once_and_replaced_afterwards(cluster, make, kubevirt):
    [vmi] = start(cluster, make.vmi(eviction_strategy="LiveMigrate"))
    [budget] = cluster.wait_until(lambda: cluster.list("pdb"))
    cluster.patch(budget, {"metadata": {"finalizers": ["example.com/audit"]}})
    kubevirt.change_eviction_strategy(vmi, "None")
    cluster.wait_for(budget, lambda budget: budget.deleting)

    kubevirt.change_eviction_strategy(vmi, "LiveMigrate")
    cluster.clock.advance(15)
    cluster.patch(budget, {"metadata": {"finalizers": None}})

    cluster.wait_until(lambda: [each.deleting for each in cluster.list("pdb")] == [False])
