"""The deterministic loop: it decides the next thing that happens on a fake cluster.

- Left alone, it brings every cache up to date, then gives the next actor in turn one sync, and so on.
- It never moves the clock, except in `advance_to`.
- Every call by an actor passes `_hook`, where other actors may run, nested; never a second sync of the same one.
- What a disturbance holds back (see `Delays`) is let go before the loop reports that it is idle.
- A failure inside a nested sync or an invariant reaches the test, whatever the actor beneath it catches.
"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from kvtest.api.errors import UsageError, did_you_mean
from kvtest.api.wire import Request, Response
from kvtest.fakes.apiserver import ApiServer, Commit
from kvtest.fakes.loop.chooser import Chooser
from kvtest.fakes.loop.clock import VirtualClock
from kvtest.fakes.loop.delays import Delays
from kvtest.fakes.loop.feed import Feed
from kvtest.fakes.loop.hot_loop import HotLoopDetector
from kvtest.fakes.loop.process import Crash, Process, Worker
from kvtest.fakes.transports.in_process import InProcess
from kvtest.runtime.client import Client
from kvtest.runtime.controller import Actor, Context
from kvtest.runtime.intercept import Intercepted, Interceptor, Send
from kvtest.runtime.recorder import ApiRecorder

QUIET_SECONDS = 20 * 60
"""Longer than any controller's longest wait, so a cluster that has not changed for this long never will."""
RESTLESS_SECONDS = 6 * 3600
RESTLESS_SYNCS = 200_000

_MAY_MEND_A_FEED = frozenset({"CustomResourceDefinition", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"})


class Loop:
    def __init__(
        self,
        server: ApiServer,
        clock: VirtualClock,
        *,
        seed: int,
        faults: Interceptor,
        on_error: Callable[[str, str, Exception], None],
    ) -> None:
        self.server = server
        self.clock = clock
        self.chooser = Chooser()
        self.workers: dict[str, Worker] = {}
        self.processes: dict[str, Process] = {}
        self.paused: set[str] = set()
        self.delays = Delays(self.workers)
        self.syncing: list[str] = []
        """The actors that are in the middle of a sync, outermost first."""
        self.waiting = False
        """The test is waiting for something, and so does not mind how much time passes."""
        self.has_run_a_controller = False
        self._last_change = clock.now()
        self._seed = seed
        self._faults = faults
        self._on_error = on_error
        self._direct = InProcess(server)
        self._turns: list[Worker] = []
        self._lives: Counter[str] = Counter()
        self._behind: dict[Feed, None] = {}
        self._reconnect: dict[Feed, None] = {}
        self._failure: BaseException | None = None
        self._hot_loops = HotLoopDetector(lambda: sum(len(w.controller.queue.ready) for w in self._turns))
        server.observers.append(self._saw_commit)

    def start(self, actors: Sequence[Actor], *, stale: Mapping[str, str] | None = None) -> None:
        """`stale` names, by kind, the earlier resourceVersion from which a cache starts."""
        with self.server.lock:
            for actor in actors:
                if actor.name in self.workers:
                    raise UsageError(f"an actor called {actor.name!r} is running already")
                name = actor.process_name
                self._add_worker(actor, self.processes.setdefault(name, Process(name)))
            for actor in actors:
                self._feed_caches(self.workers[actor.name], stale or {})

    def stop(self, name: str) -> list[Actor]:
        """Kills a process, given its name or that of one of its actors. Returns the actors, for starting them again."""
        with self.server.lock:
            process = self.processes.pop(self.process(name).name)
            process.alive = False
            for feed in process.feeds:
                feed.disconnect()
                self.delays.catch_up(feed)
                self._reconnect.pop(feed, None)
            for worker in process.workers:
                del self.workers[worker.actor.name]
                self._turns.remove(worker)
            return [worker.actor for worker in process.workers]

    def restart(self, name: str, *, stale: Mapping[str, str] | None = None) -> None:
        with self.server.lock:
            self.start(self.stop(name), stale=stale)

    def process(self, name: str) -> Process:
        return self.processes.get(name) or self.worker(name).process

    def worker(self, name: str) -> Worker:
        if name not in self.workers:
            hint = did_you_mean(name, self.workers) or f" Running: {', '.join(self.workers) or 'none'}."
            raise UsageError(f"no actor called {name!r} is running.{hint}")
        return self.workers[name]

    def steps(self) -> Iterator[None]:
        """Runs what is runnable, yielding after each sync."""
        self._hot_loops.reset(self.clock.unpaced)
        return self._steps()

    def settle(self) -> None:
        __tracebackhide__ = True
        for _ in self.steps():
            pass

    def advance_to(self, when: float) -> Iterator[None]:
        """Fires timers in order and runs what each sets off, yielding after each sync."""
        __tracebackhide__ = True
        yield from self.steps()
        while (due := self.next_due()) is not None and due <= when:
            self.fire_timers(due)
            yield from self._steps()
        self.clock.move_to(when)
        yield

    def run_to_rest(self, quiet: float = QUIET_SECONDS) -> bool:
        """Runs until nothing but Events has changed for `quiet` seconds. False if that does not come to pass."""
        __tracebackhide__ = True
        self._last_change = self.clock.now()
        give_up = self.clock.now() + RESTLESS_SECONDS
        syncs = 0
        self.settle()
        while (due := self.next_due()) is not None and due <= self._last_change + quiet:
            if due > give_up or syncs > RESTLESS_SYNCS:
                return False
            self.fire_timers(due)
            syncs += sum(1 for _ in self._steps())
        return True

    def give_next_turn(self, worker: Worker) -> None:
        self._turns.remove(worker)
        self._turns.insert(0, worker)

    def next_due(self) -> float | None:
        with self.server.lock:
            timers = [worker.controller.queue.next_due() for worker in self._turns] + [self.delays.next_due()]
        return min((due for due in timers if due is not None), default=None)

    def fire_timers(self, when: float) -> None:
        with self.server.lock:
            self.clock.move_to(when)
            self.delays.release_due(self.clock.now())
            for worker in self._turns:
                worker.controller.queue.release_due()

    def step(self) -> bool:
        """Brings caches up to date and runs one sync. False if no actor can run."""
        __tracebackhide__ = True
        with self.server.lock:
            self._deliver()
            if worker := self._whose_turn():
                self.chooser.before_sync(worker)
                if chosen := self._whose_turn():
                    self._sync(chosen)
            if self._failure and not self.syncing:
                failure, self._failure = self._failure, None
                raise failure
            return worker is not None and not self._failure

    def fail(self, failure: BaseException) -> None:
        """Has the first failure raised once the current step has ended."""
        self._failure = self._failure or failure

    def busy(self) -> Iterator[str]:
        """Who still has something to do, and what is in their way."""
        for process in self.processes.values():
            yield from (f"{feed} cannot be filled: {feed.error}" for feed in process.feeds if feed.error)
            yield from (f"{feed} is {len(feed.pending)} events behind" for feed in process.feeds if feed.pending)
        for name, worker in self.workers.items():
            queue = worker.controller.queue
            if queue.ready:
                yield f"{name} {'is paused, and ' if name in self.paused else ''}has queued {', '.join(queue.ready)}"
            for key, due in queue.delayed.items():
                why = f" after: {worker.failing[key]}" if key in worker.failing else ""
                yield f"{name} will sync {key} again in {due - self.clock.now():.4g}s{why}"

    def _steps(self) -> Iterator[None]:
        __tracebackhide__ = True
        while self.step() or self._let_go():
            yield

    def _let_go(self) -> bool:
        with self.server.lock:
            return (self.delays.holding and self.chooser.before_letting_go()) or self.delays.let_one_go()

    def _whose_turn(self) -> Worker | None:
        for worker in self._turns:
            if worker.controller.queue.ready and self._may_run(worker):
                return worker
        return None

    def _may_run(self, worker: Worker) -> bool:
        name = worker.actor.name
        held = name in self.paused or name in self.syncing or self.delays.holds_actor(name)
        return not held and worker.has_synced

    def _deliver(self) -> None:
        while self._reconnect:
            self._reconnect.popitem()[0].connect()
        for feed in list(self._behind):
            while feed.pending and not self.delays.holds_feed(feed):
                self.chooser.before_delivery(feed)
                if not self.delays.holds_feed(feed):
                    feed.deliver_one()
            if not feed.pending:
                del self._behind[feed]

    def _sync(self, worker: Worker) -> None:
        name, key = worker.actor.name, worker.controller.queue.pop()
        self._turns.remove(worker)
        self._turns.append(worker)
        self.syncing.append(name)
        try:
            error = worker.controller.process(key)
        except Crash:
            return
        except Exception as bug:
            bug.add_note(f"Raised by {name} while syncing {key}.")
            self.fail(bug)
            return
        finally:
            self.syncing.pop()
        if worker.process.alive:
            self._feed_caches(worker, {})  # those that it opened during the sync
        if error:
            worker.failing[key] = error
            self._on_error(name, key, error)
        else:
            worker.failing.pop(key, None)
        self.delays.saw_sync(name, key)
        self._hot_loops.saw_sync(name, key, self.clock.unpaced)

    def _hook(self, process: Process, request: Request, send: Send) -> Response:
        def send_if_alive(request: Request) -> Response:
            if not process.alive:
                raise Crash
            return send(request)

        def choose(request: Request) -> Response:
            return self.chooser.call(request, send_if_alive)

        try:
            return self._faults(request, choose) if process.alive else send_if_alive(request)
        finally:
            if not process.alive:
                raise Crash

    def _add_worker(self, actor: Actor, process: Process) -> None:
        self._lives[actor.name] += 1
        self.has_run_a_controller |= actor.role == "controller"
        dice = random.Random(f"{self._seed}/{actor.name}/{self._lives[actor.name]}")
        client = Client(Intercepted(self._direct, partial(self._hook, process)), actor.caller())
        recorder = ApiRecorder(Client(self._direct, actor.caller()), actor.component or actor.name, self.clock, dice)
        worker = Worker(actor, process, actor.build(Context(client, process.caches, recorder, self.clock, dice)))
        process.workers.append(worker)
        self.workers[actor.name] = worker
        self._turns.append(worker)

    def _feed_caches(self, worker: Worker, stale: Mapping[str, str]) -> None:
        process = worker.process
        for informer in process.caches.informers[len(process.feeds) :]:
            feed = Feed(self.server, worker.actor.caller(process.name), informer, self._behind.setdefault)
            process.feeds.append(feed)
            feed.connect(as_of=stale.get(feed.kind.name, ""))
            if feed.kind.name in stale:
                self.delays.lag(feed)

    def _saw_commit(self, commit: Commit) -> None:
        if not self.syncing:  # work that keeps coming from outside is no hot loop
            self._hot_loops.reset(self.clock.unpaced)
        self._hot_loops.saw_write(commit)
        changed = commit.new or commit.old or {}
        if changed["kind"] != "Event":
            self._last_change = commit.time
        if changed["kind"] in _MAY_MEND_A_FEED:
            resource = changed["metadata"]["name"].partition(".")[0]
            for process in self.processes.values():
                self._reconnect.update((f, None) for f in process.feeds if f.error or f.kind.resource == resource)
