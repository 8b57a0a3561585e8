"""Runs kopf handlers that have been imported already, on a thread, so that they can be patched and debugged."""

from __future__ import annotations

import asyncio
import logging
import threading
from collections import deque
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from kvtest.api.wire import Caller
from kvtest.clients.identity import IDENTITY, Identity, calling_as
from kvtest.clients.libraries.kopf import connection_info
from kvtest.operators.host import Host
from kvtest.operators.program import Program, ProgramEnded

_MOST_LINES = 5000
_PATIENCE_SECONDS = 30


class KopfOperator(Program):
    def __init__(self, host: Host, caller: Caller, registry: Any, *, namespaces: Sequence[str] = ()) -> None:
        self.name = caller.name
        self._host = host
        self._stopping = False
        self._stop = threading.Event()
        options = {"registry": registry, "clusterwide": not namespaces, "namespaces": namespaces}
        connection = connection_info(host.endpoint.kubeconfig_as(caller), host.namespace)
        self._identity = Identity(host.endpoint, host.endpoint.api_client_as(caller, host.send))
        self._log = _Log(self._identity)
        logging.getLogger("kopf").addHandler(self._log)
        self._thread = threading.Thread(
            target=self._run, args=(connection, options), name=f"kvtest-{self.name}", daemon=True
        )
        self._thread.start()

    @property
    def output(self) -> str:
        return "".join(self._log.lines.copy())

    def stop(self) -> None:
        self._stopping = True
        self._stop.set()
        self._thread.join(_PATIENCE_SECONDS)
        logging.getLogger("kopf").removeHandler(self._log)
        if self._thread.is_alive():
            raise TimeoutError(f"{self.name} did not stop within {_PATIENCE_SECONDS} seconds: a handler is blocked")

    def _run(self, connection: Any, options: dict[str, Any]) -> None:
        failure = ProgramEnded(f"{self.name} stopped before the test ended.")
        try:
            with calling_as(self._identity):  # kopf passes the context on to its handlers' threads
                asyncio.run(self._operate(connection, options))
        except BaseException as cause:
            failure.__cause__ = cause
        if not self._stopping:
            self._host.fail(failure)

    async def _operate(self, connection: Any, options: dict[str, Any]) -> None:
        import kopf

        # With credentials at hand, kopf runs no login handler, the operator's own included.
        vault = import_module(kopf.ConnectionInfo.__module__).Vault({"kvtest": connection})
        settings = kopf.OperatorSettings()
        executor = settings.execution.executor
        try:
            await kopf.operator(standalone=True, stop_flag=self._stop, vault=vault, settings=settings, **options)
        finally:
            self._stop.set()  # a thread of kopf's waits for it, even after a failure
            executor.shutdown()


class _Log(logging.Handler):
    """Keeps what kopf logs on behalf of one operator."""

    def __init__(self, identity: Identity) -> None:
        super().__init__()
        self.lines: deque[str] = deque(maxlen=_MOST_LINES)
        self._identity = identity
        self.setFormatter(logging.Formatter("%(levelname)s %(message)s"))

    def emit(self, record: logging.LogRecord) -> None:
        if IDENTITY.get() is self._identity:
            self.lines.append(self.format(record) + "\n")
