"""Checks that need no help from the test. They are made once it has ended and faults have stopped."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection
from typing import TypeAlias

from kvtest.api.errors import Failure
from kvtest.api.frozen import Json
from kvtest.api.objects import view_of
from kvtest.cluster.backend import Backend
from kvtest.cluster.faults import Faults
from kvtest.fakes.apiserver import Commit
from kvtest.timeline.entries import Write

__tracebackhide__ = True

Family: TypeAlias = tuple[str, str]
"""A kind, and the kind of its owner."""


class OracleFailure(Failure):
    def __init__(self, headline: str, detail: str = "") -> None:
        super().__init__(f"{headline}\n{detail}".strip())
        self.headline = headline


class Census:
    """The live objects of a run. Generated names differ between runs, so they are compared by family."""

    def __init__(self) -> None:
        self._alive: dict[str, dict[str, object]] = {}

    def saw(self, commit: Commit) -> None:
        obj = commit.new or commit.old or {}
        if commit.new is None:
            self._alive.pop(obj["metadata"]["uid"], None)
        elif obj["kind"] != "Event":
            self._alive[obj["metadata"]["uid"]] = obj

    def count(self) -> dict[Family, list[str]]:
        """Finished objects are left out: how many attempts lie behind an outcome rightly depends on timing.

        So are a CronJob's Jobs and their pods, whose number depends on how long the run took.
        """
        families = defaultdict(list)
        scheduled = {uid for uid, raw in self._alive.items() if _is_scheduled(raw)}
        for raw in self._alive.values():
            status = raw.get("status")
            if not (isinstance(status, dict) and status.get("phase") in ("Succeeded", "Failed")):
                obj = view_of(raw)
                if scheduled.isdisjoint((obj.uid, obj.controller.uid)):
                    families[obj.kind, obj.controller.kind].append(obj.key)
        return dict(families)


def _is_scheduled(raw: Json) -> bool:
    return raw["kind"] == "Job" and view_of(raw).controller.kind == "CronJob"


def nothing_extra(found: dict[Family, list[str]], baseline: dict[Family, list[str]], may_vary: Collection[str]) -> None:
    for (kind, owner), keys in found.items():
        if kind not in may_vary and len(keys) > (expected := len(baseline.get((kind, owner), ()))):
            family = f"{kind} objects" + (f" owned by a {owner}" if owner else "")
            raise OracleFailure(
                f"Leaked or duplicated: {family}",
                f"There are {len(keys)}, where the undisturbed run ends with {expected}: {', '.join(keys[:8])}\n"
                f"If that rightly depends on timing, mark the test kvtest_explore(may_vary=[{kind!r}]).",
            )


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
