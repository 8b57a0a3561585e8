"""Names the nearest of our markers or fixtures when one is mistyped. pytest only says that it is unknown.

Also refuses, or warns of, a marker that would have no effect, and a table whose name keeps it from being collected.
"""

from __future__ import annotations

import inspect
import re
import warnings
from collections.abc import Generator, Iterable
from typing import Any

import pytest

_FIXTURES = ("cluster", "module_cluster", "session_cluster", "make", "kvtest_k8s")
_SWITCHES = ("kvtest_freeze_time", "kvtest_shipped_roles")
_FOR_A_CLUSTER = (*_SWITCHES, "kvtest_needs")
_REFUSED_MARKER = re.compile(r"Unknown pytest\.mark\.(kvtest\w*)|'(kvtest\w*)' not found in `markers`")
_AVAILABLE_FIXTURES = re.compile(r"available fixtures: (.*)")
_TABLES = pytest.StashKey[dict[object, int]]()
"""The tests that a module's tables made, each with its line."""


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    """By default pytest only warns, and the test would run without what the marker was meant to give it."""
    for marker in item.iter_markers():
        if marker.name.startswith("kvtest") and marker.name not in _markers(item.config):
            pytest.fail(_no_such_marker(item.config, marker.name), pytrace=False)
        if marker.name in _FOR_A_CLUSTER:
            _check_use(item, marker)


def _check_use(item: pytest.Item, marker: pytest.Mark) -> None:
    from kvtest.api.errors import KvtestWarning

    fixtures = getattr(item, "fixturenames", ())
    if marker.kwargs or (marker.args and marker.name in _SWITCHES):
        right = marker.name if marker.name in _SWITCHES else f'{marker.name}("virtual-clock")'
        warnings.warn(f"{marker.name} ignores these arguments. Write @pytest.mark.{right}.", KvtestWarning, 1)
    # One on a module or a class may be meant for only some of its tests, and `request` can fetch any fixture.
    if marker in item.own_markers and "kvtest_k8s" not in fixtures and not _takes_request(item):
        warnings.warn(f"{marker.name} does nothing here. Give {item.name} the cluster fixture.", KvtestWarning, 1)


def pytest_pycollect_makeitem(collector: pytest.Module | pytest.Class, name: str, obj: Any) -> None:
    if name == "__kvtest_tables__":
        collector.stash[_TABLES] = obj


@pytest.hookimpl(wrapper=True, trylast=True)  # it sees a module's tests before `--lf` leaves some out
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    """Under `--strict-markers` or `-W error` the module is refused before it has any tests."""
    report = yield
    if report.failed and (refused := _REFUSED_MARKER.search(report.longreprtext)):
        report.longrepr = f"{report.longreprtext}\n{_no_such_marker(collector.config, refused[1] or refused[2])}"
    if report.passed and type(collector) is pytest.Module:
        _check_tables(collector, report)
    return report


def _takes_request(item: pytest.Item) -> bool:
    return not isinstance(item, pytest.Function) or "request" in inspect.signature(item.function).parameters


def _check_tables(module: pytest.Module, report: pytest.CollectReport) -> None:
    tables = module.stash.get(_TABLES, {})
    collected = [getattr(item, "function", None) for item in report.result] if tables else []
    for line in (line for test, line in tables.items() if test not in collected):
        from kvtest.api.errors import KvtestWarning

        try:
            module.warn(KvtestWarning(f"The table on line {line} never runs. Write test_NAME = table.test(...)."))
        except KvtestWarning as error:  # under `-W error`; from a hook, it would stop pytest itself
            report.outcome, report.longrepr = "failed", f"KvtestWarning: {error}"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call: pytest.CallInfo[None]) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if call.excinfo and isinstance(error := call.excinfo.value, pytest.FixtureLookupError) and report.failed:
        available = _AVAILABLE_FIXTURES.search(report.longreprtext)
        known = available[1].split(", ") if available else []
        hint = "" if error.argname in known else _did_you_mean(error.argname or "", known)
        if any(repr(name) in hint for name in _FIXTURES):
            report.longrepr = f"{report.longreprtext}\nThere is no fixture {error.argname!r}.{hint}"
    return report


def _markers(config: pytest.Config) -> list[str]:
    return [line.partition(":")[0].partition("(")[0].strip() for line in config.getini("markers")]


def _no_such_marker(config: pytest.Config, name: str) -> str:
    ours = (known for known in _markers(config) if known.startswith("kvtest"))
    return f"kvtest has no marker {name!r}.{_did_you_mean(name, ours)}"


def _did_you_mean(name: str, known: Iterable[str]) -> str:
    from kvtest.api.errors import did_you_mean

    return did_you_mean(name, known)
