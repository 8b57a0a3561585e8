"""The explorer under pytest.

A test is explored in runs that nobody hears of, each with fresh function-scoped fixtures. Then pytest runs it once as
usual, under the failing schedule if one was found: so reports, `--pdb` and xdist all see one ordinary test.
"""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Generator
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import pytest

from kvtest.plugin import backends, options, skips, unexplored, visits
from kvtest.plugin.explore_options import allowances_of, explore_options_of, waivers_of, wants_any, wants_replay
from kvtest.plugin.quiet_runs import ATTEMPT, run_quietly

if TYPE_CHECKING:
    from kvtest.backends.provider import Provider
    from kvtest.cluster.harness import Harness
    from kvtest.explore.attempt import Attempt
    from kvtest.explore.exploration import Exploration

_COVERAGE = "kvtest_explored"
_FAILED_AFTERWARDS = (
    "The test itself passed. Afterwards the explorer lets the cluster come to rest, then resyncs and restarts each "
    "controller. It injected no other fault."
)


@dataclass
class _Plan:
    """What the reported run of a test is to do and say."""

    exploration: Exploration | None = None
    token: str = ""
    problem: Exception | None = None
    has_raised: bool = False


_PLAN: pytest.StashKey[_Plan] = pytest.StashKey()


def seed_of(item: pytest.Item) -> int:
    """A replay token brings its own."""
    return item.stash[ATTEMPT].seed if ATTEMPT in item.stash else options.seed(item.config)


def is_quiet(item: pytest.Item) -> bool:
    """Whether this is one of the runs that nobody hears of."""
    return ATTEMPT in item.stash and _PLAN not in item.stash


def is_explored(item: pytest.Item) -> bool:
    """Also true of the reported run, which must be like the others."""
    return ATTEMPT in item.stash or _PLAN in item.stash


def provider_for(item: pytest.Item) -> Provider:
    provider = backends.provider(item.config)
    if ATTEMPT not in item.stash:
        return provider
    return type(provider)(replace(provider.settings, seed=seed_of(item)))


def attach(item: pytest.Item, harness: Harness) -> None:
    if ATTEMPT in item.stash:
        item.stash[ATTEMPT].attach(harness)
    elif wants_replay(item):
        harness.backend.need("deterministic-loop")


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    if "cluster" not in getattr(item, "fixturenames", ()) or options.value(item.config, "backend") != "fake":
        return (yield)
    if not visits.shared_by(item) and (plan := _make_plan(item)):
        item.stash[_PLAN] = plan
        if plan.exploration and (plan.exploration.found or plan.exploration.failure or plan.exploration.script):
            item.stash[ATTEMPT] = plan.exploration.final_attempt()
    try:
        return (yield)
    finally:
        if _PLAN in item.stash:
            del item.stash[_PLAN]
        if ATTEMPT in item.stash:
            del item.stash[ATTEMPT]


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    __tracebackhide__ = True
    plan, attempt = item.stash.get(_PLAN, None), item.stash.get(ATTEMPT, None)
    if plan and plan.problem:
        pytest.fail(str(plan.problem), pytrace=False)
    yield
    if attempt:
        attempt.finish()
    if plan and plan.exploration and plan.exploration.verdict.witness and plan.exploration.failure:
        item.stash[ATTEMPT] = plan.exploration.verdict.witness  # a command's failure need not come back every time
        raise plan.exploration.failure
    if plan and plan.token and plan.exploration and attempt:
        _require_a_fit(plan.token, plan.exploration, attempt)
    if wants_replay(item) and visits.shared_by(item):
        pytest.fail(f"No run can be replayed here: {_shares(item)}.", pytrace=False)
    if item.get_closest_marker("kvtest_explore") and not is_quiet(item) and (why := _obstacle(item)):
        unexplored.warn(item, why)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_teardown(item: pytest.Item) -> Generator[None, None, None]:
    yield  # a fixture's teardown may be what fails
    plan = item.stash.get(_PLAN, None)
    if plan and plan.exploration and plan.exploration.failure and not plan.has_raised:
        failure = plan.exploration.failure
        pytest.fail(f"Not deterministic: it failed while exploring, but not again: {failure!r:.300}", pytrace=False)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    plan, attempt = item.stash.get(_PLAN, None), item.stash.get(ATTEMPT, None)
    if plan and call.excinfo:
        plan.has_raised = True
    is_its_outcome = call.when == "call" or (call.when == "setup" and not report.passed)
    if plan and plan.exploration and call.when == "call" and plan.exploration.coverage.runs:
        report.user_properties.append((_COVERAGE, asdict(plan.exploration.coverage)))
    elif is_its_outcome and (why := _why_left_out(item, report, is_skipped=report.skipped or skips.is_lacking(call))):
        unexplored.record(report, why)
    if plan and plan.exploration and attempt and call.excinfo and report.failed:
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
    left_out = list(unexplored.summary(reports, shutil.get_terminal_size().columns))
    if covered or left_out:
        terminalreporter.section("kvtest explorer")
    if covered:
        _print_coverage(terminalreporter, covered)
    elif options.number(terminalreporter.config, "explore"):
        terminalreporter.line("kvtest explored nothing: no passing test runs an actor in the fake's loop")
    for line in left_out:
        terminalreporter.line(line)


def _print_coverage(terminalreporter: pytest.TerminalReporter, covered: dict[str, Any]) -> None:
    def total(name: str) -> int:
        return sum(coverage[name] for coverage in covered.values())

    draws = f"draws of actions: {total('draws')}, " if total("draws") else ""
    terminalreporter.line(
        f"tests: {len(covered)}, runs: {total('runs')}, single faults: {total('singles_tried')} of {total('singles')}, "
        f"combinations: {total('runs') - total('singles_tried') - total('draws')}, {draws}"
        f"tests that used up their budget: {total('budget_ran_out')}"
    )
    for test, coverage in sorted(covered.items()):
        if coverage["waived"]:
            checks = "; ".join(coverage["waived"])
            terminalreporter.line(f"{test}: checks at rest that are left out, as they fail even undisturbed: {checks}")
        for check in coverage["needless_waivers"]:
            terminalreporter.line(f"{test}: a waiver is not needed, as no such check fails undisturbed: {check}")
        for failure in coverage["unconfirmed"]:
            terminalreporter.line(f"{test}: not confirmed: {failure}")


def _why_left_out(item: pytest.Item, report: pytest.TestReport, *, is_skipped: bool) -> str:
    """For a test that was not explored. Empty unless it was meant to be."""
    everything = options.number(item.config, "explore") and "kvtest_k8s" in getattr(item, "fixturenames", ())
    if not (everything or item.get_closest_marker("kvtest_explore")) or options.value(item.config, "replay"):
        return ""
    if _opts_out(item):
        return "marked kvtest_explore(0)" if everything else ""
    if options.value(item.config, "backend") != "fake":
        return "only the fake back end can be explored" if everything else ""
    if is_skipped:
        return "skipped, or expected to fail"
    plan = item.stash.get(_PLAN, None)
    if report.failed and plan and (plan.problem or (plan.exploration and plan.exploration.failure)):
        return "it fails before any new fault is tried"
    return _obstacle(item)


def _obstacle(item: pytest.Item) -> str:
    """What about the test itself keeps it from being explored."""
    if visits.shared_by(item):
        return "" if _opts_out(item) else _shares(item)
    if "cluster" not in getattr(item, "fixturenames", ()):
        return "" if _opts_out(item) else "the cluster fixture is not used"
    plan = item.stash.get(_PLAN, None)
    return plan.exploration.obstacle if plan and plan.exploration else ""


def _shares(item: pytest.Item) -> str:
    return f"{visits.shared_by(item)[-1]} is shared, and each run needs a fresh cluster"


def _opts_out(item: pytest.Item) -> bool:
    marker = item.get_closest_marker("kvtest_explore")
    return marker is not None and 0 in (*marker.args, marker.kwargs.get("runs"))


def _make_plan(item: pytest.Item) -> _Plan | None:
    """Replays each token, then searches, and stops at the first that has something to report."""
    if not wants_any(item):
        return None
    from kvtest.api.errors import UsageError
    from kvtest.cluster.collecting import collecting_seldom
    from kvtest.explore.attempt import Terms
    from kvtest.explore.exploration import Exploration, Unrepeatable
    from kvtest.explore.schedule import from_token

    def exploration(seed: int) -> Exploration:
        terms = Terms(seed, asked.also, asked.may_vary, allowances_of(item), waivers_of(item))
        return Exploration(partial(run_quietly, item), terms)

    plan = _Plan()
    try:
        asked = explore_options_of(item)
        for token in asked.tokens:
            seed, schedule, script = from_token(token)
            plan = _Plan(replaying := exploration(seed), token)
            if not replaying.replay(schedule, script):
                return plan
        if asked.runs:
            plan = _Plan(searching := exploration(options.seed(item.config)))
            with collecting_seldom():  # between the runs too
                searching.search(asked.runs)
    except (UsageError, Unrepeatable) as problem:
        return _Plan(problem=problem)
    return plan


def _require_a_fit(token: str, exploration: Exploration, attempt: Attempt) -> None:
    __tracebackhide__ = True
    faults, struck = len(exploration.found), len(attempt.struck)
    if missed := exploration.actions_missed(attempt):
        pytest.fail(
            f"The test has changed too much for the replay token {token}: it no longer offers {missed} of the "
            "token's actions. Explore the test again.",
            pytrace=False,
        )
    if struck < faults:
        pytest.fail(
            f"The code has changed too much for the replay token {token}: {faults - struck} of its "
            f"{faults} faults no longer have a place to strike. Explore the test again.",
            pytrace=False,
        )


def _tell_story(
    item: pytest.Item, report: pytest.TestReport, exploration: Exploration, attempt: Attempt, failure: BaseException
) -> None:
    from kvtest.explore import story
    from kvtest.explore.confirming import RERUNS
    from kvtest.explore.schedule import to_token

    if attempt.backend is None or not hasattr(report.longrepr, "addsection"):
        return
    longrepr: Any = report.longrepr
    if not (attempt.struck or attempt.draw.taken):
        if attempt.body_passed:
            longrepr.addsection("kvtest explorer", _FAILED_AFTERWARDS)
        return
    faults = _counted("fault", len(attempt.struck), exploration.shrunk_from)
    if attempt.draw.calls:
        faults = f"{_counted('action', len(attempt.draw.taken), exploration.actions_shrunk_from)}; {faults}"
    how = f"run {exploration.coverage.runs}" if exploration.coverage.runs else "replayed"
    if exploration.verdict.witness:
        faults += f", came back in {exploration.verdict.came_back} of {RERUNS} reruns"
    title = f"{story.headline(failure)}   ({how}, {faults})"
    command = [
        "pytest",
        f"{os.path.relpath(item.path, item.config.invocation_params.dir)}::{item.nodeid.partition('::')[2]}",
    ]
    if k8s := item.config.getoption("kvtest_k8s"):
        command.append(f"--kvtest-k8s={k8s}")
    command += (f"--kvtest-{name}={path}" for name, path in attempt.backend.binaries.items())
    command.append(f"--kvtest-replay={to_token(attempt.seed, exploration.found, exploration.script)}")
    told = story.tell(attempt.backend, failure)
    if attempt.draw.taken:
        told = f"{attempt.draw.listing(attempt.backend.timeline)}\n{told}"
    if attempt.lock_step.gave_up:
        told += (
            f"\nThis run gave up after {attempt.lock_step.give_up_after:.1f} s of silence. One rerun waited in full."
        )
    longrepr.addsection("kvtest explorer", f"{title}\n{told}\nReplay: {shlex.join(command)}")
    if longrepr.reprcrash:
        longrepr.reprcrash.message = title


def _counted(noun: str, count: int, shrunk_from: int) -> str:
    return f"{count} {noun}{'s' * (count != 1)}" + (f", shrunk from {shrunk_from}" if shrunk_from > count else "")
