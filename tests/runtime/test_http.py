"""Replies that a real server gives only when it is in trouble."""

import json
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from kvtest import ApiError, UsageError
from kvtest.api.errors import Expired, TooManyRequests, Unavailable
from kvtest.api.wire import Caller, Request
from kvtest.runtime.http import HttpTransport

BUSY = (429, {"Retry-After": "0"}, b"Too many requests")
CREATE = Request(Caller("tester"), "create", "v1", "pods", "ns", body={})


class Scripted(BaseHTTPRequestHandler):
    def answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.asked.append(self.headers)
        if reply := self.server.replies.pop(0):
            code, headers, body = reply
            self.send_response(code)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = answer

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path):
    with HTTPServer(("127.0.0.1", 0), Scripted) as server:
        config = {
            "current-context": "c",
            "clusters": [{"name": "c", "cluster": {"server": f"http://127.0.0.1:{server.server_port}"}}],
            "users": [{"name": "u", "user": {"token": "secret"}}],
            "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
        }
        (tmp_path / "kubeconfig").write_text(json.dumps(config))
        threading.Thread(target=server.serve_forever, args=(0.005,)).start()
        server.asked = []
        try:
            with closing(HttpTransport(tmp_path / "kubeconfig")) as server.http:
                yield server
        finally:
            server.shutdown()


def test_a_call_is_repeated_when_the_server_asks_for_that(server):
    server.replies = [BUSY, BUSY, (201, {}, b'{"kind": "Pod"}')]

    assert server.http.send(CREATE) == (201, {"kind": "Pod"}, ())
    assert [(asked["User-Agent"], asked["Authorization"]) for asked in server.asked] == [
        ("tester", "Bearer secret")
    ] * 3


@pytest.mark.parametrize(("subresource", "tries"), [("", 6), ("eviction", 1)])
def test_retries_end_and_a_refused_eviction_has_none(server, subresource, tries):
    server.replies = [BUSY] * 10

    with pytest.raises(TooManyRequests):
        server.http.send(Request(Caller("tester"), "create", "v1", "pods", "ns", "p", subresource, {}))
    assert len(server.asked) == tries


def test_a_write_whose_reply_was_lost_is_not_sent_again(server):
    server.replies = [None, (201, {}, b"{}")]

    with pytest.raises(Unavailable, match=r"cannot reach http://127\.0\.0\.1"):
        server.http.send(CREATE)
    assert len(server.asked) == 1


def test_an_error_page_from_a_proxy_is_an_api_error(server):
    server.replies = [(502, {}, b"<h1>Bad gateway</h1>")]

    with pytest.raises(ApiError, match="Bad gateway") as raised:
        server.http.send(CREATE)
    assert raised.value.code == 502


def test_a_watch_gives_its_events_and_raises_its_error(server):
    events = [{"type": "ADDED", "object": {"a": 1}}, {"type": "ERROR", "object": Expired("too old").status}]
    server.replies = [(200, {}, b"".join(json.dumps(event).encode() + b"\n" for event in events))]

    watch = iter(server.http.watch(Request(Caller("tester"), "watch", "v1", "pods")))

    assert next(watch) == ("ADDED", {"a": 1})
    with pytest.raises(Expired, match="too old"):
        next(watch)


@pytest.mark.parametrize("text", ["", "[1", "just words", "[]", "current-context: nowhere"])
def test_a_file_that_is_no_kubeconfig_is_refused_by_name(tmp_path, text):
    (tmp_path / "config").write_text(text)

    with pytest.raises(UsageError, match="config is not a usable kubeconfig"):
        HttpTransport(tmp_path / "config")
