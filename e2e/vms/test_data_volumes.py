"""When a VM makes its DataVolumes, and what it says while it waits for a disk."""

import pytest

from e2e.guests import claim, rests_at, set_strategy

pytestmark = pytest.mark.kvtest_needs("own-controllers", "deterministic-loop")


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    return cluster.start("kubevirt")


@pytest.fixture
def storage(cluster, make):
    return cluster.create(make.storage_class())


@pytest.fixture
def disk(make, storage):
    return make.data_volume(storage_class=storage)


def test_a_halted_vm_makes_its_disk_and_replaces_a_deleted_one(cluster, make, disk):
    vm = cluster.create(make.vm(data_volumes=[disk], run_strategy="Halted"))
    first = cluster.wait_for(disk, phase="Succeeded")

    cluster.delete(first)

    cluster.wait_for(disk, lambda disk: disk.uid != first.uid, phase="Succeeded")
    rests_at(cluster, vm, "Stopped")
    cluster.events.expect("Normal SuccessfulDataVolumeCreate", on=vm)
    cluster.events.expect_none("Warning", on=vm)


def test_a_vm_can_put_off_its_disk_until_it_starts(cluster, make, disk):
    later = {"kubevirt.io/immediate-data-volume-creation": "false"}
    vm = cluster.create(make.vm(data_volumes=[disk], run_strategy="Halted", annotations=later))
    rests_at(cluster, vm, "Stopped")
    assert cluster.list("dv") == []

    set_strategy(cluster, vm, "Always")

    rests_at(cluster, vm, "Running")


def test_a_clone_that_names_no_namespace_is_made_from_the_vms_own(cluster, make, storage):
    golden = cluster.create(claim("golden", storage.name))
    clone = make.data_volume(golden, storage_class=storage)
    clone.spec.source.pvc.namespace = ""

    rests_at(cluster, cluster.create(make.vm(data_volumes=[clone])), "Running")

    assert cluster.get(clone).spec.source.pvc.namespace == golden.namespace


def test_a_vm_does_not_start_on_a_disk_that_is_being_deleted(cluster, make, disk):
    cluster.kubevirt.need_our_controllers("it starts a VM on a DataVolume that is being deleted")
    vm = cluster.create(make.vm(data_volumes=[disk], run_strategy="Halted"))
    doomed = cluster.wait_for(disk, phase="Succeeded")
    cluster.delete(cluster.patch(doomed, {"metadata": {"finalizers": ["example.com/backup"]}}))

    set_strategy(cluster, vm, "Always")

    assert not rests_at(cluster, vm, "Stopped").status.created
    cluster.patch(doomed, {"metadata": {"finalizers": None}})
    rests_at(cluster, vm, "Running")


def test_a_vm_says_that_its_disk_is_refused_and_keeps_trying(cluster, make, disk):
    refusal = cluster.faults.fail("create", "dv", by="vm-controller", code=403, times=None)

    vm = cluster.wait_for(cluster.create(make.vm(data_volumes=[disk])), condition="Failure")

    cluster.events.expect("Warning FailedDataVolumeCreate", on=vm)
    refusal.clear()
    assert not rests_at(cluster, vm, "Running").status.condition("Failure")


@pytest.mark.parametrize(
    ("phase", "running", "reason", "summary"),
    [
        ("Failed", "False", "", "DataVolumeError"),
        ("ImportInProgress", "False", "ImagePullFailed", "DataVolumeError"),
        ("ImportInProgress", "True", "Error", "Provisioning"),
        ("ImportScheduled", "False", "ContainerCreating", "Provisioning"),
    ],
)
def test_a_vm_sums_up_what_cdi_reports(cluster, make, disk, phase, running, reason, summary):
    with cluster.pause("cdi-controller"):
        vm = cluster.create(make.vm(data_volumes=[disk]))
        status = {"phase": phase, "conditions": [{"type": "Running", "status": running, "reason": reason}]}

        cluster.patch(cluster.wait_for(disk), {"status": status}, subresource="status")

        assert not rests_at(cluster, vm, summary).status.created
        expect = cluster.events.expect if phase == "Failed" else cluster.events.expect_none
        expect("Warning FailedDataVolumeImport", on=vm)


def test_a_vm_waits_for_a_binding_only_if_it_is_to_run(cluster, make):
    disk = make.data_volume(storage_class=cluster.create(make.storage_class(binding_mode="WaitForFirstConsumer")))
    vm = cluster.create(make.vm(data_volumes=[disk], run_strategy="Halted"))
    cluster.wait_for(disk, phase="WaitForFirstConsumer")
    rests_at(cluster, vm, "Stopped")

    with cluster.kubernetes.keep_pending():
        with cluster.pause("vmi-controller"):
            set_strategy(cluster, vm, "Always")
            rests_at(cluster, vm, "WaitingForVolumeBinding")
        cluster.wait_for("vmi", vm.name, phase="Scheduling")
        rests_at(cluster, vm, "Starting")


def test_a_vm_that_names_only_the_claim_is_not_provisioning(cluster, make, kubevirt, disk):
    with kubevirt.hold_import():
        cluster.wait_for(cluster.create(disk), phase="ImportInProgress")

        vm = rests_at(cluster, cluster.create(make.vm(make.vmi(disks=[disk.name]))), "Starting")

        assert cluster.list("Pod") == []
    rests_at(cluster, vm, "Running")


def test_a_vm_whose_disk_is_missing_can_be_stopped(cluster, make, disk):
    vm = rests_at(cluster, cluster.create(make.vm(make.vmi(disks=[disk]))), "ErrorPvcNotFound")

    with cluster.pause("vmi-controller"):
        set_strategy(cluster, vm, "Halted")
        rests_at(cluster, vm, "Stopping")

    rests_at(cluster, vm, "Stopped")


def test_a_disk_that_comes_and_goes_within_a_gap_in_the_watch_is_made_again(cluster, make, storage, disk):
    cluster.kubevirt.need_our_controllers("it waits five minutes for its cache to show a DataVolume that it has made")
    cluster.wait_for(cluster.create(make.vm(data_volumes=[make.data_volume(storage_class=storage)])), condition="Ready")

    with cluster.faults.watch_gap("vm-controller", "dv"), cluster.pause("cdi-controller"):
        vm = cluster.create(make.vm(data_volumes=[disk]))
        rests_at(cluster, vm, "Provisioning")
        cluster.delete(cluster.get(disk))

    rests_at(cluster, vm, "Running")
