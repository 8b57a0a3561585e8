"""ResourceQuotas."""

from __future__ import annotations

from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, column
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.resources import QUOTA, amount, is_huge_pages, resource_name, round_up
from kvtest.fakes.apiserver.kinds.parts.rules import Column, WriteContext
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    Problems,
    Record,
    Scope,
    dig,
    optional,
    section,
)
from kvtest.schema import names
from kvtest.schema.fields import Immutable, Invalid, Required

_OF_PODS = ("pods", "cpu", "memory", "limits.cpu", "limits.memory", "requests.cpu", "requests.memory")
_YES_OR_NO = ("Terminating", "NotTerminating", "BestEffort", "NotBestEffort", "CrossNamespacePodAffinity")
# By scope, the standard resources that a quota with it may limit.
_LIMITABLE = dict.fromkeys((*_YES_OR_NO, "PriorityClass"), _OF_PODS) | {
    "BestEffort": ("pods",),
    "VolumeAttributesClass": ("persistentvolumeclaims", "requests.storage"),
}


def _quotas(quotas: Json, path: str, scope: Scope) -> Problems:
    for name, quantity in quotas.items():
        yield from names.check(resource_name, name, f"{path}[{name}]")
        if "/" not in name and name not in QUOTA and not is_huge_pages(name.removeprefix("requests.")):
            yield Invalid(f"{path}[{name}]", name, "must be a standard resource for quota")
        yield from amount(name, quantity, f"{path}[{name}]")


def _scope_name(name: str, hard: Json, path: str, minor: int) -> Problems:
    """`path` is that of the list that has it."""
    allowed = _LIMITABLE.get(name) if minor >= 33 or name != "VolumeAttributesClass" else None
    if allowed is None:
        yield Invalid(path, name, "unsupported scope")
    elif any((each in QUOTA or is_huge_pages(each.removeprefix("requests."))) and each not in allowed for each in hard):
        yield Invalid(path, name, "unsupported scope applied to resource")


def _conflicts(names: list[str], shown: object, path: str) -> Problems:
    for name in ("BestEffort", "Terminating"):
        if name in names and f"Not{name}" in names:
            yield Invalid(path, shown, "conflicting scopes")


def _scopes(spec: Json, path: str, scope: Scope) -> Problems:
    hard, scopes = spec.get("hard", EMPTY), spec.get("scopes", [])
    for name in scopes:
        yield from (each._replace(value=scopes) for each in _scope_name(name, hard, f"{path}.scopes", scope.minor))
    yield from _conflicts(scopes, scopes, f"{path}.scopes")

    path, expressions = f"{path}.scopeSelector.matchExpressions", dig(spec, "scopeSelector.matchExpressions", ())
    for expression in expressions:
        for problem in _scope_name(expression["scopeName"], hard, path, scope.minor):
            is_unknown = problem.detail == "unsupported scope"
            yield (
                problem._replace(path=f"{path}.scopeName")
                if is_unknown
                else problem._replace(value=spec["scopeSelector"])
            )
        yield from _requirement(expression, path)
    yield from _conflicts([each["scopeName"] for each in expressions], scopes or None, path)


def _requirement(expression: Json, path: str) -> Problems:
    operator, values = expression["operator"], expression.get("values")
    if expression["scopeName"] in _YES_OR_NO and operator != "Exists":
        named = ", ".join(f"ResourceQuotaScope{name}" for name in _YES_OR_NO[:-1])
        detail = f"must be 'Exists' when scope is any of {named} or ResourceQuotaScope{_YES_OR_NO[-1]}"
        yield Invalid(f"{path}.operator", operator, detail)
    if operator not in ("In", "NotIn", "Exists", "DoesNotExist"):
        yield Invalid(f"{path}.operator", operator, "not a valid selector operator")
    elif operator.endswith("In") and not values:
        yield Required(
            f"{path}.values", "must be at least one value when `operator` is 'In' or 'NotIn' for scope selector"
        )
    elif values and not operator.endswith("In"):
        detail = "must be no value when `operator` is 'Exist' or 'DoesNotExist' for scope selector"
        yield Invalid(f"{path}.values", values, detail)


def _usage(heading: str, *, limits: bool) -> Column:
    def listing(quota: Json) -> str:
        used, hard = dig(quota, "status.used", EMPTY), sorted(dig(quota, "status.hard", EMPTY).items())
        return ", ".join(
            f"{name}: {used.get(name, '0')}/{most}" for name, most in hard if name.startswith("limits.") == limits
        )

    return column(heading, listing)


class ResourceQuota(Kind):
    returns_deleted = True
    defaults = Defaults(spec=Defaults(hard=round_up), status=Defaults(hard=round_up, used=round_up))
    initial_status = {}
    shape = section("spec", optional("hard", _quotas), _scopes)
    status_shape = Record(optional("hard", _quotas), optional("used", _quotas))
    columns = (NAME, _usage("Request", limits=False), _usage("Limit", limits=True), AGE)

    def validate_change(self, obj: Json, old: Json, context: WriteContext) -> Problems:
        scopes = dig(obj, "spec.scopes")
        if set(scopes or ()) != set(dig(old, "spec.scopes", ())):
            yield Immutable("spec.scopes", scopes)
