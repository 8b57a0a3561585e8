"""What can go wrong at each sort of point: only what a real cluster can do to a controller.

An effect is named by a word and, after spaces, its arguments. Each puts a line on the timeline for the story.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import islice

from kvtest.api.errors import UsageError, did_you_mean
from kvtest.api.objects import Object, view_of
from kvtest.api.wire import Request, Response
from kvtest.bundles.base import Bundle, Mishap
from kvtest.cluster.backend import Backend
from kvtest.cluster.bundle_parts import mishaps_of
from kvtest.cluster.call_faults import TEST, lost_reply, refusal
from kvtest.cluster.faults import Faults
from kvtest.explore.refusals import refusals_of
from kvtest.fakes.actors.fates import Fate
from kvtest.fakes.apiserver import Commit
from kvtest.fakes.loop.feed import Feed
from kvtest.fakes.loop.process import Runner
from kvtest.runtime.intercept import Send

AT_DELIVERY = ("lag", "gap")
_AT_TURN = ("stall", "resync", "restart")
STALL_ALL = "stall all"
"""No point offers it, so it is in no token. A plan may still ask for it at a turn."""
_AT_READ = ("overtake all",)
_AT_WRITE = ("lose-reply", "crash-after", "crash-before", "overtake one", "overtake all")

SHORT_DELAY = 6.0
"""How long the rest of the cluster may keep a timer's sync waiting for it: well within any controller's deadline."""
LONG_DELAY = 600.0
"""How long an opted-in fault lasts. Even those must stop, so that the run can converge."""
_OPT_IN = ("recreate", "long-delay")
_MOST_TARGETS = 3
_FIRST_CHANGED = "first-changed"
MADE_ANEW = ("replaced", "recreated")
"""The moments at which an object went, and came back under its name by the test's hand."""


class Effects:
    def __init__(self, backend: Backend, bundles: Collection[Bundle], also: Collection[str]) -> None:
        """`bundles` is a live view, as they start during the run. `also` names the faults that the test asks for."""
        self.changed_outcome = False
        self._backend = backend
        self._loop = backend.loop
        self._faults = Faults(backend)
        self._bundles = bundles
        self._also = also
        self._known_mishaps: dict[str, Sequence[Mishap]] = {}
        self._milestones: dict[str, dict[str, int]] = {}
        self._made_by_test: dict[str, Object] = {}
        self._removals: dict[tuple[str, str | None, str], int] = {}

    def saw(self, commit: Commit) -> None:
        obj = commit.new or commit.old or {}
        milestone = "changed" if commit.new and commit.old else "created" if commit.new else "removed"
        milestones = self._milestones.setdefault(obj["kind"], {})
        milestones[milestone] = int(obj["metadata"]["resourceVersion"])
        if milestone == "changed" and milestones.get(_FIRST_CHANGED, 0) < milestones.get("created", 0):
            milestones[_FIRST_CHANGED] = milestones[milestone]
        place = (obj["kind"], obj["metadata"].get("namespace"), obj["metadata"]["name"])
        if milestone == "removed":
            self._removals[place] = milestones[milestone]
        elif milestone == "created" and commit.caller.name == TEST and place in self._removals:
            milestones.update(zip(MADE_ANEW, (self._removals[place], milestones[milestone]), strict=True))
        if "recreate" in self._also and milestone == "created" and commit.caller.name == TEST:
            self._made_by_test[obj["metadata"]["uid"]] = view_of(obj)
        elif milestone == "removed":
            self._made_by_test.pop(obj["metadata"]["uid"], None)

    def check_opt_ins(self) -> None:
        known = [*_OPT_IN, *(mishap.name for bundle in self._bundles for mishap in mishaps_of(bundle))]
        if unknown := next((name for name in self._also if name not in known), None):
            hint = did_you_mean(unknown, known) or f" There are: {', '.join(known)}."
            raise UsageError(f"the explorer has no fault {unknown!r} for this test.{hint}")

    def at_call(self, runner: Runner, request: Request) -> tuple[str, ...]:
        at_any_call = (*refusals_of(request, self._loop.server), *self._overlaps(runner, request))
        if not request.is_write:
            return (*_AT_READ, *at_any_call)
        # Informers list at any resourceVersion. kopf and the official client ask for the latest, which is never stale.
        process = runner.process
        is_known = not process.opens_watches_at_will or self._backend.programs.named(process.name)
        kinds = (feed.kind.name for feed in process.feeds if is_known and process.may_list_stale(feed.kind.name))
        stale = (f"stale-restart {kind} {past}" for kind in kinds for past in self._milestones.get(kind, ()))
        effects = (*_AT_WRITE, *at_any_call, *dict.fromkeys(stale))  # a kind may be watched twice
        return _fair(runner, effects)

    def at_turn(self, runner: Runner) -> tuple[str, ...]:
        effects = _fair(runner, _AT_TURN) if runner.is_under_test else ("stall",)
        return (*effects, "long-delay") if "long-delay" in self._also else effects

    def at_large(self) -> tuple[str, ...]:
        """What may befall the cluster between any two syncs."""
        recreations = (f"recreate {place}" for place in range(min(_MOST_TARGETS, len(self._made_by_test))))
        return (*self.while_held(), *recreations, *self._mishap_targets())

    def while_held(self) -> tuple[str, ...]:
        return ("timer",) if self._timer_in_reach() else ()

    def on_call(self, effect: str, request: Request, send: Send) -> Response:
        actor = request.caller.name
        call = self._backend.call_faults.describe(request)
        self._loop.delays.hasten_retries()
        match effect.split():
            case ["refuse", code]:
                self._faults.note(actor, f"{call} is refused with {code}")
                return refusal(int(code))(request, send)
            case ["time-out"]:
                self._faults.note(actor, f"{call} times out")
                return refusal(504)(request, send)
            case ["lose-reply"]:
                self._faults.note(actor, f"{call} is applied, but its reply is lost")
                return lost_reply(request, send)
            case ["overtake", how_many]:
                self._faults.note(actor, f"{call} is slow to arrive, and others go first")
                while self._loop.step() and how_many == "all":
                    pass
                return send(request)
            case ["overlap"]:
                self._faults.note(actor, f"{call} is slow to arrive, and its other workers go first")
                self._loop.run_beside(actor)
                return send(request)
            case ["late-reply"]:
                self._faults.note(actor, f"{call} is applied, but its event and all that follows beat the reply")
                try:
                    return send(request)
                finally:
                    self._loop.run_beside(actor)
            case ["already-deleted"]:
                self._faults.note(actor, f"{call} comes second, after the same call by somebody else")
                send(request)
                return send(request)
            case ["crash-before"]:
                self._faults.note(actor, f"crashes just before its {call}, and restarts")
                self._loop.restart(actor)
                return send(request)
            case ["stale-restart", kind, milestone]:
                stale = {kind: str(self._milestones[kind][milestone] - 1)}
                self._backend.invariants.expect_stale_lists()
                when = "first changed" if milestone == _FIRST_CHANGED else f"last {milestone}"
                story = f"crashes, and restarts with a list from before a {kind} was {when}"
            case _:
                stale, story = {}, f"crashes just after its {call}, and restarts"
        try:
            return send(request)
        finally:
            self._faults.note(actor, story)
            self._loop.restart(actor, stale=stale)

    def on_delivery(self, effect: str, feed: Feed) -> None:
        if effect == "lag":
            self._faults.note(feed.process, f"its {feed.kind.name} cache falls behind")
            self._loop.delays.lag(feed)
        else:
            self._faults.note(feed.process, f"its {feed.kind.name} watch breaks, and it lists again later")
            self._loop.delays.break_watch(feed)

    def on_turn(self, effect: str, runner: Runner) -> None:
        actor = runner.name
        self._loop.delays.hasten_retries()
        match effect.split():
            case ["stall"]:
                self._faults.stall(actor)
            case ["stall", "all"]:
                for each in self._loop.runners.values():
                    if each.is_under_test:
                        self._faults.stall(each.name)
            case ["long-delay"]:
                self.changed_outcome = True
                self._faults.stall(actor, LONG_DELAY)
            case ["resync"]:
                self._faults.resync(actor)
            case ["restart"]:
                self._faults.restart(actor)

    def on_cluster(self, effect: str) -> None:
        self._loop.delays.hasten_retries()
        match effect.split():
            case ["timer"]:
                self._fire_timer_first()
            case ["recreate", place]:
                self.changed_outcome = True
                self._faults.recreate(list(self._made_by_test.values())[int(place)])
            case _:
                self._cause(*self._mishap_targets()[effect])

    def _overlaps(self, runner: Runner, request: Request) -> tuple[str, ...]:
        """The ways in which the rest of its own process can run during the call."""
        by_workers = ("overlap",) if runner.backlog() and self._loop.has_idle_worker(runner) else ()
        by_handlers = ("late-reply",) if request.verb in ("create", "delete") else ()
        return (*by_workers, *by_handlers) if (by_workers or by_handlers) and runner.can_be_overlapped() else ()

    def _cause(self, mishap: Mishap, target: Object) -> None:
        self.changed_outcome |= mishap.changes_outcome
        self._faults.note("cluster", f"{mishap.name} strikes {target}")
        end = self._loop.clock.now() + LONG_DELAY
        if isinstance(fate := mishap.strike(target), Fate):
            self._loop.delays.end_at(end, fate.release)
        if mishap.undo:
            self._loop.delays.end_at(end, partial(mishap.undo, target))

    def _fire_timer_first(self) -> None:
        runner, due = self._timer_in_reach(), self._loop.next_due()
        if runner and due:
            self._faults.note(runner.name, "its timer fires before the rest have caught up")
            self._loop.fire_timers(due)
            self._loop.give_next_turn(runner)

    def _timer_in_reach(self) -> Runner | None:
        """The controller whose timer is the very next, if the test is waiting anyway and that timer is near."""
        due = self._loop.next_due() if self._loop.waiting else None
        if due is None or due > self._loop.clock.now() + SHORT_DELAY:
            return None
        owners = [runner for runner in self._loop.runners.values() if runner.next_due() == due]
        return owners[0] if owners and all(owner.is_under_test for owner in owners) else None

    def _mishap_targets(self) -> dict[str, tuple[Mishap, Object]]:
        return {
            f"mishap {mishap.name} {place}": (mishap, target)
            for mishap in self._mishaps()
            for place, target in enumerate(islice(filter(mishap.applies, self._stored(mishap)), _MOST_TARGETS))
        }

    def _stored(self, mishap: Mishap) -> Iterator[Object]:
        kind = mishap.kind.KIND
        if kind.name in self._milestones:
            yield from map(mishap.kind, self._loop.server.objects(kind.api_version, kind.resource))

    def _mishaps(self) -> Iterator[Mishap]:
        for bundle in self._bundles:
            if bundle.name not in self._known_mishaps:
                allowed = [m for m in mishaps_of(bundle) if m.name in self._also or not m.changes_outcome]
                self._known_mishaps[bundle.name] = allowed
            yield from self._known_mishaps[bundle.name]


def _fair(runner: Runner, effects: tuple[str, ...]) -> tuple[str, ...]:
    unfair = runner.unfair_effects()
    return tuple(effect for effect in effects if effect not in unfair) if unfair else effects
