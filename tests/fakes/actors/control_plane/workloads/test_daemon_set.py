import pytest


@pytest.fixture
def deploy(cluster, make, reaches):
    return lambda **spec: reaches(cluster.create(make.daemon_set(image="agent:1", spec=spec)), number_available=3)


def nodes_with_pods(cluster):
    return sorted(pod.spec.node_name for pod in cluster.list("Pod") if not pod.deleting)


def test_has_a_pod_on_every_node_new_ones_too(cluster, kubernetes, deploy, reaches):
    agent = deploy()

    kubernetes.add_node()

    reaches(agent, desired_number_scheduled=4, current_number_scheduled=4, updated_number_scheduled=4, number_ready=4)
    assert nodes_with_pods(cluster) == kubernetes.nodes


def test_follows_node_labels(cluster, make, reaches):
    agent = cluster.create(make.daemon_set(spec={"template": {"spec": {"nodeSelector": {"gpu": "yes"}}}}))
    node = cluster.patch(cluster.get("Node", "node02"), {"metadata": {"labels": {"gpu": "yes"}}})
    reaches(agent, desired_number_scheduled=1, number_ready=1)
    assert nodes_with_pods(cluster) == ["node02"]

    cluster.patch(node, {"metadata": {"labels": {"gpu": None}}})

    cluster.wait_until(lambda: not cluster.list("Pod"))


def test_a_pod_stays_on_a_node_that_would_not_take_it_now(cluster, deploy, reaches):
    agent = deploy()

    cluster.patch(cluster.get("Node", "node01"), {"spec": {"taints": [{"key": "busy", "effect": "NoSchedule"}]}})
    cluster.patch(agent, {"spec": {"revisionHistoryLimit": 5}})  # a real controller would not recount for the taint

    reaches(agent, desired_number_scheduled=2, number_misscheduled=1)
    assert len(nodes_with_pods(cluster)) == 3


def test_neither_a_cordon_nor_a_drain_keeps_it_off(cluster, kubernetes, deploy):
    kubernetes.cordon("node01")
    deploy()
    before = [pod.uid for pod in cluster.list("Pod")]

    kubernetes.drain("node01")

    assert [pod.uid for pod in cluster.list("Pod")] == before


@pytest.mark.parametrize(
    ("limits", "meanwhile"),
    [
        ({"maxUnavailable": 1}, ["agent:1", "agent:1", "agent:2"]),
        ({"maxUnavailable": 0, "maxSurge": 1}, ["agent:1", "agent:1", "agent:1", "agent:2"]),
    ],
)
def test_updates_one_node_at_a_time(cluster, kubernetes, deploy, set_image, reaches, images, limits, meanwhile):
    agent = deploy(updateStrategy={"rollingUpdate": limits})

    with kubernetes.keep_unready(lambda pod: pod.spec.containers[0].image == "agent:2") as fate:
        set_image(agent, "agent:2")
        cluster.wait_until(lambda: fate.reached)
        cluster.settle()
        assert sorted(images().values()) == meanwhile

    reaches(agent, updated_number_scheduled=3, number_available=3)
    assert list(images().values()) == ["agent:2"] * 3
