"""A node goes away under its guests: drained for maintenance, or dead without warning."""

import pytest

from e2e.guests import outcomes, running, start
from kvtest.api.kubevirt import Annotation

pytestmark = pytest.mark.kvtest_needs("whole-cluster")


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    return cluster.start("kubevirt")


def beside(vmi):
    return {"kubernetes.io/hostname": vmi.status.node_name}


@pytest.mark.parametrize("strategy", ["LiveMigrate", "LiveMigrateIfPossible"])
def test_a_drain_moves_the_guest_that_can_move_and_stops_the_rest(cluster, make, strategy):
    [movable] = start(cluster, make.vmi(eviction_strategy=strategy))
    unprotected = make.vmi(node_selector=beside(movable))
    tied = make.vmi(node_selector=beside(movable), migratable=False, eviction_strategy="LiveMigrateIfPossible")
    others = start(cluster, unprotected, tied)

    cluster.kubernetes.drain(movable.status.node_name)

    moved = running(cluster, movable)
    assert moved.uid == movable.uid
    assert moved.status.node_name != movable.status.node_name
    assert not moved.status.evacuation_node_name
    assert outcomes(cluster) == [(movable.name, "Succeeded")]
    assert cluster.list("vmim")[0].annotations[Annotation.EVACUATION] == movable.status.node_name
    for vmi in others:
        cluster.wait_for(vmi, lambda vmi: vmi.final)


def test_a_vm_that_a_drain_stops_starts_again_elsewhere(cluster, make):
    [vmi] = start(cluster, make.vm(make.vmi(migratable=False)))

    cluster.kubernetes.drain(vmi.status.node_name)

    assert running(cluster, vmi, after=vmi).status.node_name != vmi.status.node_name


def test_a_guest_that_must_move_and_cannot_blocks_the_drain(cluster, make):
    [vmi] = start(cluster, make.vmi(eviction_strategy="LiveMigrate", migratable=False))
    launcher = cluster.kubevirt.launcher_pod(vmi)

    drain = cluster.kubernetes.drain(vmi.status.node_name, wait=False)

    cluster.wait_until(lambda: "is not live-migratable" in drain.refusals.get(launcher.name, ""))
    assert not drain.done
    assert running(cluster, vmi).status.node_name == vmi.status.node_name
    cluster.delete(vmi)
    drain.wait()


def test_an_external_guest_is_marked_and_left_for_someone_else_to_move(cluster, make):
    [vmi] = start(cluster, make.vmi(eviction_strategy="External"))

    drain = cluster.kubernetes.drain(vmi.status.node_name, wait=False)

    cluster.wait_until(lambda: any("Evacuation in progress" in why for why in drain.refusals.values()))
    assert cluster.get(vmi).status.evacuation_node_name == vmi.status.node_name
    assert outcomes(cluster) == []
    cluster.create(make.migration(vmi))
    drain.wait()
    assert running(cluster, vmi).uid == vmi.uid


@pytest.mark.kvtest_needs("simulated-nodes", "virtual-clock")
def test_an_evacuation_that_fails_is_tried_again(cluster, make, kubevirt):
    [vmi] = start(cluster, make.vmi(eviction_strategy="LiveMigrate"))
    kubevirt.fail_transfer(vmi, times=1)

    cluster.kubernetes.drain(vmi.status.node_name)

    assert outcomes(cluster) == [(vmi.name, "Failed"), (vmi.name, "Succeeded")]
    assert running(cluster, vmi).uid == vmi.uid


@pytest.mark.kvtest_needs("simulated-nodes")
def test_when_a_node_dies_its_vmi_fails_and_its_vm_starts_again_elsewhere(cluster, make):
    [of_vm] = start(cluster, make.vm())
    [alone] = start(cluster, make.vmi(node_selector=beside(of_vm), eviction_strategy="LiveMigrate"))

    cluster.kubernetes.kill_node(of_vm.status.node_name)

    cluster.wait_for(alone, phase="Failed")
    assert running(cluster, of_vm, after=of_vm).status.node_name != of_vm.status.node_name
