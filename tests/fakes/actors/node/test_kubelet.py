from datetime import timedelta

import pytest

from kvtest import UsageError
from kvtest.api.wire import Request

NEVER = {"restartPolicy": "Never"}


def main(pod):
    return pod.status.container("main")


def init_containers(*names, **fields):
    return {"initContainers": [{"name": name, "image": name, **fields} for name in names]}


def test_a_pod_runs_with_an_address_of_its_own(running, make):
    first, second = running(make.pod()), running(make.pod())

    assert first.status.phase == "Running"
    assert main(first).ready
    assert main(first).state.running
    assert len({first.status.pod_ip, second.status.pod_ip, ""}) == 3


def test_a_deleted_pod_ends_and_goes(cluster, running, make):
    pod = running(make.pod(finalizers=["example.com/watching"]))

    cluster.delete(pod)

    ended = cluster.wait_for(pod, {"metadata": {"deletionGracePeriodSeconds": 0}})
    assert (ended.status.phase, ended.status.condition("Ready").reason) == ("Succeeded", "PodCompleted")
    cluster.patch(pod, {"metadata": {"finalizers": None}})
    cluster.wait_for(pod, "gone")


def test_a_pod_can_be_kept_terminating(cluster, kubernetes, running, make):
    pod = running(make.pod())

    with kubernetes.keep_terminating(pod) as fate:
        cluster.delete(pod)
        cluster.wait_until(lambda: fate.reached)
        assert cluster.get(pod).status.phase == "Running"

    cluster.wait_for(pod, "gone")


def test_a_pod_can_be_kept_pending(cluster, kubernetes, make):
    with kubernetes.keep_pending("app=web"):
        pod = cluster.create(make.pod(labels={"app": "web"}))
        other = cluster.create(make.pod())
        pod = cluster.wait_for(pod, lambda pod: (main(pod).state.waiting or {}).get("reason") == "ImagePullBackOff")
        cluster.wait_for(other, phase="Running")
        assert pod.status.phase == "Pending"

    cluster.wait_for(pod, phase="Running")


def test_a_pod_that_never_started_can_be_deleted(cluster, kubernetes, make):
    kubernetes.keep_pending()
    pod = cluster.wait_for(cluster.create(make.pod()), condition="Ready=False")

    cluster.delete(pod)

    cluster.wait_for(pod, "gone")


def test_a_running_pod_can_turn_unready_and_back(cluster, kubernetes, running, make):
    pod = running(make.pod())

    with kubernetes.keep_unready(pod):
        pod = cluster.wait_for(pod, condition="Ready=False")
        assert pod.status.phase == "Running"
        assert pod.status.condition("Ready").message == "containers with unready status: [main]"

    cluster.wait_for(pod, condition="Ready")


def test_a_pod_can_run_without_container_statuses(cluster, kubernetes, make):
    with kubernetes.hide_container_statuses():
        pod = cluster.wait_for(cluster.create(make.pod()), phase="Running")
        assert not pod.status.container_statuses
        assert not pod.status.is_true("Ready")

    assert main(cluster.wait_for(pod, condition="Ready")).ready


def test_a_readiness_gate_holds_readiness_back(cluster, kubernetes, make):
    pod = cluster.create(make.pod(spec={"readinessGates": [{"conditionType": "example.com/warm"}]}))
    pod = cluster.wait_for(pod, condition="ContainersReady")
    assert pod.status.condition("Ready").reason == "ReadinessGatesNotReady"

    warm = {"status": {"conditions": [{"type": "example.com/warm", "status": "True"}]}}
    cluster.client.patch(pod, warm, subresource="status", strategic=True)

    cluster.wait_for(pod, condition="Ready")


def test_a_pod_that_may_not_restart_fails(cluster, kubernetes, make):
    pod = make.pod(spec=NEVER)
    kubernetes.fail(pod, exit_code=3, message="disk full")

    pod = cluster.wait_for(cluster.create(pod), phase="Failed")

    assert main(pod).state.terminated.items() >= {"exitCode": 3, "reason": "Error", "message": "disk full"}.items()
    assert pod.status.condition("Ready").reason == "PodFailed"


def test_a_crash_is_followed_by_one_restart(cluster, kubernetes, running, make):
    pod = running(make.pod())

    kubernetes.crash(pod)

    pod = cluster.wait_for(pod, lambda pod: main(pod).restart_count == 1, condition="Ready")
    assert main(pod).last_state.terminated.exit_code == 137


def test_a_failing_container_restarts_ever_more_slowly(cluster, kubernetes, running, make):
    cluster.need("virtual-clock")
    pod = running(make.pod())

    with kubernetes.fail(pod):
        cluster.clock.advance(10 + 20 + 39)
        pod = cluster.get(pod)
        assert (pod.status.phase, main(pod).restart_count) == ("Running", 3)
        assert main(pod).state.waiting["reason"] == "CrashLoopBackOff"

    cluster.wait_for(pod, condition="Ready")
    assert cluster.clock.elapsed == 10 + 20 + 40


def test_a_pod_finishes_after_ten_minutes(cluster, kubernetes, make):
    cluster.need("virtual-clock")
    kubernetes.finish(after=timedelta(minutes=10))

    cluster.wait_for(cluster.create(make.pod(spec={"restartPolicy": "OnFailure"})), phase="Succeeded")

    assert cluster.clock.elapsed == 600


def test_a_pod_past_its_deadline_fails(cluster, kubernetes, make):
    pod = cluster.wait_for(cluster.create(make.pod(spec={"activeDeadlineSeconds": 1})), phase="Failed")

    assert pod.status.reason == "DeadlineExceeded"


def test_init_containers_run_one_at_a_time(cluster, kubernetes, make):
    pod = make.pod(spec=init_containers("first", "second", "third"))

    with kubernetes.keep_running(pod, container="second") as fate:
        cluster.create(pod)
        cluster.wait_until(lambda: fate.reached)
        pod = cluster.get(pod)
        assert [next(iter(each.state)) for each in pod.status.init_container_statuses] == [
            "terminated",
            "running",
            "waiting",
        ]
        assert pod.status.phase == "Pending"
        assert pod.status.condition("Initialized").message == "containers with incomplete status: [second third]"

    cluster.wait_for(pod, condition="Ready")


def test_a_failed_init_container_fails_the_pod_before_it_starts(cluster, kubernetes, make):
    kubernetes.fail(container="first")

    pod = cluster.wait_for(cluster.create(make.pod(spec=init_containers("first") | NEVER)), phase="Failed")

    assert main(pod).state.waiting == {"reason": "PodInitializing"}


def test_a_sidecar_runs_until_the_others_end(cluster, kubernetes, running, make):
    pod = running(make.pod(spec=init_containers("proxy", restartPolicy="Always") | NEVER))
    assert pod.status.init_container_statuses[0].state.running

    kubernetes.finish(pod)

    assert cluster.wait_for(pod, phase="Succeeded").status.init_container_statuses[0].state.terminated


def test_a_new_image_restarts_the_container(cluster, running, make):
    pod = running(make.pod(image="app:1"))

    cluster.patch(pod, [{"op": "replace", "path": "/spec/containers/0/image", "value": "app:2"}])

    assert main(cluster.wait_for(pod, lambda pod: main(pod).image == "app:2")).restart_count == 1


def test_a_pod_logs_each_line_once(cluster, kubernetes, running, make):
    pod = make.pod()
    kubernetes.log(pod, "starting")
    pod = running(pod)

    kubernetes.log(pod, "ready")
    cluster.settle()

    request = Request(cluster.client.caller, "get", "v1", "pods", pod.namespace, pod.name, "log")
    assert cluster.client.send(request).body["log"] == "starting\nready\n"


def test_a_fate_reaches_the_pods_of_an_owner_at_any_remove(cluster, kubernetes, running, make):
    grandparent = cluster.create(make.config_map())
    parent = cluster.create(make.secret(owner=grandparent))
    kubernetes.fail(grandparent)

    cluster.wait_for(cluster.create(make.pod(owner=parent, spec=NEVER)), phase="Failed")
    running(make.pod(owner=cluster.create(make.config_map()), spec=NEVER))


def test_a_fate_reaches_the_pods_that_a_predicate_picks(cluster, kubernetes, running, make):
    kubernetes.fail(lambda pod: pod.spec.node_name == "node02")

    running(make.pod(node="node01", spec=NEVER))
    cluster.wait_for(cluster.create(make.pod(node="node02", spec=NEVER)), phase="Failed")


@pytest.mark.parametrize(
    ("misuse", "complaint"),
    [
        (lambda kubernetes: kubernetes.fail("app in web"), "'app in web' is not a label selector"),
        (lambda kubernetes: kubernetes.fail(exit_code=0), r"finish\(\) exits with 0"),
        (lambda kubernetes: kubernetes.finish(after=-1), "cannot be -1"),
        (lambda kubernetes: kubernetes.cordon("node-02"), "no node 'node-02'. Did you mean 'node02'"),
        (lambda kubernetes: kubernetes.revive_node("node02"), "kill_node has not been called"),
    ],
)
def test_misuse_is_explained(kubernetes, misuse, complaint):
    with pytest.raises(UsageError, match=complaint):
        misuse(kubernetes)
