"""Names the tests that were to be explored and were not, with the reason. It travels in their reports, for xdist."""

from __future__ import annotations

import textwrap
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import pytest

_PROPERTY = "kvtest_left_out"
_MOST_LISTED_SINGLY = 20


def record(report: pytest.TestReport, why: str) -> None:
    report.user_properties.append((_PROPERTY, why))


def warn(item: pytest.Item, why: str) -> None:
    __tracebackhide__ = True
    from kvtest.api.errors import KvtestWarning

    text = f"{item.name} is marked kvtest_explore, but was not explored: {why}. Change that, or remove the marker."
    warnings.warn_explicit(text, KvtestWarning, str(item.path), (item.location[1] or 0) + 1)


def summary(reports: Iterable[object], width: int) -> Iterator[str]:
    by_reason = defaultdict(set)
    for report in reports:
        for name, why in getattr(report, "user_properties", ()):
            if name == _PROPERTY:
                by_reason[why].add(getattr(report, "nodeid", ""))
    for why, tests in sorted(by_reason.items()):
        yield f"{len(tests)} test{'s' * (len(tests) != 1)} left out: {why}"
        if len(tests) <= _MOST_LISTED_SINGLY:
            yield from (f"  {test}" for test in sorted(tests))
        else:
            yield from _by_file(sorted(tests), width)


def _by_file(tests: list[str], width: int) -> Iterator[str]:
    """A paragraph for each file, in which the cases of a parametrized test are counted."""
    files: dict[str, Counter[str]] = defaultdict(Counter)
    for test in tests:
        file, _, name = test.partition("::")
        files[file][name.partition("[")[0]] += 1
    for file, names in files.items():
        listed = ", ".join(name if cases == 1 else f"{name}[x{cases}]" for name, cases in names.items())
        yield from textwrap.wrap(
            f"{file}: {listed}",
            width,
            initial_indent="  ",
            subsequent_indent="    ",
            break_long_words=False,
            break_on_hyphens=False,
        )
