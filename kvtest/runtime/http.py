"""The transport to a real API server. The official `kubernetes` package supplies credentials, TLS and connections.

- Every failure is an `ApiError`; a lost connection is `Unavailable`.
- A call is repeated only when the server turned it away, with `Retry-After` or for a token that has since been
  replaced. So no write is applied twice.
- A connection that stays silent is given up within a minute, and the idle ones with it.
- Any number of threads may use it.
"""

from __future__ import annotations

import itertools
import json
import re
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import urllib3

from kvtest.api.errors import ApiError, BadRequest, NoSuchKind, NotSupported, Unavailable, UsageError
from kvtest.api.frozen import Json, freeze
from kvtest.api.wire import PATCH_MEDIA_TYPES, Caller, Request, Response, WatchEvent
from kvtest.runtime.credentials import find_credentials

_METHODS = {"create": "POST", "update": "PUT", "patch": "PATCH", "delete": "DELETE", "deletecollection": "DELETE"}
_CONNECT_SECONDS = 10
_SILENCE_SECONDS = 50
_LONGEST_WATCH_SECONDS = 30  # HTTP/1.1 has no ping, so a quiet watch shows that it is alive by ending on time
_RETRIES = 5
_LONGEST_RETRY_AFTER = 10
_WARNING = re.compile(r'299 \S+ "((?:[^"\\]|\\.)*)"')
_UNSERVED = "the server could not find the requested resource"
_DISCOVERY = Caller("kvtest")


class _AsConfigured(urllib3.connection.HTTPSConnection):
    def connect(self) -> None:
        super().connect()
        self.is_verified = True  # only silences the warning; what is checked was settled while connecting


class _QuietPool(urllib3.HTTPSConnectionPool):
    ConnectionCls = _AsConfigured


def accept_skipped_verification(pool: Any) -> None:
    """Like kubectl, does not warn on each request of a kubeconfig that says `insecure-skip-tls-verify`."""
    if pool.pool_classes_by_scheme["https"] is urllib3.HTTPSConnectionPool:
        pool.pool_classes_by_scheme = {**pool.pool_classes_by_scheme, "https": _QuietPool}


class HttpTransport:
    def __init__(self, kubeconfig: Path | None, *, impersonate: bool = False) -> None:
        from kubernetes.client.rest import RESTClientObject

        self.impersonate = impersonate
        """Whether all callers authenticate as themselves, as one with a `user` always does."""
        self._credentials = find_credentials(kubeconfig)
        self._pool: urllib3.PoolManager = RESTClientObject(self._credentials.configuration).pool_manager
        accept_skipped_verification(self._pool)
        self._fixed_resources: dict[str, Json] = {}
        self.host: str = self._credentials.configuration.host.rstrip("/")

    def send(self, request: Request) -> Response:
        if request.verb == "watch":
            raise UsageError("a watch has no single reply; open it with the transport's watch method")
        method, target = _METHODS.get(request.verb, "GET"), _target(request)
        # A disruption budget refuses evictions with Retry-After too, and that is an answer, not an overload.
        retries = 0 if request.subresource == "eviction" else _RETRIES
        for attempt in itertools.count():
            reply = self._open(method, target, self._headers(request), _encode(request))
            pause = _retry_after(reply)
            if pause is None or attempt == retries:
                break
            time.sleep(pause)
        return read_reply(reply)

    def watch(self, request: Request) -> Watch:
        """The server ends it after half a minute at most; open another from the last event."""
        seconds = min(int(request.params.get("timeoutSeconds", 0)) or _LONGEST_WATCH_SECONDS, _LONGEST_WATCH_SECONDS)
        request = replace(request, params={**request.params, "timeoutSeconds": str(seconds)})
        reply = self._open("GET", _target(request), self._headers(request), stream=True)
        if reply.status != 200:
            with self._connection_errors():
                raise _refusal(reply)
        return Watch(reply, self._connection_errors)

    def get(self, path: str) -> Json:
        """A JSON document that is no resource, such as `/version`."""
        return read_reply(self._open("GET", path, self._identity(_DISCOVERY, as_itself=False))).body

    def read(self, path: str) -> bytes:
        """What is not JSON, such as a pod's log."""
        reply = self._open("GET", path, self._identity(_DISCOVERY, as_itself=False))
        if reply.status != 200:
            raise _refusal(reply)
        return bytes(reply.data)

    def is_ready(self) -> bool:
        with suppress(ApiError):
            return self.read("/readyz") == b"ok"
        return False

    def api_versions(self) -> list[str]:
        versions = ["v1"]
        for group in self.get("/apis")["groups"]:
            versions += [version["groupVersion"] for version in (group["preferredVersion"], *group["versions"])]
        return list(dict.fromkeys(versions))

    def resources(self, api_version: str) -> Json:
        root = "apis" if "/" in api_version else "api"
        return self._fixed_resources.get(api_version) or self.get(f"/{root}/{quote(api_version)}")

    def remember_discovery(self) -> None:
        """Stops asking about the groups that are served now. For a server that has no CRDs yet."""
        self._fixed_resources = {version: freeze(self.resources(version)) for version in self.api_versions()}

    def close(self) -> None:
        for key in self._pool.pools.keys():  # noqa: SIM118 - this container cannot be iterated
            self._pool.pools[key].close()
        self._pool.clear()

    def _identity(self, caller: Caller, *, as_itself: bool) -> Any:
        headers = urllib3.response.HTTPHeaderDict({"Accept": "application/json", "User-Agent": caller.name})  # type: ignore[attr-defined]
        if as_itself:
            headers["Impersonate-User"] = caller.username
            for group in caller.groups:
                headers.add("Impersonate-Group", group)
        return headers

    def _headers(self, request: Request) -> Any:
        headers = self._identity(request.caller, as_itself=self.impersonate or bool(request.caller.user))
        if request.body is not None:
            patching = request.verb == "patch"
            headers["Content-Type"] = PATCH_MEDIA_TYPES[request.patch_type] if patching else "application/json"
        return headers

    def _open(self, method: str, target: str, headers: Any, body: bytes | None = None, *, stream: bool = False) -> Any:
        def attempt(authorization: str) -> Any:
            if authorization:
                headers["Authorization"] = authorization
            return self._pool.urlopen(
                method,
                self.host + target,
                body=body,
                headers=headers,
                redirect=False,
                retries=False,
                timeout=urllib3.Timeout(connect=_CONNECT_SECONDS, read=_SILENCE_SECONDS),
                preload_content=not stream,
            )

        sent = self._credentials.authorization()
        with self._connection_errors():
            reply = attempt(sent)
            if reply.status == 401 and (current := self._credentials.authorization()) != sent:
                reply.drain_conn()
                return attempt(current)
            return reply

    @contextmanager
    def _connection_errors(self) -> Iterator[None]:
        try:
            yield
        except (urllib3.exceptions.HTTPError, HTTPException, OSError) as error:
            if isinstance(error, urllib3.exceptions.ReadTimeoutError):
                self._pool.clear()  # the idle connections took the same road, and each would cost as long a wait
            raise Unavailable(f"cannot reach {self.host}: {error}") from None


class Watch:
    """An open watch. Iterating gives its events until the server ends it; an `ERROR` event is raised."""

    def __init__(self, reply: Any, connection_errors: Callable[[], AbstractContextManager[None]]) -> None:
        self._reply = reply
        self._connection_errors = connection_errors

    def __iter__(self) -> Iterator[WatchEvent]:
        unfinished = b""
        try:
            with self._connection_errors():
                for chunk in self._reply.stream(None):
                    *lines, unfinished = (unfinished + chunk).split(b"\n")
                    for event in map(json.loads, filter(None, lines)):
                        if event["type"] == "ERROR":
                            raise ApiError.from_status(event["object"])
                        yield WatchEvent(event["type"], event["object"])
        finally:
            self.close()

    def interrupt(self) -> None:
        """Wakes the thread that is reading it, which then sees a lost connection."""
        if sock := getattr(self._reply.connection, "sock", None):
            with suppress(OSError):
                socket.socket.shutdown(sock, socket.SHUT_RDWR)  # beneath TLS, whose state belongs to the reader

    def close(self) -> None:
        self._reply.close()
        self._reply.release_conn()


def _target(request: Request) -> str:
    if not request.name and request.verb in ("get", "update", "patch", "delete"):
        raise BadRequest("resource name may not be empty")
    for segment in (request.namespace, request.name):
        if segment in (".", "..") or "/" in segment:  # it would address some other object
            raise BadRequest(f"invalid resource name {segment!r}: may not be '.' or '..', or contain '/'")
    params = {**request.params, "watch": "true"} if request.verb == "watch" else request.params
    return quote(request.path, safe="/:") + (f"?{urlencode(params)}" if params else "")


def _encode(request: Request) -> bytes | None:
    if request.body is None or isinstance(request.body, bytes):
        return request.body
    if isinstance(request.body, str) and request.patch_type == "apply":
        return request.body.encode()
    return json.dumps(request.body, separators=(",", ":"), ensure_ascii=request.patch_type != "apply").encode()


def _retry_after(reply: Any) -> int | None:
    seconds = reply.headers.get("Retry-After", "")
    return min(int(seconds), _LONGEST_RETRY_AFTER) if reply.status in (429, 503) and seconds.isdecimal() else None


def read_reply(reply: Any) -> Response:
    if reply.status >= 300:
        refusal = _refusal(reply)
        refusal.warnings = _warnings(reply)
        raise refusal
    try:
        body = json.loads(reply.data or b"{}")
    except ValueError:
        raise NotSupported(f"a reply that is not JSON, but {reply.headers.get('Content-Type')}") from None
    return Response(reply.status, body, _warnings(reply))


def _warnings(reply: Any) -> tuple[str, ...]:
    quoted = _WARNING.findall(reply.headers.get("Warning", "").encode("latin-1").decode(errors="replace"))
    return tuple(re.sub(r"\\(.)", r"\1", text) for text in quoted)


def _refusal(reply: Any) -> ApiError:
    try:
        status = json.loads(reply.data)
    except ValueError:
        status = None
    is_status = isinstance(status, dict) and status.get("kind") == "Status"
    if reply.status == 404 and (not is_status or status.get("message") == _UNSERVED):
        return NoSuchKind(_UNSERVED, details={})
    if is_status:
        return ApiError.from_status({"code": reply.status} | status)
    text = reply.data.decode(errors="replace").strip()[:500]
    return ApiError.from_code(reply.status, text or f"HTTP status {reply.status}")
