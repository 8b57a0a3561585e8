"""Whose calls the official client is making just now, whichever `ApiClient` they go through."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from kvtest.clients.endpoint import Endpoint


class Identity(NamedTuple):
    endpoint: Endpoint
    api_client: Any
    """The operator's own, whose connection pool other clients of that cluster borrow."""


IDENTITY: ContextVar[Identity | None] = ContextVar("kvtest_identity", default=None)


@contextmanager
def calling_as(identity: Identity | None) -> Iterator[None]:
    token = IDENTITY.set(identity)
    try:
        yield
    finally:
        IDENTITY.reset(token)
