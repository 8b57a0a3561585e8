"""How a VM finds its instancetype, and when it takes a new copy."""

import pytest

from e2e.guests import rests_at, running, set_strategy

pytestmark = pytest.mark.kvtest_needs("own-controllers", "deterministic-loop")


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    """Without refusals, since admission shields the controller from half of these."""
    return cluster.start("kubevirt", admission_refusals=False)


def halted(cluster, make, matcher):
    vm = make.vm(instancetype=make.instancetype(), run_strategy="Halted")
    vm.spec.raw["instancetype"] = matcher
    return rests_at(cluster, cluster.create(vm), "Stopped")


def revision_name(vm):
    return vm.status.instancetype_ref.controller_revision_ref.name


def guest_of(cluster, vm):
    return running(cluster, set_strategy(cluster, vm, "Always"))


# Having stored a revision, KubeVirt may write the status with a spec from before the start. That loses nothing.
@pytest.mark.filterwarnings("ignore:.*by virt-controller.*the server ignored spec.runStrategy:kvtest.KvtestWarning")
@pytest.mark.parametrize(
    ("change", "memory"),
    [
        pytest.param({"name": "large"}, "256Mi", id="another name"),
        pytest.param({"kind": "VirtualMachineInstancetype"}, "192Mi", id="another kind"),
        pytest.param({"kind": None}, "128Mi", id="the same by default"),
        pytest.param({}, "128Mi", id="the same"),
    ],
)
def test_a_vm_takes_a_new_copy_only_if_it_names_something_else(cluster, make, change, memory):
    small = cluster.create(make.instancetype(name="small", memory="128Mi", cluster_wide=True))
    cluster.create(make.instancetype(name="small", memory="192Mi"))
    cluster.create(make.instancetype(name="large", memory="256Mi", cluster_wide=True))
    vm = halted(cluster, make, {"name": "small", "kind": small.kind})
    cluster.patch(small, {"spec": {"memory": {"guest": "512Mi"}}})

    cluster.patch(vm, {"spec": {"instancetype": change}})

    assert guest_of(cluster, vm).spec.domain.memory.guest == memory


def test_a_vm_can_use_another_vms_copy(cluster, make):
    size = cluster.create(make.instancetype(memory="192Mi", cluster_wide=True, labels={"tier": "gold"}))
    name = revision_name(halted(cluster, make, {"name": size.name}))
    cluster.delete(size)

    vm = halted(cluster, make, {"revisionName": name})

    vmi = guest_of(cluster, vm)
    assert vmi.spec.domain.memory.guest == "192Mi"
    origins = {key: value for key, value in vmi.annotations.items() if "instancetype" in key}
    assert origins == {"kubevirt.io/cluster-instancetype-name": ""}
    of_the_vm_itself = vmi.status.raw.get("virtualMachineRevisionName")  # only KubeVirt's own controller makes one
    [revision] = [each for each in cluster.list("ControllerRevision") if each.name != of_the_vm_itself]
    assert revision.name == revision_name(vm)
    assert not revision.data.metadata.labels


def test_a_vm_that_drops_its_preference_no_longer_names_a_copy(cluster, make):
    cluster.kubevirt.need_our_controllers("its VMs keep `status.preferenceRef` after they drop the preference")
    vm = cluster.create(make.vm(preference=cluster.create(make.preference()), run_strategy="Halted"))
    cluster.wait_for(vm, lambda vm: vm.status.raw.get("preferenceRef"))

    cluster.patch(vm, {"spec": {"preference": None}})

    cluster.wait_for(vm, lambda vm: not vm.status.raw.get("preferenceRef"))


@pytest.mark.parametrize(
    ("matcher", "message"),
    [
        ({"name": "huge"}, '"huge" not found'),
        ({"name": "default/small"}, "invalid resource name \"default/small\": [may not contain '/']"),
        ({"inferFromVolumeFailurePolicy": "Ignore"}, "resource name may not be empty"),
        ({"name": "small", "kind": "Flavor"}, "unexpected kind in InstancetypeMatcher: Flavor"),
        ({"name": "small", "revisionName": "lost"}, 'controllerrevisions.apps "lost" not found'),
    ],
)
def test_a_vm_says_what_it_cannot_find(cluster, make, matcher, message):
    cluster.create(make.instancetype(name="small", cluster_wide=True))

    vm = halted(cluster, make, matcher)

    failure = vm.status.condition("Failure")
    assert failure.reason == "FailedFindInstancetype"
    assert message in failure.message
    cluster.kubevirt.need_our_controllers("it records no event for an instancetype that it cannot find")
    needs = f"it needs the instancetype {matcher.get('name', '')}".strip()
    cluster.events.expect("Warning CannotStart", on=vm, message=f"{needs}, but")


def test_a_vm_does_not_start_on_an_instancetype_that_contradicts_it(cluster, make):
    size = make.instancetype(spec={"annotations": {"tier": "gold"}})
    vm = cluster.create(make.vm(make.vmi(annotations={"tier": "tin"}), instancetype=size))

    cluster.create(size)

    cluster.wait_for(vm, lambda vm: "annotations.tier conflicts" in vm.status.condition("Failure").message)
    assert not rests_at(cluster, vm, "Stopped").status.created
    cluster.events.expect("Warning FailedCreate", on=vm, message="conflicts with selected instance type")
