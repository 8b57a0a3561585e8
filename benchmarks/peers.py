"""The servers that are compared. Each runs in a process of its own, for as long as a row needs it."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from kubernetes import client, config

from benchmarks.timing import resident_bytes
from kvtest.api.core import Namespace
from kvtest.api.wire import Caller
from kvtest.backends.apiserver.binaries import find
from kvtest.backends.apiserver.control_plane import start_control_plane
from kvtest.backends.fake.backend import DEFAULT_K8S
from kvtest.backends.real.polling import poll
from kvtest.runtime.client import Client
from kvtest.runtime.http import HttpTransport

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
"""For every program that is timed: its first run leaves bytecode for the others."""


class Start(NamedTuple):
    seconds: float
    memory: float


def median_start(starts: list[Start]) -> Start:
    return Start(*map(statistics.median, zip(*starts, strict=True)))


def real_start() -> Start:
    """Of etcd and kube-apiserver together, until /readyz answers."""
    binaries = find(DEFAULT_K8S)
    started = time.perf_counter()
    with closing(start_control_plane(binaries)) as plane:
        return Start(time.perf_counter() - started, sum(map(resident_bytes, plane.pids)))


@contextmanager
def real_server() -> Iterator[Any]:
    """An official client of it, as for the other two."""
    with (
        closing(start_control_plane(find(DEFAULT_K8S))) as plane,
        config.new_client_from_config(str(plane.kubeconfig("kvtest"))) as official,
    ):
        poll(lambda: Client(plane.http, Caller("kvtest")).find(Namespace, "default") is not None, "the namespace")
        yield official


@contextmanager
def kmock_server() -> Iterator[Any]:
    with _running("benchmarks.kmock_server") as (_, url), client.ApiClient(client.Configuration(url)) as official:
        yield official


@contextmanager
def kvtest_server() -> Iterator[tuple[int, Any]]:
    """With its pid."""
    with serving() as (pid, kubeconfig), config.new_client_from_config(str(kubeconfig)) as official:
        yield pid, official


def serve_start() -> Start:
    """Of `kvtest serve`, until /readyz answers."""
    started = time.perf_counter()
    with serving() as (pid, kubeconfig), closing(HttpTransport(kubeconfig)) as http:
        if not http.is_ready():
            raise ChildProcessError("kvtest serve wrote its kubeconfig before it was ready")
        return Start(time.perf_counter() - started, resident_bytes(pid))


@contextmanager
def serving(*options: str) -> Iterator[tuple[int, Path]]:
    with tempfile.TemporaryDirectory() as folder:
        kubeconfig = Path(folder, "kubeconfig")
        with _running("kvtest", "serve", f"--kubeconfig={kubeconfig}", *options) as (pid, _):
            yield pid, kubeconfig


@contextmanager
def _running(module: str, *arguments: str) -> Iterator[tuple[int, str]]:
    """Its pid and the first line that it prints, once it has."""
    command = [sys.executable, "-m", module, *arguments]
    with subprocess.Popen(command, cwd=ROOT, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as process:
        try:
            if not (process.stdout and (line := process.stdout.readline())):
                raise ChildProcessError(f"{module} ended before it was ready")
            yield process.pid, line.strip()
        finally:
            process.terminate()
