"""The admission plugins, in kube-apiserver's order. A new plugin is a module beside this one, and a line in a list.

A plugin gets the call, the operation, the object (empty for a delete) and its old version (None for a create), and
refuses by raising an `ApiError`. It runs with no lock held, and runs again if the write has to start again.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from kvtest.api.admission import Operation
from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.admission import (
    configured_webhooks,
    function_webhooks,
    kind_plugins,
    limit_ranger,
    namespace_lifecycle,
    rbac_escalation,
)
from kvtest.fakes.apiserver.admission.matching import Attributes
from kvtest.fakes.apiserver.admission.pod_security import plugin as pod_security
from kvtest.fakes.apiserver.admission.quota import plugin as quota
from kvtest.fakes.apiserver.requests.calls import Call

MUTATING: tuple[Callable[[Call, Operation, Json, Json | None], Json], ...] = (
    namespace_lifecycle.admit,
    limit_ranger.mutate,
    kind_plugins.admit,
)
"""These come before the kind's validation. Each returns the draft that the next one gets.

Mutating webhooks follow them. If one of those changes the object these run again, so they must be safe to repeat.
"""

VALIDATING: tuple[Callable[[Call, Operation, Json, Json | None], None], ...] = (
    rbac_escalation.validate,
    limit_ranger.validate,
    pod_security.validate,
    function_webhooks.validate,
    configured_webhooks.validate,
)
"""These come after it, and see the object as it will be stored."""

charge = quota.charge
"""ResourceQuota comes last. Unlike the others it writes, so it is called under the lock, just before the commit."""


def may_block(call: Call) -> bool:
    """Whether a plugin might run the user's code or wait for the network. Any plugin that can must be asked here."""
    return call.request.is_write and (function_webhooks.exist_for(call) or configured_webhooks.exist(call))


def mutate(call: Call, operation: Operation, draft: Json, old: Json | None) -> Json:
    draft = function_webhooks.mutate(call, operation, _built_in(call, operation, old, draft), old)
    if not call.state.store.has_any(configured_webhooks.MUTATING):
        return draft
    return configured_webhooks.mutate(Attributes(call, operation, draft, old), partial(_built_in, call, operation, old))


def _built_in(call: Call, operation: Operation, old: Json | None, draft: Json) -> Json:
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
