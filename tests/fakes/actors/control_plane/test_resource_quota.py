"""The quota controller, and how the workload controllers bear a refusal."""

import pytest

from kvtest.api.errors import AlreadyExists, Forbidden


@pytest.fixture
def limit(cluster):
    """Starts the bundle, and returns a function that waits until the quota has used exactly this much."""

    def create(hard):
        cluster.start("kubernetes")
        quota = cluster.create(
            {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "q"}, "spec": {"hard": hard}}
        )
        cluster.wait_for(quota, lambda quota: quota.raw["status"].get("used", {}).keys() == hard.keys())
        return lambda used: cluster.wait_for(quota, lambda quota: quota.raw["status"]["used"] == used)

    return create


def warnings_of(cluster, obj, reason):
    events = cluster.list("Event", fields=f"involvedObject.uid={obj.uid},reason={reason}")
    return [event.raw["message"] for event in events]


def test_what_is_there_already_is_counted_and_what_goes_is_given_back(cluster, make, limit):
    first = cluster.create(make.secret())
    wait_until_used = limit({"secrets": "1"})
    wait_until_used({"secrets": "1"})

    cluster.delete(first)

    wait_until_used({"secrets": "0"})


@pytest.mark.kvtest_needs("simulated-nodes")
def test_a_finished_pod_counts_only_as_an_object(cluster, make, limit):
    wait_until_used = limit({"pods": "1", "count/pods": "1", "requests.cpu": "1"})
    pod = make.pod(requests={"cpu": "250m"})
    pod.spec.restart_policy = "Never"
    pod = cluster.create(pod)
    wait_until_used({"pods": "1", "count/pods": "1", "requests.cpu": "250m"})

    cluster.kubernetes.finish(pod)

    wait_until_used({"pods": "0", "count/pods": "1", "requests.cpu": "0"})


@pytest.mark.kvtest_needs("virtual-clock")
def test_a_quota_is_in_force_once_the_cluster_has_settled(cluster, make):
    cluster.start("kubernetes")
    cluster.create(
        {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "q"}, "spec": {"hard": {"secrets": "0"}}}
    )
    cluster.settle()

    with pytest.raises(Forbidden, match="exceeded quota"):
        cluster.create(make.secret())


@pytest.mark.kvtest_needs("virtual-clock")
def test_a_charge_for_a_failed_create_stands_for_five_minutes(cluster, make, limit):
    limit({"secrets": "5"})
    cluster.create(make.secret(name="a"))
    with pytest.raises(AlreadyExists):
        cluster.create(make.secret(name="a"))

    cluster.clock.advance(minutes=4)
    assert cluster.get("ResourceQuota", "q").raw["status"]["used"] == {"secrets": "2"}
    cluster.clock.advance(minutes=2)
    assert cluster.get("ResourceQuota", "q").raw["status"]["used"] == {"secrets": "1"}


@pytest.mark.kvtest_needs("simulated-nodes")
def test_a_deployment_reports_refused_pods_and_recovers(cluster, make, limit):
    limit({"pods": "1"})
    deployment = cluster.create(make.deployment(replicas=2))

    stuck = cluster.wait_for(
        deployment, lambda each: each.status.is_true("ReplicaFailure") and each.status.replicas == 1
    )
    assert "exceeded quota: q, requested: pods=1" in stuck.status.condition("ReplicaFailure").message

    cluster.client.patch(cluster.get("ResourceQuota", "q"), {"spec": {"hard": {"pods": "2"}}})
    cluster.wait_for(deployment, lambda each: each.status.replicas == 2 and not each.status.condition("ReplicaFailure"))


def test_a_deployment_reports_a_refused_replica_set(cluster, make, limit):
    limit({"count/replicasets.apps": "0"})

    stuck = cluster.wait_for(cluster.create(make.deployment()), lambda each: each.status.raw.get("conditions"))

    progress = stuck.status.condition("Progressing")
    assert (progress.status, progress.reason) == ("False", "ReplicaSetCreateError")


@pytest.mark.kvtest_needs("simulated-nodes")
@pytest.mark.parametrize(
    ("factory", "words"),
    [
        ("stateful_set", 'create Pod a-0 in StatefulSet a failed error: pods "a-0" is forbidden: exceeded quota'),
        ("daemon_set", 'Error creating: pods "a-'),
        ("job", 'Error creating: pods "a-'),
    ],
)
def test_other_workloads_record_a_refused_pod(cluster, make, limit, factory, words):
    limit({"pods": "0"})

    owner = cluster.create(getattr(make, factory)(name="a"))

    assert cluster.wait_until(lambda: warnings_of(cluster, owner, "FailedCreate"))[0].startswith(words)
