"""The controllers act on a view that has stopped being true, and must ask the server before they do harm."""

from contextlib import contextmanager

import pytest

from e2e.guests import outcomes, running, start
from kvtest import ApiError

pytestmark = pytest.mark.kvtest_needs("own-controllers", "deterministic-loop")


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    return cluster.start("kubevirt")


@pytest.fixture
def vmi(cluster, make):
    return start(cluster, make.vmi(eviction_strategy="LiveMigrate"))[0]


@contextmanager
def behind(cluster, actor, kind):
    """The paused actor sees all that has happened so far but nothing of the block, and only then gets to act."""
    cluster.settle()
    with cluster.faults.lag(actor, kind):
        yield
        cluster.resume(actor)
        cluster.clock.advance(40)


def look_back(cluster, earlier):
    """The controllers restart with that version of an object, and keep it for a while."""
    cluster.faults.restart("vmi-controller", stale=earlier)
    with cluster.faults.lag("vmi-controller", earlier.kind):
        cluster.clock.advance(40)


def mark(cluster, vmi):
    with pytest.raises(ApiError, match="triggered evacuation"):
        cluster.client.evict(cluster.kubevirt.launcher_pod(vmi))
    return cluster.get(vmi)


def test_a_vmi_that_has_gone_gets_neither_launcher_nor_budget(cluster, make):
    cluster.pause("vmi-controller")
    cluster.pause("budget-controller")
    vmi = cluster.create(make.vmi(eviction_strategy="LiveMigrate"))

    with behind(cluster, "vmi-controller", "vmi"):
        cluster.delete(cluster.patch(vmi, {"metadata": {"finalizers": None}}))
        cluster.resume("budget-controller")

    assert cluster.list("Pod") == cluster.list("pdb") == []


def test_a_lost_launcher_is_not_replaced_for_a_vmi_that_looks_new(cluster, make, kubevirt):
    new = cluster.create(make.vmi())
    cluster.delete(kubevirt.launcher_pod(running(cluster, new)), grace_period=0)
    cluster.wait_for(new, phase="Failed")

    look_back(cluster, new)

    assert cluster.list("Pod") == []


def test_a_guest_is_not_taken_for_its_ended_predecessor(cluster, make, kubevirt, vmi):
    kubevirt.crash_guest(lambda each: each.uid == vmi.uid)
    ended = cluster.wait_for(vmi, phase="Failed")
    cluster.delete(vmi)
    cluster.wait_for(vmi, "gone")
    [successor] = start(cluster, make.vmi(name=vmi.name, eviction_strategy="LiveMigrate"))
    with kubevirt.hold_transfer(successor):
        migration = cluster.wait_for(cluster.create(make.migration(successor)), phase="Running")

        look_back(cluster, ended)

    cluster.wait_for(migration, phase="Succeeded")


def test_what_belongs_to_a_guest_that_is_not_in_the_cache_is_spared(cluster, make, kubevirt):
    before = cluster.create(make.vmi(name="earlier"))
    [vmi] = start(cluster, make.vmi(eviction_strategy="LiveMigrate"))
    with kubevirt.hold_transfer(vmi):
        migration = cluster.wait_for(cluster.create(make.migration(vmi)), phase="Running")

        look_back(cluster, before)

    cluster.wait_for(migration, phase="Succeeded")
    for guest in (before, vmi):
        cluster.delete(guest)


def test_a_canceled_migration_gets_no_target(cluster, make, kubevirt, vmi):
    with kubevirt.linger(vmi):
        cluster.wait_for(cluster.create(make.migration(vmi)), phase="Succeeded")
        waiting = cluster.wait_for(cluster.create(make.migration(vmi)), phase="Pending")
        cluster.pause("migration-controller")

    with behind(cluster, "migration-controller", "vmim"):
        cluster.delete(waiting)

    cluster.wait_for(waiting, "gone")
    assert len(cluster.list("Pod")) == 2


@pytest.mark.kvtest_needs("whole-cluster")
@pytest.mark.parametrize("reason", ["eviction", "hot-plug"])
def test_a_guest_is_asked_to_move_once(cluster, kubevirt, vmi, reason):
    kubevirt.configure(update_methods=["LiveMigrate"])
    with cluster.faults.lag("migration-controller", "vmim"):
        asking = mark(cluster, vmi) if reason == "eviction" else kubevirt.hot_plug(vmi)
        cluster.clock.advance(10)
        cluster.patch(vmi, {"metadata": {"annotations": {"looked-at": "again"}}})
        cluster.clock.advance(40)
    outcomes(cluster)

    look_back(cluster, asking)

    assert outcomes(cluster) == [(vmi.name, "Succeeded")]


@pytest.mark.parametrize(("seen", "truth"), [("Halted", "Always"), ("Always", "Halted")])
def test_a_vm_follows_its_present_strategy(cluster, make, seen, truth):
    cluster.kubevirt.need_our_controllers("its VMs report no run strategy until they have had a VMI")
    vm = cluster.wait_for(cluster.create(make.vm(run_strategy=truth)), {"status": {"runStrategy": truth}})
    guests = cluster.list("vmi") if truth == "Halted" else [running(cluster, vm)]
    refusal = cluster.faults.fail("create" if seen == "Always" else "delete", "vmi", by="vm-controller", times=None)
    cluster.wait_for(cluster.patch(vm, {"spec": {"runStrategy": seen}}), {"status": {"runStrategy": seen}})
    cluster.pause("vm-controller")
    refusal.clear()

    with behind(cluster, "vm-controller", "vm"):
        cluster.patch(vm, {"spec": {"runStrategy": truth}})

    assert [each.uid for each in cluster.list("vmi")] == [each.uid for each in guests]
