import pytest

REVISION = "deployment.kubernetes.io/revision"


def reasons(deployment):
    return {each.type: each.reason for each in deployment.status.conditions}


def runs_version_2(pod):
    return pod.spec.containers[0].image == "web:2"


@pytest.fixture
def rolled_out(cluster, reaches):
    def rolled_out(deployment):
        size = deployment.spec.replicas
        return reaches(deployment, replicas=size, updated_replicas=size, available_replicas=size)

    return rolled_out


@pytest.fixture
def deploy(cluster, make, rolled_out):
    return lambda **spec: rolled_out(cluster.create(make.deployment(name="web", image="web:1", replicas=4, spec=spec)))


def test_makes_pods_through_a_replica_set(cluster, deploy):
    web = deploy()

    [replica_set] = cluster.list("ReplicaSet")
    assert replica_set.name == f"web-{replica_set.labels['pod-template-hash']}"
    assert [pod.controller.uid for pod in cluster.list("Pod", "app=web")] == [replica_set.uid] * 4
    assert reasons(web) == {"Available": "MinimumReplicasAvailable", "Progressing": "NewReplicaSetAvailable"}
    assert (web.metadata.generation, web.annotations[REVISION], web.status.ready_replicas) == (1, "1", 4)


@pytest.mark.parametrize("replicas", [0, 2, 6])
def test_scales(cluster, deploy, rolled_out, images, replicas):
    web = rolled_out(cluster.patch(deploy(), {"spec": {"replicas": replicas}}))

    assert len(images()) == replicas
    assert reasons(web)["Progressing"] == "NewReplicaSetAvailable"


def test_unready_pods_cost_it_its_availability_and_go_first(cluster, kubernetes, deploy, reaches, rolled_out):
    web = deploy()
    for pod in cluster.list("Pod")[1:3]:
        kubernetes.keep_unready(pod)

    web = reaches(web, ready_replicas=2, unavailable_replicas=2)
    assert reasons(web) == {"Available": "MinimumReplicasUnavailable", "Progressing": "NewReplicaSetAvailable"}
    rolled_out(cluster.patch(web, {"spec": {"replicas": 2}}))


def test_a_rolling_update_stays_within_its_limits(cluster, kubernetes, deploy, set_image, reaches, rolled_out, images):
    web = deploy()

    with kubernetes.keep_unready(runs_version_2):
        stuck = reaches(set_image(web, "web:2"), replicas=5, updated_replicas=2, available_replicas=3)
        assert reasons(stuck) == {"Available": "MinimumReplicasAvailable", "Progressing": "ReplicaSetUpdated"}

    assert rolled_out(web).annotations[REVISION] == "2"
    assert set(images().values()) == {"web:2"}


def test_no_step_of_a_rolling_update_breaks_its_limits(cluster, deploy, set_image, rolled_out):
    cluster.need("fake-server")
    web = deploy()

    @cluster.invariant(after=["Pod"])
    def three_serve_and_five_at_most_exist(world):
        pods = [pod for pod in world.list("Pod") if not pod.deleting]
        assert sum(pod.status.is_true("Ready") for pod in pods) >= 3
        assert len(pods) <= 5

    rolled_out(set_image(web, "web:2"))


def test_a_stalled_rollout_says_so(cluster, kubernetes, deploy, set_image):
    cluster.need("virtual-clock")
    kubernetes.keep_pending(runs_version_2)

    web = cluster.wait_for(set_image(deploy(), "web:2"), condition="Progressing=False")

    assert (reasons(web)["Progressing"], cluster.clock.elapsed) == ("ProgressDeadlineExceeded", 600)


def test_recreating_waits_for_the_last_old_pod(cluster, kubernetes, deploy, set_image, reaches, rolled_out, images):
    web = deploy(strategy={"type": "Recreate"})

    with kubernetes.keep_terminating(cluster.list("Pod")[0]):
        reaches(set_image(web, "web:2"), replicas=0)
        cluster.settle()
        assert images() == {}

    rolled_out(web)
    assert set(images().values()) == {"web:2"}


def test_going_back_reuses_the_old_replica_set(cluster, deploy, set_image, rolled_out):
    web = rolled_out(set_image(deploy(), "web:2"))

    web = rolled_out(set_image(web, "web:1"))

    assert sorted((each.annotations[REVISION], each.size) for each in cluster.list("rs")) == [("2", 0), ("3", 4)]


def test_keeps_only_so_much_history(cluster, deploy, set_image, rolled_out):
    web = deploy(revisionHistoryLimit=0)
    [first] = cluster.list("ReplicaSet")

    rolled_out(set_image(web, "web:2"))

    cluster.wait_for(first, "gone")


def test_a_paused_one_scales_but_does_not_roll(cluster, deploy, set_image, reaches, rolled_out, images):
    web = set_image(cluster.patch(deploy(), {"spec": {"paused": True, "replicas": 5}}), "web:2")

    assert reasons(reaches(web, available_replicas=5, updated_replicas=0))["Progressing"] == "DeploymentPaused"
    rolled_out(cluster.patch(web, {"spec": {"paused": False}}))
    assert set(images().values()) == {"web:2"}


def test_a_pod_is_available_only_after_it_has_been_ready_for_long_enough(cluster, make, reaches):
    cluster.need("virtual-clock")
    web = reaches(cluster.create(make.deployment(spec={"minReadySeconds": 30})), ready_replicas=1, available_replicas=0)

    reaches(web, available_replicas=1)

    assert cluster.clock.elapsed == 30


def test_says_why_it_cannot_make_pods(cluster, kubernetes, make):
    web = cluster.create(make.deployment(spec={"template": {"spec": {"priorityClassName": "missing"}}}))

    failure = cluster.wait_for(web, condition="ReplicaFailure").status.condition("ReplicaFailure")

    assert failure.reason == "FailedCreate"
    assert "no PriorityClass with name missing was found" in failure.message


def test_its_pods_go_with_it(cluster, deploy):
    cluster.delete(deploy())

    cluster.wait_until(lambda: not cluster.list("Pod"))


def test_a_drain_moves_its_pods_within_their_budget(cluster, kubernetes, make, deploy, rolled_out):
    web = deploy()
    budget = cluster.create(make.disruption_budget({"app": "web"}, max_unavailable="25%"))
    cluster.wait_for(budget, {"status": {"expectedPods": 4, "desiredHealthy": 3, "disruptionsAllowed": 1}})

    kubernetes.drain("node01")

    rolled_out(web)
    assert {pod.spec.node_name for pod in cluster.list("Pod")} == {"node02", "node03"}


def test_a_replica_set_adopts_and_releases_by_label(cluster, make, running, reaches):
    pod = running(make.pod(labels={"app": "web"}))

    web = reaches(cluster.create(make.replica_set(name="web")), ready_replicas=1)
    assert [(each.name, each.controller.uid) for each in cluster.list("Pod")] == [(pod.name, web.uid)]

    cluster.patch(pod, {"metadata": {"labels": {"app": "debugging"}}})
    cluster.wait_for(pod, lambda pod: not pod.controller)
    cluster.wait_until(lambda: cluster.list("Pod", "app=web"))


def test_a_lagging_cache_makes_no_pod_twice(cluster, kubernetes, make, rolled_out):
    with cluster.faults.lag("replica-set-controller", "Pod"):
        web = cluster.create(make.deployment(replicas=2))
        cluster.settle()
        cluster.faults.resync("replica-set-controller")
        cluster.settle()
        assert len(cluster.list("Pod")) == 2

    rolled_out(web)
