"""The default plugins that concern one kind, such as Priority or DefaultStorageClass. Each is in its kind's `admit`."""

from __future__ import annotations

from kvtest.api.admission import Operation
from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.requests.calls import Call


def admit(call: Call, operation: Operation, draft: Json, old: Json | None) -> Json:
    if operation != "DELETE" and draft["kind"] == call.resource.kind:  # not a Scale, a Binding or an Eviction
        call.resource.rules.admit(draft, old, call.context)
    return draft
