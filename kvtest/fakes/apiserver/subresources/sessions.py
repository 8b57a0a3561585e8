"""A two-way connection to a pod, as the server, its transports and whatever stands for the container all see it."""

from __future__ import annotations

from typing import NamedTuple, NoReturn, Protocol

from kvtest.api.errors import NotSupported
from kvtest.api.frozen import Json
from kvtest.api.wire import Request


class Peer(Protocol):
    """The client, as a transport shows it to a session. Any thread may call it, even once the client has gone."""

    def send(self, message: bytes | str) -> None: ...

    def end(self) -> None: ...


class Session(Protocol):
    """The pod's end. A transport calls `open`, then `receive` for each message, then `close`. Each may block."""

    def open(self, peer: Peer) -> None: ...

    def receive(self, message: bytes) -> None: ...

    def close(self) -> None: ...


class Target(NamedTuple):
    """What a client has been allowed to connect to, and how it will speak."""

    request: Request
    """Its body is a PodExecOptions or the like."""
    pod: Json
    container: str
    is_websocket: bool
    """Otherwise it is SPDY."""
    protocol: str


def refuse_unscripted(target: Target) -> NoReturn:
    request, wanted = target.request, target.request.body
    if request.subresource == "portforward":
        raise NotSupported(unscripted_port(target, wanted.get("ports", ["PORT"])[0]))
    line = f"cluster.kubernetes.on_{request.subresource}({_pod(request)}, lambda call: 'the output')"
    command = f" to answer {wanted['command']}" if "command" in wanted else ""  # last, as the timeline cuts long lines
    raise NotSupported(f"nothing really runs in a pod. Write {line}{command}")


def unscripted_port(target: Target, port: int | str) -> str:
    line = f"cluster.kubernetes.on_port_forward({_pod(target.request)}, {port}, to=LOCAL_PORT)"
    return f"nothing really listens in a pod. Write {line}"


def _pod(request: Request) -> str:
    return f"cluster.get('Pod', '{request.namespace}/{request.name}')"
