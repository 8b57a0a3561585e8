"""`--kvtest-virt-controller`, with a stand-in that notes its arguments and sleeps. The tests make its calls for it."""

from contextlib import closing
from pathlib import Path

import pytest

from kvcontrollers.testing.kubevirt.real_controller.authors import authors
from kvtest import ApiError
from kvtest.api.kubevirt import Annotation, Label
from kvtest.api.wire import Caller, Request
from kvtest.cluster.needs import Lacking
from kvtest.runtime import Client
from kvtest.runtime.http import HttpTransport

pytestmark = pytest.mark.kvtest_needs("fake-server")

OURS = [f"{job}-controller" for job in ("vmi", "migration", "budget", "evacuation", "vm")] + ["workload-updater"]


@pytest.fixture
def binary(tmp_path):
    path = tmp_path / "stand-in"
    path.write_text('#!/bin/sh\necho "$@" >> "$0.starts"\nexec sleep 600\n')
    path.chmod(0o755)
    path.with_suffix(".starts").touch()
    return path


@pytest.fixture
def cluster(cluster, binary):
    cluster.backend.binaries = {"virt-controller": binary}
    return cluster


@pytest.fixture
def flags(cluster, binary):
    """Waits for the stand-in's nth start, and gives the flags that it had."""

    def of_start(number):
        line = cluster.wait_until(lambda: binary.with_suffix(".starts").read_text().splitlines()[number - 1 :])[0]
        return dict(flag.removeprefix("--").split("=") for flag in line.split())

    return of_start


def test_the_binary_takes_the_place_of_our_controllers_with_all_that_it_needs(cluster, make, flags):
    cluster.start("kubevirt")
    vmi = cluster.create(make.vmi())

    assert flags(1)["listen"] == "127.0.0.1"
    cluster.settle()
    assert cluster.list("Pod") == cluster.list("VirtualMachinePool") == cluster.list("CDIConfig") == []
    assert all("devices.kubevirt.io/kvm" in node.status.allocatable for node in cluster.list("Node"))
    with closing(HttpTransport(Path(flags(1)["kubeconfig"]))) as transport:
        Client(transport, Caller("anyone")).patch(vmi, {"status": {"phase": "Scheduling"}})
    assert cluster.get(vmi).status.phase == "Scheduling"
    assert cluster.timeline.writes[-1].actor == "virt-controller"


def test_an_upgrade_restarts_it_with_the_new_launcher_as_does_a_restart_of_any_controller(cluster, flags):
    kubevirt = cluster.start("kubevirt", launcher_image="launcher:1")
    assert flags(1)["launcher-image"] == "launcher:1"

    kubevirt.upgrade("launcher:2")
    assert flags(2)["launcher-image"] == "launcher:2"

    cluster.faults.restart("vm-controller")
    assert flags(3)["launcher-image"] == "launcher:2"


def test_a_fault_that_names_a_controller_strikes_only_that_controllers_work(cluster, make, flags):
    cluster.faults.fail("create", "Pod", by="migration-controller")
    cluster.start("kubevirt")

    with closing(HttpTransport(Path(flags(1)["kubeconfig"]))) as transport:
        client = Client(transport, Caller("anyone"))
        client.create(make.pod(namespace="default"))
        with pytest.raises(ApiError, match="injected fault"):
            client.create(make.pod(namespace="default", labels={Label.MIGRATION_UID: "1"}))


@pytest.mark.parametrize(
    ("verb", "resource", "subresource", "metadata", "expected"),
    [
        ("create", "pods", "", {}, ["vmi-controller"]),
        ("create", "pods", "eviction", {}, ["workload-updater"]),
        ("delete", "pods", "", {}, ["vmi-controller", "migration-controller"]),
        ("create", "virtualmachineinstances", "", {}, ["vm-controller"]),
        ("create", "virtualmachineinstancemigrations", "", {}, ["workload-updater"]),
        ("create", "virtualmachineinstancemigrations", "", {"annotations": {Annotation.EVACUATION: "n"}}, OURS[3:4]),
        ("update", "virtualmachineinstancemigrations", "status", {}, ["migration-controller"]),
        ("watch", "pods", "", {}, OURS),
    ],
)
def test_whose_work_a_call_is(verb, resource, subresource, metadata, expected):
    request = Request(
        Caller("virt-controller"), verb, "", resource, subresource=subresource, body={"metadata": metadata}
    )

    assert sorted(authors(request)) == sorted(expected)


def test_what_only_our_controllers_can_do_skips_the_test(cluster):
    kubevirt = cluster.start("kubevirt")

    for attempt, reason in [
        (lambda: cluster.pause("vm-controller"), "needs to pause vm-controller alone, but the real virt-controller"),
        (lambda: cluster.faults.stall("vm-controller"), "needs to stall vm-controller alone"),
        (lambda: cluster.clock.advance(1), "but the real virt-controller keeps its own time"),
        (lambda: kubevirt.need_our_controllers("it differs"), "rather than KubeVirt's own, since it differs"),
        (lambda: kubevirt.need_version_before("1.6", "it differs"), "needs KubeVirt before v1.6"),
    ]:
        with pytest.raises(Lacking, match=reason):
            attempt()


def test_one_controller_cannot_be_left_out(cluster):
    with pytest.raises(Lacking, match="needs to leave out vm-controller alone"):
        cluster.start("kubevirt", without="vm-controller")


def test_with_all_controllers_left_out_it_is_not_started(cluster):
    cluster.start("kubevirt", without=OURS)

    assert not cluster.backend.programs.running


def test_the_option_affects_only_tests_that_start_the_bundle(pytester, binary):
    pytester.makepyfile(
        """
        import pytest

        def test_replaced(cluster):
            cluster.start("kubevirt")
            assert cluster.backend.programs.named("virt-controller")

        @pytest.mark.kvtest_needs("virtual-clock")
        @pytest.mark.parametrize("bundle", ["kubernetes", "kubevirt"])
        def test_with_a_clock(cluster, bundle):
            cluster.start(bundle)
        """
    )

    result = pytester.runpytest("-p", "no:asyncio", "-p", "no:kmock", f"--kvtest-virt-controller={binary}")

    result.assert_outcomes(passed=2, skipped=1)
    result.stdout.fnmatch_lines([f"kvtest: *, virt-controller {binary}", "*keeps its own time", "*[[]kubevirt[]]"])


@pytest.mark.parametrize(
    ("path", "backend", "complaint"),
    [
        ("missing", "fake", "takes the path of a virt-controller binary, but */missing does not exist"),
        (".", "fake", "* is a folder"),
        ("stand-in.starts", "fake", "* is not executable"),
        ("stand-in", "apiserver", "needs the fake back end, but the back end is apiserver"),
    ],
)
def test_a_bad_option_stops_the_run(pytester, binary, path, backend, complaint):
    options = f"--kvtest-virt-controller={binary.parent / path}", f"--kvtest-backend={backend}"

    result = pytester.runpytest("-p", "no:asyncio", "-p", "no:kmock", *options)

    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([f"ERROR: --kvtest-virt-controller {complaint}"])
