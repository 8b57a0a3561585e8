"""HTTPS on loopback, for kubectl and every other client.

- A request that is slow holds up no other, and may itself call the server. One that is sure to be quick is
  answered on the connections' own thread, since handing it to another would add a quarter to its cost.
- After `close`, no thread, socket or watch remains.
- A request needs a token that was made here, or one that the server issued to a ServiceAccount.
  `Supplied` certificates and tokens add to those.
- Events wait in their `Stream`, which cuts off a watcher that stops reading.
"""

from __future__ import annotations

import asyncio
import re
import secrets
import ssl
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from dataclasses import replace
from functools import cache, partial
from typing import Protocol

from aiohttp import web

from kvtest.api.errors import InternalError, Unauthorized
from kvtest.api.kubeconfigs import kubeconfig_text
from kvtest.api.wire import Caller, Request, Response
from kvtest.fakes.apiserver import ApiServer, WouldBlock
from kvtest.fakes.apiserver.http.handler import MOST_BYTES, Reply, Stream, Upgrade, refuse, respond
from kvtest.fakes.apiserver.http.streams import Source
from kvtest.fakes.transports import upgraded
from kvtest.fakes.transports.certificates import loopback_certificate
from kvtest.fakes.transports.loopback import HOST, LoopbackServer, tls_context
from kvtest.fakes.transports.supplied import Supplied
from kvtest.runtime.intercept import Send

ADMIN = Caller("", "admin", ("system:masters", "system:authenticated"))
"""Having no name, it goes by each request's user agent, as field managers do on a real server."""

_BOOKMARK_SECONDS = 60
_MOST_QUICK_BYTES = 2**16
_SLOW_TARGET = re.compile(r"^/openapi|[/?&]watch\b|/(exec|attach|portforward)\b")
"""Opening a watch may call a conversion webhook, and connecting to a pod an admission webhook."""
_HANG_UP = Reply(503, (), b"")


class KnownClient(Protocol):
    """A process of the loop, with a token of its own. Its calls may block, and they raise once it has died."""

    alive: bool

    def serving(self) -> AbstractContextManager[None]:
        """Entered from a request's arrival until its reply, or the start of its watch, is about to be sent."""

    def send(self, request: Request) -> Response: ...

    def watch(self, request: Request) -> Source: ...


class HttpsServer:
    def __init__(
        self,
        server: ApiServer,
        send: Send,
        is_intercepted: Callable[[], bool],
        on_bug: Callable[[BaseException], None],
        port: int = 0,
        supplied: Supplied | None = None,
    ) -> None:
        """While `is_intercepted()` is false, `send` must do no more than `server.handle`."""
        self._is_intercepted = is_intercepted
        self._server = server
        self._send = send
        self._on_bug = on_bug
        self._callers = server.static_tokens
        self._clients: dict[str, KnownClient] = {}
        self._supplied = supplied
        self._authority, tls = (b"", supplied.tls) if supplied else _certificates()
        self._loopback = LoopbackServer("kvtest-https", self._handle, tls, port, supplied.host if supplied else HOST)
        self.url = self._loopback.url
        self.flush = self._loopback.flush
        self._loopback.start()

    def kubeconfig(self, caller: Caller, namespace: str, client: KnownClient | None = None) -> str:
        """The text of one, with a new token."""
        token = f"kvtest-{secrets.token_hex(24)}"
        self._callers[token] = caller
        if client:
            self._clients[token] = client
        return kubeconfig_text(self.url, token, namespace, self._authority)

    def close(self) -> None:
        self._loopback.close()

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        caller = self._authenticate(request)
        if caller is None:
            return _response(refuse(Unauthorized("Unauthorized")))
        client = self._clients.get(request.headers.get("Authorization", "").strip().partition(" ")[2])
        with client.serving() if client else nullcontext():
            reply = await self._answer(request, caller, client)
        if reply is _HANG_UP and request.transport:
            request.transport.abort()
        if isinstance(reply, Upgrade):
            return await upgraded.serve(request, reply, self._loopback)
        if not isinstance(reply, Stream):
            return _response(reply)
        response = web.StreamResponse(headers=reply.headers)
        with closing(reply), suppress(ConnectionError):
            await response.prepare(request)
            await self._relay(reply, response)
        return response

    async def _answer(
        self, request: web.BaseRequest, caller: Caller, client: KnownClient | None
    ) -> Reply | Stream | Upgrade:
        body = await _body(request) if request.body_exists else b""
        headers = {name: ", ".join(request.headers.getall(name)) for name in request.headers}
        answer = partial(self._respond, caller, request.method, request.raw_path, headers, body)
        if client:
            return await self._in_thread(partial(answer, client.send, client))
        if len(body) <= _MOST_QUICK_BYTES and not _SLOW_TARGET.search(request.raw_path):
            with suppress(WouldBlock):
                return answer(self._send_if_quick)
        return await self._in_thread(partial(answer, self._send))

    def _send_if_quick(self, request: Request) -> Response:
        if request.verb in ("list", "deletecollection") or self._is_intercepted():
            raise WouldBlock
        return self._server.handle(request, blocking=False)

    async def _in_thread(self, answer: Callable[[], Reply | Stream | Upgrade]) -> Reply | Stream | Upgrade:
        work = self._loopback.in_thread(answer)
        try:
            return await asyncio.wrap_future(work)
        except asyncio.CancelledError:
            work.add_done_callback(_close_unwanted)
            raise

    def _respond(
        self,
        caller: Caller,
        method: str,
        target: str,
        headers: dict[str, str],
        body: bytes,
        send: Send,
        client: KnownClient | None = None,
    ) -> Reply | Stream | Upgrade:
        try:
            return respond(self._server, caller, method, target, headers, body, send, client.watch if client else None)
        except WouldBlock:
            raise
        except BaseException as bug:
            if client and not client.alive:
                return _HANG_UP
            self._on_bug(bug)
            return refuse(InternalError(f"kvtest: {type(bug).__name__}: {bug}"))

    def _authenticate(self, request: web.BaseRequest) -> Caller | None:
        scheme, _, token = request.headers.get("Authorization", "").strip().partition(" ")
        named = self._supplied.identify(request) if self._supplied else None
        if not named and (scheme.lower() != "bearer" or not token.isascii()):
            return None
        named = named or self._callers.get(token)
        if named and named.name:
            return named
        agent = request.headers.get("User-Agent", "").partition("/")[0]
        caller = named or self._server.authenticate(token)
        name = "".join(filter(str.isprintable, agent))[:128] or "unknown"
        return caller and replace(caller, name=name, user=caller.username)

    async def _relay(self, stream: Stream, response: web.StreamResponse) -> None:
        loop, ready = asyncio.get_running_loop(), asyncio.Event()

        def wake() -> None:
            if not ready.is_set():
                loop.call_soon_threadsafe(ready.set)

        def bookmark() -> None:
            stream.bookmark()
            timers[0] = loop.call_later(_BOOKMARK_SECONDS, bookmark)

        stream.on_ready = wake
        timers = [loop.call_later(_BOOKMARK_SECONDS, bookmark)]
        if stream.timeout:
            timers.append(loop.call_later(stream.timeout, stream.expire))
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


def _close_unwanted(work: Future[Reply | Stream | Upgrade]) -> None:
    """The client went away while its watch was being opened."""
    if not work.cancelled() and isinstance(reply := work.result(), Stream):
        reply.close()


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
    return authority.cert_pem.bytes(), tls_context(certificate)
