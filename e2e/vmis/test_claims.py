"""What a VMI does and says until its claims can be used, and how its launcher then gets them."""

import pytest

from e2e.guests import claim, running, start

pytestmark = pytest.mark.kvtest_needs("own-controllers", "deterministic-loop")


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    return cluster.start("kubevirt")


@pytest.fixture
def storage(cluster, make):
    return cluster.create(make.storage_class())


def waits(cluster, vmi):
    """Asserts that it is still pending, and returns its conditions other than `Ready`."""
    cluster.clock.advance(15)
    status = cluster.get(vmi).status
    assert status.phase == "Pending"
    return {each.type: each.status for each in status.conditions if each.type != "Ready"}


def test_a_launcher_gets_each_claim_in_the_way_that_it_is_meant(cluster, make, kubevirt, storage):
    cluster.create(claim("files", storage.name))
    cluster.create(claim("blocks", storage.name, volumeMode="Block"))
    vmi = make.vmi(disks=["files", "blocks", "later"])
    vmi.spec.volumes[1].raw["persistentVolumeClaim"]["readOnly"] = True
    vmi.spec.volumes[3].raw["persistentVolumeClaim"]["hotpluggable"] = True

    pod = kubevirt.launcher_pod(*start(cluster, vmi)).spec.raw

    claims = [each["persistentVolumeClaim"] for each in pod["volumes"] if "persistentVolumeClaim" in each]
    assert claims == [{"claimName": "files", "readOnly": True}, {"claimName": "blocks"}]
    [compute] = pod["containers"]
    assert [each["name"] for each in compute["volumeDevices"]] == ["disk2"]
    assert "disk1" in [each["name"] for each in compute["volumeMounts"]]
    cluster.events.expect_none("FailedPvcNotFound")


def test_a_guest_names_what_it_waits_for_in_turn(cluster, make, kubevirt, storage):
    cluster.create(claim("there", storage.name))
    disk = make.data_volume(storage_class=storage)
    vmi = cluster.create(make.vmi(disks=["there", disk]))
    assert waits(cluster, vmi) == {"PodScheduled": "False", "Synchronized": "False"}
    assert f"/{disk.name} does not exist" in cluster.get(vmi).status.condition("Synchronized").message
    cluster.events.expect("Normal FailedPvcNotFound", on=vmi, message=disk.name)

    with kubevirt.hold_import():
        cluster.create(disk)
        assert waits(cluster, vmi) == {"DataVolumesReady": "False"}
        assert cluster.list("Pod") == []

    assert running(cluster, vmi).status.is_true("DataVolumesReady")


def test_a_claim_is_not_held_up_by_a_data_volume_that_only_shares_its_name(cluster, make, storage):
    with cluster.pause("cdi-controller"):
        cluster.create(make.data_volume(name="data", storage_class=storage))
        cluster.create(claim("data", storage.name))

        [vmi] = start(cluster, make.vmi(disks=["data"]))

    assert not vmi.status.condition("DataVolumesReady")


def test_a_claim_that_has_lost_its_data_volume_is_not_used(cluster, make, storage):
    disk = cluster.wait_for(cluster.create(make.data_volume(storage_class=storage)), phase="Succeeded")
    with cluster.pause("garbage-collector"):
        cluster.delete(disk)

        vmi = cluster.create(make.vmi(disks=[disk.name]))

        assert waits(cluster, vmi) == {}


def test_a_guest_fails_with_its_data_volume(cluster, make, kubevirt, storage):
    with kubevirt.hold_import():
        disk = cluster.wait_for(cluster.create(make.data_volume(storage_class=storage)), phase="ImportInProgress")
        vmi = cluster.wait_for(cluster.create(make.vmi(disks=[disk])), condition="DataVolumesReady=False")
        with cluster.pause("cdi-controller"):
            cluster.patch(disk, {"status": {"phase": "Failed"}}, subresource="status")

            cluster.wait_for(vmi, phase="Failed")

    assert cluster.list("Pod") == []


def test_one_stand_in_stays_until_the_claim_is_bound(cluster, make, kubevirt):
    late = cluster.create(make.storage_class(binding_mode="WaitForFirstConsumer"))
    disk = cluster.wait_for(cluster.create(make.data_volume(storage_class=late)), phase="WaitForFirstConsumer")
    with kubevirt.hold_import():
        with cluster.pause("scheduler"):
            vmi = cluster.create(make.vmi(disks=[disk]))
            assert waits(cluster, vmi) == {"Provisioning": "True", "DataVolumesReady": "False"}
            [stand_in] = cluster.list("Pod")
            assert stand_in.spec.containers[0].command == ["/bin/true"]
            assert cluster.get(vmi).status.condition("Ready").reason == "PodNotExists"
            cluster.events.expect_none("SuccessfulDelete", on=vmi)
            cluster.events.expect_none("FailedPvcNotFound", on=vmi)

        cluster.wait_for(stand_in, "gone")

    assert not running(cluster, vmi).status.condition("Provisioning")


def test_no_stand_in_is_made_before_its_claim(cluster, make, storage):
    with cluster.pause("cdi-controller"):
        disk = cluster.create(make.data_volume(storage_class=storage))
        cluster.patch(disk, {"status": {"phase": "WaitForFirstConsumer"}}, subresource="status")

        vmi = cluster.create(make.vmi(disks=[disk]))

        assert waits(cluster, vmi)["Synchronized"] == "False"
        assert cluster.list("Pod") == []
        cluster.delete(vmi)


def test_a_claim_that_is_only_in_the_cache_gets_no_launcher(cluster, make, storage):
    data = cluster.create(claim("data", storage.name))
    [first] = start(cluster, make.vmi(disks=[data]))
    cluster.delete(first)
    cluster.wait_for(first, "gone")

    with cluster.faults.lag("vmi-controller", "PersistentVolumeClaim"):
        cluster.delete(data)
        cluster.wait_for(data, "gone")
        vmi = cluster.create(make.vmi(disks=[data]))

        assert waits(cluster, vmi)["Synchronized"] == "False"


def test_a_guest_whose_claim_was_forced_out_gets_a_target_that_waits_for_it(cluster, make, kubevirt, storage):
    kubevirt.need_our_controllers("it makes no migration target while a claim is missing")
    data = cluster.create(claim("data", storage.name, accessModes=["ReadWriteMany"]))
    [vmi] = start(cluster, make.vmi(disks=[data]))
    cluster.delete(data)
    cluster.patch(data, {"metadata": {"finalizers": None}})

    migration = cluster.create(make.migration(vmi))

    cluster.wait_for(kubevirt.target_pod(migration), condition="PodScheduled=False")
    cluster.create(claim("data", storage.name, accessModes=["ReadWriteMany"]))
    cluster.wait_for(migration, phase="Succeeded")
