"""Each invariant can fail. The tests play a faulty controller, by writing under the real one's name."""

import pytest

from kvcontrollers.vmimport import TASK_CONTROLLER
from kvtest.api.wire import Caller
from kvtest.cluster.invariants import InvariantBroken
from kvtest.runtime import Client
from kvtest.runtime.recorder import event_about
from tests.controllers.vmimport import rows

pytestmark = pytest.mark.filterwarnings("ignore:PersistentVolumeClaim .*the server ignored status:kvtest.KvtestWarning")


@pytest.fixture
def rogue(cluster, lab):
    return Client(cluster.client.transport, Caller(TASK_CONTROLLER))


@pytest.fixture
def copying(cluster, lab):
    task = lab.half_copied()
    cluster.pause(TASK_CONTROLLER)
    return task


@pytest.fixture
def copied(cluster, lab, copying):
    lab.verbs.mend("vm-1")
    cluster.wait_for("Migration", "move-vm-1", condition="Succeeded")
    return copying


def breaks(invariant):
    return pytest.raises(InvariantBroken, match=f"(?s){invariant}")


def at_rest(cluster):
    cluster.settle()
    cluster.backend.invariants.check_at_rest()


def only(cluster, kind):
    (obj,) = cluster.list(kind)
    return obj


def set_status(client, obj, **status):
    return client.patch(obj, {"status": status}, subresource="status")


def here(obj):
    obj.metadata.namespace = "default"
    return obj


def test_a_claim_is_deleted_before_its_volume_is_retained(cluster, rogue, copied):
    rogue.delete(only(cluster, "PersistentVolumeClaim"))

    with breaks("no transferred disk is lost.*has lost its claim"):
        cluster.settle()


def test_a_volume_is_set_free(cluster, rogue, copied):
    with breaks("no transferred disk is lost.*free for any claim"):
        rogue.patch(only(cluster, "PersistentVolume"), {"spec": {"claimRef": None}})


def test_a_claim_is_deleted_under_its_data_volume(cluster, rogue, copying):
    rogue.delete(only(cluster, "PersistentVolumeClaim"))

    with breaks("each disk is copied once.*2 times"):
        cluster.settle()


def test_a_user_who_deletes_a_half_copied_claim_gets_a_second_copy(cluster, lab, copying):
    cluster.delete(only(cluster, "PersistentVolumeClaim"))
    cluster.resume(TASK_CONTROLLER)
    lab.verbs.mend("vm-1")

    assert cluster.wait_for(copying, phase="Succeeded").status.vms[0].disks


def test_an_output_claim_names_no_volume(cluster, lab):
    cluster.create(rows.claim(rows.NEW_CLAIM, volume="", labels=rows.MARKERS))

    with breaks("each disk is copied once.*a new volume was made"):
        cluster.settle()


@pytest.mark.parametrize(
    "foreign", [rows.instance(), rows.disk(), rows.claim("theirs"), rows.data_volume("theirs")], ids=str
)
def test_a_foreign_object_is_deleted(cluster, rogue, foreign):
    theirs = cluster.create(foreign)

    with breaks("nothing foreign is touched"):
        rogue.delete(theirs)


def test_a_volume_is_given_to_a_foreign_claim(cluster, rogue, copied):
    theirs = cluster.create(rows.claim("theirs"))

    with breaks("nothing foreign is touched.*which is foreign"):
        rogue.patch(only(cluster, "PersistentVolume"), {"spec": {"claimRef": theirs.as_claim_ref().raw}})


def test_another_tasks_maps_are_used(cluster, rogue, copying):
    plan = only(cluster, "Plan")
    plan.metadata = {"name": "other", "namespace": plan.namespace, "ownerReferences": [rows.owner("another")]}

    with breaks("nothing foreign is touched.*has another owner"):
        rogue.create(plan)


def test_an_output_hangs_from_the_task_through_another_object(cluster, make, rogue, copying):
    link = cluster.create(make.config_map(owner=copying))
    disk = here(rows.disk(labels=rows.MARKERS))
    disk.metadata.owner_references = [link.as_owner()]

    with breaks("outputs outlive their import.*VMImportTask move"):
        rogue.create(disk)


def test_an_instance_comes_before_its_disks(rogue, copied):
    instance = here(rows.instance())
    instance.spec = {"disks": [{"name": "web-disk-0"}], "runStrategy": "Halted"}

    with breaks("handed over only on settled disks.*has no claim"):
        rogue.create(instance)


def test_the_scaffold_vm_goes_too_soon(cluster, rogue, copied):
    with breaks("handed over only on settled disks.*no VMInstance has"):
        rogue.delete(only(cluster, "VirtualMachine"))


def test_success_is_claimed_without_outputs(rogue, copied):
    with breaks("has succeeded has its own disks.*no VMInstance"):
        set_status(rogue, copied, vms=[{"id": "vm-1", "phase": "Succeeded", "vmInstance": "web"}])


def test_success_is_claimed_without_every_disk(cluster, rogue, copied):
    cluster.create(rows.instance(labels=rows.MARKERS | {f"{rows.G}/output-of.TaskUID": copied.uid}))

    with breaks(r"has succeeded has its own disks.*hold \[\]"):
        set_status(rogue, copied, vms=[{"id": "vm-1", "phase": "Succeeded", "vmInstance": "web"}])


def test_a_plan_or_an_instance_would_boot(cluster, rogue, copied):
    with breaks("nothing boots"):
        rogue.patch(only(cluster, "Plan"), {"spec": {"vms": [{"id": "vm-1"}]}})
    with breaks("nothing boots"):
        rogue.create(here(rows.instance()))


def test_an_outcome_is_rewritten(lab, rogue):
    with breaks("an outcome is final.*changed after it had succeeded"):
        set_status(rogue, lab.finish(), message="on second thoughts")


@pytest.mark.parametrize("field", ["startedAt", "completedAt"])
def test_a_time_is_set_out_of_turn(rogue, copying, field):
    with breaks(f"an outcome is final.*{field}"):
        set_status(rogue, copying, **{field: "2001-01-01T00:00:00Z"})


def test_a_vm_goes_back(rogue, copying):
    with breaks("phase follows its VMs.*went back"):
        set_status(rogue, copying, phase="Validating", vms=[{"id": "vm-1", "phase": "Validating"}])


def test_a_task_runs_ahead_of_its_vms(rogue, copying):
    with breaks("phase follows its VMs.*make it Transferring"):
        set_status(rogue, copying, phase="Creating")


def test_a_map_is_edited_under_a_running_migration(cluster, rogue, copying):
    with breaks("stops another's.*cancels"):
        rogue.patch(only(cluster, "NetworkMap"), {"spec": {"map": []}})


def test_a_running_tasks_migration_is_deleted(cluster, rogue, copying):
    with breaks("stops another's.*while its task runs"):
        rogue.delete(only(cluster, "Migration"))


def test_scaffolding_comes_before_the_finalizer(lab, rogue):
    with breaks("the finalizer comes before"):
        rogue.create(here(rows.network_map(owned_by=lab.start().uid)))


def test_the_finalizer_is_removed_with_no_sweep(cluster, rogue, copying):
    cluster.delete(copying)
    rogue.patch(copying, {"metadata": {"finalizers": None}})

    with breaks("leaves no machinery.*still copying"):
        at_rest(cluster)


def test_a_copy_is_excused_if_its_deletion_was_refused(cluster, lab):
    task = lab.half_copied()
    cluster.faults.fail("delete", "DataVolume", times=None)
    cluster.delete(task)

    at_rest(cluster)

    assert (cluster.list("VMImportTask"), len(cluster.list("DataVolume"))) == ([], 1)


def test_the_class_changes(cluster, rogue, copied):
    with breaks("share one immediate class.*changed from fast to slow"):
        rogue.patch(only(cluster, "StorageMap"), {"metadata": {"annotations": {f"{rows.G}/storage-class": "slow"}}})


def test_a_task_is_left_unfinished(cluster, copied):
    with breaks("every unhindered task ends"):
        at_rest(cluster)


def test_a_task_is_excused_while_something_is_in_its_way(cluster, make, lab, copying):
    waiting = cluster.create(make.import_task("nowhere", "vm-1"))

    at_rest(cluster)

    assert not cluster.get(waiting).status.terminal


def test_the_password_is_shown(lab, rogue, copying):
    with breaks("no secret is shown"):
        set_status(rogue, copying, message=f"cannot log in with {lab.vcenter.spec.password}")


def test_a_password_that_is_also_a_name_is_no_leak(cluster, rogue, copying):
    source = only(cluster, "VMImportSource")
    cluster.patch(source, {"spec": {"credentials": {"username": "importer-1", "password": "importer-1"}}})

    assert "importer-1" in set_status(rogue, copying, message="cannot log in as importer-1").status.message


def test_a_write_strays(make, rogue):
    with breaks("writes stay in the task's namespace"):
        rogue.create(make.config_map(namespace="kube-system"))


def announce(client, task, message):
    event = here(event_about(task, "Normal", "Imported", message))
    event.metadata.generate_name = "event-"
    client.create(event)


def test_an_outcome_is_announced_before_it_is_stored(rogue, copied):
    with breaks("announced once.*is Transferring"):
        announce(rogue, copied, "imported 1 VM(s)")


def test_an_outcome_is_announced_twice(lab, rogue):
    task = lab.finish()

    with breaks("announced once.*second event"):
        announce(rogue, task, task.status.message)


def test_a_copy_begins_from_a_plan_that_is_not_on_record(cluster, rogue, copying):
    cluster.patch(copying, {"metadata": {"annotations": None}})
    run = only(cluster, "Migration")
    metadata = {"namespace": run.namespace, "name": "again", "ownerReferences": [copying.as_owner()]}

    with breaks("a ready Plan that is on record.*has no record"):
        rogue.create(type(run)(metadata=metadata, spec=run.spec))


def test_a_claim_is_deleted_under_a_data_volume_that_forklift_kept(cluster, lab, rogue, copying):
    lab.verbs.mend("vm-1")
    lab.verbs.vary_forklift("vm-1", "keeps-data-volumes")
    cluster.wait_for("Migration", "move-vm-1", condition="Succeeded")

    with breaks("would copy the disk again"):
        rogue.delete(only(cluster, "PersistentVolumeClaim"))


def test_a_volume_loses_its_protection_before_the_old_claim_has_gone(cluster, rogue, copied):
    volume = rogue.patch(only(cluster, "PersistentVolume"), {"spec": {"persistentVolumeReclaimPolicy": "Retain"}})

    with breaks("retained until its new claim has it.*old claim"):
        rogue.patch(volume, {"spec": {"persistentVolumeReclaimPolicy": "Delete"}})


def test_the_volume_of_a_foreign_claim_is_changed(cluster, rogue, copied):
    cluster.patch(only(cluster, "PersistentVolumeClaim"), {"metadata": {"labels": None}})

    with breaks("nothing foreign is touched"):
        rogue.patch(only(cluster, "PersistentVolume"), {"spec": {"persistentVolumeReclaimPolicy": "Retain"}})


def test_a_source_misses_the_loss_of_its_connection(cluster, lab, copied):
    cluster.resume(TASK_CONTROLLER)
    cluster.wait_for(copied, phase="Succeeded")

    lab.verbs.disconnect(only(cluster, "VCenter"))

    with breaks("disagree on being ready"):
        at_rest(cluster)
