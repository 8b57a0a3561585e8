"""Whose calls the official client is making just now, whichever `ApiClient` they go through."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from kvtest.clients.endpoint import Endpoint
    from kvtest.fakes.threads.group import ThreadGroup


class Identity(NamedTuple):
    endpoint: Endpoint
    api_client: Any
    """The operator's own, whose connection pool other clients of that cluster borrow."""
    kubeconfig: Path | None = None
    """What every other client loads in place of the default one."""
    threads: ThreadGroup | None = None
    """Those of a program that kvtest schedules."""


IDENTITY: ContextVar[Identity | None] = ContextVar("kvtest_identity", default=None)


def own_threads() -> ThreadGroup | None:
    identity = IDENTITY.get()
    return identity and identity.threads


@contextmanager
def calling_as(identity: Identity | None) -> Iterator[None]:
    token = IDENTITY.set(identity)
    try:
        yield
    finally:
        IDENTITY.reset(token)
