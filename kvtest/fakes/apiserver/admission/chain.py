"""The admission plugins, in kube-apiserver's order. A new plugin is a module beside this one, and a line in a table.

A plugin gets the call, the operation, the object (empty for a delete) and its old version (None for a create), and
refuses by raising an `ApiError`. It runs with no lock held, and runs again if the write has to start again.
The tables give each the name by which `--disable-admission-plugins` turns it off, if it has one.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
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
    validating_policies,
)
from kvtest.fakes.apiserver.admission.matching import Attributes
from kvtest.fakes.apiserver.admission.pod_security import plugin as pod_security
from kvtest.fakes.apiserver.admission.quota import plugin as quota
from kvtest.fakes.apiserver.requests.calls import Call

MUTATING: Mapping[str, Callable[[Call, Operation, Json, Json | None], Json]] = {
    "NamespaceLifecycle": namespace_lifecycle.admit,
    "LimitRanger": limit_ranger.mutate,
    "those of one kind": kind_plugins.admit,
}
"""These come before the kind's validation. Each returns the draft that the next one gets.

Mutating webhooks follow them. If one of those changes the object these run again, so they must be safe to repeat.
"""

VALIDATING: Mapping[str, Callable[[Call, Operation, Json, Json | None], None]] = {
    "RBAC's own check": rbac_escalation.validate,
    "LimitRanger": limit_ranger.validate,
    "PodSecurity": pod_security.validate,
    "those of one kind": kind_plugins.vet,
    "ValidatingAdmissionPolicy": validating_policies.validate,
    "Python functions": function_webhooks.validate,
    "ValidatingAdmissionWebhook": configured_webhooks.validate,
}
"""These come after it, and see the object as it will be stored."""


def charge(call: Call, obj: Json, old: Json | None) -> None:
    """ResourceQuota comes last. Unlike the others it writes, so it is called under the lock, just before the commit."""
    if call.state.store.has_any(quota.QUOTAS) and call.state.flags.enables("ResourceQuota"):
        quota.charge(call, obj, old)


def mutate(call: Call, operation: Operation, draft: Json, old: Json | None) -> Json:
    draft = _built_in(call, operation, old, draft)
    if call.webhooks and (edited := function_webhooks.mutate(call, operation, draft, old)) is not draft:
        draft = _built_in(call, operation, old, edited)
    state = call.state
    if not state.store.has_any(configured_webhooks.MUTATING) or not state.flags.enables("MutatingAdmissionWebhook"):
        return draft
    return configured_webhooks.mutate(Attributes(call, operation, draft, old), partial(_built_in, call, operation, old))


def _built_in(call: Call, operation: Operation, old: Json | None, draft: Json) -> Json:
    disabled = call.state.flags.disabled_plugins
    for name, plugin in MUTATING.items():
        if name not in disabled:
            draft = plugin(call, operation, draft, old)
    return draft


def validate(call: Call, operation: Operation, obj: Json, old: Json | None) -> None:
    disabled = call.state.flags.disabled_plugins
    for name, plugin in VALIDATING.items():
        if name not in disabled:
            plugin(call, operation, obj, old)


def admit(call: Call, operation: Operation, draft: Json, old: Json | None = None) -> Json:
    """Both phases at once, for a request with nothing to do between them."""
    draft = mutate(call, operation, draft, old)
    validate(call, operation, draft, old)
    return draft
