"""How clients that are not kvtest's own reach one cluster."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Protocol

from kvtest.api.wire import Caller
from kvtest.runtime.intercept import Send

OPEN_SOCKET = "_kvtest_open_socket"
"""The attribute of an official client's `Configuration` that gives its WebSockets a connection in memory."""


class Endpoint(Protocol):
    namespace: str
    socketless_address: str
    """What the official client takes for the server's URL, if it can reach it with no socket."""

    def api_client(self) -> Any: ...

    def api_client_as(self, caller: Caller, send: Send) -> Any:
        """An official client whose calls are that caller's, and go through `send`."""

    def is_address(self, url: str) -> bool:
        """Whether the URL leads to this cluster."""

    def pool_for(self, url: str, direct: Any) -> Any:
        """What an official client should use in place of its own pool, `direct`, for a URL of this cluster. Or None."""

    def kubeconfig(self) -> Path: ...

    def kubeconfig_as(self, caller: Caller) -> Path:
        """For an administrator, or for the ServiceAccount that is the caller's `user`."""
