"""One test on a real API server, with its actors on threads.

The first failure on any thread is raised in the test by its next wait, or else when it ends.
"""

from __future__ import annotations

import threading
from abc import abstractmethod
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from kvtest.api.objects import Object
from kvtest.api.wire import Request, Response
from kvtest.backends.real.endpoint import RealEndpoint
from kvtest.backends.real.programs import RealPrograms
from kvtest.backends.real.progress import Progress
from kvtest.backends.real.recording import Recording
from kvtest.backends.real.waiter import ThreadWaiter
from kvtest.cluster.backend import Backend
from kvtest.cluster.failures import Failures
from kvtest.runtime.clock import SystemClock
from kvtest.runtime.http import HttpTransport
from kvtest.runtime.intercept import Intercepted, Send
from kvtest.runtime.threads.manager import Manager
from kvtest.runtime.threads.reflector import Watching
from kvtest.runtime.threads.worker import Observer
from kvtest.timeline.entries import Write
from kvtest.timeline.recording import Timeline


class RealBackend(Backend):
    """A subclass adds its `supervisor` and `installer`."""

    def __init__(
        self,
        http: HttpTransport,
        *,
        k8s: str,
        namespace: str,
        seed: int,
        patience: float,
        includes: Callable[[Object], bool] = lambda _: True,
    ) -> None:
        transport = Intercepted(Intercepted(http, self._send), Recording(self._saw_write))
        transport = Intercepted(transport, lambda request, send: self.replies.intercept(request, send))
        clock = SystemClock()
        super().__init__(
            transport, clock, Timeline(clock.now(), now=clock.now), k8s=k8s, namespace=namespace, seed=seed
        )
        self._progress = Progress()
        self._test_thread = threading.current_thread()
        self._cleanup = ExitStack()
        self._manager = Manager(
            transport,
            http.watch,
            watching=Watching(resync=60, longest_pause=0.25, includes=includes),
            observer=_Observer(self._progress, self.timeline, self.failures),
            interceptor=self._call_by_actor,
            seed=f"{seed}/{namespace}",
        )
        self.failures.listeners.append(lambda _: self._progress.changed())
        self.waiter = ThreadWaiter(self._manager, self._progress, self.timeline, self.failures, patience)
        endpoint = RealEndpoint(
            http.host, namespace, self._kubeconfig, self.admin, self.call_faults.intercept, self.replies.intercept
        )
        self.endpoint = self._endpoint = endpoint
        self.programs = RealPrograms(self)

    def close(self) -> None:
        __tracebackhide__ = True
        with self._cleanup, closing(self._endpoint):
            self._manager.shut_down()
        self.failures.raise_first()

    @abstractmethod
    def _kubeconfig(self) -> Path:
        """An administrator's, in a folder that goes even if this process is killed."""

    @abstractmethod
    def _send(self, request: Request, send: Send) -> Response:
        """Every call by one of kvtest's callers passes here last."""

    def _call_by_actor(self, request: Request, send: Send) -> Response:
        if request.is_write:
            self._progress.let_waiters_look()
        return self.call_faults.intercept(request, send)

    def _saw_write(self, write: Write) -> None:
        self.timeline.add(write)
        self._progress.changed(by_write=True)
        try:
            self.invariants.check_write(write)
        except Exception as failure:
            if threading.current_thread() is self._test_thread:
                raise
            self.failures.add(failure)


class _Observer(Observer):
    def __init__(self, progress: Progress, timeline: Timeline, failures: Failures) -> None:
        self._progress = progress
        self._timeline = timeline
        self._failures = failures

    def changed(self) -> None:
        self._progress.changed()

    def will_retry(self, actor: str, key: str, error: Exception) -> None:
        self._timeline.note(actor, "error", f"will retry {key}: {error}")

    def bug(self, bug: BaseException) -> None:
        self._failures.add(bug)
