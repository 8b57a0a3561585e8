"""Storage that is slow, or that is deleted under an import."""

import pytest

from e2e.imports.site import HOLD, LET_GO, NEEDS, NEW_CLAIM, PIN, TASKS, TWO_POLLS

pytestmark = NEEDS


def lost(what):
    return "DiskDeleted", f'the {what} with the data of "web-disk-0" was deleted after the copy'


def unpin(cluster, site):
    cluster.patch(site.only("StorageMap"), {"metadata": {"annotations": {PIN: None}}})


@pytest.mark.parametrize("slow", ["cdi", "volume-provisioner"])
def test_a_copy_that_is_slow_to_get_a_volume_is_waited_for(cluster, site, slow):
    site.connect()
    with cluster.pause(slow):
        task = cluster.wait_for(site.request(), phase="Transferring")
        cluster.clock.advance(TWO_POLLS)
        unpin(cluster, site)  # which is no sign that the class has gone
        cluster.clock.advance(TWO_POLLS)

    site.succeeds(task)
    assert site.only("StorageMap").annotations[PIN] == "fast"


def test_no_datastore_is_mapped_while_the_class_is_not_on_record(cluster, site):
    site.connect()
    cluster.faults.before("get", "Provider", lambda: unpin(cluster, site), by=TASKS)

    site.succeeds(site.request())

    assert [entry.destination.storage_class for entry in site.only("StorageMap").spec.map] == ["fast"]


def test_a_copy_that_is_given_up_for_want_of_a_class_holds_up_no_other(cluster, make, site):
    site.connect("web", {"name": "db", "nics": 2})
    site.imports.stall_copy("vm-1")
    site.imports.break_inventory("vm-2")
    with cluster.pause("volume-provisioner"):
        task = cluster.wait_for(site.request("vm-1", "vm-2"), phase="Transferring")
        with cluster.pause("forklift-maps"):  # so only the claim shows that something is wrong
            cluster.delete(site.storage_class)
            site.wait_for_vm(task, reason="StorageClassDeleted")
            cluster.create(make.storage_class(name="fast"))

    site.imports.mend("vm-2")

    assert [vm.phase for vm in site.finished(task).status.vms] == ["Failed", "Succeeded"]


def test_a_finished_copy_needs_no_class(cluster, site):
    site.connect()
    with site.before_the_hand_off() as task:
        cluster.delete(site.storage_class)

    site.succeeds(task)
    assert site.only("pv").spec.reclaim_policy == "Delete"


def test_a_claim_that_was_replaced_before_forklift_built_its_vm_is_not_handed_over(cluster, site):
    site.connect()
    held = cluster.faults.fail("create", "VirtualMachine", by="forklift-migrations", times=None)
    task = site.wait_for_vm(site.request(), phase="Transferring", progress=100)
    cluster.clock.advance(2)
    copied = site.only("pvc")

    cluster.delete(copied)
    cluster.wait_until(lambda: any(each.uid != copied.uid and each.spec.volume_name for each in cluster.list("pvc")))
    held.clear()

    assert site.failure(task) == lost("claim")


def test_an_import_ends_if_a_copied_volume_is_deleted(cluster, site):
    site.connect()
    with site.before_the_hand_off() as task:
        site.remove(site.only("pv"))

    assert site.failure(task) == lost("volume")


def test_an_import_ends_if_the_new_claim_is_being_deleted(cluster, site):
    site.connect()
    with site.during_the_hand_off() as task:
        claim = cluster.patch(cluster.get("pvc", NEW_CLAIM), HOLD)

        cluster.delete(claim)

        assert site.failure(task) == lost("claim")
    assert site.only("pv").spec.reclaim_policy == "Retain"


def test_a_new_claim_that_is_deleted_before_it_has_the_volume_is_made_again(cluster, site):
    site.connect()
    with site.before_the_hand_off() as task:
        old = cluster.patch(site.old_claim(), HOLD)
        cluster.faults.before("delete", "pvc", lambda: site.remove(cluster.get("pvc", NEW_CLAIM)), by=TASKS)
    cluster.wait_for(task, phase="Creating")

    cluster.patch(old, LET_GO)

    site.succeeds(task)
