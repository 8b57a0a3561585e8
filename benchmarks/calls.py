"""Single calls. A cycle is five on one small Pod: create, get, merge-patch a label, list by label, delete."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import Any

from kubernetes.client import CoreV1Api

from benchmarks import peers
from benchmarks.figures import Figure, better, median_of_five, within
from benchmarks.pods import small_pod, use_a_fresh_cluster
from benchmarks.timing import Effort, processor_seconds, timed
from kvtest import Cluster, FakeCluster

_LABELLED = {"metadata": {"labels": {"tier": "front"}}}
_SELECTOR = "tier=front"


@median_of_five
def fresh_cluster(effort: Effort) -> Iterator[Figure]:
    real = peers.real_start().seconds
    [ours] = effort.medians(use_a_fresh_cluster, rounds=5, batch=100)
    yield better("fresh cluster, one create, teardown", ours, "starting the real server", real, times=4000)


@median_of_five
def cycles(effort: Effort) -> Iterator[Figure]:
    with (
        peers.real_server() as real_client,
        peers.kmock_server() as kmock_client,
        peers.kvtest_server() as (pid, https_client),
        closing(FakeCluster()) as cluster,  # not entered, or it would refuse the calls to the other three
    ):
        clients = (cluster.api_client, https_client, real_client, kmock_client)
        official = [partial(_official_cycle, CoreV1Api(each)) for each in clients]
        direct_cycle, https_cycle, batch = partial(_cycle, cluster), official[1], effort.size(100, 1)
        direct, socketless, https, real, kmock = effort.medians(direct_cycle, *official, rounds=3, batch=batch)
        server_work = timed(https_cycle, batch, partial(processor_seconds, pid))
        direct_work = timed(direct_cycle, batch, time.process_time)
    yield better("through `cluster`", direct, "real server", real, times=40)
    yield better("official client, no socket", socketless, "real server", real, times=7)
    yield better("official client, HTTPS", https, "real server", real, times=2.3)
    yield better("official client, HTTPS", https, "kmock over plain HTTP", kmock, times=1)
    yield within("the server's processor time over HTTPS", server_work, "through `cluster`", direct_work, times=3)


def _cycle(cluster: Cluster) -> None:
    pod = cluster.create(small_pod())
    cluster.get(pod)
    cluster.patch(pod, _LABELLED)
    [listed] = cluster.list("Pod", _SELECTOR)
    cluster.delete(listed)


def _official_cycle(api: Any) -> None:
    name = api.create_namespaced_pod("default", small_pod()).metadata.name
    api.read_namespaced_pod(name, "default")
    api.patch_namespaced_pod(name, "default", _LABELLED, _content_type="application/merge-patch+json")
    [listed] = api.list_namespaced_pod("default", label_selector=_SELECTOR).items
    api.delete_namespaced_pod(listed.metadata.name, "default")
