"""The main function of a kopf operator: what `kopf run --standalone` does, in this process."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

import kopf

from kvtest.fakes.threads.connections import URL


class _Connection(kopf.ConnectionInfo):  # type: ignore[misc]
    def as_ssl_context(self) -> Any:
        return False  # loading the system's certificates would take longer than all the rest of its start


async def operate(registry: Callable[[], Any], namespace: str, namespaces: Sequence[str]) -> None:
    # With credentials at hand, kopf runs no login handler, the operator's own included.
    credentials = {"kvtest": _Connection(server=URL, default_namespace=namespace)}
    await kopf.operator(
        registry=registry(),
        standalone=True,
        clusterwide=not namespaces,
        namespaces=namespaces,
        vault=import_module(kopf.ConnectionInfo.__module__).Vault(credentials),
    )
