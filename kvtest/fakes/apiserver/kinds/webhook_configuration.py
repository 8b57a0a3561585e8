"""Validating and mutating webhook configurations."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, column
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    DNS_SUBDOMAIN,
    Problems,
    Record,
    Scope,
    each,
    holds,
    one_of,
    optional,
    required,
    section,
)
from kvtest.schema.fields import Required

_WEBHOOK = Defaults(
    failurePolicy="Fail",
    matchPolicy="Equivalent",
    namespaceSelector={},
    objectSelector={},
    timeoutSeconds=10,
    rules=Defaults(scope="*"),
    clientConfig=Defaults(service=Defaults(port=443)),
)


def _one_destination(config: Json, path: str, scope: Scope) -> Problems:
    if ("url" in config) == ("service" in config):
        yield Required(path, "exactly one of url or service is required")


_THREE_SEGMENTS = holds(
    lambda name: name.count(".") > 1, "should be a domain with at least three segments separated by dots"
)
_WEBHOOK_SHAPE = Record(
    required("name", DNS_SUBDOMAIN, _THREE_SEGMENTS),
    optional("rules", each(Record(*map(required, ("operations", "apiGroups", "apiVersions", "resources"))))),
    optional("failurePolicy", one_of("Fail", "Ignore")),
    required("sideEffects", one_of("None", "NoneOnDryRun"), why="must specify one of None, NoneOnDryRun"),
    optional("clientConfig", _one_destination, section("service", required("name"), required("namespace"))),
    required("admissionReviewVersions", why="must specify one of v1, v1beta1"),
)


class ValidatingWebhookConfiguration(Kind):
    unconditional_update = False
    generation_fields = ("webhooks",)
    defaults = Defaults(webhooks=_WEBHOOK)
    shape = Record(optional("webhooks", each(_WEBHOOK_SHAPE, unique="name")))
    columns = (NAME, column("Webhooks", lambda obj: len(obj.get("webhooks", ())), "integer"), AGE)


class MutatingWebhookConfiguration(ValidatingWebhookConfiguration):
    defaults = Defaults(webhooks=Defaults(_WEBHOOK, reinvocationPolicy="Never"))
