"""Answers a restarted program's first lists from the past, as a lagging API server may if they ask for version 0."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from kvtest.api.errors import Expired
from kvtest.api.wire import Request, Response
from kvtest.fakes.apiserver import ApiServer


class OldLists:
    def __init__(self, server: ApiServer, stale: Mapping[str, str]) -> None:
        """`stale` has, by kind, the resourceVersion at which to answer the first such list."""
        self.kinds_accepted: set[str] = set()
        """Those that the program has listed at version 0."""
        self._server = server
        self._stale = dict(stale)

    def handle(self, request: Request) -> Response:
        accepts_old = request.verb == "list" and request.params.get("resourceVersion") == "0"
        if accepts_old and request.api_version not in self._server.registry.aggregated:
            kind = self._server.registry.find(request.api_version, request.resource).kind
            self.kinds_accepted.add(kind)
            if version := self._stale.pop(kind, ""):
                then = {"resourceVersion": version, "resourceVersionMatch": "Exact", "limit": "0"}
                with suppress(Expired):  # no server remembers that far back
                    return self._server.handle(replace(request, params={**request.params, **then}))
        return self._server.handle(request)
