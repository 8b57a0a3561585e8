"""What a VM says of itself at each stage of its guest's life."""

import pytest

from e2e.guests import rests_at, running, set_strategy

pytestmark = pytest.mark.kvtest_needs("own-controllers", "deterministic-loop")


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    return cluster.start("kubevirt")


def fail_to_boot(cluster, make, strategy):
    with cluster.kubernetes.keep_pending():
        vm = cluster.create(make.vm(run_strategy=strategy))
        cluster.wait_for("vmi", vm.name, phase="Scheduling")
        cluster.delete(cluster.list("Pod")[0])
        return cluster.wait_for(vm, {"status": {"startFailure": {"consecutiveFailCount": 1}}})


def test_a_vm_passes_on_why_it_is_not_ready(cluster, make):
    vm = rests_at(cluster, cluster.create(make.vm(run_strategy="Halted")), "Stopped")
    assert [(each.type, each.reason) for each in vm.status.conditions] == [("Ready", "VMINotExists")]

    with cluster.kubernetes.keep_pending(reason="ContainerCreating"):
        with cluster.kubernetes.keep_unschedulable():
            set_strategy(cluster, vm, "Always")
            rests_at(cluster, vm, "ErrorUnschedulable")
        assert rests_at(cluster, vm, "Starting").status.condition("Ready").reason == "GuestNotRunning"

    vm = rests_at(cluster, vm, "Running")
    assert not vm.status.start_failure
    cluster.events.expect("Normal SuccessfulCreate", on=vm)
    cluster.events.expect_none("Warning", on=vm)
    cluster.kubevirt.need_our_controllers("its VMs have all the conditions of their VMIs")
    assert [(each.type, each.status) for each in vm.status.conditions] == [("Ready", "True")]


def test_a_vm_says_while_it_is_paused(cluster, make, kubevirt):
    vm = rests_at(cluster, cluster.create(make.vm()), "Running")

    kubevirt.pause(vm)
    assert rests_at(cluster, vm, "Paused").status.is_true("Paused")

    kubevirt.unpause(vm)
    assert not rests_at(cluster, vm, "Running").status.condition("Paused")


def test_a_vm_says_while_it_migrates(cluster, make, kubevirt):
    vm = rests_at(cluster, cluster.create(make.vm()), "Running")

    with kubevirt.hold_transfer(vm):
        kubevirt.migrate(vm)
        rests_at(cluster, vm, "Migrating")

    rests_at(cluster, vm, "Running")


def test_a_vm_is_stopping_while_somebody_deletes_its_guest(cluster, make, kubevirt):
    vm = cluster.create(make.vm())
    vmi = running(cluster, vm)

    with kubevirt.hold_handler(vmi, before="stop-guest"), cluster.kubernetes.keep_terminating():
        cluster.delete(vmi)
        rests_at(cluster, vm, "Stopping")

    running(cluster, vm, after=vmi)


def test_a_vm_is_stopping_though_its_guest_cannot_be_deleted(cluster, make):
    cluster.kubevirt.need_our_controllers("its VMs say Running for as long as their VMIs cannot be deleted")
    vm = rests_at(cluster, cluster.create(make.vm()), "Running")
    refusal = cluster.faults.fail("delete", "vmi", by="vm-controller", times=None)

    set_strategy(cluster, vm, "Halted")

    rests_at(cluster, vm, "Stopping")
    cluster.events.expect("Warning FailedDelete", on=vm)
    refusal.clear()
    rests_at(cluster, vm, "Stopped")
    cluster.events.expect("Normal SuccessfulDelete", on=vm)


@pytest.mark.parametrize("strategy", ["Halted", "Manual"])
def test_a_vm_forgets_its_failed_starts_once_it_need_not_run(cluster, make, strategy):
    vm = fail_to_boot(cluster, make, "Always")
    cluster.wait_for(vm, {"status": {"printableStatus": "CrashLoopBackOff"}})

    set_strategy(cluster, vm, strategy)

    assert not rests_at(cluster, vm, "Stopped").status.start_failure


def test_a_vm_that_runs_once_does_not_claim_to_retry(cluster, make):
    cluster.kubevirt.need_our_controllers("its VMs say CrashLoopBackOff after a failed start, even under Once")
    vm = fail_to_boot(cluster, make, "Once")

    assert rests_at(cluster, vm, "Stopped").status.start_failure.consecutive_fail_count == 1


def test_a_guest_that_ran_unseen_is_no_failed_start(cluster, make, kubevirt):
    with cluster.kubernetes.keep_pending(reason="ContainerCreating"):
        vm = rests_at(cluster, cluster.create(make.vm(run_strategy="Once")), "Starting")
        cluster.pause("vm-controller")
    kubevirt.crash_guest(vm)
    cluster.wait_for("vmi", vm.name, phase="Failed")

    cluster.resume("vm-controller")

    assert not rests_at(cluster, vm, "Stopped").status.start_failure
