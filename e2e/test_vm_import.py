"""Imports from vSphere, from the source's first connection to the disks that are left."""

import pytest


@pytest.fixture
def imports(cluster):
    return cluster.start("vm-import")


@pytest.fixture
def fast(cluster, make):
    return cluster.create(make.storage_class())


def connect(cluster, make, *vms):
    """A source that is ready, for a new vCenter with these VMs."""
    vcenter = cluster.create(make.vcenter(*vms))
    return cluster.wait_for(cluster.create(make.import_source(vcenter)), condition="Ready")


def finished(cluster, task):
    return cluster.wait_for(task, lambda task: task.status.terminal)


def half_copied(cluster, task):
    return cluster.wait_for(task, lambda task: task.status.vm("vm-1").progress == 50)


def held_for(reason):
    return lambda obj: any(each.reason == reason and each.status == "False" for each in obj.status.conditions)


def wait_until_none(cluster, *kinds):
    for kind in kinds:
        cluster.wait_until(lambda kind=kind: not cluster.list(kind))


def test_one_vm_is_imported_with_a_single_copy(cluster, make, imports, fast):
    source = connect(cluster, make, {"name": "Web Server", "cpuCount": 4, "coresPerSocket": 2, "memoryMB": 8192})

    task = finished(cluster, cluster.create(make.import_task(source, "vm-1", storage_class=fast)))

    assert (task.status.phase, task.status.message) == ("Succeeded", "imported 1 VM(s)")
    assert cluster.get("VMInstance", "web-server").spec == {
        "disks": [{"name": "web-server-disk-0"}],
        "runStrategy": "Halted",
        "instanceType": "",
        "resources": {"cpu": "2", "sockets": "2", "memory": "8Gi"},
        "firmware": {"bootloader": "bios"},
    }
    assert [imports.source_disk("web-server-disk-0")] == imports.source_disks("vm-1")
    assert imports.times_copied("vm-1") == [1]
    wait_until_none(cluster, "VirtualMachine")
    cluster.events.expect("Normal Imported", on=task)


def test_one_failing_vm_does_not_stop_the_others(cluster, make, imports, fast):
    source = connect(cluster, make, {"name": "web", "disks": 2, "nics": 2}, "db", {"name": "mail", "nics": 3})
    imports.fail_copy("vm-2", at=25)

    task = finished(cluster, cluster.create(make.import_task(source, "vm-1", "vm-2", "vm-3", storage_class=fast)))

    outcomes = [(vm.phase, vm.reason) for vm in task.status.vms]
    assert outcomes == [("Succeeded", ""), ("Failed", "TransferFailed"), ("Succeeded", "")]
    assert task.status.message.startswith("1 of 3 VM(s) failed — vm-2: Unable to read")
    assert [imports.source_disk(disk) for disk in task.status.vm("vm-1").disks] == imports.source_disks("vm-1")
    assert [instance.name for instance in cluster.list("VMInstance")] == ["mail", "web"]
    cluster.events.expect("Warning ImportFailed", on=task)


def test_a_task_waits_until_its_source_is_ready(cluster, make, imports, fast):
    vcenter = cluster.create(make.vcenter())
    source = cluster.create(make.import_source(vcenter, password="last-year-2025"))
    task = cluster.create(make.import_task(source, "vm-1", storage_class=fast))
    waiting = cluster.wait_for(task, lambda task: "ConnectionAuthFailed" in task.status.message)
    assert waiting.status.phase == "Pending"

    cluster.patch(source, {"spec": {"credentials": {"password": vcenter.spec.password}}})

    task = finished(cluster, task)
    assert task.status.phase == "Succeeded"
    assert task.status.is_true("Validated")


def test_forklift_may_be_installed_after_the_task(cluster, make, imports, fast):
    imports.remove_forklift()
    source = cluster.create(make.import_source(cluster.create(make.vcenter())))
    task = cluster.create(make.import_task(source, "vm-1", storage_class=fast))
    cluster.wait_for(task, lambda task: "ForkliftNotInstalled" in task.status.message)

    imports.install_forklift()

    assert finished(cluster, task).status.phase == "Succeeded"


def test_an_import_stalls_while_its_role_may_not_create_vms(cluster, make, imports, fast):
    role = cluster.get("ClusterRole", "kvcontrollers-vm-import")
    rules = role.raw["rules"]
    fewer = [rule | {"verbs": ["list", "delete"]} if "virtualmachines" in rule["resources"] else rule for rule in rules]
    cluster.patch(role, {"rules": fewer})
    task = cluster.create(make.import_task(connect(cluster, make), "vm-1", storage_class=fast))

    stalled = cluster.wait_for(task, lambda task: "Action is forbidden" in task.status.vm("vm-1").message)

    assert 'cannot create resource "virtualmachines" in API group "kubevirt.io"' in stalled.status.vm("vm-1").message
    assert cluster.list("Plan") == []
    cluster.patch(role, {"rules": rules})
    assert finished(cluster, task).status.phase == "Succeeded"


def test_what_forklift_adds_to_a_provider_is_kept(cluster, make, imports):
    source = connect(cluster, make)
    provider = cluster.get("Provider", f"vmimport-{source.name}")
    assert provider.spec.settings["sdkEndpoint"] == "vcenter"
    cluster.patch(provider, {"spec": {"settings": {"sdkEndpoint": "esxi"}}})

    cluster.patch(source, {"spec": {"url": "https://moved.example.com/sdk"}})

    moved = cluster.wait_for(provider, {"spec": {"url": "https://moved.example.com/sdk"}})
    assert moved.spec.settings["sdkEndpoint"] == "esxi"


def test_a_class_that_waits_for_a_consumer_is_refused_before_anything_is_made(cluster, make, imports):
    late = cluster.create(make.storage_class(binding_mode="WaitForFirstConsumer"))
    source = connect(cluster, make)

    task = finished(cluster, cluster.create(make.import_task(source, "vm-1", storage_class=late)))

    assert (task.status.phase, task.status.condition("Validated").reason) == ("Failed", "StorageClassNotImmediate")
    assert cluster.list("StorageMap") == []
    cluster.events.expect("Warning StorageClassNotImmediate", on=task, message=late.name)


def test_an_output_name_that_is_taken_fails_before_any_copy(cluster, make, imports, fast):
    theirs = cluster.create(
        {"apiVersion": "apps.cozystack.io/v1alpha1", "kind": "VMInstance", "metadata": {"name": "web"}}
    )
    source = connect(cluster, make)

    task = finished(
        cluster, cluster.create(make.import_task(source, {"id": "vm-1", "name": "web"}, storage_class=fast))
    )

    assert task.status.vm("vm-1").reason == "OutputExists"
    assert imports.times_copied("vm-1") == [0]
    assert cluster.get(theirs) == theirs


def test_a_mistyped_id_is_reported_as_not_found(cluster, make, imports, fast):
    source = connect(cluster, make)

    task = finished(cluster, cluster.create(make.import_task(source, "vm-11", storage_class=fast)))

    assert task.status.vm("vm-11").reason == "VMNotFound"


def test_a_cancelled_transfer_fails_its_vm(cluster, make, imports, fast):
    source = connect(cluster, make)
    imports.stall_copy("vm-1", at=50)
    task = half_copied(cluster, cluster.create(make.import_task(source, "vm-1", storage_class=fast)))

    imports.cancel_transfer("vm-1")

    vm = finished(cluster, task).status.vm("vm-1")
    assert (vm.reason, vm.message) == ("TransferFailed", "the transfer was canceled")
    wait_until_none(cluster, "DataVolume", "PersistentVolumeClaim")


def test_an_import_ends_if_its_class_is_deleted_before_the_copy(cluster, make, imports, fast):
    source = connect(cluster, make)
    imports.hold_plan("vm-1")
    task = cluster.create(make.import_task(source, "vm-1", storage_class=fast))
    cluster.wait_for(task, phase="Validating")

    cluster.delete(fast)

    assert finished(cluster, task).status.vm("vm-1").reason == "StorageClassDeleted"
    assert imports.times_copied("vm-1") == [0]


def test_an_import_ends_if_its_class_is_deleted_mid_copy(cluster, make, imports, fast):
    source = connect(cluster, make)
    imports.stall_copy("vm-1", at=50)
    task = half_copied(cluster, cluster.create(make.import_task(source, "vm-1", storage_class=fast)))

    cluster.delete(fast)

    assert finished(cluster, task).status.vm("vm-1").reason == "StorageClassDeleted"
    cluster.events.expect("Warning ImportFailed", on=task, message=fast.name)


def test_an_import_ends_if_a_copied_claim_is_deleted(cluster, make, imports, fast):
    source = connect(cluster, make)
    imports.stall_copy("vm-1", at=50)
    task = half_copied(cluster, cluster.create(make.import_task(source, "vm-1", storage_class=fast)))
    cluster.pause("import-task-controller")
    imports.mend("vm-1")
    cluster.wait_for(*cluster.list("Migration"), condition="Succeeded")

    cluster.delete(*cluster.list("PersistentVolumeClaim"))
    wait_until_none(cluster, "PersistentVolumeClaim")
    cluster.resume("import-task-controller")

    assert finished(cluster, task).status.vm("vm-1").reason == "DiskDeleted"
    assert cluster.list("VMInstance") == []


def test_no_blank_disk_is_handed_over_in_place_of_a_deleted_one(cluster, make, imports, fast):
    source = connect(cluster, make, "web")
    imports.stall_copy("vm-1", at=50)
    task = half_copied(cluster, cluster.create(make.import_task(source, "vm-1", storage_class=fast)))
    cluster.pause("import-task-controller")
    imports.mend("vm-1")
    cluster.wait_for(*cluster.list("Migration"), condition="Succeeded")
    cluster.pause("cdi")  # it would settle the disk
    cluster.resume("import-task-controller")
    cluster.wait_for(task, phase="Creating")
    cluster.pause("import-task-controller")
    claim = cluster.get("PersistentVolumeClaim", "vm-disk-web-disk-0")

    cluster.delete(claim)
    cluster.resume("cdi")
    cluster.wait_until(
        lambda: any(each.name == claim.name and each.uid != claim.uid for each in cluster.list(claim.kind))
    )
    cluster.resume("import-task-controller")

    assert finished(cluster, task).status.vm("vm-1").reason == "DiskDeleted"
    assert cluster.list("VMInstance") == []
    kept = cluster.get("PersistentVolume", claim.spec.volume_name)
    assert (kept.spec.reclaim_policy, imports.source_disk(kept)) == ("Retain", *imports.source_disks("vm-1"))


def test_an_import_rides_out_an_outage_of_its_vcenter(cluster, make, imports, fast):
    source = connect(cluster, make)
    (vcenter,) = cluster.list("VCenter")
    imports.disconnect(vcenter)
    cluster.wait_for("Provider", f"vmimport-{source.name}", phase="ConnectionFailed")
    task = cluster.create(make.import_task(source, "vm-1", storage_class=fast))
    cluster.wait_for(task, held_for("SourceNotReady"))

    imports.mend(vcenter)

    assert finished(cluster, task).status.phase == "Succeeded"


@pytest.mark.parametrize("propagation", ["Background", "Foreground"])
def test_deleting_a_task_mid_copy_stops_the_copy(cluster, make, imports, fast, propagation):
    source = connect(cluster, make)
    imports.stall_copy("vm-1", at=50)
    task = half_copied(cluster, cluster.create(make.import_task(source, "vm-1", storage_class=fast)))

    cluster.delete(task, propagation=propagation)

    cluster.wait_for(task, "gone")
    wait_until_none(cluster, "DataVolume", "PersistentVolumeClaim", "Plan", "StorageMap", "NetworkMap")


def test_a_task_recreated_under_its_name_starts_afresh(cluster, make, imports, fast):
    source = connect(cluster, make, "web", "db")
    imports.stall_copy("vm-1", at=50)
    first = half_copied(cluster, cluster.create(make.import_task(source, "vm-1", name="move", storage_class=fast)))
    cluster.delete(first)
    cluster.wait_for(first, "gone")

    second = cluster.create(make.import_task(source, "vm-1", "vm-2", name="move", storage_class=fast))
    imports.mend("vm-1")

    assert finished(cluster, second).status.phase == "Succeeded"
    assert (imports.times_copied("vm-1"), imports.times_copied("vm-2")) == ([2], [1])


def test_a_task_waits_for_a_plan_name_that_another_task_holds(cluster, make, imports, fast):
    source = connect(cluster, make, "web", {"id": "1", "name": "db"})
    first = finished(cluster, cluster.create(make.import_task(source, "vm-1", name="shop", storage_class=fast)))
    second = cluster.create(make.import_task(source, "1", name="shop-vm", storage_class=fast))
    cluster.wait_for(second, lambda task: "shop-vm-1" in task.status.vm("1").message)

    cluster.delete(first)

    assert finished(cluster, second).status.vm("1").vm_instance == "db"


def test_outputs_outlive_the_task_and_the_source(cluster, make, imports, fast):
    source = connect(cluster, make, "web")
    task = finished(cluster, cluster.create(make.import_task(source, "vm-1", storage_class=fast)))

    cluster.delete(task)
    cluster.delete(source)

    wait_until_none(cluster, "Plan", "StorageMap", "Provider", "VMImportTask")
    assert cluster.get("VMInstance", "web").spec.disks == [{"name": "web-disk-0"}]
    assert [imports.source_disk("web-disk-0")] == imports.source_disks("vm-1")
