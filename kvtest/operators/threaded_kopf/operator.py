"""Runs kopf handlers that have been imported already, on a thread, so that they can be patched and debugged.

A thread cannot be killed. So a life that crashes is cut off from the cluster, and then winds down with none of its
`on.cleanup` handlers. The variables of the operator's modules outlive it.
"""

from __future__ import annotations

import asyncio
import copy
import threading
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from importlib import import_module
from typing import Any

from kvtest.api.wire import Caller, Request, Response
from kvtest.clients.identity import IDENTITY, Identity, calling_as
from kvtest.clients.libraries.kopf import connection_info, skip_clean_up
from kvtest.operators.host import Host
from kvtest.operators.log import Log
from kvtest.operators.program import ProgramEnded
from kvtest.operators.real_time import Access, Activity, RealTimeProgram
from kvtest.operators.threaded_kopf.event_loop import KopfLoop
from kvtest.operators.threaded_kopf.log import KopfLog

_PATIENCE_SECONDS = 30
_SECONDS_TO_FREE_PORTS = 2


class KopfOperator(RealTimeProgram):
    is_awaited_at_start = True

    def __init__(self, host: Host, caller: Caller, registry: Any, *, namespaces: Sequence[str] = ()) -> None:
        super().__init__(caller)
        self._host = host
        self._registry = registry
        self._scope = {"clusterwide": not namespaces, "namespaces": namespaces}
        self._lives: list[_Life] = []
        self._changing_life = threading.Lock()
        self._log = Log(self.name, lambda name, text: host.timeline.note(name, "error", text))
        self._listener = KopfLog(self._log, self._is_logging)

    @property
    def output(self) -> str:
        return self._log.text

    def errors(self) -> list[str]:
        return self._log.errors()

    def begin(self, access: Access) -> None:
        with self._changing_life:
            if not self.is_stopping:
                self._lives.append(life := _Life(self._host, self.caller, access, self._registry))
                life.start(self._scope, self._lives[-2:-1], self._saw_end)

    def kill(self) -> None:
        for life in self._lives[-1:]:
            life.crash()

    def set_paused(self, paused: bool) -> None:
        for life in self._lives[-1:]:
            (life.loop.may_run.clear if paused else life.loop.may_run.set)()

    def activity(self) -> Activity:
        life = self._lives[-1]
        if not life.thread.is_alive():
            return Activity()
        return life.loop.activity() if life.ready.is_set() else Activity(is_busy=True)

    def stop(self) -> None:
        with self._changing_life:
            self.is_stopping = True
        with closing(self._listener), self.around_stop():
            for life in reversed(self._lives):
                life.wind_down()
                life.thread.join(_PATIENCE_SECONDS)
                if life.thread.is_alive():
                    blocked = f"{self.name} did not stop within {_PATIENCE_SECONDS} seconds: a handler is blocked"
                    raise TimeoutError(blocked)

    def _is_logging(self) -> bool:
        return any(IDENTITY.get() is life.identity and not life.has_crashed for life in self._lives[-1:])

    def _saw_end(self, cause: BaseException | None) -> None:
        if not self.is_stopping:
            failure = ProgramEnded(f"{self.name} stopped before the test ended.")
            failure.__cause__ = cause
            self._host.fail(failure)


class _Life:
    thread: threading.Thread

    def __init__(self, host: Host, caller: Caller, access: Access, registry: Any) -> None:
        self.has_crashed = False
        self.ready = threading.Event()
        self.identity = Identity(host.endpoint, host.endpoint.api_client_as(caller, self._send))
        self._name = caller.name
        self._access = access
        self._connection = connection_info(access.kubeconfig, host.namespace)
        self._registry = copy.copy(registry)
        self._settings = import_module("kopf").OperatorSettings()
        self._stop = threading.Event()
        self.loop = KopfLoop()

    def start(
        self, scope: dict[str, Any], earlier: Sequence[_Life], on_end: Callable[[BaseException | None], None]
    ) -> None:
        def run() -> None:
            for life in earlier:
                life.thread.join(_SECONDS_TO_FREE_PORTS)
            cause = None
            try:
                # kopf passes the context on to its handlers' threads.
                with calling_as(self.identity), asyncio.Runner(loop_factory=lambda: self.loop) as runner:
                    runner.run(self._operate(scope))
            except BaseException as failure:
                cause = failure
            if not self.has_crashed:
                on_end(cause)

        self.thread = threading.Thread(target=run, name=f"kvtest-{self._name}", daemon=True)
        self.thread.start()

    def crash(self) -> None:
        self.has_crashed = True
        skip_clean_up(self._registry, self._settings)
        with suppress(RuntimeError):  # it has ended already
            self.loop.call_soon_threadsafe(self.loop.cut_off)
        self.wind_down()

    def wind_down(self) -> None:
        self._stop.set()
        self.loop.may_run.set()

    def _send(self, request: Request) -> Response:
        self.loop.may_run.wait()
        if self.has_crashed:
            raise ConnectionRefusedError("the operator has crashed")
        return self._access.send(request)

    async def _operate(self, scope: dict[str, Any]) -> None:
        import kopf

        # With credentials at hand, kopf runs no login handler, the operator's own included.
        vault = import_module(kopf.ConnectionInfo.__module__).Vault({"kvtest": self._connection})
        executor = self._settings.execution.executor
        flags: dict[str, Any] = {"stop_flag": self._stop, "ready_flag": self.ready}
        try:
            await kopf.operator(
                standalone=True, registry=self._registry, vault=vault, settings=self._settings, **flags, **scope
            )
        finally:
            self._stop.set()  # a thread of kopf's waits for it, even after a failure
            executor.shutdown()
