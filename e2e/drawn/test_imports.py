"""Imports overlap, and meet trouble at any stage, in a drawn order. Once the trouble is over, each must end."""

import pytest

from e2e.drawn.importing import Importing

pytestmark = pytest.mark.kvtest_needs("deterministic-loop", "virtual-clock")


@pytest.fixture
def site(cluster, make):
    return Importing(cluster, make)


def converge(cluster, site):
    def has_ended(task):
        waits_for_a_name = any("shop-vm-1" in vm.message for vm in task.status.vms) and len(site.tasks()) > 1
        return not task.deleting and (task.status.terminal or waits_for_a_name)

    site.lift_every_obstacle()
    cluster.wait_until(lambda: all(map(has_ended, site.tasks())))


def test_tasks_come_and_go(cluster, site):
    changes = (site.create_task, site.create_task, site.delete_task, site.recreate_task, site.take_an_output_name)
    others = (site.hold_up, site.mend, site.stall_a_neighbour, site.restart_controllers, site.vary_forklift)

    cluster.draw_actions(site.create_task, count=1)
    cluster.draw_actions(*changes, *others, count=8)

    converge(cluster, site)


def test_sources_come_and_go(cluster, site):
    changes = (site.create_source, site.delete_source, site.recreate_source, site.change_password, site.change_url)
    outages = (site.disconnect, site.break_inventory, site.rotate_secrets, site.mend)

    cluster.draw_actions(site.create_task, count=1)
    cluster.draw_actions(*changes, *outages, site.add_default_class, site.create_task, site.hold_up, count=8)

    converge(cluster, site)


def test_forklift_fails(cluster, site):
    failures = (site.fail_copy, site.reject_plan, site.remove_vm, site.cancel_transfer, site.vary_forklift)
    delays = (site.break_inventory, site.hold_up, site.stall_a_neighbour, site.mend)

    cluster.draw_actions(site.create_task, count=1)
    cluster.draw_actions(*failures, *delays, site.create_task, site.delete_task, count=8)

    converge(cluster, site)
