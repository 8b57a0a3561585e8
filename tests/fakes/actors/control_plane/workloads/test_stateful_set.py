import pytest


@pytest.fixture
def deploy(cluster, make, reaches):
    def deploy(**spec):
        db = cluster.create(make.stateful_set(name="db", image="db:1", replicas=3, storage="1Gi", spec=spec))
        return reaches(db, ready_replicas=3, available_replicas=3, current_replicas=3, updated_replicas=3)

    return deploy


def claims(cluster):
    return [claim.name for claim in cluster.list("PersistentVolumeClaim") if not claim.deleting]


def test_each_pod_has_a_name_and_a_claim_of_its_own(cluster, deploy):
    db = deploy()

    pod = cluster.get("Pod", "db-1")
    assert (pod.spec.hostname, pod.spec.subdomain) == ("db-1", "db")
    assert pod.spec.volumes[0].persistent_volume_claim.claim_name == "data-db-1"
    assert pod.labels["controller-revision-hash"] == db.status.current_revision == db.status.update_revision
    assert claims(cluster) == ["data-db-0", "data-db-1", "data-db-2"]


@pytest.mark.parametrize(("policy", "started"), [("OrderedReady", 2), ("Parallel", 3)])
def test_an_unready_pod_holds_up_the_next_only_in_order(cluster, kubernetes, make, reaches, policy, started):
    with kubernetes.keep_unready("apps.kubernetes.io/pod-index=1"):
        db = cluster.create(make.stateful_set(replicas=3, spec={"podManagementPolicy": policy}))
        reaches(db, replicas=started, ready_replicas=started - 1)
        cluster.settle()
        assert len(cluster.list("Pod")) == started

    reaches(db, ready_replicas=3)


def test_a_deleted_pod_comes_back_to_its_claim(cluster, deploy):
    deploy()
    pod, claim = cluster.get("Pod", "db-1"), cluster.get("pvc", "data-db-1")

    cluster.delete(pod)

    cluster.wait_for(pod, lambda successor: successor.uid != pod.uid, condition="Ready")
    assert cluster.get(claim).uid == claim.uid


@pytest.mark.parametrize(("policy", "kept"), [("Retain", 3), ("Delete", 1)])
def test_scaling_down_treats_claims_as_asked(cluster, deploy, reaches, images, policy, kept):
    db = deploy(persistentVolumeClaimRetentionPolicy={"whenScaled": policy})

    reaches(cluster.patch(db, {"spec": {"replicas": 1}}), replicas=1)

    assert list(images()) == ["db-0"]
    cluster.wait_until(lambda: len(claims(cluster)) == kept)


def test_claims_can_go_with_the_set(cluster, deploy):
    cluster.delete(deploy(persistentVolumeClaimRetentionPolicy={"whenDeleted": "Delete"}))

    cluster.wait_until(lambda: not claims(cluster))


def test_updates_from_the_last_pod_and_stops_at_an_unready_one(cluster, kubernetes, deploy, set_image, reaches, images):
    db = deploy()

    with kubernetes.keep_unready(lambda pod: pod.spec.containers[0].image == "db:2"):
        reaches(set_image(db, "db:2"), updated_replicas=1, current_replicas=2, ready_replicas=2)
        cluster.settle()
        assert images() == {"db-0": "db:1", "db-1": "db:1", "db-2": "db:2"}

    db = reaches(db, updated_replicas=3, current_replicas=3, ready_replicas=3)
    assert db.status.current_revision == db.status.update_revision
    assert sorted(each.revision for each in cluster.list("ControllerRevision")) == [1, 2]


def test_pods_below_the_partition_keep_the_old_template(cluster, deploy, set_image, reaches, images):
    db = deploy(updateStrategy={"type": "RollingUpdate", "rollingUpdate": {"partition": 2}})
    reaches(set_image(db, "db:2"), updated_replicas=1, ready_replicas=3)
    first = cluster.get("Pod", "db-0")

    cluster.delete(first)

    cluster.wait_for(first, lambda pod: pod.uid != first.uid)
    assert images() == {"db-0": "db:1", "db-1": "db:1", "db-2": "db:2"}


def test_updating_on_delete_waits_to_be_asked(cluster, deploy, set_image, reaches, images):
    db = reaches(set_image(deploy(updateStrategy={"type": "OnDelete"}), "db:2"), updated_replicas=0)

    cluster.delete("Pod", "db-0")

    reaches(db, updated_replicas=1, ready_replicas=3)
    assert images() == {"db-0": "db:2", "db-1": "db:1", "db-2": "db:1"}
