"""The one way in which kvtest gets between the official client and a server: as its connection pool.

Only the pool is replaced, so all above the wire stays real: models, content types, exceptions, `Watch`.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias
from urllib.parse import parse_qsl, unquote

import urllib3

from kvtest.api.errors import ApiError, NotSupported
from kvtest.api.wire import PATCH_MEDIA_TYPES, Caller, Request, Response
from kvtest.fakes.apiserver.http.handler import Reply, refuse
from kvtest.fakes.apiserver.http.routes import resource_request
from kvtest.fakes.transports.official import http_response
from kvtest.runtime.http import read_reply
from kvtest.runtime.intercept import Interceptor, Send

Urlopen: TypeAlias = Callable[..., Any]

_JSON = "application/json"
_OF_THE_WIRE = ("content-encoding", "content-length", "transfer-encoding")
_PATCH_TYPES = {media_type: patch_type for patch_type, media_type in PATCH_MEDIA_TYPES.items()}


class Pool(urllib3.PoolManager):
    """Hands each call to a function: one that asks the fake with no socket, or a `Relay` to a real server."""

    def __init__(self, urlopen: Urlopen) -> None:
        super().__init__()
        self._urlopen = urlopen

    def urlopen(self, method: str, url: str, redirect: bool = True, **options: Any) -> Any:  # type: ignore[override]
        __tracebackhide__ = True
        return self._urlopen(method, url, **options)


@dataclass(frozen=True)
class Relay:
    """Passes calls on to a real server as they are, except that faults strike them, as on the fake. Not so watches."""

    host: str
    direct: urllib3.PoolManager
    caller: Caller
    faults: Interceptor
    witness: Interceptor
    """Is shown the replies to writes, and the refusals."""
    send: Send | None = None
    """An actor's way to the server, which also records. If there is one, it takes every call that is plain JSON."""

    def __call__(self, method: str, url: str, **options: Any) -> Any:
        __tracebackhide__ = True
        headers = dict(options.get("headers") or {})
        if self.caller.user:
            options["headers"] = headers | {"Impersonate-User": self.caller.user}
        request = self._as_request(method, url)
        if request is None or request.verb == "watch":
            return self.direct.urlopen(method, url, **options)
        is_json = _read_json(request, {name.lower(): value for name, value in headers.items()}, options.get("body"))
        preload, replies = options.get("preload_content", True), []

        def pass_on(_: Request) -> Response:
            reply = self.direct.urlopen(method, url, **options)
            is_telling = is_json and (request.is_write or reply.status >= 400)
            replies.append(self._witnessed(request, reply, preload) if is_telling else reply)
            return Response(replies[0].status, {})

        try:
            if self.send and is_json:
                code, body, _ = self.send(request)
                return http_response(Reply(code, (("Content-Type", _JSON),), json.dumps(body).encode()), preload)
            self.faults(request, pass_on)
        except ApiError as refusal:
            for lost in replies:
                lost.drain_conn()
            return http_response(refuse(refusal), preload)
        return replies[0]

    def _witnessed(self, request: Request, reply: Any, preload: bool) -> Any:
        """Reading the reply uses it up, so the client gets a copy."""
        with suppress(ApiError, NotSupported):
            self.witness(request, lambda _: read_reply(reply))
        headers = tuple((name, value) for name, value in reply.headers.items() if name.lower() not in _OF_THE_WIRE)
        return http_response(Reply(reply.status, headers, reply.data), preload)

    def _as_request(self, method: str, url: str) -> Request | None:
        path, _, query = url.removeprefix(self.host).partition("?")
        try:
            return resource_request(self.caller, method, unquote(path).strip("/").split("/"), dict(parse_qsl(query)))
        except ApiError:
            return None


def _read_json(request: Request, headers: Mapping[str, str], body: Any) -> bool:
    """Fills in the request's body, and says whether it and its reply are each one plain JSON document."""
    request.body = body or None
    with suppress(ValueError, TypeError):
        request.body = json.loads(body)
    media_type = headers.get("content-type", _JSON).partition(";")[0]
    if request.verb == "patch" and media_type in _PATCH_TYPES:
        request.patch_type = _PATCH_TYPES[media_type]
    elif request.verb == "patch" or media_type != _JSON:
        return False
    return request.subresource not in ("log", "proxy") and "as=" not in headers.get("accept", "")
