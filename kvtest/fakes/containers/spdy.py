"""As much of a SPDY/3 server as client-go needs: it accepts streams and carries their data, with no flow control."""

from __future__ import annotations

import io
import struct
import zlib

from kvtest.fakes.apiserver.subresources.sessions import Peer

_CONTROL, _VERSION = 0x8000_0000, 3
_SYN_STREAM, _SYN_REPLY, _RESET, _PING, _GO_AWAY = 1, 2, 3, 6, 7
_FIN = 1
_MOST_HEADER_BYTES = 2**16

_WORDS = (
    b"options head post put delete trace accept accept-charset accept-encoding accept-language accept-ranges age allow "
    b"authorization cache-control connection content-base content-encoding content-language content-length "
    b"content-location content-md5 content-range content-type date etag expect expires from host if-match "
    b"if-modified-since if-none-match if-range if-unmodified-since last-modified location max-forwards pragma "
    b"proxy-authenticate proxy-authorization range referer retry-after server te trailer transfer-encoding upgrade "
    b"user-agent vary via warning www-authenticate method get status 200_OK version HTTP/1.1 url public set-cookie "
    b"keep-alive origin"
)
_DICTIONARY = b"".join(struct.pack("!I", len(word)) + word.replace(b"_", b" ") for word in _WORDS.split()) + (
    b"100101201202205206300302303304305306307402405406407408409410411412413414415416417502504505"
    b"203 Non-Authoritative Information204 No Content301 Moved Permanently400 Bad Request401 Unauthorized"
    b"403 Forbidden404 Not Found500 Internal Server Error501 Not Implemented503 Service Unavailable"
    b"Jan Feb Mar Apr May Jun Jul Aug Sept Oct Nov Dec 00:00:00 Mon, Tue, Wed, Thu, Fri, Sat, Sun, GMT"
    b"chunked,text/html,image/png,image/jpg,image/gif,application/xml,application/xhtml+xml,text/plain,"
    b"text/javascript,publicprivatemax-age=gzip,deflate,sdchcharset=utf-8charset=iso-8859-1,utf-,*,enq=0."
)
"""The protocol fixes these bytes (SPDY/3, section 2.6.10.1): headers are compressed against them."""


class Spdy:
    """A session. Subclasses hear of streams, which only the client opens."""

    _peer: Peer

    def __init__(self) -> None:
        self._unread = bytearray()
        self._inflate = zlib.decompressobj(zdict=_DICTIONARY)
        self._deflate = zlib.compressobj(zdict=_DICTIONARY)

    def open(self, peer: Peer) -> None:
        self._peer = peer

    def receive(self, message: bytes) -> None:
        """Frames need not begin or end with a message."""
        self._unread += message
        while len(self._unread) >= 8:
            head, flags, size = int.from_bytes(self._unread[:4]), self._unread[4], int.from_bytes(self._unread[5:8])
            if len(self._unread) < 8 + size:
                return
            body = bytes(self._unread[8 : 8 + size])
            del self._unread[: 8 + size]
            if head & _CONTROL:
                self._obey(head & 0xFFFF, body)
                continue
            if body:
                self._on_data(head, body)
            if flags & _FIN:
                self._on_input_closed(head)

    def _send(self, stream: int, data: bytes = b"", *, is_last: bool = False) -> None:
        self._peer.send(_frame(stream, _FIN if is_last else 0, data))

    def _obey(self, kind: int, body: bytes) -> None:
        stream = int.from_bytes(body[:4])
        if kind == _SYN_STREAM:
            try:
                headers = _headers(self._inflate.decompress(body[10:], _MOST_HEADER_BYTES))
            except zlib.error:
                self._peer.end()
                return
            no_headers = self._deflate.compress(bytes(4)) + self._deflate.flush(zlib.Z_SYNC_FLUSH)
            self._send_control(_SYN_REPLY, body[:4] + no_headers)
            self._on_stream(stream, headers)
        elif kind == _RESET:
            self._on_reset(stream)
        elif kind == _PING:
            self._send_control(_PING, body)
        elif kind == _GO_AWAY:
            self._peer.end()

    def _send_control(self, kind: int, body: bytes) -> None:
        self._peer.send(_frame(_CONTROL | _VERSION << 16 | kind, 0, body))

    def _on_stream(self, stream: int, headers: dict[str, str]) -> None:
        raise NotImplementedError

    def _on_data(self, stream: int, data: bytes) -> None:
        raise NotImplementedError

    def _on_input_closed(self, stream: int) -> None:
        raise NotImplementedError

    def _on_reset(self, stream: int) -> None:
        raise NotImplementedError


def _frame(head: int, flags: int, body: bytes) -> bytes:
    return struct.pack("!II", head, flags << 24 | len(body)) + body


def _headers(block: bytes) -> dict[str, str]:
    """After their count come names and values in turn, each after its length."""
    reader, texts = io.BytesIO(block[4:]), []
    while size := reader.read(4):
        texts.append(reader.read(int.from_bytes(size)).decode("latin-1"))
    return dict(zip(texts[::2], texts[1::2], strict=False))
