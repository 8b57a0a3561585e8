"""One version of an API group that functions serve: what it tells discovery, and which function gets a request."""

from __future__ import annotations

from functools import cached_property, partial

from kvtest.api.aggregation import ApiGroup, Route
from kvtest.api.errors import UsageError
from kvtest.api.frozen import Json, freeze
from kvtest.api.wire import Request, Response
from kvtest.fakes.apiserver import statuses
from kvtest.runtime.intercept import Interceptor


class AggregatedVersion:
    def __init__(self, group: ApiGroup, version: str, intercept: Interceptor) -> None:
        """Each request that has a route passes `intercept`."""
        self.group = group.name
        self.version = version
        self.api_version = f"{group.name}/{version}"
        self._routes = group.routes
        self._intercept = intercept

    @cached_property
    def resource_list(self) -> Json:
        """It leaves out plain documents, such as `version`, which have no namespace, subresource or kind."""
        entries: dict[str, Json] = {}
        for route in self._routes:
            name = route.resource.removesuffix("/*")
            if route.namespaced or route.kind or "/" in name:
                blank = {"name": name, "singularName": "", "namespaced": route.namespaced, "kind": "", "verbs": []}
                entry = entries.setdefault(name, blank)
                entry["kind"] = entry["kind"] or route.kind
                entry["verbs"] = sorted({*entry["verbs"], route.verb})
        header = {"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": self.api_version}
        listing: Json = freeze({**header, "resources": list(entries.values())})
        return listing

    def answer(self, request: Request) -> Response:
        """The caller has been authorized."""
        here = [route for route in self._routes if _is_at(route, request)]
        if not here:
            raise statuses.no_such_path()
        route = next((route for route in here if route.verb == request.verb), None)
        if route is None:
            raise statuses.method_not_allowed()
        return self._intercept(request, partial(_call, route))


def _call(route: Route, request: Request) -> Response:
    reply = route.handle(request)
    if isinstance(reply, Response):
        return reply
    if reply is not None and not isinstance(reply, dict):
        raise UsageError(
            f"the function for {route.resource} returned {reply!r:.80}; "
            "it must return a dict (a view's is its .raw), None or a kvtest.Response"
        )
    return Response(200, reply or {})


def _is_at(route: Route, request: Request) -> bool:
    path = f"{request.resource}/{request.subresource}".removesuffix("/")
    is_named = path.startswith(route.resource[:-1]) if route.resource.endswith("/*") else path == route.resource
    is_across_namespaces = route.namespaced and request.verb == "list"
    return is_named and (route.namespaced == bool(request.namespace) or is_across_namespaces)
