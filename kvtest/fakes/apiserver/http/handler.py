"""HTTP without the socket: bytes in, and bytes or a stream of them out. Transports authenticate, and carry the bytes.

Every refusal comes back as a reply, with what is not modelled as a 501. Only a bug in a webhook or an observer raises.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from kvtest.api.errors import ApiError, Forbidden, NoSuchKind, NotSupported
from kvtest.api.wire import Caller, Request, Response
from kvtest.fakes.apiserver import statuses
from kvtest.fakes.apiserver.http import documents, payloads, presentation, routes, upgrades
from kvtest.fakes.apiserver.http.log_stream import LogStream
from kvtest.fakes.apiserver.http.negotiation import JSON, Form, negotiate
from kvtest.fakes.apiserver.http.streams import Source, Stream, WatchStream
from kvtest.fakes.apiserver.http.upgrades import Upgrade
from kvtest.fakes.apiserver.server import ApiServer
from kvtest.fakes.apiserver.subresources import connect
from kvtest.schema.fields import quote
from kvtest.schema.values import MOST_BYTES

__all__ = ["MOST_BYTES", "Reply", "Stream", "Upgrade", "pass_on", "refuse", "refuse_unmodelled", "respond"]

_TEXT = "text/plain; charset=utf-8"
_MOST_WARNING_BYTES = 4096


class Reply(NamedTuple):
    code: int
    headers: tuple[tuple[str, str], ...]
    body: bytes


def respond(
    server: ApiServer,
    caller: Caller,
    method: str,
    target: str,
    headers: Mapping[str, str],
    body: bytes = b"",
    send: Callable[[Request], Response] | None = None,
    watch: Callable[[Request], Source] | None = None,
) -> Reply | Stream | Upgrade:
    """`target` is the path with its query. Of a larger body, the first `MOST_BYTES + 1` bytes are enough.

    A watch gets its events from `watch`, and every other request for a resource goes through `send`. By default both
    are the server itself.
    """
    headers = {name.lower(): value for name, value in headers.items()}
    path, _, query = target.partition("?")
    segments, params = routes.split_target(target)
    try:
        aggregated = server.registry.aggregated
        request = routes.resource_request(routes.acting(caller, headers), method, segments, params, aggregated)
        if request is None:
            if "system:unauthenticated" in caller.groups and server.authorizer and not documents.is_public(segments):
                why = f"User {quote(caller.username)} cannot {method.lower()} path {quote(unquote(path))}"
                raise Forbidden(f"forbidden: {why}", details={})
            return _respond_without_resource(server, method, segments, headers)
        send, watch = send or server.handle, watch or partial(Source, server)
        if request.api_version in aggregated:
            if request.verb == "watch":
                raise statuses.method_not_allowed()
            payloads.read_any_body(request, headers.get("content-type", ""), body)
            return pass_on(send(request))
        if request.subresource in connect.KINDS:
            return upgrades.upgrade(server, send, request, headers, parse_qsl(query, keep_blank_values=True))
        return _respond_with_resource(server, send, watch, request, headers, body)
    except NoSuchKind as error:
        return refuse(error) if _is_built_in(server, segments) else _text(404, "404 page not found\n")
    except ApiError as error:
        return refuse(error)
    except NotSupported as error:
        return refuse_unmodelled(error)


def pass_on(response: Response) -> Reply:
    """What an aggregated API has answered."""
    content = Form().encode(response.body) if response.body else b""
    return Reply(response.code, (("Content-Type", JSON), *_warning_headers(response.warnings)), content)


def refuse_unmodelled(error: NotSupported) -> Reply:
    return refuse(ApiError(str(error), code=501, reason="NotImplemented"))


def refuse(error: ApiError) -> Reply:
    if isinstance(error, statuses.PlainError):
        return _text(error.code, error.message)
    headers = [("Content-Type", JSON), *_warning_headers(error.warnings)]
    if seconds := (error.details or {}).get("retryAfterSeconds"):
        headers.append(("Retry-After", str(seconds)))
    return Reply(error.code, tuple(headers), Form().encode(error.status))


def _respond_without_resource(server: ApiServer, method: str, path: list[str], headers: Mapping[str, str]) -> Reply:
    if documents.is_health_check(path):
        return _text(200, "ok")
    registry = server.served_now()
    if path[:1] == ["openapi"] and method == "GET":
        from kvtest.fakes.apiserver.http import openapi

        content_type, content = openapi.document(registry, path[1:], headers.get("accept", ""))
        return Reply(200, (("Content-Type", content_type),), content)
    form, document = documents.document(registry, path, headers.get("accept", ""), headers.get("host", ""))
    if method != "GET" and path not in (["api"], ["apis"]):
        raise statuses.method_not_allowed()
    return Reply(200, (("Content-Type", form.content_type),), form.encode(document))


def _respond_with_resource(
    server: ApiServer,
    send: Callable[[Request], Response],
    watch: Callable[[Request], Source],
    request: Request,
    headers: Mapping[str, str],
    body: bytes,
) -> Reply | Stream:
    try:
        resource = server.registry.find(request.api_version, request.resource)
        accepted = "" if request.subresource == "log" else headers.get("accept", "")
        form = negotiate(accepted, presentation.CONVERSIONS, protobuf=not resource.definition)
        if request.verb == "watch":
            return WatchStream(watch(request), presentation.event_converter(server, resource, request, form))
        if request.is_write and request.subresource != "log":
            resource.check_route(request)
            payloads.read_body(resource, request, headers.get("content-type", "").partition(";")[0].strip(), body)
    except (ApiError, NotSupported) as refusal:  # the server itself reports those of the requests that reach it
        server.on_refusal(request, refusal)
        raise
    response = send(request)
    if request.subresource == "log":
        is_followed = "position" in response.body
        return LogStream(server, request, response.body) if is_followed else _text(response.code, response.body["log"])
    content = form.encode(presentation.converted(server, resource, request, form, response.body))
    return Reply(response.code, (("Content-Type", form.content_type), *_warning_headers(response.warnings)), content)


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
