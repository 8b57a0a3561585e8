"""Turns an unmet need into a skip, and ends the run with one summary of them."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Generator

import pytest

_NAMED = 3


def is_lacking(call: pytest.CallInfo[None]) -> bool:
    if call.excinfo is None or "kvtest.cluster.needs" not in sys.modules:
        return False
    from kvtest.cluster.needs import Lacking

    return isinstance(call.excinfo.value, Lacking)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if call.excinfo and is_lacking(call):
        path, line, _ = item.reportinfo()
        report.outcome = "skipped"
        report.longrepr = (str(path), (line or 0) + 1, f"Skipped: {call.excinfo.value}")
        vars(report).pop("wasxfail", None)
        vars(report)["kvtest_lacking"] = str(call.excinfo.value)  # xdist carries a report's attributes
    return report


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    by_reason = defaultdict(list)
    for report in terminalreporter.stats.get("skipped", ()):
        if reason := getattr(report, "kvtest_lacking", ""):
            by_reason[reason].append(report.nodeid)
    if by_reason:
        terminalreporter.section("kvtest: skipped on this back end")
    for reason, tests in sorted(by_reason.items()):
        terminalreporter.line(f"{len(tests)} {'test' if len(tests) == 1 else 'tests'}: {reason}")
        named = len(tests) if terminalreporter.verbosity > 0 else _NAMED
        for test in sorted(tests)[:named]:
            terminalreporter.line(f"    {test}")
        if len(tests) > named:
            terminalreporter.line(f"    and {len(tests) - named} more (-v names them all)")
