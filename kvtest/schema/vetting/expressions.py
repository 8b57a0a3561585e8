"""A schema's CEL rules: whether they are well formed, compile, and fit the server's budget."""

from __future__ import annotations

from collections.abc import Iterator

from kvtest.api.frozen import Json
from kvtest.schema.cel import checking, types
from kvtest.schema.cel.engine import CelError
from kvtest.schema.cel.rules import field_path
from kvtest.schema.fields import FieldError, Forbidden, Invalid, NotSupported, Required
from kvtest.schema.values import MOST_BYTES
from kvtest.schema.vetting.keywords import EMBEDDED, LIST_TYPE
from kvtest.schema.vetting.places import Place

_RULES = "x-kubernetes-validations"
_REASONS = ("FieldValueDuplicate", "FieldValueForbidden", "FieldValueInvalid", "FieldValueRequired")
_RULE_BUDGET, _SCHEMA_BUDGET = 10_000_000, 100_000_000
_BLAMED = 4


def check(places: list[Place], minor: int) -> Iterator[FieldError]:
    """`places` are all those of one schema, the root first."""
    holders = [place for place in places if _RULES in place.schema]
    if malformed := [error for place in holders for error in _check_fields(place, minor)]:
        yield from malformed
        return
    costs: dict[str, int] = {}
    for place in holders:
        yield from _compile(place, minor, costs)
    if (total := sum(costs.values())) > _SCHEMA_BUDGET:
        for path in sorted(costs, key=lambda path: -costs[path])[:_BLAMED]:
            if costs[path] >= _SCHEMA_BUDGET // 100:
                yield Forbidden(
                    path, "contributed to estimated rule cost total exceeding cost limit for entire OpenAPIv3 schema"
                )
        what = f"{_RULES} estimated rule cost total for entire OpenAPIv3 schema"
        yield _over_budget(places[0].path, what, total / _SCHEMA_BUDGET)


def _check_fields(place: Place, minor: int) -> Iterator[FieldError]:
    def invalid(key: str, problem: str) -> FieldError:
        return Invalid(f"{path}.{key}", rule[key], problem if minor >= 34 else f"{key} {problem}")

    for index, rule in enumerate(place.schema[_RULES]):
        path = f"{place.path}.{_RULES}[{index}]"
        source, message = rule["rule"].strip(), rule.get("message", "")
        if not source:
            yield Required(f"{path}.rule", "rule is not specified")
        elif message and not message.strip():
            yield invalid("message", "must be non-empty if specified")
        elif "\n" in message.strip():
            yield invalid("message", "must not contain line breaks")
        elif "\n" in source and not message:
            yield Required(f"{path}.message", "message must be specified if rule contains line breaks")
        if rule.get("messageExpression", "").isspace():
            yield Required(f"{path}.messageExpression", "messageExpression must be non-empty if specified")
        if rule.get("reason", _REASONS[0]) not in _REASONS:
            yield NotSupported(f"{path}.reason", rule["reason"], _REASONS)
        if field_path(rule.get("fieldPath", ""), place.schema) is None:
            yield invalid("fieldPath", "must be a valid path")


def _compile(place: Place, minor: int, costs: dict[str, int]) -> Iterator[FieldError]:
    own = types.type_of(place.schema | {EMBEDDED: place.is_resource})
    if own is None:
        detail = (
            f"internal error: failed to construct type information for {_RULES} rules: "
            "unable to convert structural schema to CEL declarations"
        )
        yield FieldError("InternalError", "Internal error", f"{place.path}.{_RULES}", detail=detail)
        return
    for index, rule in enumerate(place.schema[_RULES]):
        path = f"{place.path}.{_RULES}[{index}]"
        variables = {
            "self": own,
            "oldSelf": types.optional(own).sized(own.size) if rule.get("optionalOldSelf") else own,
        }
        for key, wanted in (("rule", types.BOOL), ("messageExpression", types.STRING)):
            if key not in rule:
                continue
            named = "" if key == "rule" else f"{key} "
            try:
                found, cost = checking.check(rule[key], variables, minor)
            except CelError as error:
                yield Invalid(f"{path}.{key}", rule, f"{named}compilation failed: {error}")
                break
            if found != wanted:
                yield Invalid(f"{path}.{key}", rule, f"{named or 'cel expression '}must evaluate to a {wanted}")
                break
            cost = costs[f"{path}.{key}"] = cost * _most_occurrences(place) if key == "rule" else cost
            if cost > _RULE_BUDGET:
                yield _over_budget(f"{path}.{key}", f"estimated {key} cost", cost / _RULE_BUDGET)
        yield from _check_old_self(place, rule, path, compiled=f"{path}.rule" in costs)


def _check_old_self(place: Place, rule: Json, path: str, *, compiled: bool) -> Iterator[FieldError]:
    if compiled and "oldSelf" in checking.names_used(rule["rule"]):
        lists = [outer.parent for outer in place.lineage if outer.step == "items" and outer.parent]
        if unkeyed := [holder.path for holder in lists if holder.schema.get(LIST_TYPE) != "map"]:
            reason = f"oldSelf cannot be used on the uncorrelatable portion of the schema within {unkeyed[-1]}"
            yield Invalid(f"{path}.rule", rule["rule"], reason)
    elif "optionalOldSelf" in rule:
        yield Invalid(
            f"{path}.optionalOldSelf", rule["optionalOldSelf"], "may not be set if oldSelf is not used in rule"
        )


def _most_occurrences(place: Place) -> int:
    """How many values in one object a rule can apply to."""
    count = 1
    for outer in place.lineage:
        limit = {"items": "maxItems", "additionalProperties": "maxProperties"}.get(outer.step)
        if limit and outer.parent:
            if limit not in outer.parent.schema:
                return MOST_BYTES // (types.smallest_json(place.schema) + 1)
            count *= outer.parent.schema[limit]
    return count


def _over_budget(path: str, what: str, factor: float) -> FieldError:
    shown = "more than 100" if factor > 100 else f"{factor:f}" if factor < 1.5 else f"{factor:.1f}"
    advice = (
        "try simplifying the rule, or adding maxItems, maxProperties, and maxLength "
        "where arrays, maps, and strings are declared"
    )
    return Forbidden(path, f"{what} exceeds budget by factor of {shown}x ({advice})")
