"""A server answers a call on a subresource that it does not have with a 404, as if the object were missing."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from kvtest.api.errors import NoSuchKind, NotFound, did_you_mean
from kvtest.api.objects import Object
from kvtest.runtime.client import Client


@contextmanager
def naming_subresources(client: Client, obj: Object, subresource: str) -> Iterator[None]:
    """The refusal keeps its class and code, and gains the real reason."""
    try:
        yield
    except (NotFound, NoSuchKind) as error:
        if not subresource:
            raise
        kind = client.kind_of(obj)
        names = [entry["name"].partition("/") for entry in client.transport.resources(kind.api_version)["resources"]]
        served = [part for resource, _, part in names if resource == kind.resource]
        if not served or subresource in served:
            raise
        known = sorted(filter(None, served))
        hint = did_you_mean(subresource, known) or f" It has: {', '.join(known) or 'none'}."
        message = f"{error.message}: {kind.name} has no subresource {subresource!r}.{hint}"
        raise type(error)(message, code=error.code, reason=error.reason, details=error.details) from None
