"""What a launcher is made of, and how the controllers read one that others have had a hand in."""

import pytest

from e2e.guests import force_out, running, start
from kvtest import Bundle, Webhook
from kvtest.api.kubevirt import Label

pytestmark = pytest.mark.kvtest_needs("own-controllers", "deterministic-loop")


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    return cluster.start("kubevirt")


class Mesh(Bundle):
    """Puts a proxy ahead of every pod's own containers."""

    name = "mesh"

    def webhooks(self, client):
        def inject(review):
            review.object["spec"]["containers"].insert(0, {"name": "proxy", "image": "example.com/proxy"})

        return [Webhook("proxy.example.com", "v1", "pods", review=inject, operations=("CREATE",), mutating=True)]


def phase_after_a_while(cluster, obj):
    cluster.clock.advance(15)
    return cluster.get(obj).status.phase


def report(cluster, pod, **status):
    """Speaks for a kubelet or a scheduler that has been paused."""
    cluster.patch(pod, {"status": status}, subresource="status")


def compute(**state):
    return [{"name": "compute", "image": "launcher", "imageID": "", "ready": False, "restartCount": 0, "state": state}]


def test_a_launcher_has_its_guests_name_and_annotations_but_not_kubectls(cluster, make, kubevirt):
    applied = "kubectl.kubernetes.io/last-applied-configuration"
    [vmi] = start(cluster, make.vmi(annotations={"team": "db", applied: "{}"}))

    launcher = kubevirt.launcher_pod(vmi)

    assert (launcher.labels[Label.VMI_ID], launcher.annotations["team"]) == (vmi.name, "db")
    assert applied not in launcher.annotations
    assert {each.type for each in vmi.status.conditions}.isdisjoint({"Provisioning", "DataVolumesReady"})


def test_guests_whose_long_names_differ_only_at_the_end_keep_apart(cluster, make, kubevirt):
    guests = start(cluster, *(make.vmi(name="a" * 70 + end) for end in "xy"))

    assert len({kubevirt.launcher_pod(vmi).labels[Label.VMI_ID] for vmi in guests}) == 2


def test_a_guest_waits_for_a_sidecar_and_does_not_report_its_image(cluster, make, kubevirt):
    cluster.start(Mesh)
    with cluster.kubernetes.keep_unready(container="proxy"):
        vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Scheduling")

        assert phase_after_a_while(cluster, vmi) == "Scheduling"

    assert running(cluster, vmi).status.launcher_container_image_version == kubevirt.settings.launcher_image


def test_a_guest_does_not_wait_for_its_own_readiness(cluster, make):
    with cluster.kubernetes.keep_unready(container="compute"):
        vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Running", condition="Ready=False")

    running(cluster, vmi)


@pytest.mark.parametrize(
    ("pod_phase", "state", "phase"),
    [
        ("Pending", {"running": {}}, "Scheduling"),
        ("Running", {"waiting": {"reason": "ContainerCreating"}}, "Scheduling"),
        ("Running", {"terminated": {"exitCode": 1}}, "Failed"),
    ],
)
def test_a_launcher_must_run_both_as_a_pod_and_as_a_container(cluster, make, pod_phase, state, phase):
    with cluster.pause("kubelet"):
        vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Scheduling")
        cluster.settle()

        report(cluster, cluster.list("Pod")[0], phase=pod_phase, containerStatuses=compute(**state))

        assert phase_after_a_while(cluster, vmi) == phase
        cluster.delete(vmi)


def test_a_launcher_that_its_node_rejects_fails_the_guest_and_stays_for_inspection(cluster, make):
    with cluster.pause("kubelet"):
        vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Scheduling")
        cluster.settle()
        [launcher] = cluster.list("Pod")

        report(cluster, launcher, phase="Failed", reason="OutOfmemory")

        assert cluster.wait_for(vmi, phase="Failed").status.condition("Ready").reason == "PodTerminating"
    assert phase_after_a_while(cluster, launcher) == "Failed"


def test_a_failed_guest_no_longer_says_that_no_node_fits(cluster, make):
    cluster.kubevirt.need_our_controllers("its VMIs keep PodScheduled=False once they have failed")
    vmi = cluster.create(make.vmi(node_selector={"example.com/rack": "nowhere"}))
    cluster.wait_for(vmi, condition="PodScheduled=False")
    launcher = cluster.patch(cluster.list("Pod")[0], {"metadata": {"finalizers": ["example.com/audit"]}})

    cluster.delete(launcher)

    assert not cluster.wait_for(vmi, phase="Failed").status.condition("PodScheduled")
    cluster.patch(launcher, {"metadata": {"finalizers": None}})


def test_a_guest_that_is_deleted_as_its_launcher_comes_up_is_not_handed_over(cluster, make):
    with cluster.kubernetes.keep_pending():
        vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Scheduling")
        cluster.pause("vmi-controller")
    cluster.wait_for(cluster.list("Pod")[0], phase="Running")
    cluster.delete(vmi)
    cluster.settle()

    with cluster.kubernetes.keep_terminating():
        cluster.resume("vmi-controller")

        assert cluster.wait_for(vmi, phase="Failed").status.phases == ["Pending", "Scheduling", "Failed"]
    cluster.events.expect("Normal SuccessfulDelete", on=vmi)


def test_a_target_that_is_deleted_as_it_comes_up_gets_no_guest(cluster, make, kubevirt):
    [vmi] = start(cluster, make.vmi())
    with cluster.kubernetes.keep_pending(kubevirt.TARGET_PODS):
        migration = cluster.wait_for(cluster.create(make.migration(vmi)), phase="Scheduling")
        cluster.pause("migration-controller")
    target = cluster.wait_for(kubevirt.target_pod(migration), phase="Running")

    with cluster.kubernetes.keep_terminating():
        cluster.delete(target)
        cluster.settle()
        cluster.resume("migration-controller")
        cluster.settle()

    assert "Scheduled" not in cluster.wait_for(migration, phase="Failed").status.phases


def test_a_target_is_listed_before_it_has_a_node(cluster, make):
    [vmi] = start(cluster, make.vmi())
    cluster.settle()

    with cluster.pause("scheduler"):
        cluster.create(make.migration(vmi))

        cluster.wait_for(vmi, lambda vmi: "" in vmi.status.active_pods.values())


def test_a_launcher_that_comes_and_goes_within_a_gap_in_the_watch_is_missed(cluster, make):
    cluster.kubevirt.need_our_controllers("it goes on waiting for its cache to show the launcher that it made")
    with cluster.faults.watch_gap("vmi-controller", "Pod"), cluster.pause("scheduler"):
        vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Scheduling")
        cluster.settle()
        cluster.delete(cluster.list("Pod")[0], grace_period=0)

    cluster.wait_for(vmi, phase="Failed")


def test_a_target_that_the_scheduler_stumbles_over_is_not_unschedulable(cluster, make, kubevirt):
    [vmi] = start(cluster, make.vmi())
    with cluster.pause("scheduler"):
        migration = cluster.create(make.migration(vmi))
        stumble = {"type": "PodScheduled", "status": "False", "reason": "SchedulerError"}

        report(cluster, kubevirt.target_pod(migration), conditions=[stumble])

        cluster.events.expect_none("migrationTargetPodUnschedulable")
    cluster.wait_for(migration, phase="Succeeded")


def test_a_successor_clears_the_way_without_the_garbage_collector(cluster, make):
    first = cluster.create(make.vmi(node_selector={"example.com/rack": "nowhere"}))
    cluster.wait_for(first, condition="PodScheduled=False")
    with cluster.pause("garbage-collector"):
        with cluster.pause("vmi-controller"):
            force_out(cluster, first)
            second = cluster.create(make.vmi(name=first.name))
            cluster.settle()

        running(cluster, second)

    cluster.events.expect("Normal SuccessfulDelete", on=second)


def test_a_successor_outwaits_a_launcher_that_does_not_name_its_guest(cluster, make, kubevirt):
    [first] = start(cluster, make.vmi())
    cluster.patch(kubevirt.launcher_pod(first), {"metadata": {"annotations": {"kubevirt.io/domain": None}}})

    with cluster.kubernetes.keep_terminating():
        force_out(cluster, first)
        second = cluster.create(make.vmi(name=first.name))
        assert phase_after_a_while(cluster, second) == "Pending"

    running(cluster, second)


def test_a_launcher_that_was_left_behind_is_deleted_despite_a_refusal(cluster, make, kubevirt):
    kubevirt.need_our_controllers("it never deletes a launcher that has lost its owner")
    [vmi] = start(cluster, make.vmi())
    launcher = cluster.patch(kubevirt.launcher_pod(vmi), {"metadata": {"ownerReferences": None}})
    cluster.wait_for(vmi, phase="Failed")
    cluster.faults.fail("delete", "Pod", by="vmi-controller")

    cluster.delete(vmi)

    cluster.wait_for(launcher, "gone")


def test_a_pod_that_has_just_taken_a_launchers_name_is_spared(cluster, make, kubevirt):
    [vmi] = start(cluster, make.vmi())
    launcher = kubevirt.launcher_pod(vmi)

    def replace():
        cluster.delete(launcher, grace_period=0)
        cluster.create(make.pod(name=launcher.name))

    cluster.faults.before("delete", "Pod", replace, by="vmi-controller")
    cluster.delete(vmi)

    cluster.wait_for(vmi, "gone")
    assert phase_after_a_while(cluster, launcher) == "Running"


def test_what_others_write_while_a_guest_is_being_updated_is_kept(cluster, make, kubevirt):
    label = {"metadata": {"labels": {"team": "db"}}}
    vmi = make.vmi()
    cluster.faults.before("update", "vmi", lambda: cluster.patch(vmi, label), by="vmi-controller")
    start(cluster, vmi)
    cluster.settle()
    cluster.faults.before("patch", "vmi", lambda: kubevirt.hot_plug(vmi), by="vmi-controller")

    with cluster.kubernetes.keep_unready():
        vmi = cluster.wait_for(vmi, condition="Ready=False")

    assert vmi.labels["team"] == "db"
    assert vmi.status.is_true("HotVCPUChange")


def test_a_running_guests_status_is_not_held_up_by_other_writers(cluster, make):
    [vmi] = start(cluster, make.vmi())
    cluster.settle()

    with cluster.faults.lag("vmi-controller", "vmi"):
        cluster.patch(vmi, {"metadata": {"annotations": {"team": "db"}}})
        with cluster.kubernetes.keep_unready():
            cluster.wait_for(vmi, condition="Ready=False")
