"""Measures kvtest beside its peers. Ends with status 1 if a ratio falls short of its goal, or cannot be measured."""

from __future__ import annotations

import argparse
import os
import platform
import sys
from collections.abc import Sequence

from benchmarks import calls, churn, growth, operators, scale, scenarios, starting
from benchmarks.figures import Row
from benchmarks.timing import Effort
from kvtest.backends.apiserver.binaries import Missing

ROWS: dict[str, Row] = {
    "fresh": calls.fresh_cluster,
    "cycle": calls.cycles,
    "serve": starting.serve,
    "migration": scenarios.migration,
    "table": scenarios.table_row,
    "explore": scenarios.explored_run,
    "kopf": operators.kopf_test,
    "pytest": starting.pytest_runs,
    "upgrade": scale.upgrade,
    "select": scale.selection,
    "growth": growth.growth,
    "memory": scale.memory,
    "churn": churn.serve,
    "xdist": starting.two_workers,
}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)} (default: all)")
    parser.add_argument("--tiny", action="store_true", help="run each once at a tiny size, and judge nothing")
    arguments = parser.parse_args(argv)
    if unknown := [name for name in arguments.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]!r}; there are: {', '.join(ROWS)}")

    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")
    effort = Effort(arguments.tiny)
    failed = [name for name in arguments.rows or ROWS if not _show(name, effort)]
    if failed and not effort.tiny:
        print(f"Short of a goal, or not measured: {', '.join(failed)}")
        return 1
    return 0


def _show(name: str, effort: Effort) -> bool:
    """Whether the row met all its goals."""
    holds = True
    try:
        for figure in ROWS[name](effort):
            verdict = "" if effort.tiny else "ok" if figure.holds else "SHORT"
            print(f"{name:10}{verdict:6}{figure}", flush=True)
            holds &= figure.holds
    except Missing as reason:
        print(f"{name:10}skipped: {reason}", flush=True)
        return False
    return holds


if __name__ == "__main__":
    sys.exit(main())
