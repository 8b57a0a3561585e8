"""What mutated code calls. Each probe acts as the source does, unless its mutant is the one that is turned on.

Either way it notes whether the mutant would have made a difference, which tells in which scenarios to look for it.
"""

from contextlib import suppress
from dataclasses import replace
from weakref import WeakKeyDictionary

from kvtest.api.errors import ApiError, Conflict, NotFound
from kvtest.api.objects import join_key
from kvtest.api.syntax.selectors import parse_labels
from kvtest.api.wire import Caller, Response
from kvtest.runtime import Client
from kvtest.runtime.intercept import Intercepted

turned_on = ""
reached = set()
mattered = set()
void = set()
"""Reads of a kind that is not cached, and writes that carry no precondition. There is nothing to mutate in them."""
caches_of = WeakKeyDictionary()
"""By client."""


def truth(name, value, dropped):
    reached.add(name)
    if bool(value) == dropped:
        return value
    mattered.add(name)
    return dropped if name == turned_on else value


def handler(name, handle):
    return lambda *objects: handle(*objects) if truth(name, True, False) else None


def reader(name, client):
    """A client that answers from its controller's cache."""

    def read(request, send):
        cached = _from_cache(request, caches_of[client])
        (void if cached is None else reached).add(name)
        if name == turned_on and cached is not None:
            if request.name and not cached:
                raise NotFound(f"{request.name} is not in the cache")
            return Response(200, cached[0] if request.name else {"items": cached, "metadata": {"resourceVersion": ""}})
        live = []
        try:
            response = send(request)
            live = [response.body] if request.name else response.body["items"]
            return response
        except ApiError as error:
            live = live if isinstance(error, NotFound) else cached
            raise
        finally:
            if cached is not None and _versions(live) != _versions(cached):
                mattered.add(name)

    return Client(Intercepted(client.transport, read), client.caller)


def writer(name, client):
    """A client whose writes go through whatever has become of the object."""

    def write(request, send):
        blind = _without_preconditions(request)
        (void if blind == request and request.verb != "update" else reached).add(name)
        try:
            return send(blind if name == turned_on else request)
        except ApiError as error:
            if error.code not in (409, 422) or "injected" in error.message:
                raise
            mattered.add(name)
            if name == turned_on and request.verb == "update":
                with suppress(Conflict):
                    return _overwrite(request, send)
            raise

    return Client(Intercepted(client.transport, write), client.caller)


def _from_cache(request, caches):
    informer = next((each for each in caches.informers if each.kind.KIND.resource == request.resource), None)
    if informer is None:
        return None
    if request.name:
        return [obj.raw for obj in [informer.get(join_key(request.namespace, request.name))] if obj]
    selector = parse_labels(request.params.get("labelSelector", ""))
    return [
        obj.raw for obj in informer.list() if request.namespace in ("", obj.namespace) and selector.matches(obj.labels)
    ]


def _versions(objects):
    return {obj["metadata"]["resourceVersion"] for obj in objects or ()}


def _without_preconditions(request):
    body = request.body
    if request.verb == "delete":
        body = {key: value for key, value in body.items() if key != "preconditions"}
    elif request.verb == "patch" and not isinstance(body, dict):
        body = [operation for operation in body if operation["op"] != "test"]
    elif request.verb == "patch" and "metadata" in body:
        metadata = {key: value for key, value in body["metadata"].items() if key not in ("uid", "resourceVersion")}
        body = body | {"metadata": metadata}
    return replace(request, body=body)


def _overwrite(update, send):
    """A custom resource cannot be updated without a version, so this takes the latest."""
    administrator = Caller(update.caller.name)  # the controller's Role may not allow a get
    latest = send(replace(update, caller=administrator, verb="get", subresource="", body=None)).body["metadata"]
    metadata = update.body["metadata"] | {key: latest[key] for key in ("uid", "resourceVersion")}
    return send(replace(update, body=update.body | {"metadata": metadata}))
