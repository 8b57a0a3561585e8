"""From an HTTP method, path and headers to who is asking for what."""

from __future__ import annotations

from collections.abc import Container, Mapping
from dataclasses import replace
from urllib.parse import parse_qsl, unquote

from kvtest.api.wire import Caller, Request, Verb
from kvtest.fakes.apiserver import statuses
from kvtest.fakes.apiserver.requests import options


def acting(caller: Caller, headers: Mapping[str, str]) -> Caller:
    """An administrator may act as somebody else."""
    user = headers.get("impersonate-user")
    if not user:
        return caller
    if "system:masters" not in caller.groups:
        why = f'User "{caller.username}" cannot impersonate resource "users" in API group "" at the cluster scope'
        raise statuses.forbidden(statuses.Subject("", "users"), user, why)
    groups = [group.strip() for group in headers.get("impersonate-group", "").split(",") if group]
    if not groups and user.startswith("system:serviceaccount:"):
        groups = ["system:serviceaccounts", f"system:serviceaccounts:{user.split(':')[2]}"]
    return replace(caller, user=user, groups=tuple(dict.fromkeys((*groups, "system:authenticated"))))


def split_target(target: str) -> tuple[list[str], dict[str, str]]:
    """The segments of its path, and the first value of each parameter."""
    path, _, query = target.partition("?")
    segments = unquote(path).strip("/").split("/") if path.strip("/") else []
    return segments, dict(reversed(parse_qsl(query, keep_blank_values=True))) if query else {}


def resource_request(
    caller: Caller, method: str, path: list[str], params: Mapping[str, str], aggregated: Container[str] = ()
) -> Request | None:
    """The request, as yet with no body; None if the path names no resource.

    In the `aggregated` API versions, a subresource is all the rest of the path.
    """
    match path:
        case ["api", api_version, *rest] if rest:
            pass
        case ["apis", group, version, *rest] if rest:
            api_version = f"{group}/{version}"
        case _:
            return None
    is_watch_path = rest[0] == "watch" and len(rest) > 1
    rest, namespace = rest[is_watch_path:], ""
    if rest[0] == "namespaces" and len(rest) > 2 and rest[2] not in ("status", "finalize"):
        namespace, rest = rest[1], rest[2:]
    resource, name, subresource = [*rest, "", ""][:3]
    if api_version in aggregated:
        subresource = "/".join(rest[2:])
    elif len(rest) > 3 and subresource != "proxy":
        raise statuses.no_such_path()
    verbs: dict[str, Verb] = {"POST": "create", "PUT": "update", "PATCH": "patch"}
    verbs |= {"GET": "get", "DELETE": "delete"} if name else {"GET": "list", "DELETE": "deletecollection"}
    if method not in verbs or (is_watch_path and method != "GET"):
        raise statuses.method_not_allowed()
    is_watch = is_watch_path or (verbs[method] == "list" and options.flag(params, "watch"))
    verb = "watch" if is_watch else verbs[method]
    return Request(caller, verb, api_version, resource, namespace, name, subresource, params=params)
