"""Requests to start and stop that cross each other, a change of strategy, or the guest's own end."""

from contextlib import ExitStack, contextmanager

import pytest

from e2e.guests import force_out, rests_at, running, set_strategy
from e2e.moves import refusing

pytestmark = pytest.mark.kvtest_needs("own-controllers", "deterministic-loop")


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    return cluster.start("kubevirt")


@pytest.fixture
def vm_in(cluster, make):
    """A VM that has come to run, and has then been given that strategy."""

    def create(strategy, template=None):
        vm = rests_at(cluster, cluster.create(make.vm(template)), "Running")
        return cluster.wait_for(set_strategy(cluster, vm, strategy), {"status": {"runStrategy": strategy}})

    return create


def assert_stays_stopped(cluster, vm):
    assert not rests_at(cluster, vm, "Stopped").status.state_change_requests
    assert cluster.list("vmi") == []


@contextmanager
def request_kept_open(cluster):
    """Once it has asked for the guest, the controller can put nothing on record."""
    with ExitStack() as block:
        refusal = refusing(cluster, "update", "vm/status", by="vm-controller")
        cluster.faults.before("create", "vmi", lambda: block.enter_context(refusal), by="vm-controller")
        yield


def test_halting_calls_off_a_restart(cluster, kubevirt, vm_in):
    vm = vm_in("Always")
    with cluster.pause("vm-controller"):
        kubevirt.restart(vm)
        set_strategy(cluster, vm, "Halted")

    assert_stays_stopped(cluster, vm)


def test_a_start_outlasts_a_change_of_strategy(cluster, make, kubevirt):
    vm = rests_at(cluster, cluster.create(make.vm(run_strategy="Halted")), "Stopped")
    with cluster.pause("vm-controller"):
        set_strategy(cluster, vm, "Manual")
        kubevirt.start(vm)

    rests_at(cluster, vm, "Running")


def test_a_start_is_met_by_a_guest_that_ends_before_it_is_seen(cluster, make, kubevirt):
    kubevirt.need_our_controllers("it keeps a request to start until it sees a VMI that has not ended")
    vm = rests_at(cluster, cluster.create(make.vm(run_strategy="Manual")), "Stopped")
    kubevirt.crash_guest(vm)

    with request_kept_open(cluster):
        kubevirt.start(vm)
        ended = cluster.wait_for("vmi", vm.name, phase="Failed")

    cluster.wait_for(vm, lambda now: not now.status.state_change_requests)
    rests_at(cluster, vm, "Stopped")
    assert cluster.get("vmi", vm.name).uid == ended.uid


def test_a_vm_that_is_halted_just_after_a_paused_start_stays_halted(cluster, make, kubevirt):
    kubevirt.need_our_controllers("it can keep the request to start past the halt, and then sets the VM to Always")
    vm = rests_at(cluster, cluster.create(make.vm(run_strategy="Halted")), "Stopped")
    with request_kept_open(cluster):
        kubevirt.start(vm, paused=True)
        cluster.wait_for("vmi", vm.name, phase="Running")

        set_strategy(cluster, vm, "Halted")

    assert_stays_stopped(cluster, vm)


def test_a_paused_start_is_not_met_by_the_last_guest(cluster, kubevirt, vm_in):
    vm = vm_in("Once")
    with kubevirt.crash_guest(vm):
        cluster.wait_for("vmi", vm.name, phase="Failed")
    with cluster.pause("vm-controller"):
        set_strategy(cluster, vm, "Halted")
        kubevirt.start(vm, paused=True)

    rests_at(cluster, vm, "Paused")


def test_a_paused_start_does_not_overwrite_a_new_strategy(cluster, make, kubevirt):
    vm = rests_at(cluster, cluster.create(make.vm(run_strategy="Halted")), "Stopped")
    cluster.faults.before("write", "vm", lambda: set_strategy(cluster, vm, "Manual"), by="vm-controller")

    kubevirt.start(vm, paused=True)

    assert rests_at(cluster, vm, "Paused").spec.run_strategy == "Manual"


def test_a_guest_that_fails_before_it_is_stopped_is_not_rerun(cluster, kubevirt, vm_in):
    vm = vm_in("RerunOnFailure")
    with cluster.pause("vm-controller"):
        kubevirt.stop(vm)
        with kubevirt.crash_guest(vm):
            cluster.wait_for("vmi", vm.name, phase="Failed")

    assert_stays_stopped(cluster, vm)


def test_a_guest_that_fails_as_it_is_deleted_is_not_rerun(cluster, make, kubevirt, vm_in):
    vm = vm_in("RerunOnFailure", make.vmi(grace_period=5))
    kubevirt.ignore_shutdown(vm)
    vmi = cluster.get("vmi", vm.name)

    with cluster.kubernetes.keep_terminating():
        cluster.delete(vmi)
        cluster.wait_for(vmi, phase="Failed")
        rests_at(cluster, vm, "Stopped")

    cluster.wait_for(vmi, "gone")
    assert_stays_stopped(cluster, vm)


def test_a_stop_is_for_one_guest_and_not_for_its_successor(cluster, make, kubevirt, vm_in):
    vm = vm_in("Manual")
    first = cluster.get("vmi", vm.name)
    with cluster.pause("vm-controller"):
        kubevirt.stop(vm)
        cluster.delete(first)
        cluster.wait_for(first, "gone")
        second = cluster.create(make.vmi(name=vm.name))

    assert running(cluster, vm).uid == second.uid
    assert not rests_at(cluster, vm, "Running").status.state_change_requests


def test_a_start_is_not_met_by_a_guest_that_is_only_in_the_cache(cluster, kubevirt, vm_in):
    kubevirt.need_our_controllers("it drops a request to start while its cache still shows the last VMI")
    vm = vm_in("Manual")
    first = cluster.get("vmi", vm.name)

    with cluster.faults.lag("vm-controller", "vmi"):
        force_out(cluster, first)
        kubevirt.start(vm)
        cluster.settle()

    running(cluster, vm, after=first)


def test_a_guest_that_is_not_in_the_cache_yet_is_made_once_and_can_be_stopped(cluster, make, kubevirt):
    vm = rests_at(cluster, cluster.create(make.vm(run_strategy="Manual")), "Stopped")

    with cluster.faults.lag("vm-controller", "vmi"):
        kubevirt.start(vm)
        vmi = cluster.wait_for("vmi", vm.name)
        cluster.patch(vm, {"metadata": {"annotations": {"looked-at": "again"}}})
        cluster.events.expect_none("FailedCreate", on=vm)
        kubevirt.need_our_controllers("it drops a request to stop a VMI that its cache has yet to show")
        kubevirt.stop(vm)
        cluster.settle()

    cluster.wait_for(vmi, "gone")
    assert_stays_stopped(cluster, vm)
