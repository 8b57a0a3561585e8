"""Finding what else is in a namespace, at a cost that does not depend on the other namespaces."""

from __future__ import annotations

from collections.abc import Sequence

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.requests.calls import Call
from kvtest.fakes.apiserver.storage.query import NAMESPACE, Query, field_is


def in_namespace(call: Call, namespace: str, group: str, resource: str) -> Sequence[Json]:
    """In order of name."""
    with call.state.lock.to_read:
        table = call.state.store.table(group, resource)
        return [obj for _, obj in table.select(Query((field_is(NAMESPACE, namespace),)))]
