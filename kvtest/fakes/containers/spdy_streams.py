"""Kubernetes' protocols on SPDY, in which a `streamtype` header says what each stream is for."""

from __future__ import annotations

from functools import partial

from kvtest.fakes.containers.commands import STATUS, STDERR, STDIN, STDOUT, Command
from kvtest.fakes.containers.forwards import Dial, Forward
from kvtest.fakes.containers.spdy import Spdy

_RESIZE = 4
_CHANNELS = {"stdin": STDIN, "stdout": STDOUT, "stderr": STDERR, "error": STATUS, "resize": _RESIZE}


class CommandOverSpdy(Spdy):
    """The command starts once the client has opened every stream that it asked for."""

    def __init__(self, command: Command) -> None:
        super().__init__()
        self._command = command
        self._awaited = {*command.channels, STATUS, *([_RESIZE] if command.call.tty else [])}
        self._streams: dict[int, int] = {}

    def write(self, channel: int, data: bytes) -> None:
        self._send(self._streams[channel], data)

    def end(self) -> None:
        """It is left to the client to hang up, so that nothing which it has yet to read is lost."""
        for stream in self._streams.values():
            self._send(stream, is_last=True)

    def close(self) -> None:
        self._command.close_input()

    def _on_stream(self, stream: int, headers: dict[str, str]) -> None:
        channel = _CHANNELS.get(headers.get("streamtype", ""), -1)
        if channel in self._awaited:
            self._awaited.remove(channel)
            self._streams[channel] = stream
            if not self._awaited:
                self._command.start(self)

    def _on_data(self, stream: int, data: bytes) -> None:
        if stream == self._streams.get(STDIN):
            self._command.feed(data)

    def _on_input_closed(self, stream: int) -> None:
        if stream == self._streams.get(STDIN):
            self._command.close_input()

    def _on_reset(self, stream: int) -> None:
        self._on_input_closed(stream)


class PortsOverSpdy(Spdy):
    """For each connection the client opens a stream for an error, and then one for the data, with one request ID."""

    def __init__(self, dial: Dial) -> None:
        super().__init__()
        self._dial = dial
        self._error_streams: dict[str, int] = {}
        self._forwards: dict[int, Forward] = {}

    def close(self) -> None:
        for forward in list(self._forwards.values()):
            forward.kill()

    def _on_stream(self, stream: int, headers: dict[str, str]) -> None:
        request, port = headers.get("requestid", ""), headers.get("port", "")
        if headers.get("streamtype") == "error":
            self._error_streams[request] = stream
        elif (errors := self._error_streams.pop(request, None)) is None or not port.isdecimal() or len(port) > 5:
            self._peer.end()
        else:
            try:
                self._forwards[stream] = forward = self._dial(int(port))
            except ConnectionError as refusal:
                self._finish(stream, errors, str(refusal))
            else:
                forward.start(partial(self._send, stream), partial(self._finish, stream, errors))

    def _on_data(self, stream: int, data: bytes) -> None:
        if forward := self._forwards.get(stream):
            forward.feed(data)

    def _on_input_closed(self, stream: int) -> None:
        if forward := self._forwards.get(stream):
            forward.close_input()

    def _on_reset(self, stream: int) -> None:
        if forward := self._forwards.get(stream):
            forward.kill()

    def _finish(self, stream: int, errors: int, error: str = "") -> None:
        self._forwards.pop(stream, None)
        self._send(errors, error.encode(), is_last=True)
        self._send(stream, is_last=True)
