"""HTTP/1.1 on one connection: requests as llhttp parses them, and replies that each take one write."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterable
from email.utils import formatdate
from functools import lru_cache
from http.client import responses
from typing import TypeAlias

import httptools

from kvtest.fakes.transports.sockets.connection import Connection

Headers: TypeAlias = Iterable[tuple[str, str]]

_MOST_HEADER_BYTES = 2**20 + 4096
_WITHOUT_BODY = (101, 204, 304)


class Unreadable(Exception):
    """What the client sent is not HTTP. The argument is the status to refuse it with."""


class Exchange:
    """One request, of which the headers have come, and the ways to answer it."""

    def __init__(self, requests: Requests) -> None:
        self.connection = requests.connection
        self.method = ""
        self.target = ""
        self.header_lines: list[tuple[str, str]] = []
        self.headers: dict[str, str] = {}
        """Names are in lower case in both. Here the values of a repeated one are joined by commas."""
        self.version = "1.1"
        self.keeps_alive = True
        self.received = bytearray()
        self.is_whole = False
        self._requests = requests

    def body(self) -> bytes:
        """Stops once it is clear that the body is too large."""
        if not self.is_whole and self.headers.get("expect", "").lower() == "100-continue":
            self.connection.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        while not self.is_whole and len(self.received) <= self._requests.most_body_bytes:
            self._requests.read_more()
        return bytes(self.received)

    def reply(self, code: int, headers: Headers, body: bytes = b"") -> None:
        if not self.is_whole and "expect" in self.headers:  # there is no telling whether the body will follow
            self.keeps_alive = False
        if code in _WITHOUT_BODY:
            self.connection.write(self._head(code, headers))
        else:
            head = self._head(code, (*headers, ("Content-Length", str(len(body)))))
            self.connection.write(head if self.method == "HEAD" else head + body)

    def start_stream(self, code: int, headers: Headers) -> Callable[[bytes], None]:
        """Returns the function that sends a piece of the body. An empty piece ends it."""
        write = self.connection.write
        if self.version == "1.0":
            self.keeps_alive = False
            write(self._head(code, headers))
            return write
        write(self._head(code, (*headers, ("Transfer-Encoding", "chunked"))))
        return lambda piece: write(b"%x\r\n%b\r\n" % (len(piece), piece))

    def switch_protocols(self, headers: Headers) -> bytes:
        """Returns what the client has already sent in the new one."""
        self.keeps_alive = False
        self.reply(101, headers)
        return self._requests.after_upgrade

    def _head(self, code: int, headers: Headers) -> bytes:
        lines = [f"HTTP/{self.version} {code} {responses.get(code, '')}", f"Date: {_date(int(time.time()))}"]
        lines += [f"{name}: {value}" for name, value in headers]
        if code != 101 and not self.keeps_alive:
            lines.append("Connection: close")
        return "\r\n".join((*lines, "\r\n")).encode()


class Requests:
    """The parser calls the `on_` methods."""

    def __init__(self, connection: Connection, most_body_bytes: int) -> None:
        self.connection = connection
        self.most_body_bytes = most_body_bytes
        self.after_upgrade = b""
        self._parser = httptools.HttpRequestParser(self)
        self._waiting: deque[Exchange] = deque()
        self._latest = Exchange(self)
        self._header_bytes = 0
        self._refusal = 0

    def serve(self, handle: Callable[[Exchange], None]) -> None:
        """Until one side has said that this is the last request."""
        try:
            while True:
                while not self._waiting:
                    self.read_more()
                handle(exchange := self._waiting.popleft())
                if not exchange.keeps_alive:
                    return
        except Unreadable as error:
            [code], exchange = error.args, Exchange(self)
            exchange.keeps_alive = False
            exchange.reply(code, [("Content-Type", "text/plain; charset=utf-8")], f"{code} {responses[code]}".encode())
        finally:  # these all refer back to it, so bodies would pile up until the cycle collector ran
            del self._parser, self._latest, self._waiting

    def read_more(self) -> None:
        if self._refusal:  # only now, since the requests before the fault are owed their replies
            raise Unreadable(self._refusal)
        self.connection.wait()
        data = self.connection.read()
        self._header_bytes += len(data)
        try:
            self._parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            self.after_upgrade, self._latest.keeps_alive = data[upgrade.args[0] :], False
        except httptools.HttpParserError:
            self._refusal = 400
        if self._header_bytes > _MOST_HEADER_BYTES:
            self._refusal = 431

    def on_message_begin(self) -> None:
        self._latest = Exchange(self)

    def on_url(self, piece: bytes) -> None:
        self._latest.target += piece.decode(errors="surrogateescape")

    def on_header(self, name: bytes, value: bytes) -> None:
        if not self._latest.method:  # or else it is a trailer
            self._latest.header_lines.append((name.decode().lower(), value.strip().decode(errors="surrogateescape")))

    def on_headers_complete(self) -> None:
        exchange, parser = self._latest, self._parser
        exchange.method, exchange.headers = parser.get_method().decode(), _joined(exchange.header_lines)
        exchange.version = "1.1" if parser.get_http_version() == "1.1" else "1.0"
        exchange.keeps_alive = exchange.version == "1.1" and parser.should_keep_alive()
        self._waiting.append(exchange)

    def on_body(self, piece: bytes) -> None:
        self._header_bytes = 0
        if len(self._latest.received) <= self.most_body_bytes:
            self._latest.received += piece

    def on_message_complete(self) -> None:
        self._header_bytes = 0
        self._latest.is_whole = True


def _joined(lines: list[tuple[str, str]]) -> dict[str, str]:
    if len(headers := dict(lines)) == len(lines):
        return headers
    values: dict[str, list[str]] = {name: [] for name in headers}
    for name, value in lines:
        values[name].append(value)
    return {name: ", ".join(each) for name, each in values.items()}


@lru_cache(maxsize=1)
def _date(second: int) -> str:
    return formatdate(second, usegmt=True)
