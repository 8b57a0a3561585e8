"""Whose calls the official client is making just now, whichever `ApiClient` they go through."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from kvtest.cluster.backend import Backend


class Acting(NamedTuple):
    backend: Backend
    api_client: Any
    """The operator's own, whose connection pool other clients of that cluster borrow."""


ACTING: ContextVar[Acting | None] = ContextVar("kvtest_acting", default=None)


@contextmanager
def acting_as(acting: Acting | None) -> Iterator[None]:
    token = ACTING.set(acting)
    try:
        yield
    finally:
        ACTING.reset(token)
