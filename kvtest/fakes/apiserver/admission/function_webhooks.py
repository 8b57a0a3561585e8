"""Webhooks that are Python functions, oldest first. One may be slow, and may call the server."""

from __future__ import annotations

from collections.abc import Sequence

from kvtest.api.admission import Operation, Review, Webhook
from kvtest.api.errors import ApiError
from kvtest.api.frozen import EMPTY, Json, freeze, thaw
from kvtest.fakes.apiserver import statuses
from kvtest.fakes.apiserver.admission import webhook_reviews
from kvtest.fakes.apiserver.requests import bodies
from kvtest.fakes.apiserver.requests.calls import Call
from kvtest.fakes.apiserver.requests.identity import groups_of
from kvtest.fakes.apiserver.storage.drafts import draft_of
from kvtest.schema import DecodeError
from kvtest.schema.fields import quote


def mutate(call: Call, operation: Operation, draft: Json, old: Json | None) -> Json:
    """What a webhook adds is pruned and defaulted like the rest. Returns `draft` itself if none changed it."""
    for webhook in _webhooks(call, operation, mutating=True):
        edited = _ask(call, webhook, operation, thaw(draft), old)
        if operation == "DELETE" or edited == draft:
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
    for webhook in _webhooks(call, operation, mutating=False):
        _ask(call, webhook, operation, freeze(obj), old)


def _webhooks(call: Call, operation: Operation, *, mutating: bool) -> Sequence[Webhook]:
    if not call.webhooks:
        return ()
    resource, subresource = call.resource, call.request.subresource
    target = f"{resource.plural}/{subresource}" if subresource else resource.plural
    return [
        webhook
        for webhook in call.webhooks.get((resource.group, resource.plural), ())
        if (webhook.resource, webhook.mutating) == (target, mutating) and operation in webhook.operations
    ]


def _ask(call: Call, webhook: Webhook, operation: Operation, obj: Json, old: Json | None) -> Json:
    if call.state.webhook_client.is_cut_off(webhook.name):
        why = "failed to call webhook: connect: connection refused"
        raise statuses.internal(f"failed calling webhook {quote(webhook.name)}: {why}")
    request = call.request
    name = request.name or obj["metadata"].get("name", "")
    review = Review(
        operation=operation,
        username=request.caller.username,
        groups=groups_of(request.caller),
        namespace=request.namespace,
        name=name,
        object=obj,
        old=old or EMPTY,
        dry_run=call.context.dry_run,
    )
    try:
        webhook.review(review)
    except ApiError as error:
        raise webhook_reviews.denial(webhook.name, error.status) from None
    finally:
        call.context.warnings.extend(review.warnings)
    return review.object
