"""The errors with which a real server could answer a call that is in order.

403 comes from a server that has just started and has yet to load its Roles, 429 from one that is overloaded, and 500
or a time-out from one whose etcd is in trouble. Any call can meet those. 404 and 409 say something about an object, and
a controller may rightly believe it, so they are given only where they can be true.
"""

from __future__ import annotations

from kvtest.api.wire import Request
from kvtest.fakes.apiserver import ApiServer

_OF_ANY_CALL = ("refuse 500", "refuse 403", "refuse 429", "time-out")


def refusals_of(request: Request, server: ApiServer) -> tuple[str, ...]:
    conflict = ("refuse 409",) if _may_conflict(request, server) else ()
    not_found = ("already-deleted",) if request.verb == "delete" else ()
    return (*_OF_ANY_CALL, *conflict, *not_found)


def _may_conflict(request: Request, server: ApiServer) -> bool:
    body = request.body if isinstance(request.body, dict) else {}
    match request.verb:
        case "update":
            return True
        case "patch":
            return _names_a_version(body.get("metadata"))
        case "delete":
            return _names_a_version(body.get("preconditions"))
        case "create" if not request.subresource:  # two creates race to charge one quota
            quotas = server.objects("v1", "resourcequotas")
            return any(quota["metadata"]["namespace"] == request.namespace for quota in quotas)
    return False


def _names_a_version(part: object) -> bool:
    return isinstance(part, dict) and bool(part.get("resourceVersion"))
