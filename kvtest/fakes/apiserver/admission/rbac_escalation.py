"""Nobody may grant what they do not hold themselves. The authorizer is the judge of that."""

from __future__ import annotations

from kvtest.api.admission import Operation
from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.requests.calls import Call


def validate(call: Call, operation: Operation, obj: Json, old: Json | None) -> None:
    if call.resource.group == "rbac.authorization.k8s.io" and operation != "DELETE" and call.state.check_grant:
        with call.state.lock:  # it reads many Roles and bindings, which must be of one moment
            call.state.check_grant(call.request, obj, old)
