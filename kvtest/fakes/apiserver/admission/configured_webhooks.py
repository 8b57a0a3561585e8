"""The webhooks of Mutating- and ValidatingWebhookConfigurations.

- Mutating ones are called in turn, by their configuration's name and then as it lists them. If one changes the object
  there is one more round, of the built-in plugins and of the `IfNeeded` webhooks that have not seen the latest change.
- Validating ones are called side by side. Of several refusals, the first in that same order is given.
- One that is not on loopback is skipped, with a warning.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from kvtest.api.admission import Operation
from kvtest.api.errors import ApiError
from kvtest.api.frozen import EMPTY, Json, freeze
from kvtest.fakes.apiserver import statuses
from kvtest.fakes.apiserver.admission import expressions, matching, webhook_reviews
from kvtest.fakes.apiserver.admission.matching import Attributes
from kvtest.fakes.apiserver.registry.resources import Resource
from kvtest.fakes.apiserver.requests import bodies
from kvtest.fakes.apiserver.requests.calls import Call
from kvtest.fakes.apiserver.webhooks.answers import Answer, CallFailed
from kvtest.fakes.apiserver.webhooks.client import SKIPPED, Question, Verdict
from kvtest.schema.fields import quote

_GROUP = "admissionregistration.k8s.io"
MUTATING = (_GROUP, "mutatingwebhookconfigurations")
VALIDATING = (_GROUP, "validatingwebhookconfigurations")


class _Invocation(NamedTuple):
    webhook: Json
    version: Resource
    question: Question

    def verdict(self, outcome: str, why: str = "", patched: Json | None = None) -> Verdict:
        return Verdict(self.webhook["name"], self.question.review["request"], outcome, why, patched)


def exist(call: Call) -> bool:
    return call.state.store.has_any(MUTATING) or call.state.store.has_any(VALIDATING)


def mutate(attributes: Attributes, built_in: Callable[[Json], Json]) -> Json:
    """`built_in` runs the plugins that come before webhooks, which have run once already."""
    webhooks = _webhooks(attributes.call, MUTATING)
    changes = 0
    seen: dict[int, int] = {}  # for each webhook that may be called again, how many changes it knows of

    def take(draft: Json, before: Json) -> None:
        nonlocal attributes, changes
        # On a real server the first patch of a built-in kind rounds its times to seconds, which counts as a change.
        is_first_patch = draft is not before and not changes and not attributes.call.resource.definition
        changes += is_first_patch or draft != before
        attributes = attributes._replace(obj=draft)

    for position, webhook in enumerate(webhooks):
        if invocation := _invocation(attributes, webhook):
            take(_patched(attributes, invocation), attributes.obj)
            if webhook["reinvocationPolicy"] == "IfNeeded":
                seen[position] = changes
    if changes:
        before = freeze(attributes.obj)  # plugins edit the draft in place
        take(built_in(attributes.obj), before)
    for position, known in seen.items():
        if known < changes and (invocation := _invocation(attributes, webhooks[position])):
            take(_patched(attributes, invocation), attributes.obj)
    return attributes.obj


def validate(call: Call, operation: Operation, obj: Json, old: Json | None) -> None:
    if not call.state.store.has_any(VALIDATING):
        return
    attributes = Attributes(call, operation, obj, old)
    invocations = [each for webhook in _webhooks(call, VALIDATING) if (each := _invocation(attributes, webhook))]
    if not invocations:
        return
    client, refusals = call.state.webhook_client, []
    for invocation, answer in zip(invocations, client.ask([each.question for each in invocations]), strict=True):
        try:
            with _judging(call, invocation):
                _require_consent(call, invocation, answer, mutating=False)
                client.on_verdict(invocation.verdict("allowed"))
        except ApiError as refusal:
            refusals.append(refusal)
    if refusals:
        raise refusals[0]


def admit_review(call: Call) -> Call:
    """A TokenReview or the like is not stored, and concerns no other plugin. Returns the call, as patched."""
    if not exist(call):
        return call
    review = mutate(Attributes(call, "CREATE", bodies.decode_object(call), None), lambda draft: draft)
    validate(call, "CREATE", review, None)
    return call.but(body=review)


def _webhooks(call: Call, table: tuple[str, str]) -> list[Json]:
    """No webhook is asked about the configuration of admission, so that a broken one can always be removed."""
    if call.resource.group == _GROUP:
        return []
    configurations = sorted(call.state.store.all(*table), key=lambda each: each["metadata"]["name"])
    return [webhook for configuration in configurations for webhook in configuration.get("webhooks", ())]


def _invocation(attributes: Attributes, webhook: Json) -> _Invocation | None:
    """None if the webhook is not to be asked."""
    call, client = attributes.call, attributes.call.state.webhook_client
    version = matching.matching_version(attributes, webhook.get("rules", ()), webhook["matchPolicy"])
    if version is None or not matching.selectors_match(attributes, webhook):
        return None
    variables = matching.variables(attributes, version)
    try:
        if not expressions.conditions_hold(attributes.call, webhook.get("matchConditions", ()), variables):
            return None
    except expressions.ExpressionError as error:
        if webhook["failurePolicy"] == "Ignore":
            return None
        raise statuses.forbidden(call.resource, attributes.name, str(error)) from None
    if obstacle := client.obstacle(webhook["clientConfig"]):
        warning = f"{SKIPPED}{quote(webhook['name'])}: {obstacle}."
        call.context.warnings.append(warning)
        client.on_skip(warning)
        return None
    review = webhook_reviews.review(webhook, variables, call.context.random)
    question = Question(webhook["name"], webhook["clientConfig"], review, webhook["timeoutSeconds"])
    return _Invocation(webhook, version, question)


def _patched(attributes: Attributes, invocation: _Invocation) -> Json:
    call, client = attributes.call, attributes.call.state.webhook_client
    (answer,) = client.ask([invocation.question])
    sent, draft = invocation.question.review["request"]["object"], attributes.obj
    with _judging(call, invocation):
        response = _require_consent(call, invocation, answer, mutating=True)
        try:
            patched = webhook_reviews.patched(invocation.webhook["name"], response, sent)
            draft = draft if patched is sent else webhook_reviews.adopt(attributes, invocation.version, patched)
        except ApiError as error:
            client.on_verdict(invocation.verdict("sent a bad patch for", error.message))
            raise
        if patched is sent:
            client.on_verdict(invocation.verdict("allowed"))
        else:
            shown = {**patched, "kind": sent["kind"], "metadata": patched.get("metadata") or EMPTY}
            client.on_verdict(invocation.verdict("patched", "", shown))
    return draft


@contextmanager
def _judging(call: Call, invocation: _Invocation) -> Iterator[None]:
    """A failed call ends the block, and the webhook's `failurePolicy` says whether it ends the request."""
    try:
        yield
    except CallFailed as failure:
        is_ignored = invocation.webhook["failurePolicy"] == "Ignore"
        outcome = "failed, and was ignored for" if is_ignored else "failed on"
        call.state.webhook_client.on_verdict(invocation.verdict(outcome, str(failure)))
        if not is_ignored:
            raise statuses.internal(f"failed calling webhook {quote(invocation.webhook['name'])}: {failure}") from None


def _require_consent(call: Call, invocation: _Invocation, answer: Answer | CallFailed, *, mutating: bool) -> Json:
    """The response of a webhook that allows the request."""
    response = webhook_reviews.response(invocation.question.review, answer, mutating=mutating)
    webhook_reviews.add_warnings(call.context.warnings, response.get("warnings", ()))
    if not response.get("allowed"):
        status = response.get("status", EMPTY)
        why = status.get("message") or status.get("reason", "")
        call.state.webhook_client.on_verdict(invocation.verdict("denied", why))
        raise webhook_reviews.denial(invocation.webhook["name"], status)
    return response
