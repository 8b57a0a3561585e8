"""ValidatingAdmissionPolicy: each policy is evaluated once for each of its bindings and each of their parameters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from kvtest.api.admission import Operation
from kvtest.api.errors import ApiError
from kvtest.api.frozen import EMPTY, Json
from kvtest.api.syntax.selectors import Selector
from kvtest.fakes.apiserver import statuses
from kvtest.fakes.apiserver.admission import matching
from kvtest.fakes.apiserver.admission.expressions import ExpressionError, Expressions, conditions_hold
from kvtest.fakes.apiserver.admission.matching import Attributes
from kvtest.fakes.apiserver.admission.neighbours import in_namespace
from kvtest.fakes.apiserver.kinds.parts.shapes import without
from kvtest.fakes.apiserver.registry.resources import Resource
from kvtest.fakes.apiserver.requests.calls import Call

_GROUP = "admissionregistration.k8s.io"
_POLICIES, _BINDINGS = (_GROUP, "validatingadmissionpolicies"), (_GROUP, "validatingadmissionpolicybindings")
_CODES = {"Forbidden": 403, "Invalid": 422, "RequestEntityTooLarge": 413}
_LONGEST_MESSAGE = 5 * 1024


class _Failure(NamedTuple):
    message: str
    reason: str = "Invalid"
    always_denies: bool = False
    """Whether it does so whatever the binding's `validationActions` are."""


class _Misconfigured(Exception):
    pass


def validate(call: Call, operation: Operation, obj: Json, old: Json | None) -> None:
    store = call.state.store
    if not store.has_any(_BINDINGS) or call.resource.table in (_POLICIES, _BINDINGS):
        return
    attributes = Attributes(call, operation, obj, old)
    denials: list[_Failure] = []
    bindings = sorted(store.all(*_BINDINGS), key=lambda each: (each["spec"]["policyName"], each["metadata"]["name"]))
    for binding in bindings:
        policy = store.get(*_POLICIES, "", binding["spec"]["policyName"])
        if policy and (version := _matching_version(attributes, policy["spec"]["matchConstraints"])):
            denials += _enforce(attributes, version, policy, binding)
    if denials:
        message, reason, _ = denials[0]
        name = attributes.name or (obj and obj["metadata"].get("generateName")) or "Unknown"
        refusal = statuses.forbidden(call.resource, name, message, {"message": message})
        raise ApiError.from_status(refusal.status | {"reason": reason, "code": _CODES[reason]})


def _matching_version(attributes: Attributes, resources: Json) -> Resource | None:
    """With no rules, as a binding may have, every resource matches."""
    how, rules = resources["matchPolicy"], resources.get("resourceRules")
    version = matching.matching_version(attributes, rules, how) if rules else attributes.call.resource
    if version is None or matching.matching_version(attributes, resources.get("excludeResourceRules", ()), how):
        return None
    return version if matching.selectors_match(attributes, resources) else None


def _enforce(attributes: Attributes, version: Resource, policy: Json, binding: Json) -> Iterator[_Failure]:
    """Yields the denials, and adds the warnings to the reply."""
    spec, terms = policy["spec"], binding["spec"]
    title = f"ValidatingAdmissionPolicy '{policy['metadata']['name']}'"
    source = _parameter_resource(attributes.call, spec.get("paramKind"))
    if "paramKind" in spec and source is None:
        if spec["failurePolicy"] == "Fail":
            group, _, kind_version = spec["paramKind"]["apiVersion"].rpartition("/")
            kind = f"{group}/{kind_version}, Kind={spec['paramKind']['kind']}"
            why = f"failed to configure policy: failed to find resource referenced by paramKind: '{kind}'"
            yield _Failure(f"{title} denied request: {why}")
        return
    if "matchResources" in terms and not _matching_version(attributes, terms["matchResources"]):
        return
    title += f" with binding '{binding['metadata']['name']}'"
    try:
        parameters = _parameters(attributes, source, terms.get("paramRef"))
        failures = [failure for params in parameters for failure in _evaluate(attributes, version, spec, params)]
    except _Misconfigured as error:
        failures = _on_error(spec, f"failed to configure binding: {error}", always_denies=True)
    for failure in failures:
        if failure.always_denies or "Deny" in terms["validationActions"]:
            yield failure._replace(message=f"{title} denied request: {failure.message}")
        elif "Warn" in terms["validationActions"]:
            attributes.call.context.warnings.append(f"Validation failed for {title}: {failure.message}")


def _parameter_resource(call: Call, kind: Json | None) -> Resource | None:
    served = call.state.registry.resources(kind["apiVersion"]) if kind else ()
    return next((resource for resource in served if kind and resource.kind == kind["kind"]), None)


def _parameters(attributes: Attributes, source: Resource | None, reference: Json | None) -> Sequence[Json | None]:
    if source is None or reference is None:
        return [None]
    call, namespace = attributes.call, reference.get("namespace", "")
    if namespace and not source.namespaced:
        raise _Misconfigured("paramRef.namespace must not be provided for a cluster-scoped `paramKind`")
    if source.namespaced and not (namespace := namespace or attributes.namespace):
        raise _Misconfigured("cannot use namespaced paramRef in policy binding that matches cluster-scoped resources")
    if "name" in reference:
        found = list(filter(None, [call.state.store.get(*source.table, namespace, reference["name"])]))
    else:
        selector, nearby = Selector.from_json(reference["selector"]), in_namespace(call, namespace, *source.table)
        found = [each for each in nearby if selector.matches(each["metadata"].get("labels"))]
    if not found and reference["parameterNotFoundAction"] == "Deny":
        raise _Misconfigured("no params found for policy binding with `Deny` parameterNotFoundAction")
    return [source.served(each) for each in found]


def _evaluate(attributes: Attributes, version: Resource, spec: Json, params: Json | None) -> Iterator[_Failure]:
    call, values = attributes.call, matching.variables(attributes, version) | {"params": params}
    try:
        if not conditions_hold(call, spec.get("matchConditions", ()), values):
            return
    except ExpressionError as error:
        yield from _on_error(spec, str(error))
        return
    expressions = Expressions(call, values | {"namespaceObject": _namespace(call)}, spec.get("variables", ()))
    for validation in spec.get("validations", ()):
        try:
            if expressions.value(validation["expression"]) is not True:
                yield _Failure(_message(validation, expressions), validation.get("reason", "Invalid"))
        except ExpressionError as error:
            yield from _on_error(spec, str(error))
    for annotation in spec.get("auditAnnotations", ()):  # there is no audit log, but an error counts
        try:
            expressions.value(annotation["valueExpression"])
        except ExpressionError as error:
            yield from _on_error(spec, str(error), always_denies=True)


def _on_error(spec: Json, message: str, *, always_denies: bool = False) -> list[_Failure]:
    return [_Failure(message, always_denies=always_denies)] if spec["failurePolicy"] == "Fail" else []


def _namespace(call: Call) -> Json | None:
    namespace = call.state.store.get("", "namespaces", "", call.request.namespace)
    if namespace is None:
        return None
    metadata = without(namespace["metadata"], "managedFields", "ownerReferences")
    return {"metadata": metadata, "spec": namespace.get("spec", EMPTY), "status": namespace.get("status", EMPTY)}


def _message(validation: Json, expressions: Expressions) -> str:
    if source := validation.get("messageExpression"):
        with suppress(ExpressionError):
            message: str = expressions.value(source).strip()
            if message and "\n" not in message and len(message.encode()) <= _LONGEST_MESSAGE:
                return message
    return validation.get("message", "").strip() or f"failed expression: {validation['expression'].strip()}"
