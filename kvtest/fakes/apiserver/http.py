"""HTTP without the socket: bytes in, and bytes or a stream of them out. Transports authenticate, and carry the bytes.

Every refusal comes back as a reply, with what is not modelled as a 501. Only a bug in a webhook or an observer raises.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote

from kvtest.api.errors import ApiError, BadRequest, NoSuchKind, NotSupported
from kvtest.api.frozen import Json
from kvtest.api.wire import PATCH_MEDIA_TYPES, Caller, Request, Verb
from kvtest.fakes.apiserver import documents, options, patching, payloads, statuses, tables
from kvtest.fakes.apiserver.negotiation import JSON, PROTOBUF, YAML, Form, negotiate
from kvtest.fakes.apiserver.resources import Resource
from kvtest.fakes.apiserver.server import ApiServer
from kvtest.fakes.apiserver.streams import Stream
from kvtest.fakes.apiserver.values import MOST_BYTES

__all__ = ["MOST_BYTES", "Reply", "Stream", "refuse", "respond"]

_TEXT = "text/plain; charset=utf-8"
_PATCH_TYPES = {media_type: name for name, media_type in PATCH_MEDIA_TYPES.items()}
_CONVERSIONS = frozenset(
    (kind, "meta.k8s.io", version)
    for kind in ("Table", "PartialObjectMetadata", "PartialObjectMetadataList")
    for version in ("v1", "v1beta1")
)
_MOST_WARNING_BYTES = 4096


class Reply(NamedTuple):
    code: int
    headers: tuple[tuple[str, str], ...]
    body: bytes


def respond(
    server: ApiServer, caller: Caller, method: str, target: str, headers: Mapping[str, str], body: bytes = b""
) -> Reply | Stream:
    """`target` is the path with its query. Of a larger body, the first `MOST_BYTES + 1` bytes are enough."""
    headers = {name.lower(): value for name, value in headers.items()}
    path, _, query = target.partition("?")
    segments = unquote(path).strip("/").split("/") if path.strip("/") else []
    params = dict(reversed(parse_qsl(query, keep_blank_values=True)))
    try:
        request = _resource_request(_acting(caller, headers), method, segments, params)
        if request is None:
            return _respond_without_resource(server, method, segments, headers)
        return _respond_with_resource(server, request, headers, body)
    except NoSuchKind as error:
        return refuse(error) if _is_built_in(server, segments) else _text(404, "404 page not found\n")
    except ApiError as error:
        return refuse(error)
    except NotSupported as error:
        return refuse(ApiError(str(error), code=501, reason="NotImplemented"))


def refuse(error: ApiError) -> Reply:
    headers = [("Content-Type", JSON)]
    if seconds := (error.details or {}).get("retryAfterSeconds"):
        headers.append(("Retry-After", str(seconds)))
    return Reply(error.code, tuple(headers), Form().encode(error.status))


def _acting(caller: Caller, headers: Mapping[str, str]) -> Caller:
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


def _resource_request(caller: Caller, method: str, path: list[str], params: Mapping[str, str]) -> Request | None:
    """The request, as yet with no body; None if the path names no resource."""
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
    if len(rest) > 3 and subresource != "proxy":
        raise statuses.no_such_path()
    verbs: dict[str, Verb] = {"POST": "create", "PUT": "update", "PATCH": "patch"}
    verbs |= {"GET": "get", "DELETE": "delete"} if name else {"GET": "list", "DELETE": "deletecollection"}
    if method not in verbs or (method in ("PUT", "PATCH") and not name) or (is_watch_path and method != "GET"):
        raise statuses.method_not_allowed()
    is_watch = is_watch_path or (verbs[method] == "list" and options.flag(params, "watch"))
    verb = "watch" if is_watch else verbs[method]
    return Request(caller, verb, api_version, resource, namespace, name, subresource, params=params)


def _respond_without_resource(server: ApiServer, method: str, path: list[str], headers: Mapping[str, str]) -> Reply:
    if path and path[0] in documents.HEALTH_PATHS:
        return _text(200, "ok")
    if path[:1] == ["openapi"] and method == "GET":
        from kvtest.fakes.apiserver import openapi

        with server.lock:
            content_type, content = openapi.document(server.registry, path[1:], headers.get("accept", ""))
        return Reply(200, (("Content-Type", content_type),), content)
    with server.lock:
        form, document = documents.document(server.registry, path, headers.get("accept", ""), headers.get("host", ""))
    if method != "GET":
        raise statuses.method_not_allowed()
    return Reply(200, (("Content-Type", form.content_type),), form.encode(document))


def _respond_with_resource(
    server: ApiServer, request: Request, headers: Mapping[str, str], body: bytes
) -> Reply | Stream:
    resource = server.registry.find(request.api_version, request.resource)
    if request.subresource == "log":
        return _text(200, server.handle(request).body["log"])
    form = negotiate(headers.get("accept", ""), _CONVERSIONS, protobuf=not resource.definition)
    if request.verb == "watch":
        return Stream(server, request, _event_converter(server, resource, request, form))
    if request.is_write:
        resource.check_route(request)
        _read_body(server, resource, request, headers.get("content-type", "").partition(";")[0].strip(), body)
    response = server.handle(request)
    content = form.encode(_converted(server, resource, request, form, response.body))
    return Reply(response.code, (("Content-Type", form.content_type), *_warning_headers(response.warnings)), content)


def _read_body(server: ApiServer, resource: Resource, request: Request, media_type: str, data: bytes) -> None:
    is_delete = request.verb in ("delete", "deletecollection")
    if is_delete and not data:
        return
    if request.verb == "patch":
        accepted = patching.accepted_types(is_custom=bool(resource.definition))
    else:
        media_type = media_type or JSON
        accepted = [JSON, YAML] if resource.definition and not is_delete else [JSON, YAML, PROTOBUF]
    if media_type not in accepted:
        raise statuses.unsupported_media_type(*accepted)
    if len(data) > MOST_BYTES:
        raise statuses.too_large(f"limit is {MOST_BYTES}")
    request.patch_type = _PATCH_TYPES.get(media_type, request.patch_type)
    try:
        request.body = _parse(server, media_type, data)
    except ValueError as error:
        if request.verb == "patch":
            raise BadRequest(
                f"error decoding {'YAML' if request.patch_type == 'apply' else 'patch'}: {error}"
            ) from None
        problem = f"couldn't get version/kind; json parse error: {error}"
        raise BadRequest(
            problem
            if is_delete
            else f"the object provided is unrecognized (must be of type {resource.kind}): {problem}"
        ) from None


def _parse(server: ApiServer, media_type: str, data: bytes) -> Any:
    if media_type == PROTOBUF:
        from kvtest.fakes.apiserver.schema import protobuf

        return protobuf.decode(server.catalog, data)
    return payloads.parse_yaml(data) if media_type.endswith("yaml") else payloads.parse_json(data)


def _converted(server: ApiServer, resource: Resource, request: Request, form: Form, body: Json) -> Json:
    is_list = request.verb in ("list", "deletecollection")
    if body.get("kind") == "Status" or (form.kind == "Table" and not is_list and body["kind"] != resource.kind):
        return body
    if form.kind == "Table":
        objects = body["items"] if is_list else [body]
        metadata = body["metadata"] if is_list else {"resourceVersion": body["metadata"].get("resourceVersion")}
        return tables.table(
            resource, objects, metadata, form.version, request.params.get("includeObject", ""), server.now
        )
    if form.kind and is_list != form.kind.endswith("List"):
        why = f"you requested {form.kind}, but the requested object is {'a list' if is_list else 'not a list'}"
        raise ApiError(why, code=406, reason="NotAcceptable")
    if form.kind:
        return tables.metadata_list(body, form.version) if is_list else tables.metadata_only(body, form.version)
    if is_list and not resource.definition:
        items = [
            {key: value for key, value in obj.items() if key not in ("kind", "apiVersion")} for obj in body["items"]
        ]
        return {**body, "items": items}
    return body


def _event_converter(server: ApiServer, resource: Resource, request: Request, form: Form) -> Callable[[Json], Json]:
    if form.kind != "Table":
        return (lambda obj: tables.metadata_only(obj, form.version)) if form.kind else lambda obj: obj
    has_sent_columns = False

    def as_table(obj: Json) -> Json:
        nonlocal has_sent_columns
        objects = [obj] if "name" in obj["metadata"] else []  # a bookmark has no name, and makes no row
        metadata = {"resourceVersion": obj["metadata"]["resourceVersion"]}
        table = tables.table(resource, objects, metadata, form.version, include, server.now)
        if has_sent_columns:
            table["columnDefinitions"] = None
        has_sent_columns = True
        return table

    include = request.params.get("includeObject", "")
    tables.table(resource, [], {}, form.version, include, server.now)  # refuses bad options before the stream starts
    return as_table


def _warning_headers(warnings: tuple[str, ...]) -> list[tuple[str, str]]:
    """Text that could break out of a header is dropped, and so is what would make the headers too large."""
    headers, size = [], 0
    for warning in warnings:
        size += len(warning)
        if size > _MOST_WARNING_BYTES:
            break
        if warning.isprintable():
            escaped = warning.replace("\\", "\\\\").replace('"', '\\"')
            headers.append(("Warning", f'299 - "{escaped}"'))
    return headers


def _is_built_in(server: ApiServer, path: list[str]) -> bool:
    """Only built-in groups answer an unknown path with a Status."""
    return path[:1] == ["api"] or (path[:1] == ["apis"] and path[1] in server.catalog.groups)


def _text(code: int, text: str) -> Reply:
    return Reply(code, (("Content-Type", _TEXT),), text.encode())
