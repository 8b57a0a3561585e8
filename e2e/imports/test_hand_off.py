"""What the user is given, and what the hand-off waits for."""

import pytest

from e2e.imports.site import NEEDS, NEW_CLAIM, TASKS, TWO_POLLS, foreign

pytestmark = NEEDS
HALTED = {"disks": [{"name": "web-disk-0"}], "runStrategy": "Halted"}


def test_an_instance_has_the_type_that_was_asked_for_and_its_own_firmware(site):
    site.connect({"name": "old", "firmware": "efi", "secureBoot": True, "disks": [{"size": "20Gi"}]})
    wishes = {"instanceType": "u1.large", "instanceProfile": "rhel.9"}

    task = site.succeeds(site.request({"id": "vm-1", "name": "web", **wishes}))

    assert site.only("VMInstance").spec == HALTED | wishes | {"firmware": {"bootloader": "uefi", "secureBoot": True}}
    assert site.only("VMDisk").spec == {"storage": "20Gi", "storageClass": "fast", "optical": False}
    entry = {"id": "vm-1", "name": "web", "phase": "Succeeded", "progress": 100}
    assert task.status.vms == [entry | {"vmInstance": "web", "disks": ["web-disk-0"]}]


@pytest.mark.parametrize(
    ("cpu", "size"),
    [(None, {}), ({"cores": 2, "sockets": None}, {"instanceType": "", "resources": {"cpu": "2", "sockets": "1"}})],
    ids=["nothing", "cores"],
)
def test_an_instance_gets_only_what_forklifts_vm_states(cluster, site, cpu, size):
    site.connect()
    with site.before_the_hand_off() as task:
        domain = {"cpu": cpu, "memory": None, "firmware": None}
        cluster.patch(site.only("VirtualMachine"), {"spec": {"template": {"spec": {"domain": domain}}}})

    site.succeeds(task)
    assert site.only("VMInstance").spec == HALTED | size


@pytest.mark.parametrize("slow", ["cdi", "volume-binder"])
def test_a_disk_is_retained_until_it_is_bound_and_adopted(cluster, site, slow):
    site.connect()
    with site.before_the_hand_off() as task:
        cluster.pause(slow)
    cluster.wait_for(task, phase="Creating")
    cluster.clock.advance(TWO_POLLS)
    assert (site.only("pv").spec.reclaim_policy, cluster.list("VMInstance")) == ("Retain", [])

    cluster.resume(slow)

    site.succeeds(task)


@pytest.mark.parametrize(
    "annotations",
    [{"meta.helm.sh/release-name": NEW_CLAIM}, {"cdi.kubevirt.io/storage.populatedFor": None}],
    ids=["helm-adopts-it", "no-longer-marked"],
)
def test_a_claim_is_not_taken_for_a_blank_one_by_one_annotation(cluster, site, annotations):
    site.connect()
    with site.during_the_hand_off() as task:
        adopted = cluster.wait_for("pvc", NEW_CLAIM, lambda claim: claim.controller)
        cluster.patch(adopted, {"metadata": {"annotations": annotations}})

    site.succeeds(task)


def test_a_later_claim_with_the_old_ones_name_is_left_alone(cluster, site):
    site.connect()
    with site.before_the_hand_off() as task:
        old = site.old_claim()
        cluster.pause("cdi")
    cluster.wait_for(old, "gone")

    theirs = cluster.create(foreign(old.kind, old.name))
    cluster.resume("cdi")

    site.succeeds(task)
    assert not cluster.get(theirs).deleting


def test_a_data_volume_that_is_deleted_before_it_has_its_claim_is_made_again(cluster, site):
    site.connect()
    with site.before_the_hand_off() as task:
        cluster.pause("cdi")
        cluster.pause("apps-api")  # it would make a blank one
        cluster.faults.before("create", "VMDisk", lambda: cluster.delete("DataVolume", NEW_CLAIM), by=TASKS)
    cluster.wait_for(task, phase="Creating")
    cluster.clock.advance(TWO_POLLS)

    cluster.resume("cdi")
    cluster.resume("apps-api")

    site.succeeds(task)


def test_a_volume_that_is_reserved_for_another_claim_has_not_settled(cluster, site):
    def divert():
        cluster.settle()
        cluster.patch(site.only("pv"), {"spec": {"claimRef": {"name": "another", "uid": "another"}}})

    site.connect()
    cluster.faults.before("create", "VMDisk", divert, by=TASKS)

    site.succeeds(site.request())

    assert site.only("pv").spec.claim_ref.name == NEW_CLAIM


def test_an_import_whose_last_status_is_lost_is_found_by_its_outputs(cluster, site):
    site.connect({"name": "web", "disks": 2})
    cluster.faults.crash("delete", "VirtualMachine", by=TASKS)

    vm = site.succeeds(site.request()).status.vm("vm-1")

    assert (vm.vm_instance, vm.disks) == ("web", ["web-disk-0", "web-disk-1"])
