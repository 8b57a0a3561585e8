"""A VM takes only what nobody else has, and nothing once it is being deleted."""

import pytest

from e2e.guests import force_out, rests_at, running, set_strategy, start
from e2e.moves import KEEP, set_finalizers

pytestmark = pytest.mark.kvtest_needs("own-controllers", "deterministic-loop")

BLIND_ADOPTION = "it adopts with a patch that replaces whatever owners an object has by then"


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    return cluster.start("kubevirt")


@pytest.fixture
def rival(cluster, make):
    return cluster.create(make.config_map())


@pytest.fixture
def disk(cluster, make):
    return make.data_volume(storage_class=cluster.create(make.storage_class()))


def give(cluster, obj, *owners):
    return cluster.patch(obj, {"metadata": {"ownerReferences": list(owners)}})


def owners_of(cluster, obj):
    return [owner.uid for owner in cluster.get(obj).metadata.owner_references]


def test_a_vm_that_is_held_by_a_finalizer_does_not_replace_its_guest(cluster, make):
    vm = cluster.patch(cluster.create(make.vm()), {"metadata": {"finalizers": ["example.com/backup"]}})
    vmi = running(cluster, vm)
    cluster.delete(vm)

    cluster.delete(vmi)

    cluster.wait_until(lambda: not cluster.list("vmi"))
    cluster.settle()
    assert cluster.list("vmi") == []


def test_a_guest_that_is_being_deleted_is_not_adopted(cluster, make):
    [orphan] = start(cluster, make.vmi())
    launcher = set_finalizers(cluster, cluster.kubevirt.launcher_pod(orphan), KEEP)
    cluster.delete(orphan)

    vm = rests_at(cluster, cluster.create(make.vm(name=orphan.name)), "Stopped")

    assert owners_of(cluster, orphan) == []
    cluster.events.expect("Warning FailedCreate", on=vm, message="exists")
    set_finalizers(cluster, launcher)
    running(cluster, vm, after=orphan)


def test_adoption_keeps_other_owners_and_names_the_vm_once(cluster, make, rival):
    vm = cluster.create(make.vm())
    vmi = running(cluster, vm)

    give(cluster, vmi, *(each.as_owner().raw | {"controller": False} for each in (vm, rival)))

    cluster.wait_for(vmi, lambda vmi: vmi.controller.uid == vm.uid)
    cluster.kubevirt.need_our_controllers(BLIND_ADOPTION)
    assert owners_of(cluster, vmi) == [rival.uid, vm.uid]


def test_a_guest_that_somebody_else_adopts_first_is_theirs(cluster, make, rival):
    cluster.kubevirt.need_our_controllers(BLIND_ADOPTION)
    [orphan] = start(cluster, make.vmi())
    cluster.faults.before("update", "vmi", lambda: give(cluster, orphan, rival.as_owner().raw), by="vm-controller")

    rests_at(cluster, cluster.create(make.vm(name=orphan.name)), "Stopped")

    assert owners_of(cluster, orphan) == [rival.uid]


def test_a_stop_spares_a_namesake_that_has_just_taken_the_guests_place(cluster, make, rival):
    cluster.kubevirt.need_our_controllers("it deletes a VM's VMI by name, whatever its UID")
    vm = cluster.create(make.vm())
    first = running(cluster, vm)
    theirs = make.vmi(name=vm.name)
    theirs.metadata.owner_references = [rival.as_owner()]

    def replace():
        force_out(cluster, first)
        cluster.create(theirs)

    cluster.faults.before("delete", "vmi", replace, by="vm-controller")
    set_strategy(cluster, vm, "Halted")

    assert running(cluster, vm, after=first).controller.uid == rival.uid


def test_a_vm_adopts_a_data_volume_that_has_no_controller(cluster, make, disk):
    orphan = cluster.create(disk)

    vm = rests_at(cluster, cluster.create(make.vm(data_volumes=[disk])), "Running")

    assert owners_of(cluster, orphan) == [vm.uid]
    cluster.events.expect_none("SuccessfulDataVolumeCreate")


def test_a_data_volume_that_somebody_else_adopts_first_is_used_but_stays_theirs(cluster, make, rival, disk):
    cluster.kubevirt.need_our_controllers(BLIND_ADOPTION)
    orphan = cluster.wait_for(cluster.create(disk), phase="Succeeded")
    cluster.faults.before("update", "dv", lambda: give(cluster, orphan, rival.as_owner().raw), by="vm-controller")

    rests_at(cluster, cluster.create(make.vm(data_volumes=[disk])), "Running")

    assert owners_of(cluster, orphan) == [rival.uid]


@pytest.mark.parametrize(("strategy", "status"), [("Always", "Running"), ("Halted", "Stopped")])
def test_a_vm_that_is_only_in_the_cache_does_not_take_back_its_orphans(cluster, make, disk, strategy, status):
    vm = cluster.create(make.vm(data_volumes=[disk], run_strategy=strategy))
    cluster.wait_for(disk, phase="Succeeded")
    rests_at(cluster, vm, status)
    orphans = [*cluster.list("vmi"), *cluster.list("dv")]

    with cluster.faults.lag("vm-controller", "vm"):
        cluster.delete(vm, propagation="Orphan")
        cluster.clock.advance(10)

    assert [owners_of(cluster, each) for each in orphans] == [[] for _ in orphans]


def test_a_vm_that_is_only_in_the_cache_gets_no_data_volume(cluster, make, disk):
    cluster.pause("vm-controller")
    vm = cluster.create(make.vm(data_volumes=[disk]))
    cluster.settle()

    with cluster.faults.lag("vm-controller", "vm"):
        cluster.delete(vm)
        cluster.resume("vm-controller")
        cluster.settle()

    cluster.events.expect_none("SuccessfulDataVolumeCreate")


def test_a_guest_that_has_ended_only_in_the_cache_is_not_stopped(cluster, make, kubevirt):
    vm = cluster.create(make.vm())
    vmi = running(cluster, vm)
    rests_at(cluster, vm, "Running")
    cluster.pause("vm-controller")
    with kubevirt.crash_guest(vmi):
        cluster.wait_for(vmi, phase="Failed")
    cluster.settle()

    with cluster.faults.lag("vm-controller", "vmi"):
        force_out(cluster, vmi)
        cluster.resume("vm-controller")
        cluster.settle()

    running(cluster, vm, after=vmi)
    cluster.events.expect_none("SuccessfulDelete", on=vm)
