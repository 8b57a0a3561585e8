"""VirtualMachines and their run strategies."""

import pytest

from e2e.guests import running, set_strategy, start


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    return cluster.start("kubevirt")


def has_no_vmi(cluster, vm):
    cluster.wait_for(vm, lambda vm: not vm.status.created and not vm.status.ready)
    return cluster.wait_until(lambda: not cluster.list("vmi"))


def test_a_vm_starts_stops_and_starts_again(cluster, make):
    vm = cluster.wait_for(cluster.create(make.vm(make.vmi(labels={"tier": "web"}))), condition="Ready")
    first = running(cluster, vm)
    assert (first.controller.uid, first.labels["tier"]) == (vm.uid, "web")
    cluster.wait_for(vm, {"status": {"created": True, "ready": True, "printableStatus": "Running"}})

    set_strategy(cluster, vm, "Halted")
    assert has_no_vmi(cluster, vm)

    set_strategy(cluster, vm, "Always")
    running(cluster, vm, after=first)


def test_a_vm_that_always_runs_replaces_a_deleted_vmi(cluster, make):
    [vmi] = start(cluster, make.vm())

    cluster.delete(vmi)

    assert running(cluster, vmi, after=vmi).controller == vmi.controller


def test_deleting_a_vm_removes_its_guest(cluster, make):
    vm = cluster.create(make.vm())
    vmi = running(cluster, vm)

    cluster.delete(vm)

    cluster.wait_for(vmi, "gone")
    cluster.wait_until(lambda: not cluster.list("Pod") and not cluster.list("vmi"))


@pytest.mark.kvtest_needs("simulated-nodes")
def test_rerun_on_failure_restarts_after_a_crash_but_not_after_a_shutdown(cluster, make, kubevirt):
    vm = cluster.create(make.vm(run_strategy="RerunOnFailure"))
    first = running(cluster, vm)

    kubevirt.crash_guest(lambda vmi: vmi.uid == first.uid)
    second = running(cluster, vm, after=first)

    kubevirt.shut_down_guest(lambda vmi: vmi.uid == second.uid)
    assert has_no_vmi(cluster, vm)
    cluster.settle()
    assert cluster.list("vmi") == []
    assert not cluster.get(vm).status.state_change_requests


@pytest.mark.kvtest_needs("simulated-nodes")
def test_a_vm_that_runs_once_keeps_its_ended_vmi(cluster, make, kubevirt):
    vm = cluster.create(make.vm(run_strategy="Once"))
    vmi = running(cluster, vm)

    kubevirt.crash_guest(vmi)

    cluster.wait_for(vmi, phase="Failed")
    cluster.wait_for(vm, {"status": {"printableStatus": "Stopped"}})
    cluster.settle()
    assert cluster.get(vmi).uid == vmi.uid


@pytest.mark.kvtest_needs("simulated-nodes", "virtual-clock")
def test_a_vm_that_cannot_boot_backs_off_and_recovers(cluster, make):
    with cluster.kubernetes.keep_pending():
        vm = cluster.create(make.vm())
        for failures in (1, 2):
            [launcher] = cluster.wait_until(lambda: [pod for pod in cluster.list("Pod") if not pod.deleting])
            cluster.wait_for("vmi", vm.name, phase="Scheduling")
            cluster.delete(launcher)
            vm = cluster.wait_for(vm, {"status": {"startFailure": {"consecutiveFailCount": failures}}})

    assert running(cluster, vm).metadata.creation_timestamp >= vm.status.start_failure.retry_after_timestamp
    cluster.wait_for(vm, lambda vm: not vm.status.start_failure)
