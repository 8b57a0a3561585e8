"""Imports that are declared in YAML alone, and what the short CRDs refuse."""

import pytest

from kvtest.runtime import Invalid

pytestmark = pytest.mark.kvtest_needs("fake-server")


@pytest.fixture(autouse=True)
def _started(cluster):
    cluster.start("vm-import")


def test_the_example_imports_two_vms(cluster, make, pytestconfig):
    cluster.create(make.namespace(name="tenant-shop"))
    *_, task = cluster.apply(pytestconfig.rootpath / "examples/vm-import.yaml")

    task = cluster.wait_for(task, phase="Succeeded")

    assert [(vm.vm_instance, len(vm.disks)) for vm in task.status.vms] == [("web", 1), ("orders-db", 2)]


def test_upstreams_examples_wait_and_say_why(cluster, make, shared):
    cluster.create(make.namespace(name="tenant-foo"))
    examples = shared / "upstream/examples/import"
    cluster.apply(examples / "vmimportsource.yaml")
    (task,) = cluster.apply(examples / "vmimporttask.yaml")
    cluster.clock.advance(minutes=1)
    written = cluster.timeline.total

    cluster.clock.advance(minutes=20)

    assert "No VCenter is declared at https://vcenter.example.com/sdk" in cluster.get(task).status.message
    assert cluster.timeline.total == written


@pytest.mark.parametrize("change", [{"sourceRef": {"name": "x"}}, {"vms": [{"id": "x"}]}, {"storageClass": "x"}])
def test_a_tasks_spec_is_immutable(cluster, make, change):
    task = cluster.create(make.import_task("lab", "vm-1", storage_class="fast"))

    with pytest.raises(Invalid, match="is immutable"):
        cluster.patch(task, {"spec": change})


def test_a_tasks_name_must_fit_a_label(cluster, make):
    with pytest.raises(Invalid, match="at most 63"):
        cluster.create(make.import_task("lab", "vm-1", name="x" * 64))


def test_a_source_must_say_whom_to_trust(cluster, make):
    with pytest.raises(Invalid, match="either caCert or insecureSkipVerify"):
        cluster.create(make.import_source(spec={"credentials": {"insecureSkipVerify": False}}))


@pytest.mark.parametrize("vm", [{"coresPerSocket": 0}, {"disks": [{"size": "big"}]}, {"faults": {"quirks": ["odd"]}}])
def test_a_vcenter_that_cannot_be_simulated_is_refused(cluster, make, vm):
    with pytest.raises(Invalid, match=next(iter(vm))):
        cluster.create(make.vcenter(vm))
