"""ValidatingAdmissionPolicies and their bindings."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, column, selector_text, shown
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults
from kvtest.fakes.apiserver.kinds.parts.kind import Kind, restore_metadata
from kvtest.fakes.apiserver.kinds.parts.request_rules import RULE, compiled, match_conditions
from kvtest.fakes.apiserver.kinds.parts.rules import WriteContext
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    DNS_SUBDOMAIN,
    Problems,
    Record,
    Scope,
    always,
    dig,
    distinct,
    each,
    holds,
    label_selector,
    one_of,
    optional,
    required,
    section,
    text,
)
from kvtest.schema import names
from kvtest.schema.cel.types import RESERVED, Type
from kvtest.schema.fields import Duplicate, Forbidden, Invalid, Required

_MOST_ANNOTATIONS = 20
_RULE_DEFAULTS = Defaults(scope="*")
_MATCH_DEFAULTS = Defaults(
    matchPolicy="Equivalent",
    namespaceSelector={},
    objectSelector={},
    resourceRules=_RULE_DEFAULTS,
    excludeResourceRules=_RULE_DEFAULTS,
)
_PATH_SEGMENT = text(names.path_segment)
_RULES = each(Record(optional("resourceNames", each(_PATH_SEGMENT), distinct), RULE))
_MATCH = Record(
    always("matchPolicy", one_of("Equivalent", "Exact")),
    optional("namespaceSelector", label_selector),
    optional("objectSelector", label_selector),
    optional("resourceRules", _RULES),
    optional("excludeResourceRules", _RULES),
)


def _api_version(api_version: str, path: str, scope: Scope) -> Problems:
    group, _, version = api_version.rpartition("/")
    if "/" in group:
        yield Invalid(path, api_version, f"unexpected GroupVersion string: {api_version}")
        return
    if group and (complaints := names.dns_subdomain(group)):
        yield Invalid(path, group, ",".join(complaints))
    if not version:
        yield Invalid(path, api_version, "version must be specified")
    elif complaints := names.dns_1035_label(version):
        yield Invalid(path, version, ",".join(complaints))


def _kind(kind: str, path: str, scope: Scope) -> Problems:
    if complaints := names.dns_1035_label(kind.lower()):
        yield Invalid(path, kind, f"may have mixed case, but should otherwise match: {','.join(complaints)}")


def _variable_name(name: str, path: str, scope: Scope) -> Problems:
    if not name.strip():
        yield Required(path, "name is not specified")
    elif not re.fullmatch("[_a-zA-Z][_a-zA-Z0-9]*", name) or name in RESERVED:
        yield Invalid(path, name, "must be a valid CEL identifier")


def _expressions(spec: Json, path: str, scope: Scope) -> Problems:
    """Each variable may use those before it."""
    from kvtest.schema.cel.admission import declarations

    has_params = "paramKind" in spec
    variables: dict[str, Type] = {}
    yield from match_conditions(spec.get("matchConditions", ()), f"{path}.matchConditions", scope, params=has_params)

    def check(holder: Json, key: str, at: str, *wanted: str) -> Problems:
        known = variables if "variables" in spec else None
        declared = declarations(params=has_params, authorizer=key != "messageExpression", variables=known)
        if not holder.get(key, "").strip():
            yield Required(f"{at}.{key}", f"{key} is not specified")
            return
        found, problems = compiled(holder[key], f"{at}.{key}", scope, declared, *wanted)
        yield from problems
        if not wanted:
            variables[holder["name"]] = found

    for at, variable in _indexed(spec, "variables", path):
        yield from _variable_name(variable["name"], f"{at}.name", scope)
        yield from check(variable, "expression", at)
    if "validations" not in spec and "auditAnnotations" not in spec:
        for key in ("validations", "auditAnnotations"):
            yield Required(f"{path}.{key}", "validations or auditAnnotations must contain at least one item")
    for at, validation in _indexed(spec, "validations", path):
        yield from check(validation, "expression", at, "bool")
        if (source := validation.get("messageExpression")) and not source.strip():
            yield Invalid(f"{at}.messageExpression", source, "must be non-empty if specified")
        elif source:
            yield from check(validation, "messageExpression", at, "string")
        yield from _VALIDATION(validation, at, scope)
    for at, annotation in _indexed(spec, "auditAnnotations", path):
        yield from check(annotation, "valueExpression", at, "string", "null")


def _indexed(spec: Json, key: str, path: str) -> Iterator[tuple[str, Json]]:
    return ((f"{path}.{key}[{index}]", item) for index, item in enumerate(spec.get(key, ())))


def _annotation_keys(policy: Json, path: str, scope: Scope) -> Problems:
    spec, seen = policy.get("spec", EMPTY), set()
    if len(annotations := spec.get("auditAnnotations", ())) > _MOST_ANNOTATIONS:
        detail = f"must not have more than {_MOST_ANNOTATIONS} auditAnnotations"
        yield Invalid("spec.auditAnnotations", annotations, detail)
    for at, annotation in _indexed(spec, "auditAnnotations", "spec"):
        key = annotation["key"]
        yield from names.check(names.qualified_name, f"{policy['metadata'].get('name', '')}/{key}", f"{at}.key")
        if key in seen:
            yield Duplicate(f"{at}.key", key)
        seen.add(key)


_VALIDATION = Record(
    optional(
        "message",
        holds(str.strip, "must be non-empty if specified"),
        holds(lambda message: "\n" not in message.strip(), "must not contain line breaks"),
    ),
    optional("reason", one_of("Forbidden", "Invalid", "RequestEntityTooLarge")),
)
_POLICY = Record(
    always("failurePolicy", one_of("Fail", "Ignore")),
    optional("paramKind", Record(required("apiVersion", _api_version), required("kind", _kind))),
    required("matchConstraints", _MATCH, Record(required("resourceRules"))),
    _expressions,
)


def _parameter_kind(policy: Json) -> str:
    kind = dig(policy, "spec.paramKind")
    return f"{kind['apiVersion']}/{kind['kind']}" if kind else "<unset>"


class ValidatingAdmissionPolicy(Kind):
    unconditional_update = False
    generation_fields = ("spec",)
    defaults = Defaults(spec=Defaults(failurePolicy="Fail", matchConstraints=_MATCH_DEFAULTS))
    initial_status = {}
    shape = Record(optional("spec", _POLICY), _annotation_keys)
    columns = (
        NAME,
        column("Validations", lambda obj: len(dig(obj, "spec.validations", ())), "integer"),
        column("ParamKind", _parameter_kind),
        AGE,
    )

    def prepare_status(self, obj: Json, old: Json, context: WriteContext) -> None:
        for key in ("labels", "annotations", "finalizers", "ownerReferences"):
            restore_metadata(obj, old, key)


def _name_or_selector(reference: Json, path: str, scope: Scope) -> Problems:
    if "name" in reference and "selector" in reference:
        yield from (
            Forbidden(f"{path}.{key}", "name and selector are mutually exclusive") for key in ("name", "selector")
        )
    elif "name" not in reference and "selector" not in reference:
        yield Required(path, "one of name or selector must be specified")


_ACTIONS = required(
    "validationActions",
    each(one_of("Audit", "Deny", "Warn")),
    distinct,
    holds(
        lambda actions: not {"Deny", "Warn"} <= set(actions),
        "must not contain both Deny and Warn "
        "(repeating the same validation failure information in the API response and headers serves no purpose)",
    ),
    why="at least one validation action is required",
)
_PARAMETER_REFERENCE = Record(
    optional("name", _PATH_SEGMENT),
    optional("selector", label_selector),
    _name_or_selector,
    required("parameterNotFoundAction", one_of("Deny", "Allow")),
)


def _parameter_reference(binding: Json) -> str:
    reference = dig(binding, "spec.paramRef")
    if reference is None:
        return "<unset>"
    if "name" in reference:
        return f"{reference.get('namespace', '*')}/{reference['name']}"
    return selector_text(reference["selector"])


class ValidatingAdmissionPolicyBinding(Kind):
    unconditional_update = False
    generation_fields = ("spec",)
    defaults = Defaults(spec=Defaults(matchResources=_MATCH_DEFAULTS))
    shape = section(
        "spec",
        required("policyName", DNS_SUBDOMAIN),
        optional("paramRef", _PARAMETER_REFERENCE),
        optional("matchResources", _MATCH),
        _ACTIONS,
    )
    columns = (NAME, shown("PolicyName", "spec.policyName"), column("ParamRef", _parameter_reference), AGE)
