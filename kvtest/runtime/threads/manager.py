"""Runs actors against a real API server: a thread for each cache, and `Controller.workers` for each controller.

- Actors of one process share their caches, and stop together.
- A cache that a controller opens during a sync is filled once that sync has ended.
- Stopping lets the syncs under way finish, and leaves no thread or connection behind.
"""

from __future__ import annotations

import random
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from kvtest.api.errors import ApiError, Unavailable, UsageError, did_you_mean
from kvtest.api.wire import Request
from kvtest.runtime.client import Client, Transport
from kvtest.runtime.clock import SystemClock
from kvtest.runtime.controller import Actor, Caches, Context
from kvtest.runtime.http import Watch
from kvtest.runtime.intercept import Intercepted, Interceptor
from kvtest.runtime.recorder import ApiRecorder
from kvtest.runtime.threads.events import EventQueue, QueuedRecorder
from kvtest.runtime.threads.reflector import Reflector, Watching
from kvtest.runtime.threads.worker import Observer, Worker, join_all

_IMMINENT_SECONDS = 0.1


@dataclass(eq=False)
class _Process:
    name: str
    caches: Caches = field(default_factory=Caches)
    reflectors: list[Reflector] = field(default_factory=list)
    workers: list[Worker] = field(default_factory=list)


class Manager:
    def __init__(
        self,
        transport: Transport,
        watch: Callable[[Request], Watch],
        *,
        watching: Watching | None = None,
        observer: Observer | None = None,
        interceptor: Interceptor | None = None,
        seed: object = None,
        events: EventQueue | None = None,
    ) -> None:
        """`interceptor` stands in the way of the controllers' own calls; those of caches and recorders pass it by.

        Without `events`, a sync writes every event itself, as on the fake, so that a test finds them all.
        """
        self._transport = transport
        self._watch = watch
        self._watching = watching or Watching()
        self._observer = observer or Observer()
        self._for_controllers = Intercepted(transport, interceptor) if interceptor else transport
        self._seed = seed
        self._events = events
        self._clock = SystemClock()
        self._lock = threading.RLock()
        self._processes: dict[str, _Process] = {}
        self._lives: Counter[str] = Counter()

    @property
    def workers(self) -> dict[str, Worker]:
        with self._lock:
            return {worker.actor.name: worker for process in self._processes.values() for worker in process.workers}

    def worker(self, name: str) -> Worker:
        workers = self.workers
        if name not in workers:
            hint = did_you_mean(name, workers) or f" Running: {', '.join(workers) or 'none'}."
            raise UsageError(f"no actor called {name!r} is running.{hint}")
        return workers[name]

    def start(self, actors: Sequence[Actor]) -> None:
        with self._lock:
            workers = [self._add_worker(actor) for actor in actors]
            for worker in workers:
                self._feed_caches(self._processes[worker.actor.process_name], worker.actor)
                worker.start()

    def stop(self, name: str) -> list[Actor]:
        """Ends a process, given its name or that of one of its actors. Returns the actors, for starting them again."""
        with self._lock:
            process = self._processes.pop(self._process(name).name)
        _stop([process])
        return [worker.actor for worker in process.workers]

    def shut_down(self) -> None:
        with self._lock:
            processes, self._processes = list(self._processes.values()), {}
        _stop(processes)

    def resync(self, name: str) -> None:
        for reflector in list(self._process(name).reflectors):
            reflector.resync()

    def is_idle(self) -> bool:
        """No controller can do anything now, and none is about to retry."""
        soon = self._clock.now() + _IMMINENT_SECONDS
        for worker in self.workers.values():
            retries = [due for key, due in worker.controller.queue.delayed.items() if key in worker.failing]
            if not worker.idle or (worker.may_sync and not worker.syncing and min(retries, default=soon) < soon):
                return False
        return True

    def caches_are_current(self) -> bool:
        """Asks the server. A cache of a kind that cannot be listed is as current as it can be."""
        served: dict[object, dict[str, str]] = {}
        for reflector in self._reflectors():
            query = (reflector.informer.kind.KIND, reflector.informer.labels)
            try:
                if query not in served or not reflector.informer.has_synced:
                    served[query] = reflector.served_versions()
            except Unavailable:
                return False
            except ApiError:
                continue
            if reflector.cached_versions() != served[query]:
                return False
        return True

    def busy(self) -> Iterator[str]:
        """Who still has something to do, and what is in their way."""
        for reflector in self._reflectors():
            if reflector.error:
                yield f"{reflector} cannot be filled: {reflector.error}"
        for name, worker in self.workers.items():
            queue = worker.controller.queue
            if worker.paused:
                yield f"{name} is paused"
            if keys := worker.syncing + list(queue.ready.copy()):
                yield f"{name} has queued {', '.join(keys)}"
            for key, due in queue.delayed.items():
                why = f" after: {error}" if (error := worker.failing.get(key)) else ""
                yield f"{name} will sync {key} again in {due - self._clock.now():.4g}s{why}"

    def _reflectors(self) -> list[Reflector]:
        with self._lock:
            return [reflector for process in self._processes.values() for reflector in process.reflectors]

    def _process(self, name: str) -> _Process:
        with self._lock:
            return self._processes.get(name) or self._processes[self.worker(name).actor.process_name]

    def _add_worker(self, actor: Actor) -> Worker:
        if actor.name in self.workers:
            raise UsageError(f"an actor called {actor.name!r} is running already")
        process = self._processes.setdefault(actor.process_name, _Process(actor.process_name))
        self._lives[actor.name] += 1
        dice = random.Random(None if self._seed is None else f"{self._seed}/{actor.name}/{self._lives[actor.name]}")
        client = Client(self._for_controllers, actor.caller())
        writer = ApiRecorder(Client(self._transport, actor.caller()), actor.component or actor.name, self._clock, dice)
        recorder = QueuedRecorder(writer, self._events, self._clock) if self._events else writer
        controller = actor.build(Context(client, process.caches, recorder, self._clock, dice))
        worker = Worker(actor, controller, self._observer, partial(self._feed_caches, process, actor))
        process.workers.append(worker)
        return worker

    def _feed_caches(self, process: _Process, actor: Actor) -> None:
        with self._lock:
            if self._processes.get(process.name) is not process:
                return
            for informer in process.caches.informers[len(process.reflectors) :]:
                reflector = Reflector(
                    informer,
                    Client(self._transport, actor.caller(process.name)),
                    self._watch,
                    self._watching,
                    on_listed=partial(_wake, process),
                    on_change=self._observer.changed,
                    on_bug=self._observer.bug,
                )
                process.reflectors.append(reflector)
                reflector.thread.start()


def _wake(process: _Process) -> None:
    for worker in list(process.workers):
        worker.wake()


def _stop(processes: list[_Process]) -> None:
    workers = [worker for process in processes for worker in process.workers]
    reflectors = [reflector for process in processes for reflector in process.reflectors]
    for worker in workers:
        worker.stop()
    for reflector in reflectors:
        reflector.stop()
    for worker in workers:
        worker.join()
    join_all([reflector.thread for reflector in reflectors])
