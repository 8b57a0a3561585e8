"""The recorded chooser: it notes every point of a run, and disturbs those that its plan picks.

Only the controllers under test are crashed, refused or given stale caches. Simulated actors are merely slowed down.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

from kvtest.api.errors import ApiError
from kvtest.api.wire import Request, Response
from kvtest.cluster.programs import LockStep
from kvtest.explore import fingerprints
from kvtest.explore.effects import AT_DELIVERY, Effects
from kvtest.explore.plans import WHILE_HELD, Plan, Point, Strike
from kvtest.explore.waits import Waits
from kvtest.fakes.apiserver import Commit
from kvtest.fakes.loop.chooser import Chooser
from kvtest.fakes.loop.feed import Feed
from kvtest.fakes.loop.process import Runner
from kvtest.fakes.loop.scheduler import Loop
from kvtest.runtime.intercept import Send

_ENDPOINT_PUBLISHERS = ("endpoints-controller", "endpoint-slice-controller")


class Disturber(Chooser):
    def __init__(
        self, loop: Loop, effects: Effects, plan: Plan | None, waits: Waits, lock_step: LockStep, *, hurries: bool
    ) -> None:
        self.disturbs = plan is not None
        self.hurries = hurries
        self.points: list[Point] = []
        self.strikes: list[Strike] = []
        self._loop = loop
        self._effects = effects
        self._plan = plan
        self._waits = waits
        self._lock_step = lock_step
        self._visits: Counter[Hashable] = Counter()
        self._calls_in_sync: dict[str, Hashable] = {}
        self._changes: dict[str, Hashable] = {}
        """The fingerprint of each write, by resourceVersion."""
        self._latest_change: Hashable = None
        self._cluster_has_changed = False

    def saw(self, commit: Commit) -> None:
        obj = commit.new or commit.old or {}
        if commit.caller.name in _ENDPOINT_PUBLISHERS:  # released tokens count the states of a cluster without them
            self._changes[obj["metadata"]["resourceVersion"]] = fingerprints.of_change(commit.old, commit.new)
        elif obj["kind"] != "Event" and not (obj["kind"] == "Lease" and self._lock_step.is_used):
            self._latest_change = (commit.caller.name, fingerprints.of_change(commit.old, commit.new))
            self._changes[obj["metadata"]["resourceVersion"]] = self._latest_change
            self._cluster_has_changed = True
            self._effects.saw(commit)

    def before_delivery(self, feed: Feed) -> None:
        process, event = self._loop.processes[feed.process], feed.pending[0]
        if process.is_under_test:
            cache = (process.name, feed.kind.name)
            change = (event.type, self._changes.get(event.object["metadata"]["resourceVersion"]))
            if effect := self._visit("deliver {} {}".format(*cache), change, AT_DELIVERY, cache):
                self._effects.on_delivery(effect, feed)

    def before_step(self, runner: Runner) -> None:
        for name in self._calls_in_sync.keys() - self._loop.stepping:
            del self._calls_in_sync[name]
        if self._cluster_has_changed:  # once for each state: whose turn it is makes no difference to these
            self._cluster_has_changed = False
            if effect := self._visit("cluster", self._latest_change, self._effects.at_large()):
                self._effects.on_cluster(effect)
                return
        if effect := self._visit(f"turn {runner.name}", self._latest_change, self._effects.at_turn(runner)):
            self._effects.on_turn(effect, runner)

    def before_letting_go(self) -> bool:
        if effect := self._visit(WHILE_HELD, None, self._effects.while_held()):
            self._effects.on_cluster(effect)
        return bool(effect)

    def ends_wait(self, lasted: bool) -> bool:
        return self._waits.may_end(lasted)

    def call(self, request: Request, send: Send) -> Response:
        runner = self._loop.runners.get(request.caller.name)
        if runner is None or not runner.is_under_test or request.resource == "events":
            return send(request)
        name, process = runner.name, runner.process
        site = f"{request.verb} {name} {request.resource}/{request.subresource}"
        cache = next(((process.name, f.kind.name) for f in process.feeds if f.kind.resource == request.resource), None)
        intent = (self._calls_in_sync.get(name), fingerprints.of_request(request.body))
        answer: Hashable = None
        try:
            effect = self._visit(site, intent, self._effects.at_call(runner, request), cache)
            response = self._effects.on_call(effect, request, send) if effect else send(request)
            answer = fingerprints.of_object(response.body)
        except ApiError as error:
            answer = error.code
            raise
        finally:
            self._calls_in_sync[name] = hash((site, intent, answer))
        return response

    def _visit(
        self, site: str, at_stake: Hashable, effects: tuple[str, ...], cache: tuple[str, str] | None = None
    ) -> str | None:
        """Notes a point, and returns the effect that the plan has for it."""
        if not effects:
            return None
        fingerprint, visits = hash((site, at_stake)), self._visits
        point = Point(
            len(self.points),
            site,
            visits[site],
            fingerprint,
            visits[fingerprint],
            effects,
            cache,
            self._loop.delays.holding,
        )
        visits[site] += 1
        visits[fingerprint] += 1
        self.points.append(point)
        if effect := self._plan(point) if self._plan else None:
            self.strikes.append(Strike(point, effect))
            self._lock_step.has_struck = True
        return effect
