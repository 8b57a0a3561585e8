import pytest

from kvtest import UsageError
from kvtest.api.errors import WaitTimeout

WEB = {"app": "web"}


def taints(node):
    return [taint.key.removeprefix("node.kubernetes.io/") for taint in node.spec.taints]


def counts(budget):
    status = budget.status
    return status.expected_pods, status.desired_healthy, status.current_healthy, status.disruptions_allowed


def test_nodes_start_ready_and_untainted(cluster):
    cluster.need("simulated-nodes", "whole-cluster")
    kubernetes = cluster.start("kubernetes", nodes=2)

    assert kubernetes.nodes == ["node01", "node02"]
    cluster.wait_for(cluster.get("Node", "node02"), lambda node: not taints(node), condition="Ready")


def test_the_number_of_nodes_is_checked(cluster):
    with pytest.raises(UsageError, match="cannot be -1"):
        cluster.start("kubernetes", nodes=-1)


def test_leases_are_renewed_exactly_where_time_is_real(cluster, kubernetes):
    holders = [lease.spec.holder_identity for lease in cluster.list("Lease", namespace="kube-node-lease")]

    assert holders == ([] if cluster.offers("virtual-clock") else kubernetes.nodes)


def test_a_cordon_comes_with_its_taint(cluster, kubernetes):
    node = cluster.get("Node", "node01")

    kubernetes.cordon(node)
    cluster.wait_for(node, lambda node: taints(node) == ["unschedulable"])
    kubernetes.uncordon(node)
    cluster.wait_for(node, lambda node: not taints(node))


def test_a_dead_node_loses_its_pods_and_takes_no_more(cluster, kubernetes, running, make):
    running(make.pod())

    kubernetes.kill_node("node01")

    assert cluster.list("Pod") == []
    assert running(make.pod()).spec.node_name == "node02"
    cluster.wait_for(cluster.get("Node", "node01"), lambda node: taints(node) == ["unreachable"])


def test_a_dead_node_confirms_no_deletion_until_it_is_revived(cluster, kubernetes, running, make):
    pod = running(make.pod())
    kubernetes.kill_node("node01", delete_pods=False)

    cluster.delete(pod)
    cluster.settle()
    assert cluster.get(pod).status.phase == "Running"

    kubernetes.revive_node("node01")
    cluster.wait_for(pod, "gone")


def test_a_no_execute_taint_drives_off_each_pod_when_its_toleration_ends(cluster, running, make):
    def pod_tolerating(key, **seconds):
        toleration = {"key": key, "operator": "Exists", "effect": "NoExecute", **seconds}
        return running(make.pod(node="node01", spec={"tolerations": [toleration]}))

    intolerant, patient = pod_tolerating("other"), pod_tolerating("doomed", tolerationSeconds=2)
    lasting = pod_tolerating("doomed")

    cluster.patch(cluster.get("Node", "node01"), {"spec": {"taints": [{"key": "doomed", "effect": "NoExecute"}]}})

    cluster.wait_for(intolerant, "gone")
    assert not cluster.get(patient).deleting
    cluster.wait_for(patient, "gone")
    assert not cluster.get(lasting).deleting


def test_the_pods_of_a_deleted_node_follow_it(cluster, running, make):
    cluster.need("virtual-clock")
    pod = running(make.pod(node="node01"))

    cluster.delete("Node", "node01")

    cluster.wait_for(pod, "gone")
    assert cluster.clock.elapsed == 60


def test_a_budget_counts_the_ready_pods_that_it_selects(cluster, kubernetes, running, make):
    pods = [running(make.pod(labels=WEB)) for _ in range(3)]
    running(make.pod())

    budget = cluster.create(make.disruption_budget(WEB, min_available=2))

    cluster.wait_for(budget, lambda budget: counts(budget) == (3, 2, 3, 1), condition="DisruptionAllowed")
    kubernetes.keep_unready(pods[0])
    cluster.wait_for(budget, lambda budget: counts(budget) == (3, 2, 2, 0), condition="DisruptionAllowed=False")
    cluster.delete(pods[1])
    cluster.wait_for(budget, lambda budget: counts(budget) == (2, 2, 1, 0))


def test_a_budget_that_needs_a_scale_says_when_there_is_none(cluster, running, make):
    running(make.pod(labels=WEB, owner=cluster.create(make.config_map())))

    budget = cluster.create(make.disruption_budget(WEB, max_unavailable=1))

    budget = cluster.wait_for(budget, condition="DisruptionAllowed=False")
    assert budget.status.condition("DisruptionAllowed").reason == "SyncFailed"


def test_a_drain_empties_one_node(cluster, kubernetes, running, make):
    running(make.pod(node="node01"))
    stays = running(make.pod(node="node02"))

    kubernetes.drain("node01")

    assert [pod.name for pod in cluster.list("Pod")] == [stays.name]
    assert cluster.get("Node", "node01").spec.unschedulable


@pytest.fixture
def protected(cluster, running, make):
    pod = running(make.pod(labels=WEB, node="node01"))
    cluster.wait_for(cluster.create(make.disruption_budget(WEB, name="web")), lambda it: it.status.current_healthy)
    return pod


def test_a_blocked_drain_names_what_blocks_it(kubernetes, protected):
    with pytest.raises(WaitTimeout) as failure:
        kubernetes.drain("node01", timeout=1)

    assert str(failure.value) == (
        f"The drain of node01 is blocked by:\n  {protected}: Cannot evict pod as it would violate the pod's "
        "disruption budget. The disruption budget web needs 1 healthy pods and has 1 currently"
    )


def test_a_drain_goes_on_once_the_budget_allows(cluster, kubernetes, protected, running, make):
    drain = kubernetes.drain("node01", wait=False)
    assert list(cluster.wait_until(lambda: drain.refusals)) == [protected.name]

    spare = running(make.pod(labels=WEB))

    drain.wait()
    assert [pod.name for pod in cluster.list("Pod")] == [spare.name]


def test_uncordoning_ends_a_drain(cluster, kubernetes, protected):
    drain = kubernetes.drain("node01", wait=False)

    kubernetes.uncordon("node01")
    cluster.delete("PodDisruptionBudget", "web")

    cluster.clock.advance(minutes=1)
    assert not drain.done
