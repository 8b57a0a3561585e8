"""`module_cluster` and `session_cluster`.

- A test's scope on a shared cluster begins once its wider fixtures are set up, and ends after its own are torn down.
- A wider fixture has a scope of its own, which ends after its teardown.
- The default configuration leads to a shared cluster while its tests run, and while the fixtures that they brought
  about are torn down. Of several clusters, it leads to the narrowest. Other tests find the environment as it was.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import pytest

from kvtest.plugin import backends, guarding, least_roles, masking, matrix, options, reporting, visits

if TYPE_CHECKING:
    from kvtest.clients.redirection import Redirection
    from kvtest.cluster.cluster import Cluster
    from kvtest.plugin.sharing.shared_cluster import SharedCluster

_IN_A_MODULE = ("module", "class")


@dataclass
class _Run:
    """Clusters are by the names of their fixtures."""

    open: dict[str, SharedCluster] = field(default_factory=dict)
    held: list[SharedCluster] = field(default_factory=list)
    guard: Redirection | None = None
    """In force for as long as any is held, so that the developer's own cluster stays hidden between tests."""
    item: pytest.Item | None = None
    """The test in progress."""
    entered: set[str] | None = None
    """The clusters on which that test's scope has begun. None while its wider fixtures are being set up."""

    unmet: Exception | None = None
    """Why that test's markers cannot be met. Raised around a fixture, it would leave that half set up for good."""

    def lead_to(self, wanted: list[SharedCluster]) -> None:
        """Makes the last of them the default. Those that have been closed are passed over."""
        wanted = [shared for shared in self.open_clusters() if shared in wanted]
        if wanted and not self.guard:
            from kvtest.clients.redirection import Redirection

            self.guard = Redirection()
            self.guard.hold()
        while self.held != wanted[: len(self.held)]:
            self.held.pop().harness.redirection.release()
        for shared in wanted[len(self.held) :]:
            shared.harness.redirection.hold()
            self.held.append(shared)
        if self.guard and not wanted:
            self.guard.release()
            self.guard = None

    def open_clusters(self) -> list[SharedCluster]:
        return [self.open[name] for name in visits.SHARED if name in self.open]


_RUN: pytest.StashKey[_Run] = pytest.StashKey()


@pytest.fixture(scope="module")
def module_cluster(request: pytest.FixtureRequest, kvtest_k8s: str) -> Iterator[Cluster]:
    """One Kubernetes cluster for all the tests of a module. It is like `session_cluster` in every other way."""
    yield from _shared_cluster(request, "module_cluster", kvtest_k8s)


@pytest.fixture(scope="session")
def session_cluster(request: pytest.FixtureRequest, kvtest_k8s: str) -> Iterator[Cluster]:
    """One Kubernetes cluster for the whole run, or for each xdist worker. It has all that `cluster` has.

    Objects and bundles stay. Faults, fates, pauses, invariants and operators end with the test or the fixture that set
    them up. Its tests are not explored.
    """
    yield from _shared_cluster(request, "session_cluster", kvtest_k8s)


def _shared_cluster(request: pytest.FixtureRequest, name: str, k8s: str) -> Iterator[Cluster]:
    __tracebackhide__ = True
    from kvtest.cluster.harness import Harness
    from kvtest.plugin.sharing.shared_cluster import SharedCluster

    run = request.config.stash[_RUN]
    harness = Harness(backends.provider(request.config).open(k8s, visits.needs_of(request.node)))
    run.open[name] = shared = SharedCluster(harness)
    with ExitStack() as closing:
        closing.callback(lambda: run.lead_to(run.held))
        closing.callback(run.open.pop, name)
        closing.callback(shared.close)
        run.lead_to([*run.held, shared])
        harness.started.uses_shipped_roles = bool(request.node.get_closest_marker("kvtest_shipped_roles"))
        harness.started.virtual_time = options.switch(request.config, "virtual-time")
        least_roles.attach(request, harness)
        assert run.item
        _show_from_now(run.item, name, shared)
        yield shared.cluster


def pytest_configure(config: pytest.Config) -> None:
    config.stash[_RUN] = _Run()


@pytest.hookimpl(wrapper=True, tryfirst=True)  # outside `guarding`, whose guard ends with the test
def pytest_runtest_setup(item: pytest.Item) -> Generator[None, None, None]:
    __tracebackhide__ = True
    run = item.config.stash[_RUN]
    run.item, run.entered, run.unmet = item, None, None
    if run.open:
        used = [name for name in visits.shared_by(item) if name in run.open]
        run.lead_to([run.open[name] for name in used])
        for name in used:
            _show_from_now(item, name, run.open[name])
    try:
        yield
        _begin_test(run, item)
    finally:
        if run.unmet:
            raise run.unmet


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(
    fixturedef: pytest.FixtureDef[Any], request: pytest.FixtureRequest
) -> Generator[None, object, object]:
    __tracebackhide__ = True
    run = request.config.stash[_RUN]
    if not run.item or not (run.open or visits.shared_by(run.item) or fixturedef.argname in visits.SHARED):
        return (yield)
    if request.scope == "function":
        _begin_test(run, run.item)
        return (yield)
    with ExitStack() as setting_up:
        if fixturedef.argname not in (*visits.SHARED, "kvtest_k8s"):
            _begin_fixture(run, request, setting_up)
        value = yield
    request.addfinalizer(partial(run.lead_to, run.held[:]))  # added last, so it runs before the fixture's teardown
    if run.entered is not None:  # `getfixturevalue` may have opened a cluster in the middle of the test
        _begin_test(run, run.item)
    return value


def _begin_fixture(run: _Run, request: pytest.FixtureRequest, setting_up: ExitStack) -> None:
    """One that needs the default cluster before there is any gets it as if it had asked for it."""
    from kvtest.clients.guard import opening_on_demand
    from kvtest.cluster.scopes import Scope

    def open_cluster(name: str) -> None:
        request.getfixturevalue(name)
        enter(run.open[name])

    def enter(shared: SharedCluster) -> None:
        setting_up.enter_context(shared.inside(scope := Scope()))
        request.addfinalizer(partial(shared.end, scope))

    assert run.item
    for shared in run.open_clusters():
        enter(shared)
    usable = [name for name in visits.shared_by(run.item) if name == "session_cluster" or request.scope in _IN_A_MODULE]
    setting_up.enter_context(opening_on_demand(partial(open_cluster, usable[-1]) if usable else None))


def _begin_test(run: _Run, item: pytest.Item) -> None:
    """Safe to repeat. A test has a scope on every open cluster, since `getfixturevalue` can fetch one unseen."""
    __tracebackhide__ = True
    run.entered = run.entered or set()
    for name in [name for name in visits.SHARED if name in run.open and name not in run.entered]:
        run.entered.add(name)
        shared = run.open[name]
        if name in visits.shared_by(item) or name in visits.of(item):
            guarding.span_of(item).enter_context(shared.for_one_test())
            _show_from_now(item, name, shared)
            try:
                _apply_markers(item, name, shared)
            except Exception as unmet:
                run.unmet = unmet
        elif "request" in getattr(item, "fixturenames", ()):
            from kvtest.cluster.scopes import Scope

            span, scope = ExitStack(), Scope()
            span.enter_context(shared.inside(scope))
            span.callback(shared.end, scope)
            item.addfinalizer(span.close)


def _show_from_now(item: pytest.Item, name: str, shared: SharedCluster) -> None:
    timeline = shared.cluster.timeline
    visits.of(item)[name] = visit = visits.Visit(shared.harness, timeline.total)
    item.stash[masking.SECRETS] = timeline.secrets
    reporting.watch(item, visit)


def _apply_markers(item: pytest.Item, name: str, shared: SharedCluster) -> None:
    __tracebackhide__ = True
    cluster = shared.cluster
    cluster.need(*visits.needs_of(item))
    matrix.require_version(item, cluster.k8s)
    if "cluster" in getattr(item, "fixturenames", ()) or name != [name, *visits.shared_by(item)][-1]:
        return  # the other markers are for the test's narrowest cluster
    if item.get_closest_marker("kvtest_freeze_time"):
        cluster.freeze_time()
    if item.get_closest_marker("kvtest_shipped_roles") and not shared.harness.started.uses_shipped_roles:
        advice = "Use cluster, or use module_cluster and put the marker in the module's pytestmark."
        cluster.timeline.warn("test", f"kvtest_shipped_roles does nothing to {name}, which is shared. {advice}")


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    try:
        return (yield)
    finally:
        item.config.stash[_RUN].item = None
        visits.forget(item)
