"""Admission: the life cycle of namespaces, the kind's built-in plugins, and then webhooks, oldest first."""

from __future__ import annotations

from collections.abc import Sequence

from kvtest.api.admission import Operation, Review, Webhook
from kvtest.api.errors import ApiError
from kvtest.api.frozen import EMPTY, Json, freeze, thaw
from kvtest.fakes.apiserver import statuses
from kvtest.fakes.apiserver.requests import bodies
from kvtest.fakes.apiserver.requests.calls import Call
from kvtest.fakes.apiserver.storage.drafts import draft_of
from kvtest.schema import DecodeError
from kvtest.schema.fields import quote

_IMMORTAL_NAMESPACES = ("default", "kube-system", "kube-public")


def mutate(call: Call, operation: Operation, draft: Json, old: Json | None) -> Json:
    """The draft after mutating admission. What a webhook adds is pruned and defaulted like the rest."""
    _check_namespace(call, operation, draft)
    if draft["kind"] == call.resource.kind:
        call.resource.rules.admit(draft, old, call.context)
    for webhook in _webhooks(call, operation, mutating=True):
        edited = _ask(call, webhook, operation, thaw(draft), old)
        if edited == draft:
            continue
        if draft["kind"] != call.resource.kind:
            draft = edited
            continue
        try:
            decoded = call.resource.type.decode(edited, old).object
        except DecodeError as error:
            raise statuses.internal(str(error)) from None
        draft = bodies.defaulted(call, draft_of(decoded), old)
        bodies.place(call, draft)
    return draft


def validate(call: Call, operation: Operation, obj: Json, old: Json | None) -> None:
    if call.resource.group == "rbac.authorization.k8s.io" and call.state.check_grant:
        call.state.check_grant(call.request, obj, old)
    for webhook in _webhooks(call, operation, mutating=False):
        _ask(call, webhook, operation, freeze(obj), old)


def admit(call: Call, operation: Operation, draft: Json, old: Json | None = None) -> Json:
    """Both phases at once, for a request with nothing to do between them."""
    draft = mutate(call, operation, draft, old)
    validate(call, operation, draft, old)
    return draft


def admit_delete(call: Call, old: Json) -> None:
    if call.resource.table == ("", "namespaces") and call.request.name in _IMMORTAL_NAMESPACES:
        raise statuses.forbidden(call.resource, call.request.name, "this namespace may not be deleted")
    for mutating in (True, False):
        for webhook in _webhooks(call, "DELETE", mutating=mutating):
            _ask(call, webhook, "DELETE", EMPTY, call.resource.served(old))


def _check_namespace(call: Call, operation: Operation, draft: Json) -> None:
    name = call.request.namespace
    if not name:
        return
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


def _webhooks(call: Call, operation: Operation, *, mutating: bool) -> Sequence[Webhook]:
    if not call.state.webhooks:
        return ()
    resource, subresource = call.resource, call.request.subresource
    target = f"{resource.plural}/{subresource}" if subresource else resource.plural
    registered = call.state.webhooks.get((resource.group, target), ())
    return [webhook for webhook in registered if webhook.mutating == mutating and operation in webhook.operations]


def _ask(call: Call, webhook: Webhook, operation: Operation, obj: Json, old: Json | None) -> Json:
    request = call.request
    name = request.name or obj["metadata"].get("name", "")
    review = Review(
        operation, request.caller.username, request.namespace, name, obj, old or EMPTY, call.context.dry_run
    )
    try:
        webhook.review(review)
    except ApiError as error:
        denial = f"admission webhook {quote(webhook.name)} denied the request"
        message = f"{denial}: {error.message or error.reason}"
        raise ApiError.from_status(error.status | {"message": message, "code": max(error.code, 400)}) from None
    finally:
        call.context.warnings.extend(review.warnings)
    return review.object
