"""An upgrade of KubeVirt under running guests, and the hot-plugs that move a guest in the same way."""

from collections import Counter
from itertools import pairwise

import pytest

from e2e.guests import outcomes, running, start
from kvtest.api.kubevirt import Annotation, Label

pytestmark = pytest.mark.kvtest_needs("own-controllers", "whole-cluster")


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    return cluster.start("kubevirt")


def count_becomes(cluster, count):
    cluster.wait_for(cluster.kubevirt.installation, {"status": {"outdatedVirtualMachineInstanceWorkloads": count}})


def test_without_update_methods_outdated_guests_are_only_counted(cluster, make, kubevirt):
    kept, deleted = start(cluster, make.vmi(), make.vmi())

    kubevirt.upgrade()

    count_becomes(cluster, 2)
    cluster.wait_for(kept, lambda vmi: Label.OUTDATED_LAUNCHER in vmi.labels)
    cluster.delete(deleted)
    count_becomes(cluster, 1)
    assert cluster.get(kept).status.node_name == kept.status.node_name
    assert outcomes(cluster) == []


def test_an_upgrade_migrates_the_guests(cluster, make, kubevirt):
    kubevirt.configure(update_methods=["LiveMigrate"])
    vmis = start(cluster, make.vmi(), make.vmi())

    image = kubevirt.upgrade()

    for before in vmis:
        after = running(cluster, before, image=image)
        assert after.uid == before.uid
        assert after.status.node_name != before.status.node_name
    assert outcomes(cluster) == sorted((vmi.name, "Succeeded") for vmi in vmis)
    count_becomes(cluster, 0)


def test_an_upgrade_evicts_the_guests_and_their_vms_start_again(cluster, make, kubevirt):
    kubevirt.configure(update_methods=["Evict"], batch_size=2, batch_interval="1s")
    *of_vms, alone = start(cluster, make.vm(), make.vm(), make.vmi())

    image = kubevirt.upgrade()

    for before in of_vms:
        assert running(cluster, before, image=image).uid != before.uid
    cluster.wait_for(alone, lambda vmi: vmi.final)
    assert outcomes(cluster) == []
    count_becomes(cluster, 0)


def test_evicting_a_protected_guest_for_an_upgrade_migrates_it(cluster, make, kubevirt):
    kubevirt.configure(update_methods=["Evict"])
    [vmi] = start(cluster, make.vmi(eviction_strategy="LiveMigrate"))

    image = kubevirt.upgrade()

    assert running(cluster, vmi, image=image).uid == vmi.uid
    assert outcomes(cluster) == [(vmi.name, "Succeeded")]
    assert Annotation.EVACUATION in cluster.list("vmim")[0].annotations


@pytest.mark.kvtest_needs("simulated-nodes")
def test_a_guest_that_is_still_starting_during_the_upgrade_is_updated_too(cluster, make, kubevirt):
    kubevirt.configure(update_methods=["LiveMigrate"])
    with cluster.kubernetes.keep_pending():
        vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Scheduling")
        image = kubevirt.upgrade(wait=False)
        count_becomes(cluster, 0)

    assert running(cluster, vmi, image=image).uid == vmi.uid


@pytest.mark.kvtest_needs("virtual-clock")
@pytest.mark.kvtest_allow("end-state", "VirtualMachineInstance", "status.interfaces.default.mac")  # new at each start
def test_an_upgrade_of_fifty_mixed_guests_keeps_to_its_limits(cluster, make, kubevirt):
    kubevirt.configure(
        update_methods=["LiveMigrate", "Evict"], migrations_per_cluster=4, batch_size=6, batch_interval="1m"
    )
    protected = make.vmi(eviction_strategy="LiveMigrate")
    movable = start(cluster, *(make.vmi() for _ in range(15)), *(make.vm(protected) for _ in range(15)))
    restarted = start(cluster, *(make.vm(make.vmi(migratable=False)) for _ in range(15)))
    stopped = start(cluster, *(make.vmi(migratable=False) for _ in range(5)))
    under_way, peaks, evictions = set(), [], Counter()

    @cluster.invariant(after="VirtualMachineInstanceMigration")
    def at_most_four_migrations_are_active(world):
        is_active = world.new and world.new.status.phase not in ("", "Pending", "Succeeded", "Failed")
        (under_way.add if is_active else under_way.discard)((world.new or world.old).name)
        peaks.append(len(under_way))
        return len(under_way) <= 4

    @cluster.invariant(after="Pod")
    def only_the_updater_evicts(world):
        if world.subresource == "eviction" and world.new.deleting and not world.old.deleting:
            evictions[cluster.clock.now()] += 1
            assert world.actor == "workload-updater"

    image = kubevirt.upgrade()

    assert max(peaks) > 1
    assert outcomes(cluster) == sorted((vmi.name, "Succeeded") for vmi in movable)
    assert all(running(cluster, vmi, image=image).uid == vmi.uid for vmi in movable)
    assert all(running(cluster, vmi, image=image).uid != vmi.uid for vmi in restarted)
    assert all(cluster.get(vmi).final for vmi in stopped)
    assert sum(evictions.values()) == 20
    if not cluster.backend.is_disturbed:  # a restart forgets the last batch, which the bundle's invariant allows for
        assert max(evictions.values()) <= 6
        assert all((later - earlier).total_seconds() >= 60 for earlier, later in pairwise(evictions))
    count_becomes(cluster, 0)
    assert kubevirt.outdated_gauge == 0


@pytest.mark.parametrize("resource", ["cpu", "memory"])
def test_a_hot_plug_moves_the_guest(cluster, make, kubevirt, resource):
    kubevirt.configure(update_methods=["LiveMigrate"])
    [vmi] = start(cluster, make.vmi())

    kubevirt.hot_plug(vmi, resource)

    cluster.wait_for(vmi, lambda now: now.status.migration_state.completed)
    assert outcomes(cluster) == [(vmi.name, "Succeeded")]
    moved = cluster.get(vmi)
    assert moved.status.node_name != vmi.status.node_name
    assert not [condition for condition in moved.status.conditions if condition.type.startswith("Hot")]
    count_becomes(cluster, 0)


@pytest.mark.kvtest_needs("simulated-nodes")
def test_withdrawing_a_hot_plug_aborts_the_move(cluster, make, kubevirt):
    kubevirt.configure(update_methods=["LiveMigrate"])
    [vmi] = start(cluster, make.vmi())
    with kubevirt.hold_transfer(vmi):
        kubevirt.hot_plug(vmi)
        [migration] = cluster.wait_until(lambda: cluster.list("vmim"))
        cluster.wait_for(migration, phase="Running")

        kubevirt.withdraw_hot_plug(vmi)

        cluster.wait_for(migration, "gone")
    stayed = cluster.get(vmi)
    assert stayed.status.migration_state.abort_status == "Succeeded"
    assert (stayed.status.phase, stayed.status.node_name) == ("Running", vmi.status.node_name)
    count_becomes(cluster, 0)


@pytest.mark.kvtest_needs("simulated-nodes")
def test_a_memory_hot_plug_that_fails_is_not_tried_again(cluster, make, kubevirt):
    kubevirt.configure(update_methods=["LiveMigrate"])
    [vmi] = start(cluster, make.vmi())
    kubevirt.fail_memory_hotplug(vmi)

    kubevirt.hot_plug(vmi, "memory")

    cluster.wait_for(vmi, condition="HotMemoryChange=False")
    count_becomes(cluster, 0)
    assert outcomes(cluster) == [(vmi.name, "Succeeded")]
