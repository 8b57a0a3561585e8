"""`--kvtest-least-roles`: ends the run with the least Roles under which its operators could have done what they did."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pytest

from kvtest.plugin import options

if TYPE_CHECKING:
    from kvtest.cluster.harness import Harness

_OPTION = "least-roles"
_NEEDED: pytest.StashKey[set[tuple[str, ...]]] = pytest.StashKey()
"""Each is an operator's name and then a permission, in plain tuples, which xdist can carry."""


def pytest_sessionstart(session: pytest.Session) -> None:
    if options.switch(session.config, _OPTION):
        if options.value(session.config, "backend") != "fake":
            raise pytest.UsageError(f"--kvtest-{_OPTION} needs the fake back end, the only one that sees every call")
        session.config.stash[_NEEDED] = set()


def attach(request: pytest.FixtureRequest, harness: Harness) -> None:
    if _NEEDED not in request.config.stash:
        return
    from kvtest.fakes.apiserver.rbac.least import OWN_NAMESPACE

    backend: Any = harness.backend
    by_caller = backend.rbac.needed = {}

    def gather() -> None:
        for caller, operator in harness.started.operators.items():
            for permission in by_caller.get(caller, ()):
                namespace = OWN_NAMESPACE if permission.namespace == backend.namespace else permission.namespace
                request.config.stash[_NEEDED].add((operator, *permission._replace(namespace=namespace, name="")))

    request.addfinalizer(gather)


def pytest_sessionfinish(session: pytest.Session) -> None:
    if _NEEDED in session.config.stash and hasattr(session.config, "workeroutput"):
        session.config.workeroutput[_OPTION] = sorted(session.config.stash[_NEEDED])


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:
    if _NEEDED in node.config.stash:
        node.config.stash[_NEEDED].update(map(tuple, getattr(node, "workeroutput", {}).get(_OPTION, ())))


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    if _NEEDED not in config.stash:
        return
    from kvtest.fakes.apiserver.rbac.least import least_roles
    from kvtest.fakes.apiserver.rbac.permissions import Permission

    by_operator: dict[str, list[Permission]] = {}
    for operator, *permission in sorted(config.stash[_NEEDED]):
        by_operator.setdefault(operator, []).append(Permission(*permission))
    terminalreporter.section("kvtest: the least Roles that this run needed")
    for operator, needed in by_operator.items():
        terminalreporter.line(least_roles(operator, needed))
    if not by_operator:
        terminalreporter.line("None: no operator that cluster.start runs made a call, nor did cluster.api_client.")
