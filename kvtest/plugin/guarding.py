"""Says when the guard is on, which keeps clients off the developer's own cluster.

- A cluster test is guarded from before its first fixture is set up until its last is torn down.
- A fixture of wider scope that a cluster test has used is guarded while it is torn down, whenever that is. Other such
  fixtures are not, even if pytest tears them down at the end of a cluster test.
- With `--kvtest-isolate` the whole run is guarded, from before conftest files are imported.
"""

from __future__ import annotations

import os
from collections.abc import Generator
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any

import pytest

from kvtest.clients.own_cluster import HIDDEN_KUBECONFIG
from kvtest.plugin import options

if TYPE_CHECKING:
    from kvtest.clients.redirection import Redirection

_OF_TEST: pytest.StashKey[ExitStack] = pytest.StashKey()
_OF_FIXTURES: pytest.StashKey[dict[pytest.FixtureDef[Any], Redirection]] = pytest.StashKey()
_IS_ISOLATED: pytest.StashKey[bool] = pytest.StashKey()
_WILL_END: pytest.StashKey[bool] = pytest.StashKey()


def isolate_if_asked(early_config: pytest.Config) -> None:
    if _IS_ISOLATED in early_config.stash or not options.switch(early_config, "isolate"):
        return
    early_config.stash[_IS_ISOLATED] = True
    environment = pytest.MonkeyPatch()
    environment.setenv(HIDDEN_KUBECONFIG, os.environ.get("KUBECONFIG", ""), prepend=os.pathsep)
    early_config.add_cleanup(environment.undo)
    redirection = _redirection(whole_run=True)
    early_config.add_cleanup(redirection.release)
    redirection.hold()


def pytest_configure(config: pytest.Config) -> None:
    isolate_if_asked(config)  # the first chance, if it is a conftest file that loads this plugin


def span_of(item: pytest.Item) -> ExitStack:
    """It keeps the guard on, and is closed once the test's own fixtures have been torn down. For use in a fixture."""
    if not item.stash.get(_WILL_END, False):
        item.stash[_WILL_END] = True
        item.addfinalizer(partial(_end, item))  # finalizers run in reverse order
    return _begin(item)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None, None, None]:
    __tracebackhide__ = True
    if "kvtest_k8s" in getattr(item, "fixturenames", ()):
        _begin(item)
    yield


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(
    fixturedef: pytest.FixtureDef[Any], request: pytest.FixtureRequest
) -> Generator[None, object, object]:
    """A fixture that needs the default cluster before `cluster` is set up gets it as if it had asked for it."""
    __tracebackhide__ = True
    item = request.node
    if _OF_TEST not in item.stash:  # as for any fixture of wider scope, whose node is no test
        return (yield)
    from kvtest.clients.guard import opening_on_demand

    span_of(item)
    can_ask = "cluster" in item.fixturenames and fixturedef.argname != "cluster"
    with opening_on_demand(partial(request.getfixturevalue, "cluster") if can_ask else None):
        return (yield)


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_runtest_teardown(item: pytest.Item) -> Generator[None, None, None]:
    __tracebackhide__ = True
    if _OF_TEST in item.stash:
        _guard_wider_fixtures(item)
    try:
        yield
    finally:
        _end(item)


def pytest_fixture_post_finalizer(fixturedef: pytest.FixtureDef[Any], request: pytest.FixtureRequest) -> None:
    if redirection := request.config.stash.get(_OF_FIXTURES, {}).pop(fixturedef, None):
        redirection.release()


def _guard_wider_fixtures(item: Any) -> None:
    guarded = item.config.stash.setdefault(_OF_FIXTURES, {})
    for fixture in item._request._fixture_defs.values():
        if fixture.scope != "function" and fixture.cached_result is not None and fixture not in guarded:
            guarded[fixture] = _redirection()
            fixture.addfinalizer(guarded[fixture].hold)  # added last, so it runs before the fixture's own teardown


def _begin(item: pytest.Item) -> ExitStack:
    if _OF_TEST not in item.stash:
        item.stash[_OF_TEST], redirection = ExitStack(), _redirection()
        item.stash[_OF_TEST].callback(redirection.release)
        redirection.hold()
    return item.stash[_OF_TEST]


def _end(item: pytest.Item) -> None:
    __tracebackhide__ = True
    if span := item.stash.get(_OF_TEST, None):
        del item.stash[_OF_TEST]
        item.stash[_WILL_END] = False
        span.close()


def _redirection(*, whole_run: bool = False) -> Redirection:
    from kvtest.clients.redirection import Redirection

    return Redirection(whole_run=whole_run)
