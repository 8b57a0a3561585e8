"""The stand-in for etcd. It passes its health check and stores nothing, since the fake keeps its objects in memory."""

from __future__ import annotations

import argparse
import socket
from collections.abc import Callable
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from urllib.parse import urlsplit

from kvtest.api.errors import UsageError
from kvtest.cli.stand_ins.command_line import CommandLine, loopback_address, port_number

_GREETING = "/kvtest/api-server"
_HARMLESS = ("*-urls", "data-dir", "name", "unsafe-no-fsync", "log*", "debug", "quota-backend-bytes")


def serve(options: argparse.Namespace, flags: CommandLine, report: Callable[[str], None]) -> None:
    host, port = address_in(flags.take_list("listen-client-urls"), "listen-client-urls")
    for flag in flags.left_over(_HARMLESS):
        report(f"{flag} is ignored: this etcd stores nothing")
    api_servers = 0

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            nonlocal api_servers
            if self.path == _GREETING:
                api_servers += 1
                if api_servers > 1:
                    report("a second kube-apiserver has started, and has none of the first one's objects")
            elif self.path.partition("?")[0] != "/health":
                self.send_error(501, "kvtest's etcd answers only /health")
                return
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"health":"true"}')

        def log_error(self, *_: object) -> None:
            report("a client was refused: this etcd stores nothing, and answers only /health")

        def log_message(self, *_: object) -> None:
            pass

    class Server(ThreadingTCPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        allow_reuse_address = daemon_threads = True

    with Server((host, port), Handler) as server:
        server.serve_forever()


def greet(urls: list[str]) -> bool:
    """For a kube-apiserver, so that etcd can tell when a suite restarts it. Whether a stand-in answered."""
    try:
        with closing(HTTPConnection(*address_in(urls, "etcd-servers"), timeout=5)) as connection:
            connection.request("GET", _GREETING)
            return connection.getresponse().status == 200
    except (OSError, HTTPException, UsageError):
        return False


def address_in(urls: list[str], flag: str) -> tuple[str, int]:
    try:
        [url] = map(urlsplit, urls)
    except ValueError:
        url = None
    if url is None or url.scheme != "http":
        raise UsageError(f"--{flag} needs one URL such as http://127.0.0.1:2379, not {','.join(urls)!r}")
    return loopback_address(url.hostname or "", flag), port_number(url.netloc.rpartition(":")[2], flag)
