"""The real server's only way to a webhook that is not at a loopback URL: it is told that this is its HTTPS proxy.

- A routed Service's bytes are passed on unread, so the server itself checks the certificate and its name.
- Every other host is refused, so nothing leaves the machine.
- After `reset`, no route or connection remains.
"""

from __future__ import annotations

import asyncio
import socket
import threading
from collections.abc import Callable
from contextlib import closing, suppress

from kvtest.fakes.apiserver.webhooks.client import not_loopback, not_routed
from kvtest.fakes.transports.real_time_loop import RealTimeLoop


class ServiceProxy:
    def __init__(self) -> None:
        self.warn: Callable[[str], None] = lambda _: None
        self._routes: dict[str, int] = {}
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.environment = {
            "HTTPS_PROXY": f"http://127.0.0.1:{self._listener.getsockname()[1]}",
            "NO_PROXY": "",
            "no_proxy": "",
        }
        self._loop = RealTimeLoop()
        self._closing = asyncio.Event()
        self._thread = threading.Thread(target=self._run, name="kvtest-services", daemon=True)
        self._thread.start()

    def route(self, service: str, port: int) -> None:
        if self._routes.get(service, port) != port:
            self._hang_up()
        self._routes[service] = port

    def reset(self) -> None:
        self.warn = lambda _: None
        if self._routes:
            self._routes = {}
            self._hang_up()

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()

    def _hang_up(self) -> None:
        asyncio.run_coroutine_threadsafe(self._loop.abort_connections(), self._loop).result()

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop, debug=False) as runner:
            runner.run(self._serve())

    async def _serve(self) -> None:
        with closing(await asyncio.start_server(self._tunnel, sock=self._listener)):
            await self._closing.wait()
            await self._loop.abort_connections()

    async def _tunnel(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, EOFError):
            head = await reader.readuntil(b"\r\n\r\n")
            host = head.decode().split()[1].rpartition(":")[0]
            try:
                far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._port(host))
            except OSError:
                writer.write(b"HTTP/1.1 502 connection refused\r\n\r\n")
                return
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            await asyncio.gather(_relay(reader, far_writer), _relay(far_reader, writer))

    def _port(self, host: str) -> int:
        match host.split("."):
            case [name, namespace, "svc"]:
                if port := self._routes.get(f"{namespace}/{name}"):
                    return port
                why = not_routed(f"{namespace}/{name}")
            case _:
                why = not_loopback(host)
        self.warn(f"The server's call to a webhook fails, since a real server cannot skip one: {why}.")
        raise ConnectionRefusedError


async def _relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(OSError):
        while chunk := await reader.read(2**16):
            writer.write(chunk)
            await writer.drain()
