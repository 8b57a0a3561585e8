import re

import pytest

from kvtest.runtime import ApiError, Invalid

SIZE = {"resources": {"requests": {"storage": "1Gi"}}}
BLANK = {"blank": {}}


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    cluster.start("kubevirt")


def refused(cluster, obj, message):
    with pytest.raises(ApiError, match=re.escape(message)):
        cluster.create(obj)


def test_an_instancetype_and_a_preference_must_suit_each_other_and_the_template(cluster, make):
    three = cluster.create(make.instancetype(cpus=3))
    four_cpus, much_memory = {"cpu": {"guest": 4}}, {"memory": {"guest": "1Gi"}}

    for size, cores, wishes, message in [
        (three, 0, {"cpu": {"preferredCPUTopology": "spread"}}, "3 vCPUs provided by the instance type are not"),
        (three, 0, {"requirements": four_cpus}, "of 3 vCPU provided by instance type, preference requires 4 vCPU"),
        (three, 0, {"requirements": much_memory}, "of 128Mi provided by instance type, preference requires 1Gi"),
        (None, 0, {"requirements": four_cpus}, "no CPU resources provided by VirtualMachine"),
        (None, 4, {"requirements": four_cpus}, "preference requires 4 vCPU provided as sockets"),
    ]:
        taste = cluster.create(make.preference(spec=wishes))
        refused(cluster, make.vm(make.vmi(cores=cores), instancetype=size, preference=taste), message)


def test_a_matcher_names_one_thing(cluster, make):
    refused(cluster, make.vm(spec={"preference": {"kind": "x"}}), "Either Name or InferFromVolume should be provided")
    refused(cluster, make.vm(spec={"instancetype": {"name": "a", "inferFromVolume": "b"}}), "Name already set")
    vm = cluster.create(make.vm(spec={"preference": {"name": "a", "revisionName": "r"}}))
    with pytest.raises(Invalid, match="updated without updating the RevisionName"):
        cluster.patch(vm, {"spec": {"preference": {"name": "b"}}})


def test_a_disk_suggests_a_preference_which_suggests_a_storage_class(cluster, make):
    taste = cluster.create(make.preference(spec={"volumes": {"preferredStorageClassName": "fast"}}))
    label = "instancetype.kubevirt.io/default-preference"
    root = make.data_volume(labels={label: taste.name, f"{label}-kind": taste.kind})
    ignored = {"inferFromVolume": "disk1", "inferFromVolumeFailurePolicy": "Ignore"}

    vm = make.vm(data_volumes=[root], spec={"preference": {"inferFromVolume": "disk1"}, "instancetype": ignored})
    spec = cluster.create(vm).spec

    assert (spec.preference, "instancetype" in spec) == ({"name": taste.name, "kind": taste.kind}, False)
    assert spec.data_volume_templates[0].spec.storage.storage_class_name == "fast"
    for volume, message in (("disk0", "type is not supported"), ("disk1", "find required"), ("x", "find volume x")):
        refused(cluster, make.vm(data_volumes=[root], spec={"instancetype": {"inferFromVolume": volume}}), message)


def test_a_data_volume_needs_one_source_and_one_claim(cluster, make):
    for spec, as_template, by_itself in [
        ({"source": BLANK}, "Missing Data volume PVC or Storage", "Missing Data volume PVC"),
        ({"source": BLANK, "pvc": SIZE, "storage": SIZE}, "Duplicate storage", "Duplicate storage"),
        ({"storage": SIZE}, "either Source, SourceRef", "either Source or SourceRef"),
        ({"source": BLANK | {"upload": {}}, "storage": SIZE}, "Multiple dataVolume", "Multiple Data volume"),
        ({"source": BLANK, "storage": {}}, "", "Storage size is missing"),
        ({"source": BLANK, "pvc": SIZE}, "", "at least 1 access mode"),
        ({"source": {"pvc": {"name": "a"}}, "storage": SIZE}, "", "source PVC is not valid"),
        ({"source": {"registry": {"url": "example.com/a"}}, "storage": SIZE}, "", "Illegal registry source URL"),
    ]:
        volume = make.data_volume()
        volume.spec = spec
        refused(cluster, volume, by_itself)
        if as_template:
            refused(cluster, make.vm(data_volumes=[volume]), as_template)
