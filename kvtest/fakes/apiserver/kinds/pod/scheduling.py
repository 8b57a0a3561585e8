"""Validation of what steers a pod to a node: affinity, tolerations and spread."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    DNS_SUBDOMAIN,
    QUALIFIED_NAME,
    Problems,
    Record,
    Rule,
    Scope,
    always,
    dig,
    each,
    holds,
    label_selector,
    one_of,
    optional,
    required,
    since,
    text,
)
from kvtest.schema import names
from kvtest.schema.fields import Duplicate, Forbidden, Invalid, NotSupported, Required

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
TAINT_EFFECT = one_of("NoSchedule", "PreferNoSchedule", "NoExecute")


def _operands(requirement: Json, path: str, scope: Scope) -> Problems:
    operator, values = requirement.get("operator", ""), requirement.get("values", ())
    if operator in ("In", "NotIn") and not values:
        yield Required(f"{path}.values", "must be specified when `operator` is 'In' or 'NotIn'")
    elif operator in ("Exists", "DoesNotExist") and values:
        yield Forbidden(f"{path}.values", "may not be specified when `operator` is 'Exists' or 'DoesNotExist'")
    elif operator in ("Gt", "Lt") and len(values) != 1:
        yield Required(f"{path}.values", "must be specified single value when `operator` is 'Lt' or 'Gt'")
    elif operator not in ("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"):
        yield Invalid(f"{path}.operator", operator, "not a valid selector operator")


def _node_field(requirement: Json, path: str, scope: Scope) -> Problems:
    operator, values = requirement.get("operator", ""), requirement.get("values", ())
    if operator not in ("In", "NotIn"):
        yield Invalid(f"{path}.operator", operator, "not a valid selector operator")
    elif len(values) != 1:
        yield Required(
            f"{path}.values", "must be only one value when `operator` is 'In' or 'NotIn' for node field selector"
        )
    if (key := requirement.get("key", "")) != "metadata.name":
        yield Invalid(f"{path}.key", key, "not a valid field selector key")
    else:
        yield from each(DNS_SUBDOMAIN)(values, f"{path}.values", scope)


def _node_term(*value_rules: Rule) -> Record:
    expression = Record(_operands, always("key", QUALIFIED_NAME), optional("values", *value_rules))
    return Record(optional("matchExpressions", each(expression)), optional("matchFields", each(_node_field)))


NODE_SELECTOR = Record(
    required(
        "nodeSelectorTerms",
        each(_node_term(since(33, each(text(names.label_value))))),
        why="must have at least one node selector term",
    )
)


def _label_keys(*keys: str) -> Rule:
    def check(term: Json, path: str, scope: Scope) -> Problems:
        for key in keys:
            if key in term and "labelSelector" not in term:
                yield Forbidden(f"{path}.{key}", "must not be specified when labelSelector is not set")
            elif key in term:
                yield from each(QUALIFIED_NAME)(term[key], f"{path}.{key}", scope)
        positions = {key: index for index, key in enumerate(term.get("matchLabelKeys", ()))}
        seen = set(dig(term, "labelSelector.matchLabels", ()))
        for expression in dig(term, "labelSelector.matchExpressions", ()):
            if (key := expression.get("key", "")) in positions and key in seen:
                yield Invalid(f"{path}[{positions[key]}]", key, "exists in both matchLabelKeys and labelSelector")
            seen.add(key)
        opposed = set(term.get("mismatchLabelKeys", ()))
        for index, key in enumerate(term.get("matchLabelKeys", ())):
            if key in opposed:
                yield Invalid(
                    f"{path}.matchLabelKeys[{index}]", key, "exists in both matchLabelKeys and mismatchLabelKeys"
                )

    return check


_WEIGHT = always("weight", holds(lambda weight: 1 <= weight <= 100, "must be in the range 1-100"), zero=0)
_POD_TERM = Record(
    optional("labelSelector", label_selector),
    optional("namespaceSelector", label_selector),
    optional("namespaces", each(text(names.dns_label), indexed=False), shown="namespace"),
    _label_keys("matchLabelKeys", "mismatchLabelKeys"),
    required("topologyKey", why="can not be empty"),
    always("topologyKey", QUALIFIED_NAME),
)
_POD_AFFINITY = Record(
    optional(REQUIRED, each(_POD_TERM)),
    optional(PREFERRED, each(Record(_WEIGHT, always("podAffinityTerm", _POD_TERM, zero={})))),
)
_NODE_AFFINITY = Record(
    optional(REQUIRED, NODE_SELECTOR), optional(PREFERRED, each(Record(_WEIGHT, optional("preference", _node_term()))))
)
AFFINITY = Record(
    optional("nodeAffinity", _NODE_AFFINITY),
    optional("podAffinity", _POD_AFFINITY),
    optional("podAntiAffinity", _POD_AFFINITY),
)


def toleration(entry: Json, path: str, scope: Scope) -> Problems:
    key, operator, effect = entry.get("key"), entry.get("operator", ""), entry.get("effect", "")
    if key:
        yield from names.check(names.qualified_name, key, f"{path}.key")
    elif operator != "Exists":
        why = 'operator must be Exists when `key` is empty, which means "match all values and all keys"'
        yield Invalid(f"{path}.operator", operator, why)
    if "tolerationSeconds" in entry and effect != "NoExecute":
        yield Invalid(f"{path}.effect", effect, "effect must be 'NoExecute' when `tolerationSeconds` is set")
    if operator == "Exists":
        if "value" in entry:
            yield Invalid(f"{path}.operator", entry["value"], "value must be empty when `operator` is 'Exists'")
    elif operator not in ("", "Equal"):
        yield NotSupported(f"{path}.operator", operator, ("Equal", "Exists"))
    elif complaints := names.label_value(entry.get("value", "")):
        yield Invalid(f"{path}.operator", entry["value"], ";".join(complaints))
    if effect:
        yield from TAINT_EFFECT(effect, f"{path}.effect", scope)


def _min_domains(constraint: Json, path: str, scope: Scope) -> Problems:
    if "minDomains" in constraint and (action := constraint.get("whenUnsatisfiable", "")) != "DoNotSchedule":
        why = f"can only use minDomains if whenUnsatisfiable=DoNotSchedule, not {action}"
        yield Invalid(f"{path}.minDomains", constraint["minDomains"], why)


_ABOVE_ZERO = holds(lambda number: number > 0, "must be greater than zero")
_SPREAD = Record(
    always("maxSkew", _ABOVE_ZERO, zero=0),
    required("topologyKey", why="can not be empty"),
    always("whenUnsatisfiable", one_of("DoNotSchedule", "ScheduleAnyway")),
    optional("minDomains", _ABOVE_ZERO),
    _min_domains,
    optional("nodeAffinityPolicy", one_of("Honor", "Ignore")),
    optional("nodeTaintsPolicy", one_of("Honor", "Ignore")),
    _label_keys("matchLabelKeys"),
    optional("labelSelector", label_selector),
)


def spread(constraints: list[Json], path: str, scope: Scope) -> Problems:
    pairs = [f"{{{each.get('topologyKey', '')}, {each.get('whenUnsatisfiable', '')}}}" for each in constraints]
    last = {pair: index for index, pair in enumerate(pairs)}
    for index, (constraint, pair) in enumerate(zip(constraints, pairs, strict=True)):
        if last[pair] != index:
            yield Duplicate(f"{path}[{index}].{{topologyKey, whenUnsatisfiable}}", pair)
        yield from _SPREAD(constraint, f"{path}[{index}]", scope)
