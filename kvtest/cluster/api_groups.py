"""Puts the calls of a bundle's API group on the timeline, whichever client makes them and on any back end."""

from __future__ import annotations

from kvtest.api.errors import ApiError, NotSupported
from kvtest.api.wire import Request, Response
from kvtest.runtime.intercept import Send
from kvtest.timeline.recording import Timeline


def record_call(timeline: Timeline, request: Request, send: Send) -> Response:
    who = request.caller.name
    call = f"{request.verb} " + "/".join(filter(None, (request.resource, request.name, request.subresource)))
    timeline.note(who, "call", call)
    try:
        return send(request)
    except (ApiError, NotSupported) as refusal:
        code = refusal.code if isinstance(refusal, ApiError) else 501
        timeline.note_once(who, "error", f"{call} was refused with {code}: {refusal}")
        raise
