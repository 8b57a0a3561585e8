"""The recorded chooser: it notes every point of a run, and disturbs those that its schedule names.

Only the controllers under test are crashed, refused or given stale caches. Simulated actors are merely slowed down.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from typing import Any

from kvtest.api.errors import ApiError
from kvtest.api.wire import Request, Response
from kvtest.explore.effects import AT_DELIVERY, Effects
from kvtest.explore.schedule import Disturbance, Point, Schedule, digest
from kvtest.fakes.apiserver import Commit
from kvtest.fakes.chooser import Chooser
from kvtest.fakes.feed import Feed
from kvtest.fakes.loop import Loop
from kvtest.fakes.process import Worker
from kvtest.runtime.intercept import Send


class Disturber(Chooser):
    def __init__(self, loop: Loop, effects: Effects, schedule: Schedule) -> None:
        self.points: list[Point] = []
        self.struck: dict[Disturbance, int] = {}
        """The disturbances that took place, each with its place in `points`."""
        self.behaviours: set[Hashable] = set()
        """The different things that syncs did, as sequences of calls and their answers."""
        self._loop = loop
        self._effects = effects
        self._planned = {(disturbance.site, disturbance.nth): disturbance for disturbance in schedule}
        self._visits: Counter[str] = Counter()
        self._calls_in_sync: dict[str, Hashable] = {}
        self._latest_write: Hashable = None

    def saw(self, commit: Commit) -> None:
        obj = commit.new or commit.old or {}
        if obj["kind"] != "Event":
            self._latest_write = (commit.caller.name, commit.verb, _state(obj))
            self._effects.saw(commit)

    def before_delivery(self, feed: Feed) -> None:
        process, event = self._loop.processes[feed.caller.name], feed.pending[0]
        if any(worker.actor.role == "controller" for worker in process.workers):
            site = f"deliver {process.name} {feed.kind.name}"
            if effect := self._visit(site, AT_DELIVERY, process.name, feed.kind.name, self._latest_write, event.type):
                self._effects.on_delivery(effect, feed)

    def before_sync(self, worker: Worker) -> None:
        name = worker.actor.name
        self._calls_in_sync[name] = name
        if effect := self._visit(
            f"turn {name}", self._effects.at_turn(worker), worker.process.name, "", self._latest_write
        ):
            self._effects.on_turn(effect, worker)

    def before_letting_go(self) -> bool:
        effects = self._effects.at_lull()
        if struck := bool(effects and self._visit("lull", effects, "", "")):
            self._effects.fire_timer_first()
        return struck

    def call(self, request: Request, send: Send) -> Response:
        worker = self._loop.workers.get(request.caller.name)
        if worker is None or worker.actor.role != "controller" or request.resource == "events":
            return send(request)
        name = worker.actor.name
        site = f"{request.verb} {name} {request.resource}/{request.subresource}"
        effects = self._effects.at_call(worker, request)
        kind = next((f.kind.name for f in worker.process.feeds if f.kind.resource == request.resource), "")
        if effect := self._visit(site, effects, worker.process.name, kind, _intent(request.body)):
            return self._effects.on_call(effect, request, send)
        try:
            response = send(request)
        except ApiError as error:
            self._did(name, site, error.code)
            raise
        self._did(name, site, _state(response.body))
        return response

    def _visit(self, site: str, effects: tuple[str, ...], process: str, kind: str, *flavour: Hashable) -> str | None:
        """Notes a point, and returns the effect that the schedule has for it."""
        nth = self._visits[site]
        self._visits[site] += 1
        self.points.append(Point(site, nth, effects, process, kind, flavour))
        planned = self._planned.get((digest(site), nth))
        effect = next((name for name in effects if digest(name) == planned.effect), None) if planned else None
        if planned and effect:
            self.struck[planned] = len(self.points) - 1
        return effect

    def _did(self, actor: str, site: str, answer: Hashable) -> None:
        self._calls_in_sync[actor] = (self._calls_in_sync.get(actor), site, answer)
        self.behaviours.add(self._calls_in_sync[actor])


def _state(obj: dict[str, Any]) -> Hashable:
    status = obj.get("status")
    phase = str(status.get("phase")) if isinstance(status, dict) else None
    return obj.get("kind"), phase, "deletionTimestamp" in obj.get("metadata", ())


def _intent(body: object) -> Hashable:
    if isinstance(body, list):
        return tuple(
            f"{operation.get('op')} {operation.get('path')}" for operation in body if isinstance(operation, dict)
        )
    return _state(body) if isinstance(body, dict) else None
