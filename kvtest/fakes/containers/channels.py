"""Kubernetes' WebSocket protocols, in which the first byte of each message says which channel it is on."""

from __future__ import annotations

import base64
import binascii
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from kvtest.fakes.apiserver.subresources.sessions import Peer
from kvtest.fakes.containers.commands import STATUS, STDIN, Command
from kvtest.fakes.containers.forwards import Dial, Forward

_CLOSE = 255
"""In version 5, a message on this channel names another, which the sender has closed."""


class _Channels:
    _peer: Peer

    def __init__(self, protocol: str) -> None:
        self._is_base64 = "base64" in protocol

    def write(self, channel: int, data: bytes) -> None:
        if self._is_base64:
            self._peer.send(chr(ord("0") + channel) + base64.b64encode(data).decode())
        else:
            self._peer.send(bytes([channel]) + data)

    def end(self) -> None:
        self._peer.end()

    def receive(self, message: bytes) -> None:
        if message and self._is_base64:
            with suppress(binascii.Error):
                self._take(message[0] - ord("0"), base64.b64decode(message[1:]))
        elif message:
            self._take(message[0], message[1:])

    def _take(self, channel: int, data: bytes) -> None:
        raise NotImplementedError


class CommandOverChannels(_Channels):
    def __init__(self, command: Command) -> None:
        super().__init__(command.target.protocol)
        self._command = command

    def open(self, peer: Peer) -> None:
        self._peer = peer
        # An empty message on the first channel that the client reads tells it that the command is starting.
        self.write(min({*self._command.channels, STATUS} - {STDIN}), b"")
        self._command.start(self)

    def close(self) -> None:
        self._command.close_input()

    def _take(self, channel: int, data: bytes) -> None:
        if channel == STDIN:
            self._command.feed(data)
        elif (channel, data) == (_CLOSE, bytes([STDIN])):
            self._command.close_input()


class PortsOverChannels(_Channels):
    """Each port has an even channel for its data, and the next one for an error. Both start with the port's number."""

    def __init__(self, protocol: str, ports: Sequence[int], dial: Dial) -> None:
        super().__init__(protocol)
        self._ports = {2 * position: port for position, port in enumerate(ports)}
        self._dial = dial
        self._forwards: dict[int, Forward] = {}
        self._unfinished = set(self._ports)

    def open(self, peer: Peer) -> None:
        self._peer = peer
        for channel, port in self._ports.items():
            self.write(channel, port.to_bytes(2, "little"))
            self.write(channel + 1, port.to_bytes(2, "little"))
            try:
                self._forwards[channel] = forward = self._dial(port)
            except ConnectionError as refusal:
                self.write(channel + 1, str(refusal).encode())
                self._finish(channel)
            else:
                forward.start(partial(self.write, channel), partial(self._finish, channel))

    def close(self) -> None:
        for forward in self._forwards.values():
            forward.kill()

    def _take(self, channel: int, data: bytes) -> None:
        if forward := self._forwards.get(channel):
            forward.feed(data)

    def _finish(self, channel: int) -> None:
        self._unfinished.discard(channel)
        if not self._unfinished:
            self.end()
