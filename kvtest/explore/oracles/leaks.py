"""No more objects are left than in the undisturbed run."""

from __future__ import annotations

from collections.abc import Collection

from kvtest.api.objects import view_of
from kvtest.explore.oracles.comparison import Run
from kvtest.explore.oracles.failure import OracleFailure

__tracebackhide__ = True


def nothing_extra(run: Run, undisturbed: Run, may_vary: Collection[str]) -> None:
    """Finished objects are left out: how many attempts lie behind an outcome rightly depends on timing."""
    for family, lives in run.families.items():
        keys = [view_of(life.last).key for life in lives if not life.is_finished]
        expected = sum(not life.is_finished for life in undisturbed.families.get(family, ()))
        if family.kind not in may_vary and len(keys) > expected:
            raise OracleFailure(
                f"Leaked or duplicated: {family}",
                f"There are {len(keys)}, where the undisturbed run ends with {expected}: {', '.join(keys[:8])}\n"
                f"If that rightly depends on timing, mark the test kvtest_explore(may_vary=[{family.kind!r}]).",
            )
