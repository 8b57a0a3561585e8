"""Validation of how a policy or a webhook says which requests it is about: its rules and its match conditions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    QUALIFIED_NAME,
    Problems,
    Record,
    Rule,
    Scope,
    each,
    holds,
    not_empty,
    one_of,
    optional,
    required,
)
from kvtest.schema.cel.types import DYN, Type
from kvtest.schema.fields import FieldError, Invalid, Required, TooMany

_MOST_CONDITIONS = 64


def _wildcard_alone(others: str) -> Rule:
    complaint = f"if '*' is present, must not specify other {others}"
    return holds(lambda values: "*" not in values or len(values) == 1, complaint)


def _resources(resources: list[str], path: str, scope: Scope) -> Problems:
    earlier = set()
    for index, resource in enumerate(resources):
        plural, slash, subresource = resource.partition("/")
        if not resource:
            yield Required(f"{path}[{index}]")
        for wider in (f"{plural}/*", f"*/{subresource}") if slash else ():
            if wider in earlier:
                yield Invalid(f"{path}[{index}]", resource, f"if '{wider}' is present, must not specify {resource}")
        earlier.add(resource)
    if "*/*" in earlier and len(resources) > 1:
        yield Invalid(path, resources, "if '*/*' is present, must not specify other resources")
    plain = [resource for resource in resources if resource and "/" not in resource]
    if "*" in plain and plain[-1] != "*":
        yield Invalid(path, resources, "if '*' is present, must not specify other resources without subresources")


RULE = Record(
    required("operations", _wildcard_alone("operations"), each(one_of("*", "CONNECT", "CREATE", "DELETE", "UPDATE"))),
    required("apiGroups", _wildcard_alone("API groups")),
    required("apiVersions", _wildcard_alone("API versions"), each(not_empty)),
    required("resources", _resources),
    optional("scope", one_of("*", "Cluster", "Namespaced")),
)


def match_conditions(conditions: Sequence[Json], path: str, scope: Scope, *, params: bool = False) -> Problems:
    def expression(source: str, path: str, scope: Scope) -> list[FieldError]:
        from kvtest.schema.cel.admission import declarations

        if not source.strip():
            return [Required(path)]
        return compiled(source.strip(), path, scope, declarations(params=params), "bool")[1]

    if len(conditions) > _MOST_CONDITIONS:
        yield TooMany(path, len(conditions), _MOST_CONDITIONS, scope.minor)
    condition = Record(required("expression", expression), required("name", QUALIFIED_NAME))
    yield from each(condition, unique="name")(conditions, path, scope)


def compiled(
    source: str, path: str, scope: Scope, declared: Mapping[str, Type], *wanted: str
) -> tuple[Type, list[FieldError]]:
    """The type of a CEL expression, and what is wrong with it. If any types are `wanted`, it must have one of them."""
    from kvtest.schema.cel import checking, engine

    try:
        found = checking.check(source, declared, scope.minor).type
    except engine.CelError as error:
        return DYN, [Invalid(path, source, f"compilation failed: {error}")]
    if not wanted or found.name in wanted:
        return found, []
    choices = wanted[0] if len(wanted) == 1 else f"one of [{' '.join(wanted)}]".replace("null", "null_type")
    instead = f" but got {found}" if scope.minor >= 34 else ""
    return found, [Invalid(path, source, f"must evaluate to {choices}{instead}")]
