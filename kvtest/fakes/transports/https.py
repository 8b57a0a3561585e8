"""HTTPS on loopback, for kubectl and every other client.

- It serves from one thread of its own. After `close`, no thread, socket or watch remains.
- A request needs a token that was made here, or one that the server issued to a ServiceAccount.
- Events wait in their `Stream`, which cuts off a watcher that stops reading.
"""

from __future__ import annotations

import asyncio
import logging
import os
import secrets
import socket
import ssl
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache

from aiohttp import web

from kvtest.api.errors import InternalError, Unauthorized, UsageError
from kvtest.api.kubeconfigs import kubeconfig_text
from kvtest.api.wire import Caller
from kvtest.fakes.apiserver import ApiServer
from kvtest.fakes.apiserver.http.handler import MOST_BYTES, Reply, Stream, refuse, respond
from kvtest.fakes.loop.clock import real_seconds
from kvtest.fakes.transports.certificates import loopback_certificate
from kvtest.runtime.intercept import Send

ADMIN = Caller("", "admin", ("system:masters", "system:authenticated"))
"""Having no name, it goes by each request's user agent, as field managers do on a real server."""

_BOOKMARK_SECONDS = 60
_MOST_HEADER_BYTES = 2**20
_TURNS_TO_CLOSE = 5
"""A connection that was accepted last takes a few turns of the event loop to appear, and a few more to go."""
_log = logging.getLogger(__name__)
_log.addHandler(logging.NullHandler())  # aiohttp logs a traceback for each malformed request


class HttpsServer:
    def __init__(self, server: ApiServer, send: Send, on_bug: Callable[[BaseException], None], port: int = 0) -> None:
        self._server = server
        self._send = send
        self._on_bug = on_bug
        self._callers: dict[str, Caller] = {}
        self._authority, self._tls = _certificates()
        try:
            self._listener = socket.create_server(("127.0.0.1", port), backlog=512)
        except OSError as error:
            raise UsageError(f"cannot listen on 127.0.0.1:{port}: {os.strerror(error.errno or 0)}") from None
        self.url = f"https://127.0.0.1:{self._listener.getsockname()[1]}"
        self._loop = _RealTimeLoop()
        self._closing = asyncio.Event()
        self.thread = threading.Thread(target=self._run, name="kvtest-https", daemon=True)
        self.thread.start()

    def kubeconfig(self, caller: Caller, namespace: str) -> str:
        """The text of one, with a new token."""
        token = f"kvtest-{secrets.token_hex(24)}"
        self._callers[token] = caller
        return kubeconfig_text(self.url, token, namespace, self._authority)

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)
        self.thread.join()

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

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        caller = self._authenticate(request)
        if caller is None:
            return _response(refuse(Unauthorized("Unauthorized")))
        body = await _body(request) if request.body_exists else b""
        headers = {name: ", ".join(request.headers.getall(name)) for name in request.headers}
        try:
            reply = respond(self._server, caller, request.method, request.raw_path, headers, body, self._send)
        except Exception as bug:
            self._on_bug(bug)
            reply = refuse(InternalError(f"kvtest: {type(bug).__name__}: {bug}"))
        if not isinstance(reply, Stream):
            return _response(reply)
        response = web.StreamResponse(headers=reply.headers)
        with closing(reply), suppress(ConnectionError):
            await response.prepare(request)
            await self._relay(reply, response)
        return response

    def _authenticate(self, request: web.BaseRequest) -> Caller | None:
        scheme, _, token = request.headers.get("Authorization", "").strip().partition(" ")
        if scheme.lower() != "bearer" or not token.isascii():
            return None
        named = self._callers.get(token)
        if named and named.name:
            return named
        agent = request.headers.get("User-Agent", "").partition("/")[0]
        caller = named or self._server.authenticate(token)
        name = "".join(filter(str.isprintable, agent))[:128] or "unknown"
        return caller and replace(caller, name=name, user=caller.username)

    async def _relay(self, stream: Stream, response: web.StreamResponse) -> None:
        ready = asyncio.Event()

        def wake() -> None:
            if not ready.is_set():
                self._loop.call_soon_threadsafe(ready.set)

        def bookmark() -> None:
            stream.bookmark()
            timers[0] = self._loop.call_later(_BOOKMARK_SECONDS, bookmark)

        stream.on_ready = wake
        timers = [self._loop.call_later(_BOOKMARK_SECONDS, bookmark)]
        if stream.timeout:
            timers.append(self._loop.call_later(stream.timeout, stream.expire))
        try:
            while True:
                ready.clear()
                if chunk := stream.read():
                    await response.write(chunk)
                elif stream.ended:
                    return
                else:
                    await ready.wait()
        finally:
            for timer in timers:
                timer.cancel()


class _RealTimeLoop(asyncio.SelectorEventLoop):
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


async def _body(request: web.BaseRequest) -> bytes:
    """Stops once it is clear that the body is too large."""
    if request.headers.get("Expect", "").lower() == "100-continue" and request.transport:
        request.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
    body = bytearray()
    while len(body) <= MOST_BYTES and (chunk := await request.content.readany()):
        body += chunk
    return bytes(body)


def _response(reply: Reply) -> web.Response:
    return web.Response(status=reply.code, headers=reply.headers, body=reply.body)


@cache
def _certificates() -> tuple[bytes, ssl.SSLContext]:
    """One authority for the process: its key signs one certificate, and is then dropped."""
    authority, certificate = loopback_certificate()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(context)
    return authority.cert_pem.bytes(), context
