"""How the clients of a program on the fake find the API server: each in its usual way, and all in memory."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from kvtest.api.kubeconfigs import kubeconfig_text
from kvtest.clients.endpoint import Endpoint
from kvtest.clients.identity import Identity
from kvtest.fakes.threads.connections import HOST, PORT, URL


@contextmanager
def in_memory(endpoint: Endpoint) -> Iterator[Identity]:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="kvtest-", suffix=".kubeconfig") as kubeconfig:
        kubeconfig.write(kubeconfig_text(URL, "none", endpoint.namespace))
        kubeconfig.flush()
        yield Identity(endpoint, _OfficialClient(), Path(kubeconfig.name))


class _OfficialClient:
    """As much of an `ApiClient` as others borrow. Many programs never import the package, which is slow to."""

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
