"""Deleting a task stops its copies, and nobody else's."""

import pytest

from e2e.imports.site import LET_GO, NEEDS, TASKS, TWO_POLLS, foreign

pytestmark = NEEDS


def delete(cluster, task):
    cluster.delete(task)
    cluster.wait_for(task, "gone")


def test_a_task_that_never_began_deletes_nothing(cluster, site):
    task = cluster.wait_for(site.request(), phase="Pending")
    earlier = {"forklift.cozystack.io/owned-by.VMImportTaskName": task.name}
    plan = cluster.create(foreign("Plan", "move-vm-1", labels=earlier))
    volume = cluster.create(foreign("DataVolume", "theirs", labels={"plan": ""}))

    delete(cluster, task)

    assert (site.only("Plan").uid, site.only("DataVolume").uid) == (plan.uid, volume.uid)


def test_a_finished_copy_is_left_with_forklifts_vm(cluster, site):
    site.connect()
    with site.before_the_hand_off("keeps-data-volumes") as task:
        cluster.delete(task)
        cluster.settle()

    cluster.wait_for(task, "gone")
    assert site.only("DataVolume").name == site.old_claim().name


@pytest.mark.parametrize(("verb", "kind"), [("list", "Plan"), ("list", "DataVolume"), ("delete", "DataVolume")])
def test_a_sweep_is_repeated_after_a_failed_call(cluster, site, verb, kind):
    site.connect()
    task = site.half_copied()
    cluster.faults.fail(verb, kind, by=TASKS)

    delete(cluster, task)

    assert cluster.list("DataVolume") == []


def test_a_task_that_somebody_else_holds_is_swept_all_the_same(cluster, site):
    site.connect()
    task = site.half_copied()
    cluster.patch(task, {"metadata": {"finalizers": [*task.metadata.finalizers, "example.com/hold"]}})

    cluster.delete(task)

    cluster.clock.advance(TWO_POLLS)
    assert (cluster.get(task).metadata.finalizers, cluster.list("DataVolume")) == (["example.com/hold"], [])
    cluster.patch(task, LET_GO)
