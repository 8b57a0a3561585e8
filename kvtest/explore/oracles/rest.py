"""The cluster comes to rest, and looking again finds no more work."""

from __future__ import annotations

from collections.abc import Callable

from kvtest.cluster.backend import Backend
from kvtest.cluster.faults import Faults
from kvtest.explore.oracles.failure import OracleFailure
from kvtest.timeline.entries import Write

__tracebackhide__ = True


def comes_to_rest(backend: Backend) -> None:
    if not backend.loop.run_to_rest():
        raise OracleFailure("The cluster never comes to rest", "\n".join(backend.waiter.busy()))


def resync_changes_nothing(backend: Backend) -> None:
    _changes_nothing(backend, "resync", Faults(backend).resync)


def restart_changes_nothing(backend: Backend) -> None:
    _changes_nothing(backend, "restart", Faults(backend).restart)


def _changes_nothing(backend: Backend, what: str, cause: Callable[[str], None]) -> None:
    """If looking again finds work, then something failed to wake the controller, or it depends on its memory."""
    loop, timeline = backend.loop, backend.timeline
    if loop.changes_by_the_clock:  # there would be no telling what a write was for
        return
    before = timeline.total
    for process in list(loop.processes.values()):
        if process.is_under_test:
            cause(process.name)
    loop.run_to_rest(quiet=30)
    for entry in list(timeline)[before - timeline.total :] if timeline.total > before else ():
        if isinstance(entry, Write) and entry.object.kind != "Event":
            headline = f"At rest, a {what} still makes {entry.actor} {entry.verb} a {entry.object.kind}"
            raise OracleFailure(headline, f"{entry.object} had been left unfinished, or cannot be left alone.")
