"""HTTP/1.1 itself, byte by byte, against a handler that knows nothing of Kubernetes."""

import gc
import re
import socket
import ssl
import threading
import weakref
from contextlib import ExitStack, closing
from functools import cache

import pytest

from kvtest.fakes.transports.certificates import loopback_certificate
from kvtest.fakes.transports.sockets.listener import HOST, Listener, tls_context

LAST = b"GET /last HTTP/1.1\r\nConnection: close\r\n\r\n"
certificates = cache(loopback_certificate)


def echo(exchange):
    if exchange.target == "/refused":
        exchange.reply(401, [])
    elif exchange.target == "/stream":
        send = exchange.start_stream(200, [])
        for piece in (b"one", b"two", b""):
            send(piece)
    else:
        exchange.reply(200, [], f"<{exchange.target}{exchange.headers.get('x', '')}>".encode() + exchange.body()[:20])


@pytest.fixture
def connect():
    def connect(handle=echo):
        (authority, leaf), trust = certificates(), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        authority.configure_trust(trust)
        listener = stack.enter_context(closing(Listener("test", handle, tls_context(leaf), most_body_bytes=100)))
        listener.start()
        plain = socket.create_connection((HOST, int(listener.url.rpartition(":")[2])), timeout=30)
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener, stack.enter_context(trust.wrap_socket(plain, server_hostname=HOST))

    with ExitStack() as stack:
        yield connect


def rest_of(client):
    """Until the server hangs up, with each head cut down to its status."""
    received = b"".join(iter(lambda: client.recv(2**16), b""))
    return re.sub(rb"(?s)HTTP/1\.. (\d+) .*?\r\n\r\n", rb"[\1]", received).decode()


CONVERSATIONS = {
    "pipelined": (b"GET /a HTTP/1.1\r\n\r\nGET /b HTTP/1.1\r\n\r\n" + LAST, "[200]</a>[200]</b>[200]</last>"),
    "head": (b"HEAD /a HTTP/1.1\r\n\r\n" + LAST, "[200][200]</last>"),
    "repeated header": (b"GET /a HTTP/1.0\r\nX: 1\r\nx: 2 \r\n\r\n", "[200]</a1, 2>"),
    "chunks and a trailer": (
        b"POST /a HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n2\r\nbc\r\n0\r\nX: late\r\n\r\n" + LAST,
        "[200]</a>abc[200]</last>",
    ),
    "unread body": (
        b"POST /refused HTTP/1.1\r\nContent-Length: 99999\r\n\r\n" + b"a" * 99999 + LAST,
        "[401][200]</last>",
    ),
    "endless body": (b"POST /a HTTP/1.0\r\nContent-Length: 9999999999\r\n\r\n" + b"a" * 101, "[200]</a>" + "a" * 20),
    "body never asked for": (b"POST /refused HTTP/1.1\r\nContent-Length: 1\r\nExpect: 100-continue\r\n\r\n", "[401]"),
    "stream": (b"GET /stream HTTP/1.1\r\n\r\n" + LAST, "[200]3\r\none\r\n3\r\ntwo\r\n0\r\n\r\n[200]</last>"),
    "stream in 1.0": (b"GET /stream HTTP/1.0\r\n\r\n", "[200]onetwo"),
    "refused upgrade": (b"GET /refused HTTP/1.1\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n\0\0", "[401]"),
    "not HTTP": (b"GET /a HTTP/1.1\r\n\r\nhello\r\n\r\n", "[200]</a>[400]400 Bad Request"),
    "endless header": (b"GET /a HTTP/1.1\r\nX: " + b"a" * 2**21, "[431]431 Request Header Fields Too Large"),
}


@pytest.mark.parametrize(("sent", "expected"), CONVERSATIONS.values(), ids=list(CONVERSATIONS))
def test_requests_get_their_replies(connect, sent, expected):
    _, client = connect()
    client.sendall(sent)
    assert rest_of(client) == expected


def test_a_client_that_asks_first_is_told_to_send_its_body(connect):
    _, client = connect()
    client.sendall(b"POST /a HTTP/1.1\r\nContent-Length: 2\r\nExpect: 100-continue\r\nConnection: close\r\n\r\n")
    assert client.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    client.sendall(b"hi")
    assert rest_of(client) == "[200]</a>hi"


def test_flush_waits_for_what_a_client_has_sent_and_for_a_woken_thread(connect):
    steps, may_end = [], threading.Event()

    def handle(exchange):
        with exchange.connection.wakeable():
            steps.append(exchange.connection)
            exchange.connection.wait()
        steps.append("woken")
        exchange.connection.is_elsewhere = True
        may_end.wait(30)

    listener, client = connect(handle)
    client.sendall(LAST)
    listener.flush()
    [connection] = steps
    connection.wake()
    listener.flush()
    may_end.set()
    assert steps == [connection, "woken"]


def test_a_closed_connection_frees_its_last_request_without_the_cycle_collector(connect):
    exchanges = []
    _, client = connect(lambda exchange: exchanges.append(weakref.ref(exchange)) or echo(exchange))
    gc.disable()
    try:
        client.sendall(b"POST /a HTTP/1.0\r\nContent-Length: 2\r\n\r\nhi")
        assert rest_of(client) == "[200]</a>hi"
        assert [exchange() for exchange in exchanges] == [None]
    finally:
        gc.enable()
