"""A kopf operator's test: on the fake's clock, on a real server, and under the explorer."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import kopf
from kubernetes.client import CoreV1Api

from benchmarks.figures import Figure, better, within
from benchmarks.scenarios import explored_and_plain
from benchmarks.timing import Effort
from kvtest import Cluster, FakeCluster
from kvtest.backends.apiserver.backend import ApiServerProvider
from kvtest.backends.fake.backend import DEFAULT_K8S
from kvtest.backends.provider import Settings
from kvtest.cluster.harness import Harness

_CRD = Path(__file__).parents[1] / "examples/kopf-operator/crd.yaml"
_REGISTRY = kopf.OperatorRegistry()
logging.getLogger("kopf").addHandler(logging.NullHandler())  # or it would print each of the explorer's faults


@kopf.on.create("greetings", registry=_REGISTRY)
def deliver(name: str, namespace: str, patch: Any, **_: Any) -> None:
    config_map = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}}
    CoreV1Api().patch_namespaced_config_map(
        name, namespace, config_map, field_manager="greeter", _content_type="application/apply-patch+yaml"
    )
    patch.status["phase"] = "Delivered"


def kopf_test(effort: Effort) -> Iterator[Figure]:
    def on_the_fake() -> None:
        with FakeCluster() as cluster:
            _create_and_wait(cluster)

    def on_a_real_server() -> None:
        with Cluster(Harness(provider.open(DEFAULT_K8S))) as cluster:
            _create_and_wait(cluster)

    with closing(ApiServerProvider(Settings([DEFAULT_K8S]))) as provider:
        ours, real = effort.medians(on_the_fake, on_a_real_server, rounds=5)
    yield better("start kopf, create and wait", ours, "on a running `apiserver`", real, times=5)
    explored, plain = explored_and_plain(effort, _create_and_wait)
    yield within("an explored run of that", explored, "a plain run", plain, times=4)


def _create_and_wait(cluster: Cluster) -> None:
    cluster.apply(_CRD)
    cluster.start(_REGISTRY, virtual_time=True)
    greeting = {"apiVersion": "example.com/v1", "kind": "Greeting", "metadata": {"name": "hi"}}
    cluster.wait_for(cluster.create(greeting), phase="Delivered")
