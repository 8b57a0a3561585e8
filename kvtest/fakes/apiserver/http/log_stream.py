"""A followed log as a stream of bytes. Lines wait in the log itself, so a slow client costs nothing."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.api.wire import Request
from kvtest.fakes.apiserver.http.streams import Stream
from kvtest.fakes.apiserver.requests import options
from kvtest.fakes.apiserver.server import ApiServer
from kvtest.fakes.apiserver.subresources.logs import Follower, as_text


class LogStream(Stream):
    headers = (("Content-Type", "text/plain"), ("Cache-Control", "no-cache, private"))

    def __init__(self, server: ApiServer, request: Request, so_far: Json) -> None:
        """`so_far` is the server's reply to the request."""
        super().__init__(request)
        self._unread: bytes = so_far["log"].encode()
        self._room = options.integer(request.params, "limitBytes")
        self._follower = Follower(so_far["pod"], so_far["container"], so_far["position"], lambda: self.on_ready())
        self._logs = server.logs
        server.follow_log(self._follower)

    @property
    def ended(self) -> bool:
        return self._room == 0 or (self._follower.has_ended and not self._unread and not self._follower.is_behind)

    def read(self) -> bytes:
        data = (self._unread + as_text(self._follower.take(), self.request.params).encode())[: self._room]
        self._unread = b""
        if self._room is not None:
            self._room -= len(data)
        return data

    def close(self) -> None:
        self._room = 0
        self._logs.unfollow(self._follower)
