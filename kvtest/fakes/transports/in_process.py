"""The shortest way in: requests go to the server as they are, with no encoding."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.api.wire import Request, Response
from kvtest.fakes.apiserver import ApiServer


class InProcess:
    def __init__(self, server: ApiServer) -> None:
        self._server = server

    def send(self, request: Request) -> Response:
        return self._server.handle(request)

    def api_versions(self) -> list[str]:
        return self._server.api_versions()

    def resources(self, api_version: str) -> Json:
        return self._server.resources(api_version)
