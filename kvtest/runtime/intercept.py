"""A transport with something in the way: a fault, a recorder, the loop's hook."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from kvtest.api.frozen import Json
from kvtest.api.wire import Request, Response
from kvtest.runtime.client import Transport

Send: TypeAlias = Callable[[Request], Response]
Interceptor: TypeAlias = Callable[[Request, Send], Response]


class Intercepted:
    def __init__(self, inner: Transport, interceptor: Interceptor) -> None:
        self._inner = inner
        self._interceptor = interceptor

    def send(self, request: Request) -> Response:
        return self._interceptor(request, self._inner.send)

    def api_versions(self) -> list[str]:
        return self._inner.api_versions()

    def resources(self, api_version: str) -> Json:
        return self._inner.resources(api_version)
