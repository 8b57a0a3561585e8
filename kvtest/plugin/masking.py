"""Masks the report of a failed cluster test: messages, diffs, arguments, locals and logs. Source lines are kept."""

from __future__ import annotations

import re
from collections.abc import Callable, Generator
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from kvtest.api.masking import Secrets

SECRETS: pytest.StashKey[Secrets] = pytest.StashKey()
"""Those of the test's cluster, which has closed by the time that its teardown is reported."""

_STYLE = r"(?:0?[0-4]|3[1-79]|49|9[0-7])"
_COLOUR = re.compile(rf"(\x1b\[{_STYLE}(?:;{_STYLE})*m)")
"""Only the styles that pytest uses. Others could hide text."""


@pytest.hookimpl(wrapper=True, tryfirst=True)  # outermost, to see what the other parts have added
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    secrets = item.stash.get(SECRETS, None)
    if report.failed and (secrets or "kvtest_k8s" in getattr(item, "fixturenames", ())):
        with secrets.hidden_everywhere() if secrets else nullcontext():
            _mask_report(report, item.config)
    if secrets and report.when == "teardown":
        del item.stash[SECRETS]
    return report


def _mask_report(report: pytest.TestReport, config: pytest.Config) -> None:
    from kvtest.api.masking import safe

    has_terminal = config.pluginmanager.has_plugin("terminalreporter")
    mask = partial(_keeping_colours, safe) if has_terminal and config.get_terminal_writer().hasmarkup else safe
    _mask_failure(report.longrepr, mask)
    report.sections = [
        (title, mask(text) if title.startswith(("kvtest", "Captured log")) else text) for title, text in report.sections
    ]


def _keeping_colours(mask: Callable[[str], str], text: str) -> str:
    """pytest has coloured its diffs and logs already."""
    return "".join(part if at % 2 else mask(part) for at, part in enumerate(_COLOUR.split(text)))


def _mask_failure(failure: Any, mask: Callable[[str], str]) -> None:
    if not hasattr(failure, "chain"):
        return
    failure.sections[:] = [(title, mask(text), rule) for title, text, rule in failure.sections]
    for traceback, crash, _ in failure.chain:
        if crash:
            crash.message = mask(crash.message)
        for entry in traceback.reprentries:
            if entry.style in ("long", "short"):
                entry.lines = [mask(line) if line.startswith("E ") else line for line in entry.lines]
            else:
                entry.lines = [mask(line) for line in entry.lines]
            if arguments := getattr(entry, "reprfuncargs", None):
                arguments.args = [(name, mask(str(value))) for name, value in arguments.args]
            if variables := getattr(entry, "reprlocals", None):
                variables.lines = [mask(line) for line in variables.lines]
