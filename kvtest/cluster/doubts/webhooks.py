"""A webhook that hands back its verdict, or that names no resource, admits everything."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from kvtest.api.admission import Review, Webhook
from kvtest.api.answers import require_done
from kvtest.api.errors import NoSuchKind
from kvtest.cluster.doubts import Doubts
from kvtest.runtime.client import Client


def doubted(webhook: Webhook, doubts: Doubts, admin: Client) -> Webhook:
    function: Callable[[Review], object] = webhook.review
    was_called = False

    def review(request: Review) -> None:
        nonlocal was_called
        was_called = True
        result = function(request)
        if result is not None:
            require_done(result, function)
            if _is_a_verdict(result, request, mutating=webhook.mutating):
                doubts.warn(
                    f"The webhook {webhook.name} returned a {type(result).__name__}, which is ignored. "
                    "To refuse, raise kvtest.ApiError(message, code=403); to change the object, edit review.object."
                )

    if _if_misnamed(webhook, admin):  # its CRD may yet come; one that goes later is no mistake
        doubts.at_end(lambda: "" if was_called else _if_misnamed(webhook, admin))
    return replace(webhook, review=review)


def _is_a_verdict(result: object, request: Review, *, mutating: bool) -> bool:
    """A lambda that edits the object may return anything that `setdefault` or `pop` does."""
    if result is False or isinstance(result, Exception | tuple):
        return True
    if not mutating:
        return result is not True and bool(result)
    if isinstance(result, list):
        return any(isinstance(item, dict) and "op" in item for item in result)
    return isinstance(result, dict) and "kind" in result and result != request.object


def _if_misnamed(webhook: Webhook, admin: Client) -> str:
    plural = webhook.resource.partition("/")[0]
    try:
        served = admin.resolve(plural, webhook.api_version).KIND.resource
    except NoSuchKind as error:
        return f"The webhook {webhook.name} could never be called: {error}"
    return "" if served == plural else f"The webhook {webhook.name} could never be called. Write resource={served!r}."
