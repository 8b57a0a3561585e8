import pytest

from kvtest import ApiError
from kvtest.api.wire import Request

pytestmark = pytest.mark.kvtest_needs("own-controllers")

DENIED = 'admission webhook "virtualmachine-validator.kubevirt.io" denied the request: '


@pytest.fixture(autouse=True)
def admission(cluster):
    cluster.start("kubevirt", without=["vm-controller"])


@pytest.mark.parametrize(
    ("spec", "why"),
    [
        (
            {"running": False},
            "Running and RunStrategy are mutually exclusive. "
            "Note that Running is deprecated, please use RunStrategy instead",
        ),
        ({"runStrategy": None}, "RunStrategy must be specified"),
        ({"runStrategy": "Sometimes"}, "Invalid RunStrategy (Sometimes)"),
        (
            {"template": {"spec": {"evictionStrategy": "Never"}}},
            "spec.template.spec.evictionStrategy is set with an unrecognized option: Never",
        ),
        (
            {"template": {"spec": {"volumes": None}}},
            "spec.template.spec.domain.devices.disks[0].Name 'disk0' not found.",
        ),
    ],
)
def test_a_bad_vm_can_be_neither_created_nor_updated_to(cluster, make, spec, why):
    good = cluster.create(make.vm())

    for write in (lambda: cluster.create(make.vm(spec=spec)), lambda: cluster.patch(good, {"spec": spec})):
        with pytest.raises(ApiError) as refused:
            write()
        assert (refused.value.code, refused.value.message) == (422, DENIED + why)


@pytest.mark.filterwarnings("ignore:.*spec.running is deprecated:kvtest.KvtestWarning")
def test_running_is_accepted_with_a_warning(cluster, make):
    vm = make.vm(spec={"runStrategy": None, "running": True})
    place = (vm.api_version, "virtualmachines", cluster.namespace)

    response = cluster.client.send(Request(cluster.client.caller, "create", *place, body=vm.raw))

    assert list(response.warnings) == ["spec.running is deprecated, please use spec.runStrategy instead."]


def test_memory_may_be_left_to_an_instancetype_and_nothing_is_defaulted(cluster, make):
    vm = make.vm(make.vmi(spec={"domain": {"memory": None}}), spec={"instancetype": {"name": "large"}})

    assert cluster.create(vm).spec == vm.spec


def test_a_bad_vm_that_is_being_deleted_can_lose_its_finalizer(cluster, make):
    [vm] = cluster.seed(make.vm(run_strategy="Sometimes", finalizers=["example.com/hold"]))
    cluster.delete(vm)

    cluster.patch(vm, {"metadata": {"finalizers": None}})

    assert cluster.list("vm") == []
