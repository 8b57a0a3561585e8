"""Puts the calls of a bundle's API group on the timeline, whichever client makes them and on any back end."""

from __future__ import annotations

from dataclasses import replace

from kvtest.api.aggregation import ApiGroup, Route
from kvtest.api.errors import ApiError, NotSupported
from kvtest.api.frozen import Json
from kvtest.api.wire import Request, Response
from kvtest.timeline.recording import Timeline


def recorded(group: ApiGroup, timeline: Timeline) -> ApiGroup:
    def recording(route: Route) -> Route:
        def handle(request: Request) -> Json | Response | None:
            who = request.caller.name
            call = f"{request.verb} " + "/".join(filter(None, (request.resource, request.name, request.subresource)))
            timeline.note(who, "call", call)
            try:
                return route.handle(request)
            except (ApiError, NotSupported) as refusal:
                code = refusal.code if isinstance(refusal, ApiError) else 501
                timeline.note_once(who, "error", f"{call} was refused with {code}: {refusal}")
                raise

        return replace(route, handle=handle)

    return replace(group, routes=[recording(route) for route in group.routes])
