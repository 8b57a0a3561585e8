"""What a task makes of the answers of Forklift's inventory, and of its reports on a Plan and a Migration."""

from contextlib import contextmanager

import pytest

from e2e.imports.site import NEEDS, TWO_POLLS

pytestmark = NEEDS
NOT_A_VM = "the inventory's answer is not the JSON of a VM"
INVENTORY_ERRORS = {
    "loading": "the inventory answered 206",
    "error": "the inventory answered 500",
    "timeout": "the inventory did not answer",
    "bad-json": NOT_A_VM,
    "empty-json": NOT_A_VM,
    "numeric-ids": NOT_A_VM,
    "provider-forgotten": "the inventory does not know the provider yet",
}


def condition(type, category):
    return {"type": type, "status": "True", "category": category, "message": "so it is"}


def step(name, completed, total):
    return {"name": name, "progress": {"completed": completed, "total": total}}


@contextmanager
def reported(cluster, site, **fields):
    """Inside the block, the Migration says this of its VM."""
    with cluster.pause("forklift-migrations"):
        migration = site.only("Migration")
        cluster.patch(migration, {"status": {"vms": [{"id": "vm-1", **fields}]}}, subresource="status")
        yield
        cluster.patch(migration, {"status": migration.status.raw}, subresource="status")


def test_a_vm_shows_each_error_of_the_inventory_and_outlasts_it(cluster, site):
    site.connect()
    site.imports.break_inventory("vm-1", "forbidden")
    task = site.request()

    for fault, message in INVENTORY_ERRORS.items():
        site.wait_for_vm(task, message="the inventory answered 403")
        site.imports.break_inventory("vm-1", fault)
        site.wait_for_vm(task, message=message)
        site.imports.break_inventory("vm-1", "forbidden")

    site.imports.mend("vm-1")
    site.succeeds(task)


def test_an_error_is_retried_before_the_next_poll(cluster, site):
    site.connect()
    site.imports.break_inventory("vm-1")
    site.wait_for_vm(site.request(), message="the inventory answered 500")
    cluster.clock.advance(1)

    site.imports.mend("vm-1")

    cluster.wait_for(site.only("StorageMap"), lambda storage_map: storage_map.spec.map, timeout=15)


@pytest.mark.parametrize("witness", ["inventory", "plan"])
def test_a_wrong_id_reads_the_same_whoever_says_so(cluster, site, witness):
    site.connect()
    if witness == "inventory":
        cluster.pause("forklift-plans")
    else:
        site.imports.break_inventory(site.vcenter)

    assert site.failure(site.request("vm-9"), "vm-9") == ("VMNotFound", 'the source has no VM with the id "vm-9"')


@pytest.mark.parametrize("objection", ["SourceProviderNotReady", "StorageRefNotValid"])
def test_an_objection_that_will_pass_is_shown_and_waited_out(site, objection):
    site.connect()
    site.imports.reject_plan("vm-1", objection)
    message = f"{objection}: The vCenter was told to cause this."
    task = site.wait_for_vm(site.request(), phase="Validating", message=message)

    site.imports.mend("vm-1")

    site.succeeds(task)


def test_a_rejected_vm_stays_failed_while_the_others_go_on(site):
    site.connect("web", "db")
    site.imports.reject_plan("vm-2", "VDDKInvalid")
    task = site.half_copied("vm-1", "vm-2")

    site.imports.mend("vm-2")
    site.imports.mend("vm-1")

    assert site.failure(task, "vm-2") == ("PlanRejected", "VDDKInvalid: The vCenter was told to cause this.")
    assert (site.only("VMInstance").name, site.imports.times_copied("vm-2")) == ("web", [0])


@pytest.mark.parametrize("lasts", [True, False], ids=["holds-it-back", "passes-unseen"])
def test_a_late_objection_counts_only_if_it_keeps_the_transfer_from_starting(cluster, site, lasts):
    site.connect()
    with cluster.pause("forklift-migrations"):
        task = cluster.wait_for(site.request(), phase="Transferring")
        site.imports.reject_plan("vm-1")
        cluster.clock.advance(TWO_POLLS)
        if not lasts:
            site.imports.mend("vm-1")
            cluster.wait_for(site.only("Plan"), condition="Ready")

    assert site.finished(task).status.vm("vm-1").reason == ("PlanRejected" if lasts else "")


def test_an_objection_does_not_fail_a_copy_that_has_begun(cluster, site):
    site.connect()
    task = site.half_copied()

    with cluster.pause("forklift-plans"):
        objection = {"status": {"conditions": [condition("VDDKInvalid", "Critical")]}}
        cluster.patch(site.only("Plan"), objection, subresource="status")
        cluster.wait_for(site.only("Migration"), condition="PlanNotReady")
        cluster.clock.advance(TWO_POLLS)

    site.imports.mend("vm-1")
    site.succeeds(task)


def test_a_vm_that_needs_more_mappings_waits_for_the_running_copy(cluster, site):
    site.connect("web", {"name": "db", "nics": 2})
    site.imports.break_inventory("vm-2")
    task = site.half_copied("vm-1", "vm-2")

    site.imports.mend("vm-2")
    site.wait_for_vm(task, "vm-2", phase="Validating", message="waiting for the running transfers to end")
    site.imports.mend("vm-1")

    site.succeeds(task)
    assert [entry.source.id for entry in site.only("NetworkMap").spec.map] == ["network-1", "network-2"]
    recorded = cluster.get(task).annotations["forklift.cozystack.io/plan-uids"]
    assert recorded.split(",") == [plan.uid for plan in cluster.list("Plan")]


def test_progress_is_that_of_the_copy_or_else_of_all_that_can_be_measured(cluster, site):
    site.connect()
    task = site.half_copied()

    for pipeline, progress in [
        ([step("Initialize", 100, 100), step("DiskTransferV2v", 25, 100)], 25),
        ([step("Setup", 100, 100), step("Copy", 20, 100), step("DiskTransfer", 7, 0)], 60),
        ([step("Setup", 0, 0)], 0),
    ]:
        with reported(cluster, site, phase="CopyDisks", pipeline=pipeline):
            cluster.clock.advance(TWO_POLLS)
            assert cluster.get(task).status.vm("vm-1").progress == progress


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"phase": "Failed"}, "the transfer failed, and Forklift gave no reason"),
        ({"phase": "Completed", "error": {"reasons": ["no space", "no time"]}}, "no space; no time"),
        ({"phase": "Completed", "conditions": [condition("Canceled", "Advisory")]}, "the transfer was canceled"),
    ],
    ids=["failed", "error", "canceled"],
)
def test_the_report_on_a_vm_is_enough_to_fail_it(cluster, site, fields, message):
    site.connect()
    task = site.half_copied()

    with reported(cluster, site, **fields):
        assert site.failure(task) == ("TransferFailed", message)


@pytest.mark.parametrize(
    "quirks",
    [("no-completed-phase", "plan-name-label"), ("no-completed-time", "keeps-data-volumes", "renamed-steps")],
    ids="+".join,
)
def test_other_versions_of_forklift_give_the_same_import(cluster, make, site, quirks):
    site.connect()
    bystander = cluster.create(make.vm(name="a-bystander", run_strategy="Halted"))
    site.imports.vary_forklift("vm-1", *quirks)

    site.succeeds(site.request())

    assert (site.only("DataVolume").name, site.imports.times_copied("vm-1")) == ("vm-disk-web-disk-0", [1])
    assert [vm.uid for vm in cluster.list("VirtualMachine") if not vm.deleting] == [bystander.uid]


def test_a_copy_needs_no_time_of_completion(cluster, site):
    site.connect()
    with site.before_the_hand_off() as task:
        untimed = [{"op": "remove", "path": "/status/vms/0/pipeline/1/completed"}]
        cluster.patch(site.only("Migration"), untimed, subresource="status")

    site.succeeds(task)


@pytest.mark.parametrize(
    ("quirk", "message"),
    [
        ("no-vm", "the transfer of vm-1 ended, but left no VirtualMachine"),
        ("no-volumes", "the transfer of vm-1 ended, but left no disks"),
        ("unbound-claim", 'the transferred claim "web-unbound" is not bound to a volume'),
    ],
    ids=["no-vm", "no-volumes", "unbound-claim"],
)
def test_a_transfer_that_leaves_nothing_to_hand_over_has_failed(cluster, site, quirk, message):
    site.connect()
    site.imports.vary_forklift("vm-1", quirk)

    assert site.failure(site.request()) == ("TransferFailed", message)
    assert cluster.list("VMDisk") == cluster.list("VMInstance") == []
