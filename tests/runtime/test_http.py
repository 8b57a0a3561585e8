"""Replies that a real server gives only when it is in trouble."""

import json
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from kvtest import ApiError, UsageError
from kvtest.api.errors import Expired, TooManyRequests, Unavailable
from kvtest.api.wire import Caller, Request
from kvtest.runtime import http
from kvtest.runtime.http import HttpTransport

BUSY = (429, {"Retry-After": "0"}, b"Too many requests")
OK, UNAUTHORIZED = (200, {}, b"{}"), (401, {}, b"Unauthorized")
WATCH = Request(Caller("tester"), "watch", "v1", "pods", params={"timeoutSeconds": "600"})
CREATE = Request(Caller("tester"), "create", "v1", "pods", "ns", body={})


class Scripted(BaseHTTPRequestHandler):
    def answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.asked.append(self.headers)
        self.server.paths.append(self.path)
        reply = self.server.replies.pop(0)
        if reply := reply(self) if callable(reply) else reply:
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
    with ThreadingHTTPServer(("127.0.0.1", 0), Scripted) as server:
        config = {
            "current-context": "c",
            "clusters": [{"name": "c", "cluster": {"server": f"http://127.0.0.1:{server.server_port}"}}],
            "users": [{"name": "u", "user": {"tokenFile": "token"}}],
            "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
        }
        (tmp_path / "token").write_text("secret\n")
        (tmp_path / "kubeconfig").write_text(json.dumps(config))
        threading.Thread(target=server.serve_forever, args=(0.005,)).start()
        server.asked, server.paths = [], []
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


def tokens(server):
    return [asked["Authorization"].removeprefix("Bearer ") for asked in server.asked]


def test_a_rotated_token_is_used_at_once_and_the_last_is_kept_while_there_is_none(server, tmp_path):
    server.replies, file = [OK] * 3, tmp_path / "token"

    for change in (lambda: file.write_text("second"), lambda: file.write_text(""), file.unlink):
        change()
        server.http.send(CREATE)

    assert tokens(server) == ["second"] * 3


@pytest.mark.parametrize("call", [lambda http: http.send(CREATE), lambda http: list(http.watch(WATCH))])
def test_a_call_whose_token_was_replaced_on_the_way_is_repeated(server, tmp_path, call):
    def rotate(_):
        (tmp_path / "token").write_text("second")
        return UNAUTHORIZED

    server.replies = [rotate, OK]

    call(server.http)

    assert tokens(server) == ["secret", "second"]


def test_a_token_that_is_simply_wrong_is_sent_once(server):
    server.replies = [UNAUTHORIZED, OK]

    with pytest.raises(ApiError, match="Unauthorized"):
        server.http.send(CREATE)
    assert tokens(server) == ["secret"]


def say_nothing(handler):
    handler.rfile.read()  # until the client hangs up


def fall_silent(handler):
    handler.send_response(200)
    handler.end_headers()
    say_nothing(handler)


@pytest.mark.parametrize(
    ("silence", "call"),
    [(say_nothing, lambda http: http.send(CREATE)), (fall_silent, lambda http: list(http.watch(WATCH)))],
)
def test_a_silent_connection_is_given_up_and_the_idle_ones_with_it(server, monkeypatch, silence, call):
    server.replies = [silence]
    monkeypatch.setattr(http, "_SILENCE_SECONDS", 0.05)

    with pytest.raises(Unavailable, match="timed out"):
        call(server.http)
    assert not server.http._pool.pools


def test_a_healthy_watch_ends_before_it_could_be_taken_for_dead(server):
    server.replies = [OK]

    list(server.http.watch(WATCH))

    assert int(parse_qs(urlsplit(server.paths[0]).query)["timeoutSeconds"][0]) < http._SILENCE_SECONDS < 60


@pytest.mark.parametrize("text", ["", "[1", "just words", "[]", "current-context: nowhere"])
def test_a_file_that_is_no_kubeconfig_is_refused_by_name(tmp_path, text):
    (tmp_path / "config").write_text(text)

    with pytest.raises(UsageError, match="config is not a usable kubeconfig"):
        HttpTransport(tmp_path / "config")
