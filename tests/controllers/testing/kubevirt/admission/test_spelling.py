import re

import pytest
import yaml

from kvcontrollers.testing.kubevirt.admission.spelling import VM_LEVELS
from kvtest import KvtestWarning
from kvtest.runtime import Invalid


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    cluster.start("kubevirt")


def in_template(**spec):
    return {"template": {"spec": spec}}


@pytest.mark.parametrize(
    ("spec", "warning"),
    [
        ({"runstrategy": "Always"}, "\"spec.runstrategy\". Did you mean 'runStrategy'?"),
        ({"template": {"metdata": {}}}, "\"spec.template.metdata\". Did you mean 'metadata'?"),
        (in_template(nodeSelectors={}), "\"spec.template.spec.nodeSelectors\". Did you mean 'nodeSelector'?"),
        (in_template(domain={"devices": {"rgn": {}}}), "devices.rgn\". Did you mean 'rng'?"),
        (in_template(networks=[{"name": "default", "pod": {}, "mutlus": {}}]), 'networks[0].mutlus". Did you mean'),
        (in_template(domain={"devices": {"disk": []}}), "devices.disk\". Did you mean 'disks'?"),
        (in_template(cpu={}), '"spec.template.spec.cpu". It belongs in spec.template.spec.domain.'),
    ],
)
def test_a_field_that_a_vm_does_not_have_draws_one_warning(cluster, make, spec, warning):
    with pytest.warns(KvtestWarning, match=re.escape(warning)):
        vm = cluster.create(make.vm(spec=spec))

    cluster.patch(vm, {"metadata": {"labels": {"warned": "already"}}})
    cluster.wait_for(vm, condition="Ready")


def test_so_does_one_that_a_vmi_does_not_have(cluster, make):
    with pytest.warns(KvtestWarning, match="Did you mean 'hostname'"):
        cluster.create(make.vmi(spec={"hostName": "web"}))


def test_a_refusal_for_the_missing_field_names_the_misspelt_one(cluster, make):
    vmi = make.vmi(spec={"domain": {"devices": None, "devcies": {}}})

    for guest in (vmi, make.vm(vmi)):
        with pytest.raises(Invalid, match=r"devices in body is required.*Did you mean 'devices'"):
            cluster.create(guest)


def test_real_fields_that_are_absent_read_as_empty(cluster, make):
    vmi, vm = cluster.create(make.vmi()), cluster.create(make.vm())

    assert (vmi.status.interfaces, vmi.status.volume_status, vmi.spec.subdomain) == ([], [], "")
    assert not vmi.status.guest_os_info.name
    assert not vmi.spec.domain.devices.tpm
    assert not vm.status.instancetype_ref
    with pytest.raises(AttributeError, match="Did you mean 'interfaces'"):
        _ = vmi.status.interfacs


def test_the_known_fields_are_upstreams(shared):
    crd = yaml.load((shared / "upstream/crds/kubevirt/kubevirt.io_virtualmachines.yaml").read_text(), yaml.CSafeLoader)

    for level, names in VM_LEVELS.items():
        schema = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
        for name in level.split("."):
            schema = schema["properties"][name]
            schema = schema.get("items", schema)
        assert names.keys() == schema["properties"].keys(), level
