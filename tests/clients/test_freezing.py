import asyncio
import subprocess
import sys
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import freezegun
import pytest

import kvtest
from kvtest.runtime.http import HttpTransport

pytestmark = pytest.mark.kvtest_needs("virtual-clock")

# Models are built when they are first used, so each call uses one that no other does.
SCRIPT = """
import datetime, sys, time
import kvtest

def use_the_client(cluster, moment):
    from kubernetes import client
    if moment == "before":
        made = client.CoreV1Api(cluster.api_client).read_namespace("default")
    elif moment == "during":
        made = client.SchedulingV1Api(cluster.api_client).read_priority_class("system-node-critical")
    else:
        made = client.RbacAuthorizationV1Api(cluster.api_client).read_cluster_role("view")
    assert made.metadata.creation_timestamp.year == 2025

real = datetime.datetime, time.time
for moment in ["before", "during", "after"]:
    with kvtest.FakeCluster() as cluster:
        if moment == "during":
            cluster.freeze_time()
            assert datetime.datetime.now(datetime.UTC) == cluster.clock.now()
        if moment in sys.argv:
            use_the_client(cluster, moment)
assert (datetime.datetime, time.time) == real
"""


@pytest.mark.kvtest_freeze_time
def test_the_marker_makes_the_time_follow_the_clusters_clock(cluster):
    began = datetime.now(UTC)

    cluster.clock.advance(minutes=90)

    assert datetime.now(UTC) == cluster.clock.now() == began + timedelta(minutes=90)
    assert time.time() == cluster.clock.now().timestamp()


def test_a_function_that_reads_the_time_sees_its_timer_come_due(cluster):
    def expire(core, namespace, name):
        born = core.read_namespaced_config_map(name, namespace).metadata.creation_timestamp
        if (left := born + timedelta(minutes=10) - datetime.now(UTC)) > timedelta(0):
            return left
        return core.delete_namespaced_config_map(name, namespace)

    cluster.freeze_time()
    cluster.start(expire, watch="ConfigMap")
    began = cluster.clock.now()

    cluster.wait_for(cluster.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}), "gone")

    assert cluster.clock.now() - began == timedelta(minutes=10)


def test_the_users_own_freeze_is_left_alone_and_then_given_back():
    with freezegun.freeze_time("2031-05-04"):
        with kvtest.FakeCluster() as cluster:
            cluster.clock.advance(minutes=1)
            assert datetime.now(UTC).year == 2031
            cluster.freeze_time()
            assert datetime.now(UTC) == cluster.clock.now()
        assert datetime.now(UTC).year == 2031


@pytest.mark.parametrize("package", ["kubernetes_asyncio", "kubernetes.aio"])
def test_an_asynchronous_client_reads_timestamps_under_the_users_own_freeze(cluster, package):
    client, config = (pytest.importorskip(f"{package}.{name}") for name in ("client", "config"))

    async def read():
        await config.load_kube_config()
        async with client.ApiClient() as api_client:
            return await client.CoreV1Api(api_client).read_namespace("default")

    with freezegun.freeze_time("2031-05-04", real_asyncio=True):
        born = asyncio.run(read()).metadata.creation_timestamp

    assert f"{born:%Y-%m-%dT%H:%M:%SZ}" == cluster.get("Namespace", "default").raw["metadata"]["creationTimestamp"]


@pytest.mark.filterwarnings("error")
def test_a_date_long_past_draws_no_warning_about_tls():
    with (
        kvtest.FakeCluster() as cluster,
        closing(HttpTransport(cluster.kubeconfig)) as https,
        freezegun.freeze_time("2010-01-01"),
    ):
        assert https.get("/version")


@pytest.mark.parametrize("moments", ["before during after", "during after", "after"])
def test_the_official_client_may_first_be_imported_at_any_moment(moments):
    command = [sys.executable, "-W", "error", "-c", SCRIPT, *moments.split()]

    done = subprocess.run(command, capture_output=True, text=True, timeout=120)

    assert (done.returncode, done.stderr) == (0, "")
