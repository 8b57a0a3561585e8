"""The explorer under pytest.

A test is explored in runs that nobody hears of, each with fresh function-scoped fixtures. Then pytest runs it once as
usual, under the failing schedule if one was found: so reports, `--pdb` and xdist all see one ordinary test.
"""

from __future__ import annotations

import gc
import os
import shlex
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import pytest

from kvtest.plugin import backends, options

if TYPE_CHECKING:
    from kvtest.backends.provider import Provider
    from kvtest.cluster.cluster import Cluster
    from kvtest.explore.attempt import Attempt
    from kvtest.explore.exploration import Exploration

DEFAULT_RUNS = 100
_COVERAGE = "kvtest_explored"
_OBJECTS_OF_A_FEW_RUNS = 50_000


@dataclass
class _Plan:
    """What the reported run of a test is to do and say."""

    exploration: Exploration | None = None
    token: str = ""
    problem: Exception | None = None


_PLAN: pytest.StashKey[_Plan] = pytest.StashKey()
_ATTEMPT: pytest.StashKey[Attempt] = pytest.StashKey()


def seed_of(item: pytest.Item) -> int:
    """A replay token brings its own."""
    return item.stash[_ATTEMPT].seed if _ATTEMPT in item.stash else options.seed(item.config)


def is_quiet(item: pytest.Item) -> bool:
    """Whether this is one of the runs that nobody hears of."""
    return _ATTEMPT in item.stash and _PLAN not in item.stash


def provider_for(item: pytest.Item) -> Provider:
    provider = backends.provider(item.config)
    if _ATTEMPT not in item.stash:
        return provider
    return type(provider)(replace(provider.settings, seed=seed_of(item)))


def attach(item: pytest.Item, cluster: Cluster) -> None:
    if _ATTEMPT in item.stash:
        item.stash[_ATTEMPT].attach(cluster)
    elif _token(item):
        cluster.need("deterministic-loop")


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    if "cluster" not in getattr(item, "fixturenames", ()) or options.value(item.config, "backend") != "fake":
        return (yield)
    if plan := _make_plan(item):
        item.stash[_PLAN] = plan
        if plan.exploration and plan.exploration.found:
            item.stash[_ATTEMPT] = plan.exploration.final_attempt()
    try:
        return (yield)
    finally:
        if _PLAN in item.stash:
            del item.stash[_PLAN]
        if _ATTEMPT in item.stash:
            del item.stash[_ATTEMPT]


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    __tracebackhide__ = True
    plan, attempt = item.stash.get(_PLAN, None), item.stash.get(_ATTEMPT, None)
    if plan and plan.problem:
        pytest.fail(str(plan.problem), pytrace=False)
    yield
    if attempt:
        attempt.finish()
    if plan and attempt:
        _explain_a_pass(plan, attempt)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    plan, attempt = item.stash.get(_PLAN, None), item.stash.get(_ATTEMPT, None)
    if plan and plan.exploration and call.when == "call" and plan.exploration.coverage.singles:
        report.user_properties.append((_COVERAGE, asdict(plan.exploration.coverage)))
    if plan and plan.exploration and attempt and attempt.struck and call.excinfo and report.failed:
        _tell_story(item, report, plan.exploration, attempt, call.excinfo.value)
    return report


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    reports = [report for group in terminalreporter.stats.values() for report in group]
    covered: dict[str, Any] = {
        report.nodeid: value
        for report in reports
        for name, value in getattr(report, "user_properties", ())
        if name == _COVERAGE
    }
    if not covered:
        if options.number(terminalreporter.config, "explore"):
            terminalreporter.line("kvtest explored nothing: no passing test runs an actor in the fake's loop")
        return

    def total(name: str) -> int:
        return sum(coverage[name] for coverage in covered.values())

    terminalreporter.section("kvtest explorer")
    terminalreporter.line(
        f"tests: {len(covered)}, runs: {total('runs')}, single faults: {total('singles_tried')} of {total('singles')}, "
        f"combinations: {total('runs') - total('singles_tried')}, "
        f"tests that used up their budget: {total('budget_ran_out')}"
    )
    for test, coverage in sorted(covered.items()):
        if coverage["waived"]:
            terminalreporter.line(f"{test}: left out, as they fail even undisturbed: {'; '.join(coverage['waived'])}")


def _token(item: pytest.Item) -> str:
    pinned = item.get_closest_marker("kvtest_replay")
    return options.value(item.config, "replay") or (str(pinned.args[0]) if pinned and pinned.args else "")


def _make_plan(item: pytest.Item) -> _Plan | None:
    marker, token = item.get_closest_marker("kvtest_explore"), _token(item)
    if not (marker or token or options.number(item.config, "explore")):
        return None
    from kvtest.api.errors import UsageError
    from kvtest.explore.exploration import Exploration, Unrepeatable
    from kvtest.explore.schedule import from_token

    try:
        budget, also = _read_marker(marker, options.number(item.config, "explore"))
        seed, schedule = from_token(token) if token else (options.seed(item.config), ())
        exploration = Exploration(partial(_run_quietly, item), seed, also)
        if token:
            exploration.replay(schedule)
        elif budget:
            with _collecting_seldom():
                exploration.search(budget)
    except (UsageError, Unrepeatable) as problem:
        return _Plan(problem=problem)
    return _Plan(exploration, token)


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """A cluster that outlives a few collections can only be freed by a full one, which walks all of pytest too."""
    young, *older = gc.get_threshold()
    gc.set_threshold(young and max(young, _OBJECTS_OF_A_FEW_RUNS), *older)
    try:
        yield
    finally:
        gc.set_threshold(young, *older)


def _read_marker(marker: pytest.Mark | None, from_option: int) -> tuple[int, tuple[str, ...]]:
    from kvtest.api.errors import UsageError

    def read(runs: int = DEFAULT_RUNS, *, also: tuple[str, ...] | str = ()) -> tuple[int, tuple[str, ...]]:
        if runs < 0:
            raise TypeError
        return runs and (from_option or runs), (also,) if isinstance(also, str) else tuple(also)

    try:
        return read(*marker.args, **marker.kwargs) if marker else (from_option, ())
    except TypeError:
        raise UsageError("write the marker as kvtest_explore(RUNS, also=[FAULT, ...]); both are optional") from None


def _run_quietly(item: Any, attempt: Attempt) -> None:
    """Set-up, call and teardown, with no report logged. Fixtures of wider scope stay up."""
    item.stash[_ATTEMPT] = attempt
    hooks = item.ihook
    phases = {
        "setup": partial(hooks.pytest_runtest_setup, item=item),
        "call": partial(hooks.pytest_runtest_call, item=item),
        "teardown": partial(hooks.pytest_runtest_teardown, item=item, nextitem=item.parent),
    }
    sections, properties = list(item._report_sections), list(item.user_properties)
    try:
        for when, phase in phases.items():
            if when != "call" or not attempt.failure:
                call = pytest.CallInfo.from_call(phase, when, (pytest.exit.Exception, KeyboardInterrupt))  # type: ignore[arg-type]
                if call.excinfo:
                    attempt.fail(call.excinfo.value)
                    call.excinfo = None  # rendering a traceback that nobody reads would cost more than the run
                hooks.pytest_runtest_makereport(item=item, call=call)  # fixtures such as tmp_path rely on it
    finally:
        del item.stash[_ATTEMPT]
        item._report_sections[:], item.user_properties[:] = sections, properties
        item._initrequest()
        if vars(item).pop("_instance", None) is not None:
            item._obj = None


def _explain_a_pass(plan: _Plan, attempt: Attempt) -> None:
    """The reported run had a schedule, and passed."""
    __tracebackhide__ = True
    if not plan.token:
        pytest.fail("Not deterministic: a schedule failed twice while exploring, but not a third time.", pytrace=False)
    faults = len(plan.exploration.found) if plan.exploration else 0
    if missed := faults - len(attempt.struck):
        pytest.fail(
            f"The code has changed too much for the replay token {plan.token}: {missed} of its "
            f"{faults} faults no longer have a place to strike. Explore the test again.",
            pytrace=False,
        )


def _tell_story(
    item: pytest.Item, report: pytest.TestReport, exploration: Exploration, attempt: Attempt, failure: BaseException
) -> None:
    from kvtest.explore import story
    from kvtest.explore.schedule import to_token

    if attempt.backend is None or not hasattr(report.longrepr, "addsection"):
        return
    longrepr: Any = report.longrepr
    faults = f"{len(attempt.struck)} fault{'s' * (len(attempt.struck) != 1)}"
    if exploration.shrunk_from > len(attempt.struck):
        faults += f", shrunk from {exploration.shrunk_from}"
    how = f"run {exploration.coverage.runs}" if exploration.shrunk_from else "replayed"
    title = f"{story.headline(failure)}   ({how}, {faults})"
    command = [
        "pytest",
        f"{os.path.relpath(item.path, item.config.invocation_params.dir)}::{item.nodeid.partition('::')[2]}",
    ]
    if k8s := item.config.getoption("kvtest_k8s"):
        command.append(f"--kvtest-k8s={k8s}")
    command.append(f"--kvtest-replay={to_token(attempt.seed, exploration.found)}")
    longrepr.addsection("kvtest explorer", f"{title}\n{story.tell(attempt.backend)}\nReplay: {shlex.join(command)}")
    if longrepr.reprcrash:
        longrepr.reprcrash.message = title
