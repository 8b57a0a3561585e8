"""Main functions, with every client and every way to block."""

import asyncio
import gc
import os
import queue
import random
import signal
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime
from time import monotonic, sleep

import freezegun
import kr8s
import kr8s.asyncio
import kubernetes_asyncio
import lightkube
import pykube
import pytest
from kubernetes import client, config, watch
from lightkube.resources.core_v1 import ConfigMap

import kvtest
from kvtest.operators.program import ProgramEnded

virtual = pytest.mark.kvtest_needs("virtual-clock")

LOCK = threading.Lock()
POOL = ThreadPoolExecutor(1)


def with_official(namespace):
    config.load_incluster_config()
    for event in watch.Watch().stream(client.CoreV1Api().list_namespaced_config_map, namespace):
        print(event["object"].metadata.name)


def with_pykube(namespace):
    for event in pykube.ConfigMap.objects(pykube.HTTPClient(pykube.KubeConfig.from_env()), namespace).watch():
        print(event.object.name)


def with_kr8s(namespace):
    for _, found in kr8s.watch("configmaps", namespace=namespace):
        print(found.name)


def with_lightkube(namespace):
    for _, found in lightkube.Client().watch(ConfigMap, namespace=namespace):
        print(found.metadata.name)


async def with_async_kr8s(namespace):
    async for _, found in kr8s.asyncio.watch("configmaps", namespace=namespace):
        print(found.name)


async def with_async_lightkube(namespace):
    async for _, found in lightkube.AsyncClient().watch(ConfigMap, namespace=namespace):
        print(found.metadata.name)


async def with_kubernetes_asyncio(namespace):
    await kubernetes_asyncio.config.load_kube_config()
    api = kubernetes_asyncio.client.CoreV1Api()
    async for event in kubernetes_asyncio.watch.Watch().stream(api.list_namespaced_config_map, namespace):
        print(event["object"].metadata.name)


@pytest.mark.parametrize("main", [main for name, main in globals().items() if name.startswith("with_")])
def test_every_client_can_watch_and_be_restarted(cluster, make, main):
    program = cluster.spawn(lambda: main(cluster.namespace), name="op")
    cluster.settle()

    cluster.create(make.config_map(name="tea"))
    cluster.wait_until(lambda: "tea" in program.output, timeout=20)
    cluster.faults.restart("op")
    cluster.wait_until(lambda: program.output.count("tea") == 2, timeout=20)

    program.stop()
    gc.collect()
    assert not cluster.offers("virtual-clock") or cluster.clock.elapsed == 0


def test_it_calls_as_its_service_account(cluster):
    cluster.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "nobody"}})

    with pytest.raises(ProgramEnded, match="403"):  # noqa: PT012 (in real time, either line may raise)
        cluster.spawn(lambda: with_official(cluster.namespace), service_account="nobody")
        cluster.wait_until(lambda: False, timeout=20)


def test_stop_sends_sigterm(cluster):
    def main():
        done = threading.Event()
        signal.signal(signal.SIGTERM, lambda *_: done.set())
        done.wait()
        print("goodbye")

    program = cluster.spawn(main)
    cluster.settle()
    program.stop()

    assert program.output == "goodbye\n"


@virtual
def test_every_clock_is_the_clusters_and_only_for_the_program(cluster):
    seen = []

    def main():
        start = monotonic()
        sleep(86400)
        seen.extend((monotonic() - start, time.time(), datetime.now(UTC), time.gmtime().tm_mday, date.today().year))

    cluster.spawn(main)
    cluster.wait_until(lambda: seen, timeout=90000)

    assert seen == [86400, cluster.clock.now().timestamp(), datetime(2025, 1, 2, tzinfo=UTC), 2, 2025]
    assert abs(time.time() - cluster.clock.now().timestamp()) > 86400


@virtual
def test_a_frozen_date_does_not_stop_it_and_a_mock_stays(cluster, monkeypatch):
    seen = []

    def main():
        time.sleep(5)
        threading.Event().wait(60)
        seen.append(datetime.now(UTC).minute)

    monkeypatch.setattr(time, "sleep", seen.append)
    with freezegun.freeze_time("2020-01-01"):
        cluster.spawn(main)
        cluster.clock.advance(60)

    assert seen == [5, 1]


@virtual
def test_a_loop_that_polls_lets_time_pass(cluster):
    async def main():
        timer = asyncio.create_task(asyncio.sleep(5))
        while not timer.done():
            await asyncio.sleep(0)
        print("done")

    program = cluster.spawn(main)

    cluster.wait_until(lambda: program.output, timeout=10)


def test_one_that_never_ran_is_warned_of():
    with pytest.warns(kvtest.KvtestWarning, match="main was started but never ran"), kvtest.FakeCluster() as cluster:
        cluster.spawn(lambda: None)


def test_chance_follows_the_seed():
    def draws(seed):
        with kvtest.FakeCluster(seed=seed) as cluster:
            program = cluster.spawn(lambda: print(random.random(), uuid.uuid4()))
            cluster.settle()
            return program.output

    state = random.getstate()
    assert draws(1) == draws(1) != draws(2)
    assert random.getstate() == state


@virtual
def test_threads_wait_for_one_another_in_virtual_time(cluster):
    seen = []

    def hold(name):
        with LOCK:
            time.sleep(10)
        seen.append((name, cluster.clock.elapsed))

    def main():
        threads = [threading.Thread(target=hold, args=(name,)) for name in "ab"]
        for thread in threads:
            thread.start()
        threads[1].join()
        mail, condition = queue.Queue(), threading.Condition()
        threading.Timer(5, mail.put, ["timer"]).start()
        seen.append((mail.get(timeout=60), cluster.clock.elapsed))
        with condition:
            seen.append((condition.wait(5), cluster.clock.elapsed))
        POOL.submit(hold, "pool").result()
        threading.Event().wait()

    cluster.spawn(main)
    cluster.clock.advance(35)
    cluster.faults.restart("main")
    assert not LOCK.locked()
    del seen[:]
    cluster.clock.advance(100)

    assert seen == [("a", 45), ("b", 55), ("timer", 60), (False, 65), ("pool", 75)]


@virtual
def test_a_watch_times_out_on_the_clusters_clock(cluster):
    def main():
        list(watch.Watch().stream(client.CoreV1Api().list_secret_for_all_namespaces, timeout_seconds=300))

    cluster.spawn(main)

    cluster.wait_until(lambda: "has ended" in cluster.timeline)
    assert cluster.clock.elapsed == 300


@virtual
def test_one_that_dies_of_a_fault_is_started_again(cluster, make):
    cluster.create(make.config_map(name="tea"))
    cluster.faults.fail("watch", "ConfigMap", by="main")
    program = cluster.spawn(lambda: with_official(cluster.namespace))

    cluster.wait_until(lambda: "tea\n" in program.output)

    assert cluster.clock.elapsed == 10
    assert "(500), and starts again" in cluster.timeline


@virtual
@pytest.mark.parametrize(
    ("main", "message"),
    [
        (lambda: 1 / 0, "ZeroDivisionError"),
        (lambda: threading.Thread(target=lambda: {}["colour"]).start(), "KeyError"),
        (lambda: os._exit(3), "SystemExit: 3"),
        (lambda: os.kill(os.getpid(), signal.SIGUSR1), "sent itself SIGUSR1"),
    ],
)
def test_one_that_dies_by_itself_fails_the_test(cluster, main, message):
    cluster.spawn(main)

    with pytest.raises(ProgramEnded, match=message):
        cluster.settle()


@virtual
def test_a_failed_wait_says_where_it_stands(cluster):
    cluster.spawn(lambda: queue.Queue().get())

    with pytest.raises(kvtest.WaitTimeout, match=r"main is waiting at test_spawn.py:\d+ \(`cluster.spawn\(lambda: q"):
        cluster.wait_until(lambda: False)


@pytest.mark.parametrize(("main", "advice"), [(3, "Pass it uncalled"), (with_official, "Use lambda or partial")])
def test_it_takes_a_function_of_no_arguments(cluster, main, advice):
    with pytest.raises(kvtest.UsageError, match=advice):
        cluster.spawn(main)


async def back_up(core_v1, name, namespace):
    await asyncio.sleep(0.01)
    if name == "tea" and not (await core_v1.list_namespaced_secret(namespace)).items:
        await core_v1.create_namespaced_secret(namespace, {"metadata": {"name": name}})


def test_a_reconcile_function_may_be_async(cluster, make):
    cluster.start(back_up, watch="ConfigMap")
    cluster.create(make.config_map(name="tea"))

    cluster.wait_for("Secret", "tea")


@virtual
@pytest.mark.parametrize("fault", ["fail", "crash", "lose_reply"])
def test_an_async_function_sleeps_in_virtual_time_and_meets_faults(cluster, make, fault):
    async def slowly(core_v1, name, namespace):
        await asyncio.sleep(300)
        if name == "tea" and not core_v1.list_namespaced_secret(namespace).items:
            core_v1.create_namespaced_secret(namespace, {"metadata": {"name": name}})

    getattr(cluster.faults, fault)("list" if fault != "lose_reply" else "create", "Secret", by="slowly")
    cluster.start(slowly, watch="ConfigMap")
    cluster.create(make.config_map(name="tea"))

    cluster.wait_for("Secret", "tea")
    assert cluster.clock.elapsed >= 300
