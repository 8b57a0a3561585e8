"""A real server does not say what it stored, so the timeline is pieced together from its replies to our callers."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from dataclasses import replace

from kvtest.api.errors import ApiError
from kvtest.api.frozen import Json, freeze
from kvtest.api.wire import Caller, Request, Response
from kvtest.runtime.intercept import Send
from kvtest.timeline.entries import Write

_READER = Caller("kvtest")


class Recording:
    """An interceptor. A write's `old` is the last version that a caller of ours wrote or got, if there is one."""

    def __init__(self, on_write: Callable[[Write], None]) -> None:
        self._on_write = on_write
        self._lock = threading.Lock()
        self._known: dict[tuple[str, ...], Json] = {}

    def __call__(self, request: Request, send: Send) -> Response:
        if request.verb in ("list", "deletecollection") or request.params.get("dryRun") or _is_dry_delete(request):
            return send(request)
        old = self._known.get(_identity(request, request.name))
        if request.is_write and request.name and old is None:
            old = _read(request, send)
        response = send(request)
        response = response._replace(body=freeze(response.body))
        if request.is_write:
            self._record(request, old, self._outcome(request, response.body, send))
        elif not request.subresource:
            self._known[_identity(request, request.name)] = response.body
        return response

    def _outcome(self, request: Request, reply: Json, send: Send) -> Json | None:
        if request.subresource not in ("", "status"):  # a binding, an eviction or a scale answers with another kind
            return _read(request, send)
        return None if reply.get("kind") == "Status" or _has_gone(request, reply) else reply

    def _record(self, request: Request, old: Json | None, new: Json | None) -> None:
        if _version(new) == _version(old):  # nothing was stored: the write changed nothing, or was a review
            return
        identity = _identity(request, (new or old or {})["metadata"]["name"])
        with self._lock:
            latest = self._known.pop(identity, None)
            if old and _version(old) < _version(latest) < _version(new):  # another thread's write came between
                old = latest
            if new:
                self._known[identity] = max(new, latest or new, key=_version)
        self._on_write(Write(time.time(), request.caller.name, request.verb, request.subresource, old, new))


def _identity(request: Request, name: str) -> tuple[str, ...]:
    return request.api_version, request.resource, request.namespace, name


def _version(obj: Json | None) -> tuple[int, str]:
    """Decimal numbers order by their length first."""
    version = (obj or {}).get("metadata", {}).get("resourceVersion", "")
    return len(version), version


def _is_dry_delete(request: Request) -> bool:
    return request.verb == "delete" and isinstance(request.body, dict) and bool(request.body.get("dryRun"))


def _read(request: Request, send: Send) -> Json | None:
    try:
        return freeze(send(replace(request, caller=_READER, verb="get", subresource="", body=None, params={})).body)
    except ApiError:
        return None


def _has_gone(request: Request, reply: Json) -> bool:
    """Some deletes, and the update that lifts the last finalizer, answer with an object that is no more."""
    metadata = reply.get("metadata", {})
    if not metadata.get("deletionTimestamp"):
        return request.verb == "delete"
    held = metadata.get("finalizers") or (request.resource == "namespaces" and reply["spec"].get("finalizers"))
    return not held and not metadata.get("deletionGracePeriodSeconds")
