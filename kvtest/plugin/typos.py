"""Names the nearest of our markers or fixtures when one is mistyped. pytest only says that it is unknown."""

from __future__ import annotations

import re
from collections.abc import Generator, Iterable

import pytest

_FIXTURES = ("cluster", "make", "kvtest_k8s")
_REFUSED_MARKER = re.compile(r"Unknown pytest\.mark\.(kvtest\w*)|'(kvtest\w*)' not found in `markers`")
_AVAILABLE_FIXTURES = re.compile(r"available fixtures: (.*)")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    """By default pytest only warns, and the test would run without what the marker was meant to give it."""
    for marker in item.iter_markers():
        if marker.name.startswith("kvtest") and marker.name not in _markers(item.config):
            pytest.fail(_no_such_marker(item.config, marker.name), pytrace=False)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    """Under `--strict-markers` or `-W error` the module is refused before it has any tests."""
    report = yield
    if report.failed and (refused := _REFUSED_MARKER.search(report.longreprtext)):
        report.longrepr = f"{report.longreprtext}\n{_no_such_marker(collector.config, refused[1] or refused[2])}"
    return report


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
