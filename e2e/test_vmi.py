"""A guest's life, from its manifest to its deletion."""

import pytest

from kvtest import ApiError
from kvtest.api.kubevirt import Label


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    return cluster.start("kubevirt")


def pods_of(cluster, vmi):
    return cluster.list("Pod", f"{Label.CREATED_BY}={vmi.uid}")


def test_a_vmi_starts_in_one_launcher(cluster, make):
    vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Running", condition="Ready")

    [pod] = pods_of(cluster, vmi)
    assert vmi.status.phases == ["Pending", "Scheduling", "Scheduled", "Running"]
    assert vmi.status.node_name == vmi.labels[Label.NODE_NAME] == pod.spec.node_name
    assert vmi.status.active_pods == {pod.uid: pod.spec.node_name}
    cluster.events.expect("Normal SuccessfulCreate", on=vmi)


def test_a_vmi_says_why_no_node_fits(cluster, make):
    vmi = cluster.create(make.vmi(node_selector={"example.com/rack": "nowhere"}))

    vmi = cluster.wait_for(vmi, phase="Scheduling", condition="PodScheduled=False")

    assert vmi.status.condition("PodScheduled").reason == "Unschedulable"


def test_a_deleted_vmi_takes_its_launcher_with_it(cluster, make):
    vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Running")

    cluster.delete(vmi)

    cluster.wait_for(vmi, "gone")
    assert pods_of(cluster, vmi) == []


def test_a_vmi_can_be_deleted_as_soon_as_it_is_created(cluster, make):
    vmi = cluster.create(make.vmi())

    cluster.delete(vmi)

    cluster.wait_for(vmi, "gone")
    cluster.wait_until(lambda: not pods_of(cluster, vmi))


@pytest.mark.kvtest_needs("simulated-nodes")
def test_a_vmi_fails_when_its_launcher_dies(cluster, make, kubevirt):
    vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Running")
    launcher = kubevirt.launcher_pod(vmi)

    cluster.kubernetes.crash(launcher)

    cluster.wait_for(vmi, phase="Failed", condition="Ready=False")
    assert {pod.uid for pod in pods_of(cluster, vmi)} <= {launcher.uid}


@pytest.mark.kvtest_needs("simulated-nodes")
def test_a_launcher_that_is_lost_while_starting_is_not_replaced(cluster, make):
    with cluster.kubernetes.keep_pending():
        vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Scheduling")
        [launcher] = pods_of(cluster, vmi)

        cluster.delete(launcher, grace_period=0)

    vmi = cluster.wait_for(vmi, phase="Failed")
    assert vmi.status.phases == ["Pending", "Scheduling", "Failed"]
    assert pods_of(cluster, vmi) == []


def test_a_vmi_fails_when_its_launcher_is_force_deleted(cluster, make, kubevirt):
    vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Running")

    cluster.delete(kubevirt.launcher_pod(vmi), grace_period=0)

    vmi = cluster.wait_for(vmi, lambda vmi: not vmi.metadata.finalizers, phase="Failed")
    assert vmi.status.condition("Ready").reason == "PodNotExists"
    assert pods_of(cluster, vmi) == []


def test_a_vmi_can_be_recreated_under_the_same_name(cluster, make):
    manifest = make.vmi()
    first = cluster.wait_for(cluster.create(manifest), phase="Running")
    cluster.delete(first)
    cluster.wait_for(first, "gone")

    second = cluster.wait_for(cluster.create(manifest), phase="Running", condition="Ready")

    [pod] = cluster.list("Pod", f"{Label.VM_NAME}={second.name}")
    assert pod.controller.uid == second.uid != first.uid


def test_a_vmi_that_was_forced_out_leaves_no_launcher_to_its_successor(cluster, make, kubevirt):
    manifest = make.vmi()
    first = cluster.wait_for(cluster.create(manifest), phase="Running")
    abandoned = kubevirt.launcher_pod(first)
    cluster.delete(cluster.patch(first, {"metadata": {"finalizers": None}}))
    cluster.wait_for(first, "gone")

    second = cluster.create(manifest)

    cluster.wait_for(abandoned, "gone")
    cluster.wait_for(second, phase="Running", condition="Ready")
    assert len(pods_of(cluster, second)) == 1


def test_a_typed_client_can_annotate_a_vmi_but_not_change_it(cluster, make):
    vmi = cluster.wait_for(cluster.create(make.vmi(memory="128Mi")), phase="Running")
    rewritten = {"hostname": "", "domain": {"resources": {}, "memory": {"guest": "131072Ki"}}}

    vmi = cluster.patch(vmi, {"metadata": {"annotations": {"team": "db"}}, "spec": rewritten})

    assert vmi.annotations["team"] == "db"
    with pytest.raises(ApiError, match="update of VMI object is restricted"):
        cluster.patch(vmi, {"spec": {"domain": {"devices": {"rng": {}}}}})


@pytest.mark.kvtest_needs("simulated-nodes")
def test_a_guest_without_grace_is_not_blamed_for_ignoring_shutdown(cluster, make, kubevirt):
    vmi = cluster.wait_for(cluster.create(make.vmi(grace_period=0)), phase="Running")
    kubevirt.ignore_shutdown(vmi)

    cluster.delete(kubevirt.launcher_pod(vmi))

    cluster.wait_for(vmi, phase="Succeeded")
