"""Get, list and watch. A read is current unless it asks for the past, and a list's pages are all of one moment."""

from __future__ import annotations

import base64
import json
from collections.abc import Callable

from kvtest.api.errors import ApiError, BadRequest, Expired
from kvtest.api.frozen import Json, freeze
from kvtest.api.wire import Response, WatchEvent
from kvtest.fakes.apiserver import statuses
from kvtest.fakes.apiserver.registry.resources import Resource
from kvtest.fakes.apiserver.requests import options
from kvtest.fakes.apiserver.requests.calls import Call
from kvtest.fakes.apiserver.storage.converting_watcher import ConvertingWatcher
from kvtest.fakes.apiserver.storage.query import NAME, Query, parse_query
from kvtest.fakes.apiserver.storage.store import key_of
from kvtest.fakes.apiserver.storage.watches import Watcher
from kvtest.schema.fields import Invalid, quote

_TOO_OLD_TO_CONTINUE = (
    "The provided continue parameter is too old to display a consistent list result. You can start a new list without "
    "the continue parameter, or use the continue token in this response to retrieve the remainder of the results. "
    "Continuing with the provided token results in an inconsistent list - objects that were created, modified, or "
    "deleted between the time the first chunk was returned and now may show up in the list."
)


def get(call: Call) -> Response:
    with call.state.lock.to_read:
        if "resourceVersion" in call.request.params:
            _refuse_the_future(call, _requested_version(call))
        stored = call.require()
    return call.reply(200, call.resource.served(stored))


def list_objects(call: Call) -> Response:
    params, resource = call.request.params, call.resource
    query = _query(call)
    options.check_list_options(params, call.context.minor, watch=False)
    options.integer(params, "timeoutSeconds")
    limit = max(options.integer(params, "limit") or 0, 0)
    if params.get("resourceVersion") == "0" and not params.get("continue"):
        limit = 0  # a real server answers from its watch cache, which does not page
    with call.state.lock.to_read:
        found, metadata = _select(call, query.of_identity() if resource.calls_webhook else query, limit)
    items = [resource.served(obj) for _, obj in found]
    if resource.calls_webhook:  # selectors are about the converted objects
        items = list(filter(query.matches, items))
        if query.is_selective:
            metadata.pop("remainingItemCount", None)
    body = {"kind": resource.list_kind, "apiVersion": resource.api_version, "metadata": metadata, "items": items}
    return call.reply(200, body)


def _select(call: Call, query: Query, limit: int) -> tuple[list[tuple[str, Json]], Json]:
    """The stored objects by key, and the list's metadata."""
    params, resource = call.request.params, call.resource
    revision, after = _starting_point(call, limit)
    table = call.state.store.table(*resource.table)
    metadata: Json = {"continue": ""} if resource.definition else {}
    metadata["resourceVersion"] = str(revision)
    if limit or after:
        selection = (call.request.namespace, params.get("labelSelector", ""), params.get("fieldSelector", ""))
        found, remaining = table.page(selection, query, revision, after, limit)
        if remaining or (query.is_selective and 0 < limit == len(found) and _may_follow(call, query, found[-1][0])):
            metadata["continue"] = _token(revision, found[-1][0])
        if remaining and not query.is_selective:
            metadata["remainingItemCount"] = remaining
    else:
        found = table.select(query, revision)
    return found, metadata


def watch(call: Call, sink: Callable[[WatchEvent], None]) -> Callable[[], None]:
    """Returns the function that stops it. The caller holds the lock, for both."""
    params, resource, state = call.request.params, call.resource, call.state
    query = _query(call)
    options.check_list_options(params, call.context.minor, watch=True)
    version, table = _requested_version(call), state.store.table(*resource.table)
    sends_initial = options.flag(params, "sendInitialEvents") if "sendInitialEvents" in params else not version
    watcher = Watcher(query, sink, resource.served, after=version)
    if sends_initial:
        _refuse_the_future(call, version)
        backlog = _initial_events(call, query)
    elif 0 < version < table.forgotten:
        sink(WatchEvent("ERROR", Expired(f"too old resource version: {version} ({table.forgotten})").status))
        return lambda: None
    else:
        backlog = list
    if resource.calls_webhook:
        watcher = ConvertingWatcher(watcher, state.watches, state.lock)
        watcher.postpone(backlog)
        backlog = list
    changes = () if sends_initial else table.changes_since(version or state.store.revision)
    missed = [event for change in changes if (event := watcher.event_for(change))]
    state.watches.add(resource.table, watcher, backlog() + missed)
    return lambda: state.watches.remove(resource.table, watcher)


def _initial_events(call: Call, query: Query) -> Callable[[], list[WatchEvent]]:
    """The objects are chosen now, and converted when the result is called."""
    resource, store = call.resource, call.state.store
    found = store.table(*resource.table).select(query.of_identity() if resource.calls_webhook else query)
    ending = []
    if options.streams_lists(call.context.minor) and options.flag(call.request.params, "allowWatchBookmarks"):
        ending = [bookmark(resource, store.revision, annotations={"k8s.io/initial-events-end": "true"})]

    def events() -> list[WatchEvent]:
        served = [resource.served(obj) for _, obj in found]
        return [WatchEvent("ADDED", obj) for obj in served if not resource.calls_webhook or query.matches(obj)] + ending

    return events


def bookmark(resource: Resource, revision: int, **metadata: Json) -> WatchEvent:
    return WatchEvent(
        "BOOKMARK", freeze({**resource.empty, "metadata": {"resourceVersion": str(revision), **metadata}})
    )


def _query(call: Call) -> Query:
    request = call.request
    return parse_query(request.params, call.resource.field_reader, request.namespace, request.name)


def _may_follow(call: Call, query: Query, last: str) -> bool:
    """A real server stops at a full page without looking at whether any of the objects after it match."""
    if any(term.dimension == NAME and term.requirement.operator == "In" for term in query.terms):
        return False
    prefix = key_of(call.request.namespace, "") if call.request.namespace else ""
    return any(key > last and key.startswith(prefix) for key in call.state.store.table(*call.resource.table).objects)


def _requested_version(call: Call) -> int:
    text = call.request.params.get("resourceVersion") or "0"
    if text.isascii() and text.isdecimal() and len(text) < 20:
        return int(text)
    problem = Invalid("resourceVersion", text, f"strconv.ParseUint: parsing {quote(text)}: invalid syntax")
    if call.request.verb == "watch":
        raise statuses.unclassified(str(problem))
    raise BadRequest(f"invalid resource version: {problem}")


def _refuse_the_future(call: Call, version: int) -> None:
    current = call.state.store.revision
    if version > current:
        cause = {"reason": "ResourceVersionTooLarge", "message": "Too large resource version"}
        message = f"Timeout: Too large resource version: {version}, current: {current}"
        raise ApiError(message, code=504, reason="Timeout", details={"causes": [cause], "retryAfterSeconds": 1})


def _starting_point(call: Call, limit: int) -> tuple[int, str]:
    """The revision to list at, and the key to go on after."""
    params, store = call.request.params, call.state.store
    forgotten = store.table(*call.resource.table).forgotten
    if token := params.get("continue"):
        revision, after = _read_token(token)
        if params.get("resourceVersion", "") not in ("", "0"):
            raise BadRequest("specifying resource version is not allowed when using continue")
        if 0 < revision < forgotten:
            raise _TooOldToContinue(_token(-1, after))
        _refuse_the_future(call, revision)
        return revision if revision > 0 else store.revision, after
    version, match = _requested_version(call), params.get("resourceVersionMatch")
    _refuse_the_future(call, version)
    if not version or not (match == "Exact" or (limit and not match)):
        return store.revision, ""
    if version < forgotten:
        raise Expired("The resourceVersion for the provided list is too old.")
    return version, ""


class _TooOldToContinue(Expired):
    """Carries a token for going on regardless, in the present."""

    def __init__(self, token: str) -> None:
        super().__init__(_TOO_OLD_TO_CONTINUE)
        self._token = token

    @property
    def status(self) -> Json:
        return super().status | {"metadata": {"continue": self._token}}


def _token(revision: int, after: str) -> str:
    text = json.dumps({"v": "meta.k8s.io/v1", "rv": revision, "start": after})
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


def _read_token(token: str) -> tuple[int, str]:
    try:
        content = json.loads(base64.urlsafe_b64decode(f"{token}=="))
        return int(content["rv"]), str(content["start"])
    except (ValueError, LookupError, TypeError, OverflowError):
        raise BadRequest("invalid continue token: continue key is not valid") from None
