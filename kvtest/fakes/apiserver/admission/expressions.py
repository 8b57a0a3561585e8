"""Running the CEL of a policy, or a webhook's match conditions, on a request. The runtime is loaded on first use."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from kvtest.api.frozen import Json
from kvtest.api.wire import Caller
from kvtest.fakes.apiserver.requests.calls import Call
from kvtest.fakes.apiserver.requests.identity import groups_of
from kvtest.schema.fields import summary


class ExpressionError(Exception):
    """The `failurePolicy` decides what becomes of the request."""


class Expressions:
    def __init__(self, call: Call, values: Json, variables: Iterable[Json] = ()) -> None:
        """`values` are those of `matching.variables`, and for a policy its own too."""
        from kvtest.schema.cel.admission import Evaluation

        self._evaluation = Evaluation({"namespaceObject": None, **values}, partial(_allows, call), variables)

    def value(self, source: str) -> Any:
        from kvtest.schema.cel.engine import CelError

        try:
            return self._evaluation.run(source)
        except CelError as error:
            raise ExpressionError(f"expression '{source}' resulted in error: {error}") from None


def conditions_hold(call: Call, conditions: Sequence[Json], values: Json) -> bool:
    """Whether all `matchConditions` do. If none is false and some can't be evaluated, raises `ExpressionError`."""
    if not conditions:
        return True
    expressions, errors = Expressions(call, values), []
    for condition in conditions:
        try:
            if expressions.value(condition["expression"]) is False:
                return False
        except ExpressionError as error:
            errors.append(error)
    if errors:
        raise ExpressionError(summary(errors))
    return True


def _allows(call: Call, question: Json) -> bool:
    caller = call.request.caller
    user = Caller("", caller.username, groups_of(caller))
    if account := question.get("serviceAccount"):
        groups = ("system:serviceaccounts", f"system:serviceaccounts:{account[0]}")
        user = Caller("", "system:serviceaccount:{}:{}".format(*account), groups)
    return call.state.allows(user, {"nonResourceAttributes" if "path" in question else "resourceAttributes": question})
