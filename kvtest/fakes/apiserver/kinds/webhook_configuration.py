"""Validating and mutating webhook configurations."""

from __future__ import annotations

from collections.abc import Iterable

from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, column
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.request_rules import RULE, match_conditions
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    DNS_SUBDOMAIN,
    Record,
    Scope,
    each,
    holds,
    label_selector,
    one_of,
    optional,
    required,
)
from kvtest.fakes.apiserver.kinds.parts.webhook_clients import client_config, review_versions
from kvtest.schema.fields import FieldError

_WEBHOOK = Defaults(
    failurePolicy="Fail",
    matchPolicy="Equivalent",
    namespaceSelector={},
    objectSelector={},
    timeoutSeconds=10,
    rules=Defaults(scope="*"),
    clientConfig=Defaults(service=Defaults(port=443)),
)


_THREE_SEGMENTS = holds(
    lambda name: name.count(".") > 1, "should be a domain with at least three segments separated by dots"
)
_TIMEOUT = holds(lambda seconds: 1 <= seconds <= 30, "the timeout value must be between 1 and 30 seconds")


def _name(name: str, path: str, scope: Scope) -> Iterable[FieldError]:
    return list(DNS_SUBDOMAIN(name, path, scope)) or _THREE_SEGMENTS(name, path, scope)


_WEBHOOK_SHAPE = Record(
    required("name", _name),
    optional("rules", each(RULE)),
    optional("failurePolicy", one_of("Fail", "Ignore")),
    optional("matchPolicy", one_of("Equivalent", "Exact")),
    required("sideEffects", one_of("None", "NoneOnDryRun"), why="must specify one of None, NoneOnDryRun"),
    optional("timeoutSeconds", _TIMEOUT),
    optional("namespaceSelector", label_selector),
    optional("objectSelector", label_selector),
    optional("reinvocationPolicy", one_of("IfNeeded", "Never")),
    optional("clientConfig", client_config),
    optional("matchConditions", match_conditions),
    required("admissionReviewVersions", review_versions, why="must specify one of v1, v1beta1"),
)


class ValidatingWebhookConfiguration(Kind):
    unconditional_update = False
    generation_fields = ("webhooks",)
    defaults = Defaults(webhooks=_WEBHOOK)
    shape = Record(optional("webhooks", each(_WEBHOOK_SHAPE, unique="name")))
    columns = (NAME, column("Webhooks", lambda obj: len(obj.get("webhooks", ())), "integer"), AGE)


class MutatingWebhookConfiguration(ValidatingWebhookConfiguration):
    defaults = Defaults(webhooks=Defaults(_WEBHOOK, reinvocationPolicy="Never"))
