"""Docker is a stand-in, and the test plays the kubelets and KubeVirt's operator."""

import pytest

from kvcontrollers.testing.kubevirt.crds import kubevirt_crd
from kvtest import UsageError
from kvtest.api.core import Node
from kvtest.backends.kind import kubevirt
from kvtest.backends.kind.handlers import handler_gap
from tests.backends.kind.test_provider import AVAILABLE, OPERATOR

pytestmark = pytest.mark.kvtest_needs("virtual-clock", "whole-cluster")

CRASH = {"terminated": {"exitCode": 2, "message": "starting\ntoo many open files\n"}}


@pytest.fixture
def install(cluster):
    cluster.apply(kubevirt_crd())
    _, operator = cluster.apply(OPERATOR)
    cluster.patch(operator, {"status": {"conditions": AVAILABLE}}, subresource="status")
    cluster.create(Node(metadata={"name": "control", "labels": {"node-role.kubernetes.io/control-plane": ""}}))
    for name in ("worker1", "worker2"):
        cluster.create(Node(metadata={"name": name}))

    def install():
        said = []
        kubevirt.install(cluster.client, "v1.9.0", [], said.append)
        return kubevirt.installation(cluster.client).raw["spec"]["configuration"]["developerConfiguration"], said

    return install


@pytest.mark.parametrize(("with_kvm", "emulated"), [(["worker1", "worker2"], False), (["control", "worker1"], True)])
def test_guests_are_emulated_only_if_a_worker_lacks_kvm(install, stand_in, with_kvm, emulated):
    stand_in("docker", f"import sys; print('null', 'kvm' if sys.argv[2] in {with_kvm} else 'kvm-not')")

    developer, said = install()

    assert developer.get("useEmulation", False) == emulated
    assert any("no /dev/kvm on worker2," in line for line in said) == emulated


def test_a_worker_that_cannot_be_asked_is_not_taken_to_lack_it(install, stand_in):
    stand_in("docker", "raise SystemExit(1)")

    with pytest.raises(UsageError, match="cannot tell whether worker1 has /dev/kvm"):
        install()


@pytest.fixture
def handler(cluster, make):
    def report(field="containerStatuses", **status):
        pod = make.pod(name="virt-handler-x", labels={"kubevirt.io": "virt-handler"}, spec={"nodeName": "worker1"})
        cluster.patch(cluster.create(pod), {"status": {field: [{"name": "main", **status}]}}, subresource="status")

    return report


@pytest.mark.parametrize("field", ["initContainerStatuses", "containerStatuses"])
def test_a_handler_that_keeps_crashing_ends_the_wait_at_once(cluster, handler, field, monkeypatch):
    monkeypatch.setattr(kubevirt, "PATIENCE_SECONDS", 0)
    handler(field, state={"waiting": {"reason": "CrashLoopBackOff"}}, lastState=CRASH)

    with pytest.raises(UsageError) as error:
        kubevirt.await_ready(cluster.client, print)

    assert str(error.value) == (
        "virt-handler-x on worker1 is failing: container main is in CrashLoopBackOff "
        "(exited with 2: too many open files)"
    )


@pytest.mark.parametrize(
    ("state", "trouble"),
    [
        ({"waiting": {"reason": "ErrImagePull", "message": "timeout"}}, "is in ErrImagePull (timeout)"),
        (CRASH, "has exited with 2: too many open files"),
        ({"waiting": {"reason": "PodInitializing"}}, ""),
        ({"terminated": {"exitCode": 0}}, ""),
        ({"running": {}}, ""),
    ],
)
def test_trouble_that_may_pass_is_only_described(cluster, handler, state, trouble):
    handler(state=state)

    assert handler_gap(cluster.client).partition("container main ")[2] == trouble
