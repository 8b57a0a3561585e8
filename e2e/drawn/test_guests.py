"""Users, an administrator and bad luck act at once, in a drawn order. Afterwards all must come to rest."""

import pytest

from e2e.drawn.datacenter import NODES, Datacenter
from kvtest.api.kubevirt import Migration, VirtualMachine, Vmi

pytestmark = pytest.mark.kvtest_needs("deterministic-loop", "virtual-clock")


@pytest.fixture
def dc(cluster, make):
    return Datacenter(cluster, make)


def crowd_one_node(cluster, dc):
    """So that a drain moves them all, and the limit for one node counts."""
    for node in NODES[1:]:
        cluster.kubernetes.cordon(node)
    cluster.draw_actions(dc.set_limits, count=1)
    cluster.draw_actions(dc.set_update_methods, count=1)
    cluster.draw_actions(dc.create_vmi, dc.create_vm, count=3)
    cluster.wait_until(lambda: len(dc.running()) == len(dc.all(Vmi)))
    for node in NODES[1:]:
        cluster.kubernetes.uncordon(node)


def converge(cluster, dc):
    def is_calm():
        guests = dc.all(Vmi)
        return (
            all(migration.final for migration in dc.all(Migration))
            and all(vmi.status.phase == "Running" or vmi.final for vmi in guests)
            and not any(each.deleting for each in [*guests, *dc.all(VirtualMachine), *dc.all("Pod")])
        )

    dc.lift_every_obstacle()
    cluster.wait_until(is_calm)
    # The updater does not watch guests come and go, so it may be behind until something else wakes it.
    for round in range(2):
        cluster.clock.advance(minutes=10)
        cluster.patch(dc.kubevirt.installation, {"metadata": {"annotations": {"woken": str(round)}}})
    cluster.wait_until(is_calm)


def test_guests_come_and_go(cluster, dc):
    creations = (dc.create_vmi, dc.create_vm, dc.create_vm)
    endings = (dc.delete_vmi, dc.delete_vm, dc.recreate, dc.recreate, dc.change_run_strategy, dc.end_guest)
    trouble = (dc.delete_launcher, dc.crash_launcher, dc.fail_every_boot, dc.hold_new_pods, dc.hold_old_pods)
    others = (dc.release, dc.migrate, dc.evict, dc.delete_budget, dc.change_eviction_strategy)

    cluster.draw_actions(*creations, count=1)
    cluster.draw_actions(*creations, *creations, *endings, *trouble, *others, count=12)

    converge(cluster, dc)


def test_vms_are_started_and_stopped(cluster, dc):
    verbs = (dc.start, dc.stop, dc.restart, dc.pause_or_unpause, dc.change_run_strategy)
    others = (dc.end_guest, dc.delete_vmi, dc.recreate, dc.fail_every_boot, dc.hold_old_pods, dc.release, dc.migrate)

    cluster.draw_actions(dc.create_vm, count=2)
    cluster.draw_actions(*verbs, *verbs, *others, dc.restart_controllers, count=10)

    converge(cluster, dc)


def test_migrations_overlap_and_are_aborted(cluster, dc):
    crowd_one_node(cluster, dc)
    starts = (dc.migrate, dc.migrate, dc.migrate_all, dc.migrate_twice_at_once)
    trouble = (dc.abort, dc.abort, dc.delete_migration, dc.fail_transfers, dc.hold_handler, dc.hold_new_pods)

    for _ in range(3):
        cluster.draw_actions(*starts, count=1)
        cluster.draw_actions(*starts, *trouble, dc.hold_old_pods, dc.release, dc.restart_controllers, count=3)

    converge(cluster, dc)


def test_migrations_lose_their_guests_and_pods(cluster, dc):
    crowd_one_node(cluster, dc)
    losses = (dc.delete_vmi, dc.recreate, dc.end_guest, dc.delete_launcher, dc.crash_launcher, dc.lose_target)
    others = (dc.lose_target, dc.kill_node, dc.evict, dc.abort, dc.hold_handler, dc.hold_old_pods, dc.create_vmi)

    cluster.draw_actions(dc.hold_all_transfers, dc.hold_new_pods, dc.fail_transfers, count=1)
    for _ in range(3):
        cluster.draw_actions(dc.migrate, dc.migrate_all, count=1)
        cluster.draw_actions(*losses, *others, count=2)

    converge(cluster, dc)


def test_nodes_are_drained(cluster, dc):
    crowd_one_node(cluster, dc)
    drains = (dc.drain, dc.evict, dc.uncordon, dc.cancel_evacuation)
    trouble = (dc.abort, dc.fail_transfers, dc.lose_target, dc.hold_new_pods, dc.hold_old_pods, dc.release)
    others = (dc.migrate, dc.recreate, dc.delete_vmi, dc.end_guest, dc.change_eviction_strategy, dc.delete_budget)

    for _ in range(2):
        cluster.draw_actions(dc.drain, dc.evict, count=1)
        cluster.draw_actions(*drains, *drains, *trouble, *others, dc.restart_controllers, count=4)

    converge(cluster, dc)


def test_kubevirt_is_upgraded(cluster, dc):
    crowd_one_node(cluster, dc)
    changes = (dc.upgrade, dc.set_update_methods, dc.set_update_methods, dc.hot_plug, dc.drain, dc.migrate)
    trouble = (dc.abort, dc.fail_transfers, dc.hold_all_transfers, dc.hold_all_transfers, dc.hold_old_pods, dc.release)

    cluster.draw_actions(dc.upgrade, count=1)
    cluster.draw_actions(*changes, *trouble, dc.recreate, dc.delete_vmi, dc.delete_launcher, count=7)

    converge(cluster, dc)


def test_hot_plugs_are_made_and_withdrawn(cluster, dc):
    crowd_one_node(cluster, dc)
    dc.kubevirt.configure(update_methods=["LiveMigrate"])
    changes = (dc.hot_plug, dc.withdraw_hot_plug, dc.withdraw_hot_plug, dc.ask_to_abort_updates, dc.release)
    others = (dc.abort, dc.fail_transfers, dc.migrate, dc.upgrade, dc.delete_vmi, dc.pause_or_unpause)

    for _ in range(2):
        cluster.draw_actions(dc.hold_all_transfers, dc.hold_all_transfers, dc.fail_memory_hot_plugs, count=1)
        cluster.draw_actions(dc.hot_plug, count=1)
        cluster.clock.advance(5)  # the updater's delay
        cluster.draw_actions(*changes, *changes, *others, count=3)

    converge(cluster, dc)
