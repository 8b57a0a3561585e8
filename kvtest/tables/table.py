"""Runs rows."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable
from typing import Any

import pytest

from kvtest.api.answers import passes, require_done
from kvtest.api.errors import ApiError, UsageError
from kvtest.api.masking import safe
from kvtest.bundles.base import find_bundle, with_requirements
from kvtest.cluster.applying.applier import Applier
from kvtest.cluster.bundle_parts import crds_of
from kvtest.cluster.cluster import Cluster
from kvtest.runtime.controller import Context, Controller, Retry
from kvtest.tables.case import Case, Outcome, Step
from kvtest.tables.changes import make_change
from kvtest.tables.stage import Stage
from kvtest.tables.verdict import complaints, doubts


class Table:
    """`build` is a Controller class, or any function of a `Context`; `settings` are passed on to it.

    `crds` names a bundle whose CRDs the rows need. Its admission and actors stay off.
    """

    def __init__(self, build: Callable[..., Controller], *, crds: str = "", **settings: Any) -> None:
        self._build: Callable[[Context], Controller] = lambda context: build(context, **settings)
        self._crds = crds

    def test(self, *cases: Case) -> Callable[..., None]:
        """A pytest test with one item for each row. Assign it to a name that starts with `test_`."""
        if not cases:
            raise UsageError("a table needs at least one Case")
        if any(isinstance(case, Step) for case in cases):
            raise UsageError("a Step is no row: put it in then= of the Case that it follows")
        if repeated := [name for name, count in Counter(case.name for case in cases).items() if count > 1]:
            raise UsageError(f"two rows are called {repeated[0]!r}")

        def test(cluster: Cluster, case: Case) -> None:
            __tracebackhide__ = True
            self.check(cluster, case)

        rows = [pytest.param(case, id=case.name, marks=pytest.mark.kvtest_needs(*case.needs)) for case in cases]
        caller = sys._getframe(1)
        if caller.f_code.co_name == "<module>":  # the plugin checks that pytest collects it
            caller.f_globals.setdefault("__kvtest_tables__", {})[test] = caller.f_lineno
        return pytest.mark.parametrize("case", rows)(test)

    def check(self, cluster: Cluster, case: Case) -> None:
        """Runs one row on a cluster that is still empty."""
        __tracebackhide__ = True
        backend = cluster.backend
        backend.need("own-controllers", *case.needs)
        for bundle in with_requirements(find_bundle(self._crds)) if self._crds else ():
            backend.installer.install_crds(crds_of(bundle))
        stage = Stage(backend, case, self._build)
        subject = next(filter(None, (case.sync, *case.given, *case.cached, *case.live)), None)
        if subject is None and not all(each.when or each.sync for each in (case, *case.then)):
            raise UsageError(f"the row {case.name!r} has nothing to sync: give it an object, or sync=")
        key = stage.key(subject) if subject else ""
        _run(cluster, stage, case, key, case.name)
        for step in case.then:
            for change in step.change:
                make_change(cluster, stage.seeder, change)
            stage.begin(step)
            _run(cluster, stage, step, stage.key(step.sync) if step.sync else key, f"{case.name}, then {step.name}")


def _run(cluster: Cluster, stage: Stage, case: Case, key: str, name: str) -> None:
    """One sync, and its verdict."""
    __tracebackhide__ = True
    backend = cluster.backend
    if case.before:
        require_done(case.before(stage.controller, key), case.before)
    for fault in case.faults:
        fault(cluster.faults)
    error = None
    try:
        if case.when:
            stage.deliver(case.when)
        else:
            stage.controller.sync(key)
    except (ApiError, Retry) as raised:
        error = raised

    if found := list(complaints(case, stage, key, error)):
        raise AssertionError(safe("\n  ".join([f"{name}:", *found]))) from error
    if not backend.is_disturbed:
        backend.call_faults.verify_fired()
    for doubt in doubts(case, stage, key, Applier(backend, backend.admin).exact_schema_of):
        backend.doubts.warn(f"{name}: {doubt}")
    outcome = Outcome(cluster, stage.controller, key, [write.request for write in stage.writes], stage.reads)
    if case.check and not passes(case.check, case.check(outcome), backend.doubts.warn):
        raise AssertionError(f"{name}: its check returned False")
