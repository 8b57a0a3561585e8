"""What clients rely on in a guest: its address, and its owner."""

import pytest


@pytest.fixture
def kubevirt(cluster):
    return cluster.start("kubevirt")


def test_a_guests_address_is_its_launchers_and_follows_a_migration(cluster, kubevirt, make):
    vmi = cluster.wait_for(cluster.create(make.vmi()), lambda vmi: any(i.ip_address for i in vmi.status.interfaces))
    (before,) = vmi.status.interfaces
    assert (before.name, before.ip_address) == ("default", kubevirt.launcher_pod(vmi).status.pod_ip)

    migration = cluster.wait_for(cluster.create(make.migration(vmi)), phase="Succeeded")

    address = kubevirt.target_pod(migration).status.pod_ip
    (after,) = cluster.wait_for(vmi, lambda vmi: vmi.status.interfaces[0].ip_address == address).status.interfaces
    assert address != before.ip_address
    assert after.mac == before.mac


def test_a_guest_that_names_no_network_has_an_address_on_the_default_one(cluster, kubevirt, make):
    vmi = cluster.create(make.vmi(spec={"networks": None, "domain": {"devices": {"interfaces": None}}}))

    vmi = cluster.wait_for(vmi, lambda vmi: any(each.ip_address for each in vmi.status.interfaces))

    assert [each.name for each in vmi.status.interfaces] == ["default"]


def test_a_vm_adopts_the_guest_that_an_earlier_one_left_behind(cluster, kubevirt, make):
    first = cluster.wait_for(cluster.create(make.vm()), condition="Ready")
    guest = cluster.get("vmi", first.name)
    cluster.delete(first, propagation="Orphan")
    cluster.wait_for(first, "gone")

    second = cluster.wait_for(cluster.create(make.vm(name=first.name)), condition="Ready")

    adopted = cluster.get("vmi", first.name)
    assert (adopted.uid, adopted.controller.uid) == (guest.uid, second.uid)
