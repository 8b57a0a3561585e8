"""A connection pool that turns the official client's calls into an actor's, to be faulted and recorded like any."""

from __future__ import annotations

import io
import json
from collections.abc import Mapping
from contextlib import suppress
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qsl, unquote

import urllib3

from kvtest.api.errors import ApiError
from kvtest.api.wire import PATCH_MEDIA_TYPES, Caller, Request
from kvtest.fakes.apiserver.http.routes import resource_request
from kvtest.runtime.intercept import Send

_JSON = "application/json"
_PATCH_TYPES = {media_type: patch_type for patch_type, media_type in PATCH_MEDIA_TYPES.items()}


class Relay(urllib3.PoolManager):
    """What is no single JSON reply, such as a watch or a log, goes straight to the server through `direct`."""

    def __init__(self, host: str, direct: Any, caller: Caller, send: Send) -> None:
        super().__init__()
        self._host = host
        self._direct = direct
        self._caller = caller
        self._send = send

    def urlopen(self, method: str, url: str, redirect: bool = True, **options: Any) -> Any:  # type: ignore[override]
        headers = dict(options.get("headers") or {})
        request = self._as_request(method, url, {name.lower(): value for name, value in headers.items()})
        if request is None:
            identity = {"Impersonate-User": self._caller.user} if self._caller.user else {}
            return self._direct.urlopen(method, url, redirect, **options | {"headers": headers | identity})
        request.body = options.get("body") or None
        with suppress(ValueError, TypeError):
            request.body = json.loads(request.body)
        try:
            code, body, _ = self._send(request)
        except ApiError as refusal:
            code, body = refusal.code, refusal.status
        content, preload = io.BytesIO(json.dumps(body).encode()), options.get("preload_content", True)
        reason = HTTPStatus(code).phrase
        return urllib3.HTTPResponse(content, {"Content-Type": _JSON}, code, reason=reason, preload_content=preload)

    def _as_request(self, method: str, url: str, headers: Mapping[str, str]) -> Request | None:
        path, _, query = url.removeprefix(self._host).partition("?")
        try:
            request = resource_request(
                self._caller, method, unquote(path).strip("/").split("/"), dict(parse_qsl(query))
            )
        except ApiError:
            return None
        if request is None or request.verb == "watch" or request.subresource in ("log", "proxy"):
            return None
        media_type = headers.get("content-type", _JSON).partition(";")[0]
        if request.verb == "patch" and media_type in _PATCH_TYPES:
            request.patch_type = _PATCH_TYPES[media_type]
        elif request.verb == "patch" or media_type != _JSON:
            return None
        return None if "as=" in headers.get("accept", "") else request
