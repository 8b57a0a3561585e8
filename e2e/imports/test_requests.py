"""What a task may ask for, and what it is told when it cannot be had."""

import pytest

from e2e.imports.site import NEEDS, NEW_CLAIM, TASKS, TWO_POLLS, foreign

pytestmark = NEEDS


@pytest.mark.parametrize(
    ("vms", "storage_class", "reason", "message"),
    [
        (["vm-1"], "slow", "StorageClassNotImmediate", '"slow", from spec.storageClass, does not exist'),
        (["vm-1"], "", "StorageClassNotImmediate", "the cluster has no default storage class"),
        (["vm-1", "VM 1"], "fast", "InvalidSpec", 'the ids "vm-1" and "VM 1" are too alike'),
    ],
    ids=["unknown-class", "no-default-class", "like-ids"],
)
def test_a_hopeless_task_fails_before_anything_is_made(cluster, site, vms, storage_class, reason, message):
    site.connect()

    task = site.finished(site.request(*vms, storage_class=storage_class))

    assert (task.status.phase, task.status.condition("Validated").reason) == ("Failed", reason)
    assert message in task.status.message
    assert cluster.list("StorageMap") == cluster.list("Plan") == []
    cluster.events.expect(f"Warning {reason}", on=task, message=message)


@pytest.mark.parametrize(
    ("name", "message"), [("", "spec.sourceRef.name is empty"), ("typo", 'VMImportSource "typo" does not exist')]
)
def test_a_task_without_a_source_is_held(cluster, make, site, name, message):
    task = make.import_task(name, "vm-1")
    task.raw["spec"].setdefault("sourceRef", {})

    task = cluster.wait_for(cluster.create(task), condition="Validated=False")

    assert (task.status.phase, task.status.message, task.status.vms) == ("Pending", message, [])


def test_a_vm_whose_name_cannot_be_used_gets_no_plan(cluster, site):
    site.connect("a", "b", "c", "d")
    names = {"vm-1": "web", "vm-2": "web", "vm-3": "1st", "vm-4": "w" * 39}

    task = site.finished(site.request(*({"id": id, "name": name} for id, name in names.items())))

    assert [vm.reason for vm in task.status.vms] == ["", "InvalidSpec", "InvalidSpec", "InvalidSpec"]
    assert task.status.vm("vm-2").message == 'the name "web" is already given to vm-1'
    assert task.status.message.startswith("3 of 4 VM(s) failed — vm-2: ")
    assert site.only("Plan").name == "move-vm-1"


def test_no_disk_is_moved_if_the_last_ones_name_would_be_too_long(cluster, site):
    site.connect({"name": "w" * 38, "disks": [{}] * 11})

    reason, message = site.failure(site.request())

    assert (reason, message) == ("InvalidSpec", f'the name "{"w" * 38}-disk-10" has more than 45 characters')
    assert cluster.list("VMDisk") == []


@pytest.mark.parametrize(
    ("kind", "name"), [("VMInstance", "web"), ("PersistentVolumeClaim", NEW_CLAIM), ("DataVolume", NEW_CLAIM)]
)
def test_an_output_name_that_is_taken_at_the_last_moment_is_not_used(cluster, site, kind, name):
    site.connect()
    theirs = foreign(kind, name, annotations={"cdi.kubevirt.io/allowClaimAdoption": "true"})
    cluster.faults.before("create", kind, lambda: cluster.create(theirs), by=TASKS)

    assert site.failure(site.request()) == ("OutputExists", f'{kind} "{name}" already exists, and is not from vm-1')


def test_a_task_waits_for_a_map_name_that_is_taken_at_the_last_moment(cluster, site):
    site.connect()
    theirs = foreign("NetworkMap", "vmimport-move")
    cluster.faults.before("create", "NetworkMap", lambda: cluster.create(theirs), by=TASKS)
    task = cluster.wait_for(site.request(), condition="Validated=False")
    assert task.status.condition("Validated").reason == "NameTaken"
    assert cluster.list("Plan") == []

    cluster.delete(site.only("NetworkMap"))

    site.succeeds(task)


def test_the_newest_default_class_is_chosen_once(cluster, make, site):
    site.connect()
    for name, default in [("old", True), ("new", True), ("newest", False)]:
        cluster.clock.advance(1)
        cluster.create(make.storage_class(name=name, default=default, reclaim_policy="Retain"))
    site.imports.stall_copy("vm-1", at=50)
    task = site.wait_for_vm(site.request(storage_class=""), progress=50)

    cluster.create(make.storage_class(default=True, binding_mode="WaitForFirstConsumer"))
    site.imports.mend("vm-1")

    site.succeeds(task)
    assert (site.only("VMDisk").spec.storage_class, site.only("pv").spec.reclaim_policy) == ("new", "Retain")


def test_a_task_whose_spec_is_removed_has_not_succeeded(cluster, site):
    site.connect()
    task = site.half_copied()

    cluster.patch(task, {"spec": None})

    cluster.clock.advance(TWO_POLLS)
    status = cluster.get(task).status
    assert (status.phase, status.message) == ("Pending", "spec.sourceRef.name is empty")
