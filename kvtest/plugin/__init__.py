"""The pytest plugin. pytest loads it in every project that has kvtest installed, so it imports nothing heavy."""

from __future__ import annotations

import sys
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

import pytest

from kvtest.plugin import (
    backends,
    exploring,
    guarding,
    least_roles,
    masking,
    matrix,
    options,
    reporting,
    sharing,
    skips,
    typos,
    visits,
)

if TYPE_CHECKING:
    from kvtest.bundles.make import Make
    from kvtest.cluster.cluster import Cluster

pytest_addoption = options.add_options


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> Generator[None, None, None]:
    guarding.isolate_if_asked(early_config)
    yield  # a conftest may add options of its own
    options.refuse_typos(early_config, parser, args)


def pytest_configure(config: pytest.Config) -> None:
    for marker in options.MARKERS:
        config.addinivalue_line("markers", marker)
    for part in (backends, exploring, guarding, least_roles, matrix, reporting, sharing, skips, typos, masking):
        config.pluginmanager.register(part)


def pytest_itemcollected(item: pytest.Item) -> None:
    if "kvtest_k8s" in getattr(item, "fixturenames", ()):
        item.add_marker("kvtest_cluster")


@pytest.fixture
def cluster(request: pytest.FixtureRequest, kvtest_k8s: str) -> Iterator[Cluster]:
    """A fresh Kubernetes cluster for this test; in memory unless --kvtest-backend says otherwise.

    Objects:  create, get, list, update, patch, delete, apply (manifests), seed (with status, past admission)
    Actors:   start (a bundle such as "kubevirt"; your controller, function, kopf operator or command),
              spawn (a main function), pause, resume
    Time:     settle, wait_for, wait_until (async_wait_for, async_wait_until), clock.advance, freeze_time
    Trouble:  faults, invariant, draw_actions
    Evidence: events, timeline
    Clients:  namespace, api_client (the official client), kubeconfig (kubectl and other programs)
    """
    from kvtest.cluster.cluster import Cluster
    from kvtest.cluster.harness import Harness

    node = request.node
    until_the_last_fixture = guarding.span_of(node)
    harness = Harness(exploring.provider_for(node).open(kvtest_k8s, visits.needs_of(node)))
    visit = visits.of(node)["cluster"] = visits.Visit(harness)
    cluster = Cluster(harness)
    node.stash[masking.SECRETS] = cluster.timeline.secrets
    until_the_last_fixture.callback(cluster.close)  # so that any fixture, or teardown_method, can still clean up in it
    reporting.watch(node, visit)
    try:
        cluster.__enter__()
        matrix.require_version(node, cluster.k8s)
        if node.get_closest_marker("kvtest_freeze_time"):
            cluster.freeze_time()
        harness.started.uses_shipped_roles = bool(node.get_closest_marker("kvtest_shipped_roles"))
        harness.started.virtual_time = options.switch(node.config, "virtual-time") or exploring.is_explored(node)
        least_roles.attach(request, harness)
        exploring.attach(node, harness)
        yield cluster
    finally:
        del visits.of(node)["cluster"]
        harness.stop_running()


@pytest.fixture
def make(request: pytest.FixtureRequest) -> Make:
    """Factories for valid objects: make.pod(), make.vmi(), make.migration(vmi) and those of every other bundle.

    Each takes name, namespace, labels, annotations, finalizers and owner, and JSON to merge into spec and status.
    Values depend on the test's id and --kvtest-seed alone. make.faker is the Faker behind them.
    """
    from kvtest.bundles.make import Make

    node = request.node
    seed = f"{exploring.seed_of(node)}/{node.nodeid}"
    return Make(seed, lambda: visits.bundles_of(node))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    __tracebackhide__ = True
    yield
    for visit in list(visits.of(item).values()):
        visit.harness.verify()
        backend = visit.harness.backend
        after_the_last_fixture = guarding.span_of(item)  # a fixture's teardown may earn warnings too
        after_the_last_fixture.callback(backend.timeline.warner.raise_held)
        after_the_last_fixture.callback(backend.replies.flush)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    if call.excinfo and "kvtest.api.spelling" in sys.modules:
        from kvtest.api.spelling import suggest_keyword

        suggest_keyword(call.excinfo.value)
    if call.excinfo and visits.of(item) and not item.config.getoption("fulltrace", False):
        from kvtest.plugin.tracebacks import end_at_the_caller

        end_at_the_caller(call.excinfo)
    report = yield
    if report.failed:
        report.sections += _evidence(item)
    return report


def _evidence(item: pytest.Item) -> Iterator[tuple[str, str]]:
    visited = visits.of(item)
    for name, visit in visited.items():
        timeline, which = visit.timeline, f" ({name})" if len(visited) > 1 else ""
        yield f"kvtest timeline{which}", timeline.text(last=200)
        yield from ((f"kvtest {title}{which}", text) for title, text in visit.harness.evidence(timeline))
    if visited and (saved := backends.provider(item.config).save_evidence(visit.harness.backend.k8s, item.nodeid)):
        yield "kvtest logs", saved
