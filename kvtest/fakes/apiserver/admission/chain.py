"""The admission plugins, in kube-apiserver's order. A new plugin is a module beside this one, and a line in a list.

A plugin gets the call, the operation, the object (empty for a delete) and its old version (None for a create), and
refuses by raising an `ApiError`. It runs with no lock held, and runs again if the write has to start again.
"""

from __future__ import annotations

from collections.abc import Callable

from kvtest.api.admission import Operation
from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.admission import function_webhooks, kind_plugins, namespace_lifecycle, rbac_escalation
from kvtest.fakes.apiserver.requests.calls import Call

MUTATING: tuple[Callable[[Call, Operation, Json, Json | None], Json], ...] = (
    namespace_lifecycle.admit,
    kind_plugins.admit,
    function_webhooks.mutate,
)
"""These come before the kind's validation. Each returns the draft that the next one gets."""

VALIDATING: tuple[Callable[[Call, Operation, Json, Json | None], None], ...] = (
    rbac_escalation.validate,
    function_webhooks.validate,
)
"""These come after it, and see the object as it will be stored."""


def may_block(call: Call) -> bool:
    """Whether a plugin might run the user's code or wait for the network. Any plugin that can must be asked here."""
    return call.request.is_write and function_webhooks.exist_for(call)


def mutate(call: Call, operation: Operation, draft: Json, old: Json | None) -> Json:
    for plugin in MUTATING:
        draft = plugin(call, operation, draft, old)
    return draft


def validate(call: Call, operation: Operation, obj: Json, old: Json | None) -> None:
    for plugin in VALIDATING:
        plugin(call, operation, obj, old)


def admit(call: Call, operation: Operation, draft: Json, old: Json | None = None) -> Json:
    """Both phases at once, for a request with nothing to do between them."""
    draft = mutate(call, operation, draft, old)
    validate(call, operation, draft, old)
    return draft
