"""What virtctl does to a VirtualMachine, through `subresources.kubevirt.io`."""

import pytest

from e2e.guests import running, start
from kvtest import ApiError


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    return cluster.start("kubevirt")


def shows(cluster, vm, summary):
    """Waits until the VM sums itself up so, and has no request pending."""
    return cluster.wait_for(
        vm, lambda vm: vm.status.printable_status == summary and not vm.status.state_change_requests
    )


def stopped(cluster, vm):
    cluster.wait_until(lambda: not cluster.list("vmi"))
    return shows(cluster, vm, "Stopped")


@pytest.mark.parametrize(("strategy", "while_running"), [("Halted", "Always"), ("Manual", "Manual")])
def test_a_vm_is_started_restarted_and_stopped(cluster, make, kubevirt, strategy, while_running):
    vm = shows(cluster, cluster.create(make.vm(run_strategy=strategy)), "Stopped")

    kubevirt.start(vm)
    first = running(cluster, vm)
    assert shows(cluster, vm, "Running").spec.run_strategy == while_running

    kubevirt.restart(vm)
    running(cluster, vm, after=first)
    shows(cluster, vm, "Running")

    kubevirt.stop(vm)
    assert stopped(cluster, vm).spec.run_strategy == strategy


def test_a_vm_that_reruns_on_failure_stays_stopped_until_it_is_started(cluster, make, kubevirt):
    vm = cluster.create(make.vm(run_strategy="RerunOnFailure"))
    first = running(cluster, vm)
    shows(cluster, vm, "Running")

    kubevirt.stop(vm)
    stopped(cluster, vm)
    cluster.settle()
    assert cluster.list("vmi") == []

    kubevirt.start(vm)
    running(cluster, vm, after=first)


def test_a_vm_is_migrated_to_a_chosen_node(cluster, make, kubevirt):
    vm = cluster.create(make.vm())
    source = running(cluster, vm).status.node_name
    nodes = cluster.list("Node", "kubevirt.io/schedulable=true")
    chosen = max(node.name for node in nodes if node.name != source)

    migration = kubevirt.migrate(vm, node_selector={"kubernetes.io/hostname": chosen})

    assert kubevirt.target_pod(migration).spec.node_selector["kubernetes.io/hostname"] == chosen
    cluster.wait_for(migration, phase="Succeeded")
    assert running(cluster, vm).status.node_name == chosen


def test_a_vm_starts_paused_and_is_ready_only_while_it_is_not(cluster, make, kubevirt):
    vm = shows(cluster, cluster.create(make.vm(run_strategy="Halted")), "Stopped")

    kubevirt.start(vm, paused=True)
    assert not shows(cluster, vm, "Paused").status.ready

    kubevirt.unpause(vm)
    cluster.wait_for(vm, {"status": {"printableStatus": "Running", "ready": True}})

    kubevirt.pause(vm)
    cluster.wait_for(vm, lambda vm: not vm.status.ready, condition="Paused")
    with pytest.raises(ApiError, match="VMI is already paused"):
        kubevirt.pause(vm)


@pytest.mark.kvtest_needs("simulated-nodes")
def test_a_forced_stop_does_not_wait_for_a_guest_that_ignores_it(cluster, make, kubevirt):
    vm = cluster.create(make.vm(make.vmi(grace_period=3600)))
    vmi = running(cluster, vm)
    kubevirt.ignore_shutdown(vmi)
    kubevirt.stop(vm)
    cluster.wait_for(vmi, lambda vmi: vmi.deleting)

    kubevirt.stop(vm, grace_period=0)

    stopped(cluster, vm)


def test_an_evacuation_is_cancelled(cluster, make, kubevirt):
    [vmi] = start(cluster, make.vm(make.vmi(eviction_strategy="External")))
    vm = cluster.wait_for("vm", vmi.name, condition="Ready")
    with pytest.raises(ApiError):
        cluster.client.evict(kubevirt.launcher_pod(vmi))
    cluster.wait_for(vmi, {"status": {"evacuationNodeName": vmi.status.node_name}})

    kubevirt.cancel_evacuation(vm)

    assert not cluster.get(vmi).status.evacuation_node_name
