"""NamespaceLifecycle: objects need a namespace that exists, new ones need one that stays, and three always stay."""

from __future__ import annotations

from kvtest.api.admission import Operation
from kvtest.api.frozen import Json
from kvtest.fakes.apiserver import statuses
from kvtest.fakes.apiserver.requests.calls import Call

_IMMORTAL = ("default", "kube-system", "kube-public")


def admit(call: Call, operation: Operation, draft: Json, old: Json | None) -> Json:
    name = call.request.namespace
    if operation == "DELETE":
        if call.resource.table == ("", "namespaces") and call.request.name in _IMMORTAL:
            raise statuses.forbidden(call.resource, call.request.name, "this namespace may not be deleted")
        return draft
    if not name:
        return draft
    namespace = call.state.store.get("", "namespaces", "", name)
    if namespace is None:
        raise statuses.not_found(call.state.registry.find("v1", "namespaces"), name)
    if operation == "CREATE" and "deletionTimestamp" in namespace["metadata"]:
        metadata = draft["metadata"]
        why = f"unable to create new content in namespace {name} because it is being terminated"
        cause = {
            "reason": "NamespaceTerminating",
            "message": f"namespace {name} is being terminated",
            "field": "metadata.namespace",
        }
        subject = metadata.get("name") or metadata.get("generateName") or "Unknown"
        raise statuses.forbidden(call.resource, subject, why, cause)
    return draft
