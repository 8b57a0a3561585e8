"""How the clients of a program on the fake find the API server: each in its usual way, and all in memory."""

from __future__ import annotations

import os
import socket
import sys
import tempfile
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from kvtest.api.kubeconfigs import kubeconfig_text
from kvtest.clients.endpoint import OPEN_SOCKET, Endpoint
from kvtest.clients.identity import Identity
from kvtest.fakes.threads.connections import HOST, PORT, URL


def in_memory(endpoint: Endpoint) -> tuple[Identity, Callable[[], None]]:
    """Also returns what removes its files."""
    descriptor, name = tempfile.mkstemp(prefix="kvtest-", suffix=".kubeconfig")
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        file.write(kubeconfig_text(URL, "none", endpoint.namespace))

    def tidy_up() -> None:
        Path(name).unlink()
        if "kubernetes.dynamic" in sys.modules:
            from kvtest.fakes.transports.official import forget_discovery

            forget_discovery(endpoint.socketless_address)

    return Identity(endpoint, _OfficialClient(), Path(name)), tidy_up


class _OfficialClient:
    """As much of an `ApiClient` as others borrow. Many programs never import the package, which is slow to."""

    configuration = SimpleNamespace(**{OPEN_SOCKET: lambda: socket.create_connection((HOST, PORT))})

    @cached_property
    def rest_client(self) -> Any:
        import urllib3
        from kubernetes.client import Configuration, rest

        from kvtest.clients.pool import Pool
        from kvtest.fakes.transports.official import target_of

        def urlopen(method: str, url: str, **options: Any) -> Any:
            __tracebackhide__ = True
            return urllib3.HTTPConnectionPool(HOST, PORT).urlopen(method, target_of(url), **options)

        client = rest.RESTClientObject(Configuration())
        client.pool_manager = Pool(urlopen)
        return client
