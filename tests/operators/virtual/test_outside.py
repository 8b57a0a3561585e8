"""Programs that deal with the real world. Every server here is the test's own, on loopback."""

import asyncio
import multiprocessing
import os
import signal
import socket
import subprocess
import threading
import time
import urllib.request
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import aiohttp
import kopf
import pytest
from aiohttp import web
from kubernetes import client

import kvtest
from kvtest.fakes.threads import outside, watchdog
from kvtest.fakes.threads.callbacks import with_programs_running
from kvtest.operators.program import ProgramEnded

pytestmark = pytest.mark.kvtest_needs("virtual-clock")


class Slow(BaseHTTPRequestHandler):
    def do_GET(self):
        threading.Event().wait(0.05)  # long enough for a virtual hour to pass, if it could
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"pong")

    def log_message(self, *_):
        pass


@pytest.fixture
def mock():
    with HTTPServer(("127.0.0.1", 0), Slow) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def fetch(url):
    with urllib.request.urlopen(url, timeout=10) as reply:
        return reply.read().decode()


async def fetch_async(url):
    async with aiohttp.ClientSession() as session, asyncio.timeout(1), session.get(url) as reply:
        return await reply.text()


def run_child(_):
    return subprocess.run(["sh", "-c", "sleep 0.05; echo pong"], capture_output=True, text=True, timeout=1).stdout


async def run_child_async(_):
    child = await asyncio.create_subprocess_exec("sh", "-c", "sleep 0.05; echo pong", stdout=subprocess.PIPE)
    return (await asyncio.wait_for(child.communicate(), 1))[0].decode()


def run_process(_):
    child = multiprocessing.get_context("fork").Process(target=time.sleep, args=(0.05,))
    child.start()
    child.join(1)
    return child.exitcode == 0 and "pong"


def run_job(_):
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(str.lower, "PONG").result(1)


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("ask", [fetch, fetch_async, run_child, run_child_async, run_process, run_job])
def test_time_stands_still_until_the_world_answers(cluster, mock, ask):
    program = cluster.spawn(lambda: print(asyncio.run(ask(mock)) if "async" in ask.__name__ else ask(mock)))

    cluster.wait_until(lambda: "pong" in program.output)

    assert cluster.clock.elapsed < 0.1


def test_an_answer_that_never_comes_is_named(cluster, monkeypatch):
    monkeypatch.setattr(outside, "PATIENCE_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:

        def main():
            with socket.create_connection(silent.getsockname()) as connection:
                connection.recv(1)

        cluster.spawn(main)

        with pytest.warns(kvtest.KvtestWarning, match=r"an answer from 127.0.0.1:\d+, from test_outside.py:\d+"):
            cluster.settle()


def test_a_thread_that_blocks_unseen_is_named(cluster, monkeypatch):
    monkeypatch.setattr(watchdog, "LOOK_SECONDS", 0.01)
    reading, writing = os.pipe()
    cluster.spawn(lambda: os.read(reading, 1))

    with pytest.raises(watchdog.Blocked, match=r"test_outside.py:\d+ \(`.*os.read.*Mock that call"):
        cluster.settle()
    os.close(writing)


def test_a_busy_loop_is_named_and_ended(cluster, monkeypatch):
    monkeypatch.setattr(watchdog, "LOOK_SECONDS", 0.002)
    ended = threading.Event()

    def main():
        try:
            while True:
                time.time()
        finally:
            ended.set()

    cluster.spawn(main)

    with pytest.raises(watchdog.Blocked, match=r"test_outside.py:\d+"):
        cluster.settle()
    assert ended.wait(10)


def test_an_alarm_does_not_reach_pytest(cluster):
    cluster.spawn(lambda: signal.alarm(1000))

    with pytest.raises(ProgramEnded, match=r"SIGALRM, from test_outside.py:\d+.*Mock that call"):
        cluster.settle()


def test_a_thread_that_ignores_being_killed_is_named(cluster):
    stubborn = threading.Event()

    def main():
        while not stubborn.is_set():
            with suppress(BaseException):
                time.sleep(1)

    program = cluster.spawn(main)
    cluster.settle()

    with pytest.warns(kvtest.KvtestWarning, match=r"ignores being killed, at test_outside.py:\d+"):
        program.stop()


def test_kopfs_health_server_answers_the_test_in_each_life(cluster, registry, port):
    url = f"http://127.0.0.1:{port}/healthz"
    kopf.on.probe(id="mood", registry=registry)(lambda **_: "fine")
    kopf.on.login(registry=registry)(kopf.login_with_kubeconfig)
    cluster.spawn(lambda: kopf.run(registry=registry, standalone=True, clusterwide=True, liveness_endpoint=url))

    for _ in range(2):
        cluster.settle()
        assert "fine" in fetch(url)
        cluster.faults.restart("main")
    assert cluster.clock.elapsed == 0


def test_a_call_can_be_answered_by_the_program_whose_request_it_is_part_of(cluster, port):
    answers = []

    async def count(_):
        found = await asyncio.to_thread(client.CoreV1Api().list_secret_for_all_namespaces)
        return web.Response(text=f"{len(found.items)} secrets")

    async def main():
        await asyncio.get_running_loop().create_server(web.Server(count), "127.0.0.1", port)
        for name in "ab":
            await asyncio.to_thread(
                client.CoreV1Api().create_namespaced_secret, "default", {"metadata": {"name": name}}
            )
        await asyncio.Event().wait()

    def call_back():
        answers.append(with_programs_running(cluster.backend.loop, lambda: fetch(f"http://127.0.0.1:{port}")))

    cluster.faults.before("create", "Secret", call_back, skip=1)
    cluster.spawn(main)
    cluster.settle()
    call_back()

    assert (answers, cluster.clock.elapsed) == (["1 secrets", "2 secrets"], 0)
