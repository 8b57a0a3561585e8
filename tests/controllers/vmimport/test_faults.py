"""Each fault that the bundle offers, and what the controllers make of it."""

import json
import logging

import pytest

from kvcontrollers.vmimport import TASK_CONTROLLER
from kvtest.api.errors import UsageError


def outcome(task):
    return task.status.vm("vm-1").phase, task.status.vm("vm-1").reason


@pytest.mark.parametrize(
    ("quirk", "expected"),
    [
        *[
            (quirk, ("Succeeded", ""))
            for quirk in (
                "renamed-steps",
                "no-completed-phase",
                "no-completed-time",
                "keeps-data-volumes",
                "plan-name-label",
            )
        ],
        *[(quirk, ("Failed", "TransferFailed")) for quirk in ("no-vm", "no-volumes", "unbound-claim")],
    ],
)
def test_other_versions_of_forklift(lab, quirk, expected):
    lab.verbs.vary_forklift("vm-1", quirk)

    assert outcome(lab.finish()) == expected
    assert lab.verbs.times_copied("vm-1") == [1]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("loading", "answered 206"),
        ("unauthorized", "answered 401"),
        ("forbidden", "answered 403"),
        ("error", "answered 500"),
        ("timeout", "did not answer"),
        ("bad-json", "not the JSON"),
        ("provider-forgotten", "does not know the provider"),
    ],
)
def test_a_broken_inventory_is_shown_and_outlasted(cluster, lab, fault, message):
    lab.verbs.break_inventory(lab.vcenter, fault)
    task = cluster.wait_for(lab.start(), lambda task: message in task.status.vm("vm-1").message)

    lab.verbs.mend(lab.vcenter)

    assert outcome(lab.finish(task)) == ("Succeeded", "")


def test_a_vm_whose_ids_are_learned_late_waits_for_the_running_copy(cluster, make, lab):
    cluster.update(
        make.vcenter("web", {"name": "db", "nics": 2}, metadata=lab.vcenter.metadata.raw, spec=_account(lab))
    )
    lab.verbs.break_inventory("vm-2")
    task = lab.half_copied("vm-1", "vm-2")
    lab.verbs.mend("vm-2")
    cluster.wait_for(task, lambda task: "waiting for the running" in task.status.vm("vm-2").message)

    lab.verbs.mend("vm-1")

    assert lab.finish(task).status.phase == "Succeeded"


def _account(lab):
    return {field: lab.vcenter.spec[field] for field in ("url", "username", "password")}


def test_a_rotated_token_and_authority_are_picked_up(cluster, lab):
    lab.finish()
    lab.verbs.rotate_token()
    lab.verbs.rotate_authority()

    assert lab.finish(lab.start("vm-2", name="more")).status.phase == "Succeeded"
    assert "could not be verified" in str([write.new for write in cluster.timeline.writes])


def test_a_rejected_plan_fails_its_vm(lab):
    lab.verbs.reject_plan("vm-1", "GuestToolsIssue")

    assert outcome(lab.finish()) == ("Failed", "PlanRejected")


def test_a_plan_that_is_never_ready_is_waited_for(cluster, lab):
    lab.verbs.hold_plan("vm-1")
    task = lab.start()
    cluster.clock.advance(minutes=5)
    assert outcome(cluster.get(task)) == ("Validating", "")

    lab.verbs.mend("vm-1")

    assert outcome(lab.finish(task)) == ("Succeeded", "")


def test_a_plan_that_is_validated_before_its_maps_is_not_failed(cluster, lab):
    with cluster.pause("forklift-maps"):
        task = cluster.wait_for(lab.start(), lambda task: "NetworkMapNotReady" in task.status.vm("vm-1").message)

    assert outcome(lab.finish(task)) == ("Succeeded", "")


def test_editing_the_url_mid_copy_cancels_the_transfer(cluster, lab):
    task = lab.half_copied()

    cluster.patch(lab.source, {"spec": {"url": "https://elsewhere.example.com/sdk"}})

    assert outcome(lab.finish(task)) == ("Failed", "TransferFailed")
    assert cluster.list("DataVolume") == []


def test_a_short_outage_mid_copy_costs_nothing_but_time(cluster, lab):
    task = lab.half_copied()
    lab.verbs.disconnect(lab.vcenter, seconds=90)
    cluster.wait_for("Migration", "move-vm-1", condition="PlanNotReady")
    lab.verbs.mend("vm-1")

    assert outcome(lab.finish(task)) == ("Succeeded", "")
    assert lab.verbs.times_copied("vm-1") == [1]


def test_a_vm_that_is_removed_mid_copy_is_still_imported(lab):
    task = lab.half_copied()
    lab.verbs.mend("vm-1")

    lab.verbs.remove_vm("vm-1")

    assert outcome(lab.finish(task)) == ("Succeeded", "")


def test_removing_forklift_mid_copy_starts_the_import_over(cluster, lab):
    task = lab.half_copied()
    lab.verbs.remove_forklift()
    cluster.wait_for(task, lambda task: task.status.condition("Validated").reason == "ForkliftNotInstalled")

    lab.verbs.install_forklift()
    lab.verbs.mend("vm-1")

    assert outcome(lab.finish(task)) == ("Succeeded", "")
    assert lab.verbs.times_copied("vm-1") == [2]


@pytest.mark.parametrize("crd", ["plans.forklift.konveyor.io", "vminstances.apps.cozystack.io"])
def test_a_kind_that_is_not_served_fails_no_vm(cluster, lab, crd):
    cluster.delete("CustomResourceDefinition", crd)
    task = lab.start({"id": "vm-1", "name": "web"})

    cluster.clock.advance(minutes=3)

    assert outcome(cluster.get(task)) == ("Pending" if crd.startswith("plans") else "Creating", "")


@pytest.mark.parametrize(
    "crd", ["plans.forklift.konveyor.io", "virtualmachines.kubevirt.io", "datavolumes.cdi.kubevirt.io"]
)
def test_a_kind_that_is_not_served_holds_up_no_deletion(cluster, lab, crd):
    task = lab.half_copied()
    cluster.delete("CustomResourceDefinition", crd)
    cluster.settle()

    cluster.delete(task)

    cluster.wait_for(task, "gone")
    cluster.wait_until(lambda: not cluster.list("PersistentVolumeClaim"))


@pytest.mark.parametrize("actor", ["volume-binder", "cdi"])
def test_the_hand_off_waits_for_its_neighbours(cluster, lab, actor):
    cluster.faults.before("create", "VirtualMachine", lambda: cluster.pause(actor))
    task = cluster.wait_for(lab.start(), phase="Creating")
    cluster.clock.advance(minutes=2)
    assert [volume.spec.reclaim_policy for volume in cluster.list("PersistentVolume")] == ["Retain"]
    assert cluster.list("VMInstance") == []

    cluster.resume(actor)

    assert outcome(lab.finish(task)) == ("Succeeded", "")


def test_the_hand_off_waits_for_an_old_claim_that_is_held_in_deletion(cluster, lab):
    task = lab.half_copied()
    old = cluster.patch(*cluster.list("PersistentVolumeClaim"), {"metadata": {"finalizers": ["example.com/backup"]}})
    lab.verbs.mend("vm-1")
    cluster.clock.advance(minutes=2)
    assert outcome(cluster.get(task)) == ("Creating", "")

    cluster.patch(old, {"metadata": {"finalizers": None}})

    assert outcome(lab.finish(task)) == ("Succeeded", "")


def test_a_deleted_class_that_forklift_does_not_notice_ends_the_import(cluster, lab):
    task = lab.half_copied()
    cluster.pause("forklift-maps")

    cluster.delete(lab.storage_class)
    cluster.delete(*cluster.list("PersistentVolumeClaim"))

    assert outcome(lab.finish(task)) == ("Failed", "StorageClassDeleted")


def test_a_claim_that_is_deleted_just_before_forklift_builds_the_vm_gives_no_blank_disk(cluster, lab):
    cluster.faults.fail("create", "VirtualMachine", by="forklift-migrations")
    task = lab.start()
    cluster.wait_until(
        lambda: any(vm.phase == "CreateVM" for run in cluster.list("Migration") for vm in run.status.vms)
    )
    cluster.pause("forklift-migrations")
    cluster.clock.advance(seconds=2)

    cluster.delete(*cluster.list("PersistentVolumeClaim"))
    cluster.settle()
    cluster.resume("forklift-migrations")

    assert outcome(lab.finish(task)) == ("Failed", "DiskDeleted")


def test_the_binder_may_release_the_volume_just_before_the_switch(cluster, lab):
    cluster.faults.before("update", "PersistentVolume", cluster.settle, by=TASK_CONTROLLER, skip=1)

    assert outcome(lab.finish()) == ("Succeeded", "")
    assert "the object has been modified" in str([write.new for write in cluster.timeline.writes])


def test_a_scaffold_vm_that_was_never_handed_off_stays_and_blocks_a_new_import(cluster, lab):
    task = lab.half_copied()
    with cluster.pause(TASK_CONTROLLER):
        lab.verbs.mend("vm-1")
        cluster.wait_for("Migration", "move-vm-1", condition="Succeeded")
        cluster.delete(task)
    cluster.wait_for(task, "gone")

    again = lab.finish(lab.start(name="again"))

    assert again.status.vm("vm-1").message.startswith("VMAlreadyExists")
    assert [lab.verbs.source_disk(claim) for claim in cluster.list("PersistentVolumeClaim")] == lab.verbs.source_disks(
        "vm-1"
    )


def test_a_user_may_delete_an_imported_disk(cluster, lab):
    lab.finish()

    cluster.delete("VMDisk", "web-disk-0")

    cluster.wait_until(lambda: not cluster.list("PersistentVolume"))


def test_the_password_is_in_no_status_event_log_or_timeline(cluster, lab, caplog):
    caplog.set_level(logging.DEBUG)
    wrong = "wrong-horse-77"
    cluster.faults.fail("update", "Secret")
    cluster.patch(lab.source, {"spec": {"credentials": {"password": wrong}}})
    cluster.wait_for(lab.source, lambda source: "AuthFailed" in source.status.condition("Ready").message)
    task = lab.start()
    cluster.patch(lab.source, {"spec": {"credentials": {"password": lab.vcenter.spec.password}}})
    lab.finish(task)

    statuses = json.dumps([write.new.get("status") for write in cluster.timeline.writes if write.new])
    shown = f"{statuses} {list(cluster.events)} {caplog.text} {cluster.timeline}"
    assert "will retry" in caplog.text
    assert wrong not in shown
    assert lab.vcenter.spec.password not in shown


def test_events_come_from_the_migration_controller(cluster, lab):
    lab.finish()

    assert [event.source.component for event in cluster.events.find("Normal Imported")] == ["migration-controller"]


@pytest.mark.parametrize(
    ("name", "phase"),
    [
        ("inventory-restart", "Succeeded"),
        ("inventory-error", "Succeeded"),
        ("inventory-authority-rotation", "Succeeded"),
        ("volume-touched", "Succeeded"),
        ("vcenter-outage", "Succeeded"),
        ("source-vm-removed", "Succeeded"),
        ("copy-error", "Failed"),
        ("transfer-canceled", "Failed"),
    ],
)
def test_a_mishap_strikes_where_it_applies(cluster, lab, name, phase):
    (mishap,) = [mishap for mishap in lab.verbs.mishaps() if mishap.name == name]
    task = lab.start()

    mishap.strike(*cluster.wait_until(lambda: [obj for obj in cluster.list(mishap.kind) if mishap.applies(obj)]))

    assert lab.finish(task).status.phase == phase
    cluster.backend.invariants.check_at_rest()


@pytest.mark.parametrize(
    ("misuse", "complaint"),
    [
        (lambda verbs: verbs.stall_copy("vm-11"), r"no vCenter has a VM 'vm-11'\. Did you mean 'vm-1'"),
        (lambda verbs: verbs.cancel_transfer("vm-1"), "no Migration of 'vm-1' is running"),
        (lambda verbs: verbs.install_forklift(), r"call remove_forklift\(\) first"),
        (lambda verbs: [verbs.remove_forklift(), verbs.remove_forklift()], "removed already"),
    ],
)
def test_a_misused_verb_says_what_is_wrong(lab, misuse, complaint):
    with pytest.raises(UsageError, match=complaint):
        misuse(lab.verbs)


def test_an_id_in_two_vcenters_is_ambiguous(cluster, make, lab):
    cluster.create(make.vcenter())

    with pytest.raises(UsageError, match="several vCenters"):
        lab.verbs.stall_copy("vm-1")


def test_a_copy_must_take_time_and_a_task_must_name_a_vm(cluster, make):
    with pytest.raises(UsageError, match="more than 0"):
        cluster.start("vm-import", copy_seconds=0)
    with pytest.raises(UsageError, match="which VMs"):
        make.import_task("lab")
