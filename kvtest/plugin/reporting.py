"""`--kvtest-report=DIR`: a page for each failed test that had a cluster, as things stood at its first failure."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Generator
from typing import Any

import pytest

from kvtest.plugin import exploring, options
from kvtest.plugin.visits import Visit

_LONGEST_STEM = 100
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_WATCHED: pytest.StashKey[Visit] = pytest.StashKey()


def watch(item: pytest.Item, visit: Visit) -> None:
    """Keeps the cluster until the test's last report, since a teardown can fail after it has been closed."""
    if options.value(item.config, "report") and not exploring.is_quiet(item):
        item.stash[_WATCHED] = visit


def pytest_sessionstart(session: pytest.Session) -> None:
    if options.value(session.config, "report"):
        folder = options.path(session.config, "report")
        if files := [path for path in (folder, *folder.parents) if path.is_file()]:
            raise pytest.UsageError(f"--kvtest-report takes a folder, but {files[0]} is a file")


@pytest.hookimpl(wrapper=True, tryfirst=True)  # outermost, to see what xfail and the explorer made of the report
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    visit = item.stash.get(_WATCHED, None)
    if visit and (report.failed or report.when == "teardown"):
        del item.stash[_WATCHED]
    if visit and report.failed:
        # A section of the failure itself is printed whatever --show-capture says.
        add_section = getattr(report.longrepr, "addsection", lambda *section: report.sections.append(section))
        add_section("kvtest report", _save(item, report, visit))
    return report


def _save(item: pytest.Item, report: pytest.TestReport, visit: Visit) -> str:
    """Returns the page's path, or why there is none: that must not hide the failure."""
    from kvtest.report.page import render

    backend = visit.harness.backend
    facts = [f"{backend.name} back end", f"Kubernetes {backend.k8s}", f"seed {exploring.seed_of(item)}"]
    if report.when != "call":
        facts.insert(0, f"failed in {report.when}")
    failure = _COLOUR.sub("", _failure(report.longrepr))
    page = render(visit.timeline, title=item.nodeid, facts=facts, failure=failure, namespace=backend.namespace)
    path = options.path(item.config, "report") / _file_name(item.nodeid)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page, encoding="ascii")
    except OSError as error:
        return f"The page could not be written: {error}"
    return str(path)


def _failure(longrepr: Any) -> str:
    """The message and how to replay it. The traceback is left out, as its source and locals cannot be masked."""
    crash = getattr(longrepr, "reprcrash", None)
    lines = [line for _, text, _ in getattr(longrepr, "sections", ()) for line in text.splitlines()]
    replay = [line for line in lines if line.startswith("Replay: ")]
    return "\n".join([crash.message if crash else str(longrepr), *replay])


def _file_name(test_id: str) -> str:
    """The digest keeps apart ids that differ only in punctuation, in case, or beyond the longest stem."""
    stem = "-".join(re.findall(r"\w+", test_id.replace(".py::", "::"), re.ASCII))[-_LONGEST_STEM:].lstrip("-")
    return f"{stem}-{hashlib.sha256(ascii(test_id).encode()).hexdigest()[:10]}.html"
