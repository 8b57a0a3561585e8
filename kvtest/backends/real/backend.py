"""One test on a real API server, with its actors on threads.

The first failure on any thread is raised in the test by its next wait, or else when it ends.
"""

from __future__ import annotations

import tempfile
import threading
import time
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from kvtest.api.errors import Unavailable
from kvtest.api.objects import Object
from kvtest.api.wire import Caller, Request, Response
from kvtest.backends.real.progress import Progress
from kvtest.backends.real.recording import Recording
from kvtest.backends.real.relay import Relay
from kvtest.backends.real.tokens import write_kubeconfig_for
from kvtest.cluster.backend import Backend
from kvtest.cluster.faults import API_CLIENT
from kvtest.cluster.waiting import timed_out
from kvtest.fakes.transports.official import intercept_calls
from kvtest.runtime.clock import SystemClock
from kvtest.runtime.controller import Actor
from kvtest.runtime.http import HttpTransport, accept_skipped_verification, load_configuration
from kvtest.runtime.intercept import Intercepted, Send
from kvtest.runtime.manager import Manager
from kvtest.runtime.reflector import Watching
from kvtest.runtime.worker import Observer
from kvtest.timeline.recording import Note, Timeline, Write

_RUN_ON_SECONDS = 1.0


class RealBackend(Backend, Observer):
    def __init__(
        self,
        http: HttpTransport,
        *,
        k8s: str,
        namespace: str,
        seed: int,
        includes: Callable[[Object], bool] = lambda _: True,
    ) -> None:
        transport = Intercepted(Intercepted(http, self._send), Recording(self._saw_write))
        super().__init__(transport, SystemClock(), Timeline(time.time()), k8s=k8s, namespace=namespace, seed=seed)
        self._host = http.host
        self._progress = Progress()
        self._failure: BaseException | None = None
        self._has_failed = False
        self._test_thread = threading.current_thread()
        self._api_client: Any = None
        self._cleanup = ExitStack()
        self._manager = Manager(
            transport,
            http.watch,
            watching=Watching(resync=60, longest_pause=0.25, includes=includes),
            observer=self,
            interceptor=self._call_by_actor,
            seed=f"{seed}/{namespace}",
        )

    def run(self, actors: Sequence[Actor]) -> None:
        self._manager.start(actors)

    def stop(self, name: str) -> Sequence[Actor]:
        return self._manager.stop(name)

    def set_paused(self, actor: str, paused: bool) -> None:
        worker = self._manager.worker(actor)
        if paused:
            worker.pause()
        else:
            worker.resume()

    def resync(self, actor: str) -> None:
        self._manager.resync(actor)

    def settle(self) -> None:
        __tracebackhide__ = True
        if not self._watch_for(self._is_settled, self.patience):
            raise timed_out("the cluster to settle", self.patience, False, "it was still changing", self.busy())

    def wait_until(self, holds: Callable[[], bool], timeout: float) -> bool:
        """As on the fake, once it holds, the actors finish what they are doing, for as long as it goes on holding."""
        __tracebackhide__ = True
        if not self._watch_for(holds, timeout):
            return False
        seen = self.timeline.total

        def is_over() -> bool:
            nonlocal seen
            return (seen != (seen := self.timeline.total) and not holds()) or self._is_settled()

        self._watch_for(is_over, _RUN_ON_SECONDS)
        return True

    def busy(self) -> Iterable[str]:
        return self._manager.busy()

    def api_client(self) -> Any:
        if self._api_client is None:
            from kubernetes.client import ApiClient

            self._api_client = self._cleanup.enter_context(ApiClient(load_configuration(self.kubeconfig())))
            accept_skipped_verification(self._api_client.rest_client.pool_manager)
            self._api_client.user_agent = API_CLIENT.name
            intercept_calls(self._api_client.rest_client.pool_manager, API_CLIENT, self.faults.intercept)
            self._cleanup.callback(self._api_client.rest_client.pool_manager.clear)
        return self._api_client

    def api_client_as(self, caller: Caller, send: Send) -> Any:
        from kubernetes.client import ApiClient

        client = self._cleanup.enter_context(ApiClient(load_configuration(self.kubeconfig())))
        direct = client.rest_client.pool_manager
        accept_skipped_verification(direct)
        self._cleanup.callback(direct.clear)
        client.rest_client.pool_manager = Relay(self._host, direct, caller, send)
        return client

    def is_address(self, url: str) -> bool:
        return url.startswith(f"{self._host}/")

    def kubeconfig_as(self, caller: Caller) -> Path:
        if not caller.user:
            return self.kubeconfig()
        own = self.kubeconfig()  # its folder goes even if this process is killed
        path = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(dir=own.parent)), "kubeconfig")
        write_kubeconfig_for(caller.user, self.admin, own, path)
        return path

    def fail(self, failure: BaseException) -> None:
        self.bug(failure)

    def verify(self) -> None:
        __tracebackhide__ = True
        self._raise_failure()
        super().verify()

    def close(self) -> None:
        __tracebackhide__ = True
        with self._cleanup:
            self._manager.shut_down()
        self._raise_failure()

    def changed(self) -> None:
        self._progress.changed()

    def will_retry(self, actor: str, key: str, error: Exception) -> None:
        self.timeline.add(Note(self.clock.now(), actor, "error", f"will retry {key}: {error}"))

    def bug(self, bug: BaseException) -> None:
        if not self._has_failed:
            self._has_failed, self._failure = True, bug
        self._progress.changed()

    @abstractmethod
    def _send(self, request: Request, send: Send) -> Response:
        """Every call by one of kvtest's callers passes here last."""

    def _call_by_actor(self, request: Request, send: Send) -> Response:
        if request.is_write:
            self._progress.let_waiters_look()
        return self.faults.intercept(request, send)

    def _saw_write(self, write: Write) -> None:
        self.timeline.add(write)
        self._progress.changed(by_write=True)
        try:
            self.invariants.check_write(write)
        except Exception as failure:
            if threading.current_thread() is self._test_thread:
                raise
            self.bug(failure)

    def _watch_for(self, holds: Callable[[], bool], seconds: float) -> bool:
        __tracebackhide__ = True
        with closing(self._progress.moments(seconds)) as moments:
            for _ in moments:
                self._raise_failure()
                with suppress(Unavailable):  # the server may be restarting
                    if holds():
                        self._raise_failure()
                        return True
        return False

    def _is_settled(self) -> bool:
        changes = self._progress.changes
        if not self._manager.is_idle() or not self._manager.caches_are_current():
            return False
        return self._manager.is_idle() and changes == self._progress.changes

    def _raise_failure(self) -> None:
        __tracebackhide__ = True
        if self._failure and threading.current_thread() is self._test_thread:
            failure, self._failure = self._failure, None
            raise failure
