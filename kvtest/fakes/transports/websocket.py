"""A WebSocket with no socket: the client's bytes become a session's messages, and the other way round."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from wsproto import ConnectionType, events
from wsproto.connection import Connection
from wsproto.frame_protocol import CloseReason
from wsproto.utilities import LocalProtocolError, generate_accept_token

from kvtest.fakes.apiserver.http.upgrades import Upgrade

_MOST_MESSAGE_BYTES = 32 * 2**20


class WebSocket:
    def __init__(self, upgrade: Upgrade, put: Callable[[bytes], None], hang_up: Callable[[], None]) -> None:
        """`hang_up` is called once the client has said goodbye, or has broken the protocol."""
        self.upgrade = upgrade
        self._put = put
        self._hang_up = hang_up
        self.has_hung_up = False
        self._frames = Connection(ConnectionType.SERVER)
        self._message = bytearray()

    def handshake(self, key: bytes) -> list[tuple[str, str]]:
        accept, protocol = generate_accept_token(key).decode(), self.upgrade.target.protocol
        headers = [("Upgrade", "websocket"), ("Connection", "Upgrade"), ("Sec-WebSocket-Accept", accept)]
        return [*headers, ("Sec-WebSocket-Protocol", protocol)] if protocol else headers

    def receive(self, data: bytes) -> None:
        if self.has_hung_up:
            return
        self._frames.receive_data(data)
        for event in self._frames.events():
            if isinstance(event, events.Message):
                self._message += event.data.encode() if isinstance(event.data, str) else event.data
                if len(self._message) > _MOST_MESSAGE_BYTES:
                    self._finish(CloseReason.MESSAGE_TOO_BIG)
                    return
                if event.message_finished:
                    message, self._message = bytes(self._message), bytearray()
                    self.upgrade.session.receive(message)
            elif isinstance(event, events.Ping):
                self._send(event.response())
            elif isinstance(event, events.CloseConnection):
                self._finish(CloseReason.NORMAL_CLOSURE)

    def send(self, message: bytes | str) -> None:
        self._send(events.TextMessage(message) if isinstance(message, str) else events.BytesMessage(message))

    def end(self) -> None:
        self._send(events.CloseConnection(CloseReason.NORMAL_CLOSURE))

    def _finish(self, reason: CloseReason) -> None:
        self._send(events.CloseConnection(reason))
        self.has_hung_up = True
        self._hang_up()

    def _send(self, event: events.Event) -> None:
        with suppress(LocalProtocolError):  # it has been closed
            self._put(self._frames.send(event))
