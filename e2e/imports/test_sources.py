"""A source's Secret and Providers, and what a task does when its source fails."""

import base64

import pytest

from e2e.imports.site import HOLD, NEEDS, TASKS, TWO_POLLS, foreign

pytestmark = NEEDS
SECRET = "vmimport-vsphere-credentials"
READY_POLL = 600


def secret(**metadata):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": SECRET, **metadata}, "stringData": {"a": "b"}}


def contents(secret):
    return {key: base64.b64decode(value).decode() for key, value in secret.data.items()}


def complaint(cluster, source):
    ready = cluster.wait_for(source, condition="Ready=False").status.condition("Ready")
    return ready.reason, ready.message


def test_no_source_is_ready_without_a_vddk_image(cluster, make):
    cluster.start("vm-import", vddk_image="")

    reason, _ = complaint(cluster, cluster.create(make.import_source(cluster.create(make.vcenter()))))

    assert reason == "VDDKNotConfigured"
    assert cluster.list("Provider") == cluster.list("Secret") == []


@pytest.mark.parametrize(
    ("theirs", "reason"),
    [(secret(), "CredentialsMissing"), (foreign("Provider", "vmimport-vsphere"), "ConnectionFailed")],
    ids=["Secret", "Provider"],
)
def test_a_source_waits_for_a_name_that_is_taken(cluster, make, site, theirs, reason):
    theirs = cluster.create(theirs)
    source = cluster.create(make.import_source(cluster.create(make.vcenter()), name="vsphere"))
    assert complaint(cluster, source) == (reason, f"{theirs} exists, but does not belong to this source")

    cluster.delete(theirs)

    cluster.wait_for(source, condition="Ready", timeout=TWO_POLLS)


def test_a_source_takes_over_the_secret_that_its_predecessor_left(cluster, site):
    left = cluster.create(secret(labels={"apps.cozystack.io/managed-by": "cozystack-migration"}))

    source = site.connect()

    assert cluster.get(left).controller.uid == source.uid


def test_new_credentials_replace_the_old_and_nothing_else(cluster, site):
    source = site.connect()
    account = {"user": site.vcenter.spec.username, "password": site.vcenter.spec.password}
    stored = cluster.get("Secret", SECRET)
    assert contents(stored) == account | {"insecureSkipVerify": "true"}
    owners = [source.as_owner().raw, site.vcenter.as_owner(controller=False).raw]
    cluster.patch(stored, {"metadata": {"ownerReferences": owners}, "stringData": {"url": "theirs"}})

    cluster.patch(source, {"spec": {"credentials": {"insecureSkipVerify": None, "caCert": "ours"}}})

    stored = cluster.wait_for(stored, lambda secret: "cacert" in secret.data)
    assert contents(stored) == account | {"cacert": "ours", "url": "theirs"}
    assert stored.raw["metadata"]["ownerReferences"] == owners
    defaulted = cluster.patch(stored, {"stringData": {"insecureSkipVerify": "false"}})  # as Forklift's webhook does
    cluster.clock.advance(READY_POLL + TWO_POLLS)
    assert cluster.get(stored) == defaulted


def test_edits_to_the_providers_are_undone(cluster, site):
    site.connect()
    source, destination = (cluster.get("Provider", f"vmimport-vsphere{end}") for end in ("", "-destination"))

    cluster.patch(source, {"spec": {"settings": {"vddkInitImage": None}}})
    cluster.patch(destination, {"spec": {"url": "https://elsewhere.example.com"}})

    cluster.clock.advance(READY_POLL + TWO_POLLS)
    assert (cluster.get(source).spec, cluster.get(destination).spec) == (source.spec, destination.spec)


def test_an_empty_field_that_forklift_drops_is_not_put_back(cluster, site):
    site.connect()

    dropped = cluster.patch(cluster.get("Provider", "vmimport-vsphere-destination"), {"spec": {"url": None}})

    cluster.clock.advance(READY_POLL + TWO_POLLS)
    assert cluster.get(dropped).spec == dropped.spec


def test_a_source_that_is_being_deleted_makes_nothing_again(cluster, site):
    source = cluster.patch(site.connect(), HOLD)
    cluster.delete(source)
    cluster.settle()

    cluster.delete("Secret", SECRET)

    cluster.clock.advance(READY_POLL + TWO_POLLS)
    assert cluster.list("Secret") == []


def test_a_source_follows_its_vcenter_by_itself(cluster, site):
    source = site.connect()

    site.imports.disconnect(site.vcenter)
    source = cluster.wait_for(source, condition="Ready=False", timeout=READY_POLL + TWO_POLLS)
    assert source.status.condition("Ready").message.startswith("ConnectionTestFailed: ")

    site.imports.mend(site.vcenter)
    cluster.wait_for(source, condition="Ready", timeout=TWO_POLLS)


def test_without_its_source_a_copy_is_handed_over_but_none_is_begun(cluster, site):
    source = site.connect("web", "db")
    site.imports.hold_plan("vm-2")
    task = site.half_copied("vm-1", "vm-2")
    with cluster.pause(TASKS):
        site.imports.mend("vm-1")
        cluster.wait_for(site.only("Migration"), condition="Succeeded")
        cluster.delete(source)
        cluster.wait_for(source, "gone")

    status = site.wait_for_vm(task, phase="Succeeded").status

    assert (status.vm("vm-2").phase, status.vm("vm-2").reason) == ("Pending", "SourceNotReady")
    assert status.condition("Validated").reason == "SourceNotReady"


def test_a_task_does_not_end_on_old_news_of_its_source(cluster, site):
    source = site.connect()
    with site.before_the_hand_off() as task:
        site.imports.disconnect(site.vcenter)
        cluster.wait_for(source, condition="Ready=False")
        with cluster.faults.lag(TASKS, "VMImportSource"):
            site.imports.mend(site.vcenter)
            cluster.wait_for(source, condition="Ready")
            cluster.resume(TASKS)

            assert site.succeeds(task).status.is_true("Validated")
