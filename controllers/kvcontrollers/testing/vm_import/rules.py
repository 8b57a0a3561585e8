"""The CEL rules of our two CRDs. Where there is no CEL runtime, webhooks refuse the same objects in the same words."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from kvcontrollers.vmimport.kinds import VMImportSource, VMImportTask
from kvtest.api.admission import Review, Webhook
from kvtest.api.errors import Invalid
from kvtest.api.frozen import Json
from kvtest.api.objects import Object
from kvtest.schema.cel.availability import has_runtime
from kvtest.schema.values import dig


@dataclass(frozen=True)
class Rule:
    path: str
    cel: str
    holds: Callable[[Any, Any], bool]
    """The same in Python, given the value and the old one, or None."""
    message: str


def _immutable(name: str) -> Rule:
    return Rule(f"spec.{name}", "self == oldSelf", lambda new, old: old in (None, new), f"{name} is immutable")


_RULES: dict[type[Object], Sequence[Rule]] = {
    VMImportTask: (
        Rule(
            "",
            "self.metadata.name.size() <= 63",
            lambda task, _: len(task["metadata"]["name"]) <= 63,
            "a task's name becomes a label value, so it may have at most 63 characters",
        ),
        *map(_immutable, ("sourceRef", "vms", "storageClass")),
    ),
    VMImportSource: (
        Rule(
            "spec.credentials",
            "has(self.caCert) || (has(self.insecureSkipVerify) && self.insecureSkipVerify)",
            lambda credentials, _: "caCert" in credentials or credentials.get("insecureSkipVerify", False),
            "credentials need either caCert or insecureSkipVerify: true",
        ),
        _immutable("type"),
    ),
}


def with_rules(kind: type[Object], root: Json) -> Json:
    """That kind's schema with its rules, unless `webhooks` has to enforce them."""
    for rule in _RULES.get(kind, ()) if has_runtime() else ():
        root = _with_rule(root, rule.path.split(".") if rule.path else [], rule)
    return root


def _with_rule(schema: Json, steps: Sequence[str], rule: Rule) -> Json:
    if not steps:
        return schema | {"x-kubernetes-validations": [{"rule": rule.cel, "message": rule.message}]}
    properties = schema["properties"]
    return schema | {"properties": properties | {steps[0]: _with_rule(properties[steps[0]], steps[1:], rule)}}


def webhooks() -> list[Webhook]:
    if has_runtime():
        return []
    return [
        Webhook(
            f"{kind.KIND.resource}.rules.kvtest.io",
            kind.KIND.api_version,
            kind.KIND.resource,
            ("CREATE", "UPDATE"),
            partial(_enforce, rules),
        )
        for kind, rules in _RULES.items()
    ]


def _enforce(rules: Sequence[Rule], review: Review) -> None:
    for rule in rules:
        new, old = (dig(each, rule.path) if rule.path else each for each in (review.object, review.old))
        if new is not None and not rule.holds(new, old):
            raise Invalid(rule.message)
