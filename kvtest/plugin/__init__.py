"""The pytest plugin. pytest loads it in every project that has kvtest installed, so it imports nothing heavy."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

import pytest

from kvtest.plugin import options

if TYPE_CHECKING:
    from kvtest.cluster.cluster import Cluster
    from kvtest.cluster.make import Make

CLUSTER: pytest.StashKey[Cluster] = pytest.StashKey()

pytest_addoption = options.add_options


def pytest_configure(config: pytest.Config) -> None:
    for marker in options.MARKERS:
        config.addinivalue_line("markers", marker)


@pytest.fixture
def cluster(request: pytest.FixtureRequest) -> Iterator[Cluster]:
    """A fresh Kubernetes cluster for this test; in memory unless --kvtest-backend says otherwise.

    Objects:  create, get, list, update, patch, delete, apply (manifests), seed (with status, past admission)
    Actors:   start (a bundle such as "kubevirt", or your controller), pause, resume
    Time:     settle, wait_for, wait_until, clock.advance, freeze_time
    Trouble:  faults, invariant
    Evidence: events, timeline
    Clients:  namespace, api_client (the official client), kubeconfig (kubectl and other programs)
    """
    from kvtest.backends.fake import FakeCluster

    config, node = request.config, request.node
    cluster = FakeCluster(options.value(config, "k8s"), seed=options.seed(config))
    node.stash[CLUSTER] = cluster
    try:
        cluster.need(*(need for marker in node.iter_markers("kvtest_needs") for need in marker.args))
        if node.get_closest_marker("kvtest_freeze_time"):
            cluster.freeze_time()
        yield cluster
    finally:
        del node.stash[CLUSTER]
        cluster.close()


@pytest.fixture
def make(request: pytest.FixtureRequest) -> Make:
    """Factories for valid objects: make.pod(), make.vmi(), make.migration(vmi) and those of every other bundle.

    Each takes name, namespace, labels, annotations, finalizers and owner, and JSON to merge into spec and status.
    Values depend on the test's id and --kvtest-seed alone. make.faker is the Faker behind them.
    """
    from kvtest.cluster.make import Make

    return Make(f"{options.seed(request.config)}/{request.node.nodeid}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    __tracebackhide__ = True
    yield
    if CLUSTER in item.stash:
        item.stash[CLUSTER].faults.verify_fired()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if call.excinfo is None or "cluster" not in getattr(item, "fixturenames", ()):
        return report
    from kvtest.cluster.needs import Lacking

    if isinstance(call.excinfo.value, Lacking):
        path, line, _ = item.reportinfo()
        report.outcome = "skipped"
        report.longrepr = (str(path), (line or 0) + 1, f"Skipped: {call.excinfo.value}")
    elif report.failed and CLUSTER in item.stash:
        report.sections.append(("kvtest timeline", str(item.stash[CLUSTER].timeline)))
    return report
