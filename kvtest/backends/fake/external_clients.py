"""Clients of a fake cluster that know nothing of `settle`: the official client, its threads, and other programs.

Time stays virtual for as long as the test's own thread is the only one that can act. Once a kubeconfig is out, or a
watch blocks while other threads are about, the loop runs by itself in real time, for good.
"""

from __future__ import annotations

import secrets
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kvtest.api.errors import UsageError
from kvtest.api.kubeconfigs import NOWHERE, write_private
from kvtest.api.wire import Caller
from kvtest.cluster.faults import API_CLIENT
from kvtest.cluster.waiting import timed_out
from kvtest.fakes.loop.pacing import Pacer, Stopwatch
from kvtest.fakes.loop.scheduler import Loop
from kvtest.fakes.transports.in_process import InProcess
from kvtest.runtime.intercept import Intercepted, Interceptor, Send

if TYPE_CHECKING:
    from kvtest.fakes.transports.https import HttpsServer
    from kvtest.fakes.transports.official import Pool

VIRTUAL_PATIENCE = 3600.0
REAL_PATIENCE = 60.0

_FRUITLESS_READS = 3
_THREAD_START_SECONDS = 3.0
_THREAD_POLL_SECONDS = 0.02


class Outsiders:
    def __init__(self, loop: Loop, faults: Interceptor, namespace: str) -> None:
        self.server = loop.server
        self.address = f"{NOWHERE}-{secrets.token_hex(6)}"
        self.closed = False
        self.pacer: Pacer | None = None
        self.https: HttpsServer | None = None
        self.on_failure: Callable[[BaseException], None] = self._keep_failure
        """Gets what goes wrong on kvtest's own threads."""
        self._loop = loop
        self._send = Intercepted(InProcess(loop.server), faults).send
        self._namespace = namespace
        self._test_thread = threading.current_thread()
        self._bystanders = threading.enumerate()
        self._starting = threading.RLock()
        self._gone_live = threading.Event()
        self._failure: BaseException | None = None
        self._has_failed = False
        self._has_threaded_client = False
        self._pool: Pool | None = None
        self._kubeconfigs: dict[Caller, Path] = {}
        self._reads: dict[str, int] = {}
        self._reads_since = (0, 0.0)
        self._cleanup = ExitStack()

    def pool(self, caller: Caller = API_CLIENT, send: Send | None = None) -> Pool:
        from kvtest.fakes.transports.official import Pool, forget_discovery

        if self._pool is None:
            self._pool = Pool(self, API_CLIENT, self._send)
            self._cleanup.callback(forget_discovery, self.address)
        return self._pool if (caller, send) == (API_CLIENT, None) else Pool(self, caller, send or self._send)

    def api_client(self, caller: Caller = API_CLIENT, send: Send | None = None) -> Any:
        from kvtest.fakes.transports.official import api_client

        return api_client(self.pool(caller, send))

    def listen(self, port: int = 0) -> HttpsServer:
        from kvtest.fakes.transports.https import HttpsServer

        with self._starting:
            self._check_open()
            if self.https is None:
                self.https = HttpsServer(self.server, self._send, lambda bug: self.on_failure(bug), port)
                self._cleanup.callback(self._stop_listening, self.https)
                self.go_live()
            return self.https

    def kubeconfig(self, caller: Caller | None = None) -> Path:
        from kvtest.fakes.transports.https import ADMIN

        caller = caller or ADMIN
        with self._starting:
            https = self.listen()
            if caller not in self._kubeconfigs:
                folder = self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="kvtest-"))
                self._kubeconfigs[caller] = Path(folder, "kubeconfig")
                write_private(self._kubeconfigs[caller], https.kubeconfig(caller, self._namespace))
            return self._kubeconfigs[caller]

    def go_live(self, elapsed: Callable[[], float] | None = None) -> Pacer:
        with self._starting:
            self._check_open()
            if self.pacer is None:
                self._loop.clock.keep_pace(elapsed or Stopwatch().read)
                self.pacer = Pacer(self._loop, lambda failure: self.on_failure(failure))
                self._cleanup.callback(self.pacer.stop)
                self._gone_live.set()
            return self.pacer

    def moments(self, seconds: float) -> Iterator[None]:
        """Lets that much time pass, virtual or real, yielding whenever something may have changed."""
        __tracebackhide__ = True
        if self.pacer is None:
            yield from self._virtual_moments(seconds)
            seconds = min(seconds, REAL_PATIENCE)
        for _ in self.pacer.moments(seconds) if self.pacer else ():
            self.raise_failure()
            yield

    def before_read(self, target: str) -> None:
        """Runs the loop, so that code which has never heard of `settle` sees things happen."""
        __tracebackhide__ = True
        if self.is_called_back():
            return
        if threading.current_thread() is self._test_thread:
            self._loop.settle()
            if self.pacer is None:
                self._let_time_pass_if_polling(target)
            return
        self._has_threaded_client = True
        try:
            self._loop.settle()
        except Exception as failure:
            self.on_failure(failure)

    def wait_for_watch(self, ready: Callable[[], bool], seconds: float | None) -> bool:
        __tracebackhide__ = True
        if self.is_called_back():
            if seconds is None:
                raise UsageError("a sync or a webhook cannot block on a watch: nothing else runs until it returns")
            return False
        if threading.current_thread() is not self._test_thread:
            with self._starting:
                pacer = None if self.closed else self.go_live()
            return pacer is None or pacer.wait(ready, seconds)
        if self.pacer is None and self._has_company():
            self.go_live()
        patience = REAL_PATIENCE if self.pacer else VIRTUAL_PATIENCE
        if any(ready() for _ in self.moments(patience if seconds is None else seconds)):
            return True
        if seconds is None:
            what = "an event on a watch that has no timeout_seconds"
            raise timed_out(what, patience, self.pacer is None, "no event", self._loop.busy())
        return False

    def is_called_back(self) -> bool:
        """Whether this thread is inside a sync or a webhook, and so holds the server's lock."""
        return bool(self.server.lock._is_owned())  # type: ignore[attr-defined]

    def raise_failure(self) -> None:
        __tracebackhide__ = True
        if self._failure:
            failure, self._failure = self._failure, None
            raise failure

    def close(self) -> None:
        with self._starting:
            self.closed = True
        self._cleanup.close()

    def _virtual_moments(self, seconds: float) -> Iterator[None]:
        __tracebackhide__ = True
        for _ in self._loop.advance_to(self._loop.clock.now() + seconds):
            yield
            if self.pacer:
                return
        # A virtual hour is over before a thread that the test has started gets to make its call.
        stopwatch = Stopwatch()
        while self.pacer is None and "kubernetes" in sys.modules and self._has_company():
            if stopwatch.read() >= min(seconds, REAL_PATIENCE if self._has_threaded_client else _THREAD_START_SECONDS):
                return
            self._gone_live.wait(_THREAD_POLL_SECONDS)
            yield from self._loop.steps()
            yield

    def _let_time_pass_if_polling(self, target: str) -> None:
        """For a test that keeps reading an unchanged cluster, the clock moves on in ever longer steps."""
        __tracebackhide__ = True
        if self._reads_since != (self.server.revision, self._loop.clock.now()):
            self._reads.clear()
        self._reads[target] = repeats = self._reads.get(target, 0) + 1
        if repeats > _FRUITLESS_READS and self._loop.next_due() is not None:
            revision, seconds = self.server.revision, 2.0 ** min(repeats - _FRUITLESS_READS - 1, 6)
            for _ in self._loop.advance_to(self._loop.clock.now() + seconds):
                if self.server.revision != revision:
                    break
            self._loop.settle()
        self._reads_since = (self.server.revision, self._loop.clock.now())

    def _check_open(self) -> None:
        if self.closed:
            raise UsageError("the cluster has been closed")

    def _has_company(self) -> bool:
        return any(thread not in self._bystanders for thread in threading.enumerate())

    def _keep_failure(self, failure: BaseException) -> None:
        if not self._has_failed:
            self._has_failed, self._failure = True, failure

    def _stop_listening(self, https: HttpsServer) -> None:
        https.close()
        if "kubernetes.dynamic" in sys.modules:
            from kvtest.fakes.transports.official import forget_discovery

            forget_discovery(https.url)
