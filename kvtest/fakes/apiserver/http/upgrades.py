"""A request that turns its connection into a two-way one, to a container or a port of a pod."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from kvtest.api.errors import ApiError, BadRequest, NotSupported
from kvtest.api.frozen import Json
from kvtest.api.wire import Request, Response
from kvtest.fakes.apiserver.server import ApiServer
from kvtest.fakes.apiserver.subresources import connect
from kvtest.fakes.apiserver.subresources.sessions import Session, Target

SPDY = "SPDY/3.1"
TUNNEL = f"{SPDY}+portforward.k8s.io"
"""SPDY inside a WebSocket, which is how kubectl forwards ports."""

_V4 = ("v4.channel.k8s.io", "v4.base64.channel.k8s.io")
_FOR_COMMANDS = ("v5.channel.k8s.io", *_V4, "channel.k8s.io", "base64.channel.k8s.io")
_FOR_PORTS = (TUNNEL, *_V4)


class Upgrade(NamedTuple):
    target: Target
    session: Session
    """It does nothing until it is opened."""


def upgrade(
    server: ApiServer,
    send: Callable[[Request], Response],
    request: Request,
    headers: Mapping[str, str],
    query: Sequence[tuple[str, str]],
) -> Upgrade:
    wanted = connect.read_options(request, query)
    if "upgrade" in headers.get("connection", "").lower():
        request.body = wanted
    found = send(request).body
    try:
        target = _target(request, found, headers)
        return Upgrade(target, server.open_session(target))
    except (ApiError, NotSupported) as refusal:
        server.on_refusal(request, refusal)
        raise


def _target(request: Request, found: Json, headers: Mapping[str, str]) -> Target:
    """Takes the first of the client's protocols that is spoken here."""
    is_forward, is_websocket = request.subresource == "portforward", headers.get("upgrade", "").lower() == "websocket"
    if is_websocket and "sec-websocket-key" in headers:
        offered, spoken = (
            headers.get("sec-websocket-protocol", ""),
            (*(_FOR_PORTS if is_forward else _FOR_COMMANDS), ""),
        )
    elif headers.get("upgrade", "").upper() == SPDY:
        offered = headers.get("x-stream-protocol-version", "")
        spoken = ("portforward.k8s.io",) if is_forward else ("v4.channel.k8s.io",)
    else:
        raise BadRequest(f"unable to upgrade: missing upgrade headers in request: ask for websocket or {SPDY}")
    protocol = next((name for each in offered.split(",") if (name := each.strip()) in spoken), None)
    if protocol is None:
        raise NotSupported(f"kvtest does not speak {offered!r:.200} here, only {', '.join(filter(None, spoken))}")
    if is_forward and is_websocket and protocol != TUNNEL and "ports" not in request.body:
        raise BadRequest('query parameter "port" is required')
    return Target(request, found["pod"], found["container"], is_websocket, protocol)
