"""A fake cluster's ways in for the official client, which needs no socket, and for programs, which get HTTPS."""

from __future__ import annotations

import secrets
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kvtest.api.errors import UsageError
from kvtest.api.kubeconfigs import NOWHERE, write_private
from kvtest.api.wire import Caller
from kvtest.backends.fake.waiter import LoopWaiter
from kvtest.clients.endpoint import OPEN_SOCKET
from kvtest.cluster.call_faults import API_CLIENT
from kvtest.cluster.failures import Failures
from kvtest.fakes.apiserver import ApiServer
from kvtest.runtime.intercept import Send

if TYPE_CHECKING:
    from kvtest.clients.pool import Pool
    from kvtest.fakes.transports.https import HttpsServer, KnownClient
    from kvtest.fakes.transports.supplied import Supplied


class FakeEndpoint:
    def __init__(self, server: ApiServer, send: Send, waiter: LoopWaiter, failures: Failures, namespace: str) -> None:
        """`send` is `server.handle` behind the faults."""
        self.server = server
        self.namespace = namespace
        self.socketless_address = f"{NOWHERE}-{secrets.token_hex(6)}"
        self.closed = False
        self._send = send
        self._waiter = waiter
        self._failures = failures
        self._starting = threading.RLock()
        self._https: HttpsServer | None = None
        self._default_pool: Pool | None = None
        self._api_client: Any = None
        self._kubeconfigs: dict[tuple[Caller, KnownClient | None], Path] = {}
        self._cleanup = ExitStack()

    def api_client(self) -> Any:
        if self._api_client is None:
            self._api_client = self.api_client_as(API_CLIENT, self._send)
        return self._api_client

    def api_client_as(self, caller: Caller, send: Send) -> Any:
        from kubernetes.client import ApiClient, Configuration

        configuration = Configuration()
        configuration.host = self.socketless_address
        setattr(configuration, OPEN_SOCKET, lambda: self._socket(caller, send))  # a deep copy leaves a lambda alone
        client = ApiClient(configuration)
        client.rest_client.pool_manager = self._pool(caller, send)
        return client

    def is_address(self, url: str) -> bool:
        return url.startswith(f"{self.socketless_address}/") or self._is_https_address(url)

    def pool_for(self, url: str, direct: Any) -> Any:
        # An invariant runs under the store's lock, which a call over HTTPS would wait for.
        if self._is_https_address(url) and not self.server.in_request:
            return None
        self._default_pool = self._default_pool or self._pool(API_CLIENT, self._send)
        return self._default_pool

    def kubeconfig(self) -> Path:
        from kvtest.fakes.transports.https import ADMIN

        return self.kubeconfig_as(ADMIN)

    def kubeconfig_as(self, caller: Caller, client: KnownClient | None = None) -> Path:
        with self._starting:
            https = self.listen()
            if (caller, client) not in self._kubeconfigs:
                folder = self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="kvtest-"))
                self._kubeconfigs[caller, client] = path = Path(folder, "kubeconfig")
                write_private(path, https.kubeconfig(caller, self.namespace, client))
            return self._kubeconfigs[caller, client]

    def flush(self) -> None:
        if self._https and not self.closed:
            self._https.flush()

    def before_read(self, target: str) -> None:
        __tracebackhide__ = True
        self._waiter.before_read(target)

    def steady_now(self) -> float:
        return self._waiter.steady_now()

    def wait_for_watch(self, ready: Callable[[], bool], seconds: float | None, what: str) -> bool:
        __tracebackhide__ = True
        return self._waiter.wait_for_watch(ready, seconds, what)

    def listen(self, port: int = 0, supplied: Supplied | None = None) -> HttpsServer:
        """From here on the cluster runs by itself, in real time."""
        from kvtest.fakes.transports.https import HttpsServer

        with self._starting:
            if self.closed:
                raise UsageError("the cluster has been closed")
            if self._https is None:
                self._https = HttpsServer(self.server, self._send, self._failures.add, port, supplied)
                self._cleanup.callback(self._stop_listening, self._https)
                self._waiter.go_live()
            return self._https

    def close(self) -> None:
        with self._starting:
            self.closed = True
        self._cleanup.close()

    def _pool(self, caller: Caller, send: Send) -> Pool:
        from kvtest.clients.pool import Pool
        from kvtest.fakes.transports.official import forget_discovery, urlopen

        self._cleanup.callback(forget_discovery, self.socketless_address)
        return Pool(partial(urlopen, self, caller, send))

    def _socket(self, caller: Caller, send: Send) -> object:
        from kvtest.clients.memory_socket import MemorySocket

        socket = MemorySocket(self, caller, send)
        self._cleanup.callback(socket.close)
        return socket

    def _is_https_address(self, url: str) -> bool:
        return self._https is not None and url.startswith(f"{self._https.url}/")

    def _stop_listening(self, https: HttpsServer) -> None:
        https.close()
        if "kubernetes.dynamic" in sys.modules:
            from kvtest.fakes.transports.official import forget_discovery

            forget_discovery(https.url)
