"""An HTTPS connection after its upgrade, to a WebSocket or to SPDY.

A session may block, so it is called on a worker, for one message at a time. It is closed however the connection ends.
"""

from __future__ import annotations

import asyncio
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from functools import partial

from aiohttp import WSMsgType, web

from kvtest.fakes.apiserver.http.upgrades import SPDY, Upgrade
from kvtest.fakes.apiserver.subresources.sessions import Session
from kvtest.fakes.transports.loopback import LoopbackServer

_MOST_MESSAGE_BYTES = 32 * 2**20
_MOST_WAITING = 64


async def serve(request: web.BaseRequest, upgrade: Upgrade, loopback: LoopbackServer) -> web.StreamResponse:
    protocol = upgrade.target.protocol
    if not upgrade.target.is_websocket:
        headers = {"Connection": "Upgrade", "Upgrade": SPDY, "X-Stream-Protocol-Version": protocol}
        response = web.StreamResponse(status=101, headers=headers)
        writer, raw = await response.prepare(request), _RawBytes(request)
        assert writer
        await _converse(upgrade.session, raw.chunks(), _Outbox(raw.write, raw.close), loopback)
        return response
    socket = web.WebSocketResponse(protocols=[protocol], compress=False, max_msg_size=_MOST_MESSAGE_BYTES)
    await socket.prepare(request)

    async def messages() -> AsyncIterator[bytes]:
        async for message in socket:
            if message.type in (WSMsgType.BINARY, WSMsgType.TEXT):
                yield message.data.encode() if message.type is WSMsgType.TEXT else message.data

    async def write(message: bytes | str) -> None:
        await (socket.send_str(message) if isinstance(message, str) else socket.send_bytes(message))

    async def close() -> None:
        """Only says so. Hanging up while the client still sends would reset the connection, and lose output."""
        await socket.send_frame((1000).to_bytes(2), WSMsgType.CLOSE)

    await _converse(upgrade.session, messages(), _Outbox(write, close), loopback)
    return socket


async def _converse(
    session: Session, messages: AsyncIterator[bytes], outbox: _Outbox, loopback: LoopbackServer
) -> None:
    """aiohttp cancels a handler whose client has gone, but what that client has sent must still arrive."""
    work = loopback.in_thread(partial(session.open, outbox))

    async def listen() -> None:
        nonlocal work
        try:
            await asyncio.wrap_future(work)
            async for message in messages:
                await asyncio.wrap_future(work := loopback.in_thread(partial(session.receive, message)))
        finally:
            outbox.abandon()
            work.add_done_callback(lambda _: closing.start())

    closing = threading.Thread(target=session.close, name="kvtest-session", daemon=True)
    listening = asyncio.create_task(listen())
    with suppress(asyncio.CancelledError):
        await asyncio.shield(listening)
    await listening


class _Outbox:
    """A session's `Peer`. A thread that sends faster than the client reads is made to wait."""

    def __init__(self, write: Callable[[bytes | str], Awaitable[None]], close: Callable[[], Awaitable[None]]) -> None:
        self._loop = asyncio.get_running_loop()
        self._loop_thread = threading.current_thread()
        self._waiting: asyncio.Queue[bytes | str | None] = asyncio.Queue()
        self._room = threading.Semaphore(_MOST_WAITING)
        self._is_open = True
        self._delivery = self._loop.create_task(self._deliver(write, close))

    def send(self, message: bytes | str | None) -> None:
        if self._is_open:
            self._room.acquire(blocking=threading.current_thread() is not self._loop_thread)
            with suppress(RuntimeError):  # the server has been closed
                self._loop.call_soon_threadsafe(self._waiting.put_nowait, message)

    def end(self) -> None:
        self.send(None)

    def abandon(self) -> None:
        self._is_open = False
        self._room.release(_MOST_WAITING)
        self._delivery.cancel()

    async def _deliver(
        self, write: Callable[[bytes | str], Awaitable[None]], close: Callable[[], Awaitable[None]]
    ) -> None:
        try:
            with suppress(ConnectionError):
                while (message := await self._waiting.get()) is not None:
                    await write(message)
                    self._room.release()
                await close()
        finally:
            self.abandon()


class _RawBytes:
    """Takes the place of aiohttp's parser, as its own WebSocket reader does."""

    def __init__(self, request: web.BaseRequest) -> None:
        self._request = request
        self._reader = asyncio.StreamReader()
        assert request.transport
        self._transport = request.transport
        self._reader.set_transport(self._transport)
        request.protocol.set_parser(self)  # type: ignore[arg-type]
        request.protocol.keep_alive(False)

    def feed_data(self, data: bytes) -> tuple[bool, bytes]:
        self._reader.feed_data(data)
        return False, b""

    def feed_eof(self) -> None:
        self._reader.feed_eof()

    async def chunks(self) -> AsyncIterator[bytes]:
        while chunk := await self._reader.read(2**16):
            yield chunk

    async def write(self, data: bytes | str) -> None:
        assert isinstance(data, bytes)
        await self._request.writer.write(data)

    async def close(self) -> None:
        self._transport.close()
