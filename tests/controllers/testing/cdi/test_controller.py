import pytest

from kvtest import KvtestWarning
from tests.controllers.kubevirt_objects import but, claim


@pytest.mark.parametrize(
    "bundles", [("kubevirt",), ("vm-import",), ("kubevirt", "vm-import"), ("vm-import", "kubevirt")]
)
def test_one_cdi_serves_a_guest_whichever_bundles_run(cluster, make, bundles):
    for name in bundles:
        cluster.start(name)
    cluster.create(make.storage_class(default=True))

    with cluster.kubevirt.fail_import():
        vm = cluster.create(make.vm(data_volumes=[make.data_volume()]))
        cluster.wait_for(vm, lambda vm: vm.status.printable_status == "DataVolumeError")

    cluster.wait_for(vm, condition="Ready")
    assert len({write.actor for write in cluster.timeline.writes if write.actor.startswith("cdi")}) == 1


def test_a_claim_is_as_written_or_else_shared_and_raw(cluster, make):
    cluster.start("kubevirt")
    cluster.create(make.storage_class(default=True, binding_mode="WaitForFirstConsumer"))
    at_once = {"cdi.kubevirt.io/storage.bind.immediate.requested": "true"}
    written = make.data_volume(name="written", annotations=at_once, spec={"storage": None, "pvc": claim().spec.raw})
    cluster.create(written)
    source = {"blank": None, "pvc": {"namespace": cluster.namespace, "name": "written"}}

    clone = make.data_volume(name="clone", annotations=at_once, spec={"source": source, "storage": {"resources": None}})
    cluster.wait_for(cluster.create(clone), phase="Succeeded", condition="Ready")

    specs = [each.spec for each in cluster.list("PersistentVolumeClaim")]
    assert [(spec.access_modes, spec.volume_mode, spec.resources.requests["storage"]) for spec in specs] == [
        (["ReadWriteMany"], "Block", "1Gi"),
        (["ReadWriteOnce"], "Filesystem", "1Gi"),
    ]


def test_a_template_takes_over_a_claim_that_has_its_name(cluster, make):
    cluster.start("kubevirt")
    cluster.create(make.storage_class(default=True))
    kept = cluster.create(but(claim(), status=None))

    cluster.wait_for(cluster.create(make.vm(data_volumes=[make.data_volume(name="root")])), condition="Ready")

    now = cluster.get(kept)
    assert (now.uid, now.controller.kind) == (kept.uid, "DataVolume")


def test_a_source_that_is_not_simulated_draws_a_warning(cluster, make):
    cluster.start("kubevirt")

    with pytest.warns(KvtestWarning, match="does not simulate upload"):
        cluster.create(make.data_volume(spec={"source": {"blank": None, "upload": {}}}))
