"""A pass that finds nothing new sends no write, and does not ask the server for what the cache has."""

from contextlib import contextmanager

import pytest

from e2e.imports.site import NEEDS, SOURCES, TASKS, TWO_POLLS

pytestmark = NEEDS
KINDS = [
    *("VMImportTask", "VMImportSource", "Secret", "Provider", "NetworkMap", "StorageMap", "Plan", "Migration"),
    *("PersistentVolumeClaim", "PersistentVolume", "DataVolume", "VMDisk", "VMInstance", "VirtualMachine"),
]
NEEDLESS = [*(("write", kind) for kind in KINDS), ("get", "VMImportSource")]


@contextmanager
def none_of(cluster, calls, skip=0):
    traps = [cluster.faults.fail(verb, kind, by=actor, skip=skip) for verb, kind in calls for actor in (TASKS, SOURCES)]
    yield
    assert [str(trap) for trap in traps if trap.fired] == []
    for trap in traps:
        trap.clear()


def assert_idle(cluster, seconds=TWO_POLLS):
    cluster.clock.advance(TWO_POLLS)
    with none_of(cluster, NEEDLESS):
        cluster.clock.advance(seconds)


def test_a_source_that_is_ready_is_idle(cluster, site):
    site.connect()

    assert_idle(cluster, seconds=600)


def test_a_task_that_is_held_is_idle(cluster, site):
    cluster.wait_for(site.request(), phase="Pending")

    assert_idle(cluster)


def test_a_task_that_waits_for_forklift_is_idle(cluster, site):
    site.connect("web", "db")
    site.imports.hold_plan("vm-2")
    site.half_copied("vm-1", "vm-2")

    assert_idle(cluster)


def test_a_task_that_waits_for_its_last_disk_is_idle(cluster, site):
    site.connect({"name": "web", "disks": 2})
    with site.during_the_hand_off() as task:
        assert_idle(cluster)

    site.succeeds(task)


@pytest.mark.kvtest_explore(0)  # after a fault, it should be
def test_a_sweep_that_goes_well_is_not_repeated(cluster, site):
    task = cluster.wait_for(site.request(), phase="Pending")

    with none_of(cluster, [("list", "Plan")], skip=1):
        cluster.delete(task)
        cluster.wait_for(task, "gone")
