"""Held against KubeVirt's own CRDs, examples and recorded runs."""

import pytest
import yaml

from kvcontrollers.api.instancetype import GROUP
from kvcontrollers.testing.kubevirt.crds import kubevirt_crds
from kvtest.api.diffs import contains
from tests.controllers.traces import phases_in_run, phases_in_trace


def test_our_crds_have_upstreams_names_and_rules(shared):
    def outline(crd):
        [version] = [version for version in crd["spec"]["versions"] if version["storage"]]
        schema = version["schema"]["openAPIV3Schema"]
        required = (schema["required"], schema["properties"]["spec"].get("required"))
        return crd["spec"]["names"], crd["spec"]["scope"], version["name"], version.get("subresources") or {}, required

    upstream = [yaml.load(path.read_text(), yaml.CSafeLoader) for path in shared.glob("upstream/crds/kubevirt/*.yaml")]

    ours = {crd["metadata"]["name"]: outline(crd) for crd in kubevirt_crds() if crd["spec"]["group"] != GROUP}
    assert ours == {crd["metadata"]["name"]: outline(crd) for crd in upstream}


def test_every_example_is_accepted_and_keeps_its_fields(cluster, shared):
    cluster.start("kubevirt")
    examples = [
        yaml.safe_load(path.read_text()) for path in sorted(shared.glob("upstream/examples/kubevirt/vmi-*.yaml"))
    ]
    assert len(examples) > 10

    def has_a_launcher_or_lacks_a_claim(vmi):
        if any(volume.persistent_volume_claim for volume in vmi.spec.volumes):
            return vmi.status.condition("Synchronized").reason == "FailedPvcNotFound"
        return "Scheduling" in vmi.status.phases

    for example in examples:
        vmi = cluster.wait_for(cluster.create(example), has_a_launcher_or_lacks_a_claim)
        assert contains(vmi.raw, example), vmi.name


def test_a_start_goes_as_recorded(cluster, make, shared):
    cluster.start("kubevirt")

    vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Running")

    assert vmi.status.phases == phases_in_trace(shared, "vmi-start", "VMI")


@pytest.mark.kvtest_needs("fake-server")
@pytest.mark.parametrize(
    "trace", ["vmi-delete", "launcher-pod-deleted", "launcher-pod-force-deleted", "launcher-pod-dies"]
)
def test_an_ending_goes_as_recorded(cluster, make, shared, trace):
    kubevirt = cluster.start("kubevirt")
    vmi = cluster.wait_for(cluster.create(make.vmi(grace_period=30)), phase="Running")
    launcher = kubevirt.launcher_pod(vmi)
    endings = {
        "vmi-delete": lambda: cluster.delete(vmi),
        "launcher-pod-deleted": lambda: cluster.delete(launcher),
        "launcher-pod-force-deleted": lambda: cluster.delete(launcher, grace_period=0),
        "launcher-pod-dies": lambda: cluster.kubernetes.crash(launcher),
    }

    endings[trace]()
    cluster.clock.advance(minutes=5)

    assert phases_in_run(cluster, vmi) == vmi.status.phases + phases_in_trace(shared, trace, "VMI")
