"""The default plugins that concern one kind, such as Priority or DefaultStorageClass. Each is a hook of its kind."""

from __future__ import annotations

from kvtest.api.admission import Operation
from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.requests.calls import Call


def admit(call: Call, operation: Operation, draft: Json, old: Json | None) -> Json:
    if operation != "DELETE" and draft["kind"] == call.resource.kind:  # not a Scale, a Binding or an Eviction
        call.resource.rules.admit(draft, old, call.context)
    return draft


def vet(call: Call, operation: Operation, obj: Json, old: Json | None) -> None:
    if operation != "DELETE" and not call.request.subresource:
        call.resource.rules.vet(obj, old, call.context)
