"""What one test has done to a cluster that is not ours, and how to undo it.

- An object is ours if one of our callers created it, or if it lies in a namespace that one of them created.
- Nothing else is ever deleted, evicted or bound.
- An edit to anything else needs the whole cluster, and is taken back field by field, so that others' edits stay.
"""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from kvtest.api.errors import ApiError, NoSuchKind, NotFound
from kvtest.api.frozen import Json
from kvtest.api.objects import Object
from kvtest.api.wire import Caller, Request, Response
from kvtest.backends.real.polling import poll
from kvtest.cluster.call_faults import TEST
from kvtest.cluster.needs import Lacking
from kvtest.runtime.intercept import Send

_JANITOR = Caller("kvtest")
_BOOKKEEPING = ("resourceVersion", "generation", "managedFields")
_UNSTORED_GROUPS = ("authentication.k8s.io", "authorization.k8s.io")
_log = logging.getLogger(__name__)


class Footprint:
    def __init__(self, *, be_alone: Callable[[], None], need_whole_cluster: Callable[[], None]) -> None:
        self.namespaces: list[str] = []
        self._be_alone = be_alone
        self._need_whole_cluster = need_whole_cluster
        self._created: dict[str, tuple[Request, str]] = {}
        """By path, a request that reads each object outside our namespaces, and its UID."""
        self._reversals: list[Request] = []
        self._finalizers: dict[str, tuple[Request, set[str]]] = {}
        """Those that the test added, which nobody else would ever lift."""

    def send(self, request: Request, send: Send) -> Response:
        if not _is_stored(request):
            return send(request)
        if request.namespace in self.namespaces or self._made(request, send):
            return self._write_to_ours(request, send)
        if request.verb == "create" and not request.subresource:
            return self._create(request, send)
        if request.verb not in ("update", "patch") or request.subresource == "finalize":
            raise Lacking(f"would {request.subresource or request.verb} {request.resource} that kvtest did not create")
        if (before := _read(request, send)) is None:
            return self._create(request, send)  # an apply creates it; anything else is refused by the server
        return self._edit(request, before, send)

    def undo(self, send: Send) -> None:
        """Takes back the edits, and asks for the deletions."""
        for reversal in reversed(self._reversals):
            with _whatever_happens(reversal):
                send(reversal)
        for target, added in self._finalizers.values():
            with _whatever_happens(target):
                _lift(target, added, send)
        for target, uid in reversed(self._created.values()):
            with _whatever_happens(target):
                send(replace(target, verb="delete", body={"preconditions": {"uid": uid}}))

    def await_gone(self, send: Send, seconds: float) -> None:
        """The next test may want the same names; but not that of the test's own namespace, which is not awaited."""
        lingering = list(self._created.values())[1:]
        try:
            poll(lambda: all(_uid(_read(target, send)) != uid for target, uid in lingering), "deletions", seconds)
        except TimeoutError:
            _log.warning("some of these are still being deleted: %s", ", ".join(t.path for t, _ in lingering))

    def _made(self, request: Request, send: Send) -> bool:
        created = self._created.get(_reader(request).path)
        return created is not None and _uid(_read(request, send)) in ("", created[1])

    def _write_to_ours(self, request: Request, send: Send) -> Response:
        if request.caller.name != TEST or request.subresource or request.verb in ("delete", "deletecollection"):
            return send(request)
        before = _read(request, send) if request.name else None
        response = send(request)
        self._note_finalizers(request, before, response.body)
        return response

    def _create(self, request: Request, send: Send) -> Response:
        if request.namespace and not self._owns_an_owner_of(request.body):  # as of a simulated node's Lease
            self._need_whole_cluster()
        elif self._created:  # the first is the test's namespace; other names may be wanted by other tests too
            self._be_alone()
        response = send(request)
        if response.code == 201:
            target = _reader(request, response.body["metadata"]["name"])
            self._created[target.path] = target, _uid(response.body)
            self._note_finalizers(request, None, response.body)
            if request.resource == "namespaces":
                self.namespaces.append(target.name)
        return response

    def _owns_an_owner_of(self, body: object) -> bool:
        owners = Object(body).metadata.owner_references if isinstance(body, dict) else []
        return any(uid == owner.uid for _, uid in list(self._created.values()) for owner in owners)

    def _edit(self, request: Request, before: Json, send: Send) -> Response:
        rehearsed = send(replace(request, params={**request.params, "dryRun": "All"}))
        if not request.subresource and not _reversal(before, rehearsed.body):
            return rehearsed  # such as applying a CRD that is there already
        self._need_whole_cluster()
        target = replace(_reader(request), subresource=request.subresource)
        before = send(target).body
        response = send(request)
        self._reversals.append(replace(target, verb="patch", body=_reversal(before, response.body)))
        return response

    def _note_finalizers(self, request: Request, before: Json | None, after: Json) -> None:
        if added := {
            name for name in _finalizers(after) if name not in _finalizers(before) and name in str(request.body)
        }:
            target = _reader(request, after["metadata"]["name"])
            self._finalizers.setdefault(target.path, (target, set()))[1].update(added)


def _is_stored(request: Request) -> bool:
    dry_run = request.params.get("dryRun") and not (request.verb.startswith("delete") and request.body)
    return request.is_write and not dry_run and request.api_version.partition("/")[0] not in _UNSTORED_GROUPS


def _reader(request: Request, name: str = "") -> Request:
    return Request(_JANITOR, "get", request.api_version, request.resource, request.namespace, name or request.name)


def _read(request: Request, send: Send) -> Json | None:
    try:
        return send(_reader(request)).body
    except (NotFound, NoSuchKind):
        return None


def _uid(obj: Json | None) -> str:
    return str(obj["metadata"].get("uid", "")) if obj else ""


def _finalizers(obj: Json | None) -> list[str]:
    return list((obj or {}).get("metadata", {}).get("finalizers", ()))


def _lift(target: Request, finalizers: set[str], send: Send) -> None:
    present = _finalizers(_read(target, send))
    if finalizers.intersection(present):
        kept = [name for name in present if name not in finalizers]
        send(replace(target, verb="patch", body={"metadata": {"finalizers": kept}}))


def _reversal(before: Json, after: Json) -> Json:
    """The merge patch that takes `after` back to `before`."""
    before, after = ({**obj, "metadata": obj["metadata"] | dict.fromkeys(_BOOKKEEPING)} for obj in (before, after))
    return _patch_back(before, after)


def _patch_back(before: Json, after: Json) -> Json:
    patch = {}
    for name in before | after:
        old, new = before.get(name), after.get(name)
        if old != new:
            patch[name] = _patch_back(old, new) if isinstance(old, dict) and isinstance(new, dict) else old
    return patch


@contextmanager
def _whatever_happens(request: Request) -> Iterator[None]:
    """One step of the cleanup must not stop the others."""
    try:
        yield
    except (NotFound, NoSuchKind):
        pass
    except ApiError as error:
        _log.warning("could not clean up %s: %s", request.path, error)
