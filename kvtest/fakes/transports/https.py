"""HTTPS on loopback, for kubectl and every other client.

- A request that is slow holds up no other, and may itself call the server.
- After `close`, no thread, socket or watch remains.
- A request needs a token that was made here, or one that the server issued to a ServiceAccount.
  `Supplied` certificates and tokens add to those.
- Events wait in their `Stream`, which cuts off a watcher that stops reading.
"""

from __future__ import annotations

import math
import secrets
import ssl
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import replace
from functools import cache, lru_cache
from typing import Protocol

from kvtest.api.errors import InternalError, Unauthorized
from kvtest.api.kubeconfigs import kubeconfig_text
from kvtest.api.wire import Caller, Request, Response
from kvtest.fakes.apiserver import ApiServer
from kvtest.fakes.apiserver.http.handler import MOST_BYTES, Reply, Stream, Upgrade, refuse, respond
from kvtest.fakes.apiserver.http.streams import Source
from kvtest.fakes.transports import upgraded
from kvtest.fakes.transports.certificates import loopback_certificate
from kvtest.fakes.transports.sockets.exchanges import Exchange
from kvtest.fakes.transports.sockets.listener import HOST, Listener, tls_context
from kvtest.fakes.transports.supplied import Supplied
from kvtest.runtime.clock import real_seconds
from kvtest.runtime.intercept import Send

ADMIN = Caller("", "admin", ("system:masters", "system:authenticated"))
"""Having no name, it goes by each request's user agent, as field managers do on a real server."""

_BOOKMARK_SECONDS = 60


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
        on_bug: Callable[[BaseException], None],
        port: int = 0,
        supplied: Supplied | None = None,
    ) -> None:
        self._server = server
        self._send = send
        self._on_bug = on_bug
        self._callers = server.static_tokens
        self._clients: dict[str, KnownClient] = {}
        self._supplied = supplied
        self._authority, tls = (b"", supplied.tls) if supplied else _certificates()
        host = supplied.host if supplied else HOST
        self._listener = Listener("kvtest-https", self._handle, tls, port, host, MOST_BYTES)
        self.url = self._listener.url
        self.flush = self._listener.flush
        self._listener.start()

    def kubeconfig(self, caller: Caller, namespace: str, client: KnownClient | None = None) -> str:
        """The text of one, with a new token."""
        token = f"kvtest-{secrets.token_hex(24)}"
        self._callers[token] = caller
        if client:
            self._clients[token] = client
        return kubeconfig_text(self.url, token, namespace, self._authority)

    def close(self) -> None:
        self._listener.close()

    def _handle(self, exchange: Exchange) -> None:
        scheme, _, token = exchange.headers.get("authorization", "").partition(" ")
        caller = self._authenticate(exchange, scheme, token)
        if caller is None:
            exchange.reply(*refuse(Unauthorized("Unauthorized")))
            return
        client = self._clients.get(token)
        with client.serving() if client else nullcontext():
            reply = self._respond(exchange, caller, client)
        if isinstance(reply, Reply):
            exchange.reply(*reply)
        elif isinstance(reply, Upgrade):
            upgraded.serve(exchange, reply)
        else:
            _serve_stream(reply, exchange)

    def _respond(self, exchange: Exchange, caller: Caller, client: KnownClient | None) -> Reply | Stream | Upgrade:
        body = exchange.body()
        send, watch = (client.send, client.watch) if client else (self._send, None)
        exchange.connection.is_elsewhere = True
        try:
            return respond(self._server, caller, exchange.method, exchange.target, exchange.headers, body, send, watch)
        except BaseException as bug:
            if client and not client.alive:
                raise ConnectionAbortedError from None
            self._on_bug(bug)
            return refuse(InternalError(f"kvtest: {type(bug).__name__}: {bug}"))
        finally:
            exchange.connection.is_elsewhere = False

    def _authenticate(self, exchange: Exchange, scheme: str, token: str) -> Caller | None:
        named = self._supplied.identify(exchange) if self._supplied else None
        if not named and (scheme.lower() != "bearer" or not token.isascii()):
            return None
        named = named or self._callers.get(token)
        if named and named.name:
            return named
        caller = named or self._server.authenticate(token)
        return caller and _named_after(exchange.headers.get("user-agent", "").partition("/")[0], caller)


@lru_cache(maxsize=32)
def _named_after(agent: str, caller: Caller) -> Caller:
    name = "".join(filter(str.isprintable, agent))[:128] or "unknown"
    return replace(caller, name=name, user=caller.username)


def _serve_stream(stream: Stream, exchange: Exchange) -> None:
    with closing(stream), ExitStack() as stack:
        try:
            stack.enter_context(exchange.connection.wakeable())
        except OSError as error:
            exchange.reply(*refuse(InternalError(f"kvtest cannot open this watch: {error}. Raise `ulimit -n`.")))
        else:
            _relay(stream, exchange)


def _relay(stream: Stream, exchange: Exchange) -> None:
    connection = exchange.connection
    stream.on_ready = connection.wake
    send = exchange.start_stream(stream.code, stream.headers)
    next_bookmark, expiry = real_seconds() + _BOOKMARK_SECONDS, real_seconds() + (stream.timeout or math.inf)
    while True:
        if (now := real_seconds()) >= expiry:
            stream.expire()
            expiry = math.inf
        elif now >= next_bookmark:
            stream.bookmark()
            next_bookmark = now + _BOOKMARK_SECONDS
        elif chunk := stream.read():
            send(chunk)
        elif stream.ended:
            send(b"")
            return
        elif connection.wait(seconds=min(expiry, next_bookmark) - now) and connection.read():
            exchange.keeps_alive = False  # we read to notice a hang-up, and have now lost a pipelined request


@cache
def _certificates() -> tuple[bytes, ssl.SSLContext]:
    """One authority for the process: its key signs one certificate, and is then dropped."""
    authority, certificate = loopback_certificate()
    return authority.cert_pem.bytes(), tls_context(certificate)
