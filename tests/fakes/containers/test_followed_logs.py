import pytest
from kubernetes import client, watch
from kubernetes.client import ApiException

from kvtest import WaitTimeout


def follow(pod, **options):
    return watch.Watch().stream(client.CoreV1Api().read_namespaced_pod_log, pod.name, pod.namespace, **options)


def test_new_lines_arrive_until_the_container_ends(cluster, kubernetes, pod):
    kubernetes.log(pod, "first")
    lines = follow(pod)
    assert next(lines) == "first"
    kubernetes.log(pod, "second")
    assert next(lines) == "second"
    kubernetes.crash(pod)
    assert list(lines) == []


def test_it_ends_with_its_pod(cluster, kubernetes, pod):
    kubernetes.log(pod, "first")
    lines = follow(pod)
    assert next(lines) == "first"
    cluster.delete(pod, grace_period=0)
    assert list(lines) == []


def test_it_ends_at_its_limit(kubernetes, pod):
    kubernetes.log(pod, "one\ntwo")
    assert list(follow(pod, limit_bytes=4)) == ["one"]


def test_a_container_that_has_yet_to_start_has_no_log(cluster, kubernetes, make):
    kubernetes.keep_pending()
    pod = cluster.wait_for(cluster.create(make.pod()), lambda pod: pod.status.container_statuses)
    with pytest.raises(ApiException, match="is waiting to start"):
        list(follow(pod))


def test_following_a_container_that_never_ends_times_out(pod):
    with pytest.raises(WaitTimeout, match="stays open until its container ends"):
        list(follow(pod))
