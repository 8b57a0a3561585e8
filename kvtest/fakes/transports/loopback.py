"""An HTTPS server on loopback: the one under the fake cluster, and under the webhooks that a real server calls.

- Connections are served from one thread of its own. What may block goes to `in_thread`, which never makes it wait for
  a free thread, so a request may itself call this server.
- After `close`, no thread or socket remains.
"""

from __future__ import annotations

import asyncio
import logging
import os
import socket
import ssl
import sys
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import trustme
from aiohttp import web

from kvtest.api.errors import UsageError
from kvtest.runtime.clock import real_seconds

T = TypeVar("T")

HOST = "127.0.0.1"
_MOST_HEADER_BYTES = 2**20
_TURNS_TO_CLOSE = 5
"""A connection that was accepted last takes a few turns of the event loop to appear, and a few more to go."""
_TURNS_TO_FLUSH = 3
_log = logging.getLogger(__name__)
_log.addHandler(logging.NullHandler())  # aiohttp logs a traceback for each malformed request


class LoopbackServer:
    def __init__(
        self,
        name: str,
        handle: Callable[[web.BaseRequest], Awaitable[web.StreamResponse]],
        tls: ssl.SSLContext,
        port: int = 0,
        host: str = HOST,
    ) -> None:
        """`name` is for its threads. `handle` is cancelled if its client goes away."""
        self._handle = handle
        self._tls = tls
        family, shown = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
        try:
            self._listener = socket.create_server((host, port), family=family, backlog=512)
        except OSError as error:
            raise UsageError(f"cannot listen on {shown}:{port}: {os.strerror(error.errno or 0)}") from None
        self.url = f"https://{shown}:{self._listener.getsockname()[1]}"
        self._loop = RealTimeLoop()
        self._closing = asyncio.Event()
        self._workers = ThreadPoolExecutor(sys.maxsize, name)  # it starts a thread only when none is idle
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def in_thread(self, work: Callable[[], T]) -> Future[T]:
        return self._workers.submit(work)

    def flush(self) -> None:
        """Returns once the connections' thread has done what was ready to do, and what that led to."""

        async def take_turns() -> None:
            for _ in range(_TURNS_TO_FLUSH):
                await asyncio.sleep(0)

        asyncio.run_coroutine_threadsafe(take_turns(), self._loop).result()

    def close(self) -> None:
        """Drops the connections first, which frees any work that is waiting for this very server."""
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()
        self._workers.shutdown()

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop, debug=False) as runner:
            runner.run(self._serve())

    async def _serve(self) -> None:
        http = web.Server(
            self._handle,
            handler_cancellation=True,
            access_log=None,
            logger=_log,
            auto_decompress=False,
            max_line_size=_MOST_HEADER_BYTES,
            max_field_size=_MOST_HEADER_BYTES,
        )
        listening = await self._loop.create_server(http, sock=self._listener, ssl=self._tls, backlog=512)
        await self._closing.wait()
        self._loop.remove_reader(self._listener)
        await self._loop.abort_connections()
        listening.close()


class RealTimeLoop(asyncio.SelectorEventLoop):
    """Keeps real time under freezegun, and can drop all its connections."""

    def time(self) -> float:
        return real_seconds()

    async def abort_connections(self) -> None:
        """Clients are not asked to agree: one that has stopped reading, or is half-way through TLS, never would."""
        for _ in range(_TURNS_TO_CLOSE):
            # Only from Python 3.13 does a server offer abort_clients().
            for transport in list(vars(self)["_transports"].values()):
                transport.abort()
            await asyncio.sleep(0)


def tls_context(certificate: trustme.LeafCert) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(context)
    return context
