"""VMs that take their size from an instancetype, and their defaults from a preference."""

import pytest

from kvtest.runtime import Invalid


@pytest.fixture
def kubevirt(cluster):
    return cluster.start("kubevirt")


def test_a_guest_is_sized_by_its_instancetype_and_shaped_by_its_preference(cluster, kubevirt, make):
    size = cluster.create(make.instancetype(cpus=2, memory="192Mi"))
    wishes = {"cpu": {"preferredCPUTopology": "cores"}, "devices": {"preferredInterfaceModel": "e1000e"}}
    taste = cluster.create(make.preference(spec=wishes))

    vm = cluster.wait_for(cluster.create(make.vm(instancetype=size, preference=taste)), condition="Ready")

    vmi = cluster.get("vmi", vm.name)
    domain = vmi.spec.domain
    assert (domain.cpu.sockets, domain.cpu.cores, domain.memory.guest) == (1, 2, "192Mi")
    assert domain.devices.interfaces[0].model == "e1000e"
    assert vmi.annotations["kubevirt.io/instancetype-name"] == size.name
    assert not vm.spec.template.spec.domain.cpu.cores


def test_a_vm_keeps_the_instancetype_as_it_first_found_it(cluster, kubevirt, make):
    size = cluster.create(make.instancetype(memory="192Mi"))
    vm = cluster.create(make.vm(instancetype=size, run_strategy="Halted"))
    vm = cluster.wait_for(vm, lambda vm: vm.status.raw.get("instancetypeRef"))
    revision = cluster.get("ControllerRevision", vm.status.instancetype_ref.controller_revision_ref.name)
    assert revision.name == f"{vm.name}-{size.name}-v1beta1-{size.uid}-1"
    assert (revision.controller.uid, revision.data.spec) == (vm.uid, size.spec)

    cluster.patch(size, {"spec": {"memory": {"guest": "256Mi"}}})
    cluster.patch(vm, {"spec": {"runStrategy": "Always"}})

    cluster.wait_for(vm, condition="Ready")
    assert cluster.get("vmi", vm.name).spec.domain.memory.guest == "192Mi"


def test_a_vm_waits_for_an_instancetype_that_does_not_exist(cluster, kubevirt, make):
    cluster.need("whole-cluster")
    size = make.instancetype(cluster_wide=True)

    vm = cluster.wait_for(cluster.create(make.vm(instancetype=size)), condition="Failure")

    assert vm.status.condition("Failure").reason in ("FailedFindInstancetype", "FailedCreate")
    cluster.create(size)
    cluster.wait_for(vm, lambda vm: not vm.status.condition("Failure"), condition="Ready")


def test_a_template_may_not_say_what_its_instancetype_does(cluster, kubevirt, make):
    vm = make.vm(make.vmi(cores=2), instancetype=cluster.create(make.instancetype()))

    with pytest.raises(
        Invalid, match=r"spec\.template\.spec\.domain\.cpu\.cores conflicts with selected instance type"
    ):
        cluster.create(vm)
