"""`kubernetes.stream`. Its WebSockets reach the fake with no socket, and wait in the cluster's time."""

from __future__ import annotations

import selectors
import threading
import time
from collections.abc import Sequence
from functools import partial
from selectors import EVENT_READ, EVENT_WRITE
from types import SimpleNamespace
from typing import Any

from kvtest.api.kubeconfigs import NOWHERE
from kvtest.clients import guard
from kvtest.clients.endpoint import OPEN_SOCKET, Endpoint
from kvtest.clients.identity import IDENTITY
from kvtest.clients.libraries import generated, official
from kvtest.clients.patching import Patch, Patches

_POLL_SECONDS = 0.002


class _Waited(threading.local):
    seconds = 0.0
    """How much of the cluster's time has passed in this thread's waits, which the client's time-outs must count."""


_waited = _Waited()


def _ws_client(module: Any, patches: Patches) -> None:
    patches.wrap(module, "create_websocket", partial(_create_websocket, module))
    patches.set(module, "select", SimpleNamespace(select=_select))  # finding no `poll`, the module uses `select`
    patches.set(module, "time", SimpleNamespace(time=lambda: time.time() + _waited.seconds))


def _create_websocket(module: Any, original: Any, configuration: Any, url: str, headers: Any = None) -> object:
    __tracebackhide__ = True
    url = url.replace("ws", "http", 1)
    if not _endpoint_at(url) and (cluster := generated.check(configuration, "GET", url)):
        current = official.client_of(cluster).configuration
        (url, headers), configuration = generated.readdressed(configuration, url, headers, current), current
    identity = IDENTITY.get()
    if identity and identity.endpoint.is_address(url):  # an operator calls under its own name
        open_socket = getattr(identity.api_client.configuration, OPEN_SOCKET, None)
    else:
        open_socket = getattr(configuration, OPEN_SOCKET, None)
    if not open_socket and (endpoint := _endpoint_at(url)):
        open_socket = getattr(endpoint.api_client().configuration, OPEN_SOCKET)
    if not open_socket:
        return original(configuration, url.replace("http", "ws", 1), headers)
    from kvtest.fakes.transports.official import target_of

    newest = "v5.channel.k8s.io," if hasattr(module, "V5_CHANNEL_PROTOCOL") else ""
    protocols = (headers or {}).get("sec-websocket-protocol", f"{newest}v4.channel.k8s.io")
    websocket, header = module.WebSocket(), [f"sec-websocket-protocol: {protocols}"]
    websocket.connect(f"ws://127.0.0.1{target_of(url)}", header=header, socket=open_socket())
    return websocket


def _endpoint_at(url: str) -> Endpoint | None:
    """The cluster that has no socket, and this URL."""
    endpoints = (cluster.endpoint for cluster in guard.clusters[:])
    return next((each for each in endpoints if url.startswith(NOWHERE) and each.is_address(url)), None)


def _select(reads: Sequence[Any], writes: Sequence[Any], _: object, timeout: float | None = None) -> tuple[Any, ...]:
    __tracebackhide__ = True
    from kvtest.clients.memory_socket import MemorySocket

    in_memory = next((each for each in reads if isinstance(getattr(each, "sock", each), MemorySocket)), None)
    if in_memory is None:
        return _select_real(reads, writes, timeout)
    if isinstance(in_memory, MemorySocket):  # an exec
        if in_memory.wait(timeout and max(timeout, 0)):
            return reads, [], []
        _waited.seconds += timeout or 0
        return [], [], []
    # A port-forward has a thread of its own, which also waits for real sockets.
    real_reads, real_writes = ([each for each in given if each is not in_memory] for given in (reads, writes))
    while True:
        readable, writable = [in_memory] * in_memory.sock.is_readable, [in_memory] * (in_memory in writes)
        real = _select_real(real_reads, real_writes, 0 if readable or writable else _POLL_SECONDS)
        if readable or writable or any(real):
            return readable + real[0], writable + real[1], []


def _select_real(reads: Sequence[Any], writes: Sequence[Any], timeout: float | None) -> tuple[Any, ...]:
    """Through `selectors`, which knows how to wait on the thread of a program in virtual time."""
    with selectors.DefaultSelector() as selector:
        for each in dict.fromkeys([*reads, *writes]):
            selector.register(each, EVENT_READ * (each in reads) | EVENT_WRITE * (each in writes))
        found = selector.select(timeout)
    return *([key.fileobj for key, events in found if events & event] for event in (EVENT_READ, EVENT_WRITE)), []


PATCHES: dict[str, Patch] = {"kubernetes.stream.ws_client": _ws_client}
