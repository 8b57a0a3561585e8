"""Shows what the server tells a client and hardly any client shows: warnings, dropped changes and refusals.

- A warning on a write, and a change that was sent to the wrong side of `/status`, become a `KvtestWarning`.
- An operator may send one body to both sides in turn, so its change counts as lost only if its next write to that
  object does not make up for it, or if there is none by the time of `flush`.
- A refusal that is not routine goes on the timeline, once. The test's own are raised to it anyway.
- Nothing is said of kvtest's own errands and simulated actors, of empty fields, or of kopf's bookkeeping.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from kvtest.api.errors import ApiError, KvtestWarning, NoSuchKind, NotSupported
from kvtest.api.frozen import EMPTY, Json
from kvtest.api.manifests import ManifestWarning
from kvtest.api.wire import Request, Response
from kvtest.cluster.call_faults import TEST
from kvtest.cluster.objects.seeding import SEEDER
from kvtest.cluster.replies.lost_changes import lost_field, value_at
from kvtest.cluster.replies.refusals import nearest_field, unknown_field
from kvtest.fakes.apiserver.webhooks.client import SKIPPED
from kvtest.runtime.client import Client
from kvtest.runtime.intercept import Send
from kvtest.schema import Schema
from kvtest.timeline.recording import Timeline

_ROUTINE = (404, 409, 410, 429)
"""Gone, changed meanwhile, too old to watch from, and an eviction that must wait."""


class _ThisThread(threading.local):
    manifest = ""


class Replies:
    def __init__(self, admin: Client, timeline: Timeline) -> None:
        self.simulated = {admin.caller.name}
        """The callers that are not under test."""
        self.schema_of: Callable[[Json], Schema | None] = lambda _: None
        self._admin = admin
        self._timeline = timeline
        self._thread = _ThisThread()
        self._unconfirmed: dict[tuple[str, str], tuple[Request, str]] = {}  # by caller and UID

    def intercept(self, request: Request, send: Send) -> Response:
        try:
            response = send(request)
        except ApiError as refusal:
            self.saw_refusal(request, refusal)
            raise
        self.saw_reply(request, response)
        return response

    def saw_reply(self, request: Request, response: Response) -> None:
        if not request.is_write or request.caller.name in self.simulated:
            return
        for warning in response.warnings:
            if not warning.startswith(SKIPPED):  # the back end says that once, whoever calls
                self._pass_on(warning, request, response.body)
        if request.subresource in ("", "status") and request.verb in ("create", "update", "patch"):
            self._check_sides(request, response.body)

    def saw_refusal(self, request: Request, refusal: ApiError | NotSupported) -> None:
        code = refusal.code if isinstance(refusal, ApiError) else 501
        who = request.caller.name
        if who in self.simulated or who in (TEST, SEEDER.name):
            return
        if code == 403 and " is forbidden: User " in str(refusal):  # RBAC's wording names the call
            self._timeline.note_once(who, "error", f"was refused: {refusal}")
        elif code not in _ROUTINE or (isinstance(refusal, NoSuchKind) and request.is_write):
            target = "/".join(filter(None, (request.resource, request.name, request.subresource)))
            warnings = refusal.warnings if isinstance(refusal, ApiError) else ()
            why = "; the server also warned: ".join([str(refusal), *warnings])
            self._timeline.note_once(who, "error", f"{request.verb} {target} was refused with {code}: {why}")

    def flush(self) -> None:
        for key in list(self._unconfirmed):
            if lost := self._unconfirmed.pop(key, None):
                self._warn(*lost)

    @contextmanager
    def about_manifest(self, where: str) -> Iterator[None]:
        """Warnings of the test's calls in this block name that file and line."""
        self._thread.manifest = where
        try:
            yield
        finally:
            self._thread.manifest = ""

    def _pass_on(self, warning: str, request: Request, obj: Json) -> None:
        if path := unknown_field(warning):
            is_empty = isinstance(request.body, dict) and _is_empty(value_at(request.body, path))
            if is_empty or path[:2] == ["status", "kopf"]:
                return
            hint = ""
            with suppress(ApiError, KeyError):  # the reply of a subresource may be of a kind that has no schema
                hint = nearest_field(self.schema_of(obj), path)
            warning = f"the server dropped the {warning}.{hint or ' Correct its name, or add it to the schema.'}"
        self._warn(request, self._about(request, obj, warning))

    def _check_sides(self, request: Request, obj: Json) -> None:
        who, uid = request.caller.name, obj.get("metadata", EMPTY).get("uid")
        if not uid or who == SEEDER.name or obj.get("kind") == "PartialObjectMetadata":
            return
        if (earlier := self._unconfirmed.pop((who, uid), None)) and not _makes_up_for(earlier[0], request, obj):
            self._warn(*earlier)
        if (field := lost_field(request, obj)) and self._has_status_subresource(request):
            text = self._about(request, obj, f"the server ignored {field}. {_advice(request)}")
            if who == TEST or who.startswith("kubectl"):
                self._warn(request, text)
            else:
                self._unconfirmed[who, uid] = (request, text)

    def _has_status_subresource(self, request: Request) -> bool:
        with suppress(ApiError):
            served = self._admin.transport.resources(request.api_version)["resources"]
            return any(entry["name"] == f"{request.resource}/status" for entry in served)
        return False

    def _about(self, request: Request, obj: Json, text: str) -> str:
        """Generated names are left open, so that a thousand pods from one template make one warning."""
        if self._is_of_manifest(request):
            return f"{self._thread.manifest}: {text}"
        stem, name = (value_at(obj, ("metadata", key)) for key in ("generateName", "name"))
        kind = request.resource if obj.get("kind") in (None, "Status") else obj["kind"]
        shown = f"{stem}*" if stem else name or request.name
        return f"{kind} {shown} ({request.verb} by {request.caller.name}): {text}"

    def _warn(self, request: Request, text: str) -> None:
        category = ManifestWarning if self._is_of_manifest(request) else KvtestWarning
        self._timeline.warn(request.caller.name, text, category)

    def _is_of_manifest(self, request: Request) -> bool:
        return bool(self._thread.manifest) and request.caller.name == TEST


def _makes_up_for(earlier: Request, later: Request, obj: Json) -> bool:
    """Whether the later write brought what the earlier one lost, or a newer value for it."""
    if not (field := lost_field(earlier, obj)):
        return True
    is_other_side = earlier.subresource != later.subresource
    return is_other_side and (not isinstance(later.body, dict) or value_at(later.body, field.split(".")) is not None)


def _is_empty(value: object) -> bool:
    return all(map(_is_empty, value.values())) if isinstance(value, dict) else value in (None, "", [])


def _advice(request: Request) -> str:
    if request.subresource:
        return "The status subresource changes only the status: send the rest in a call without it."
    if request.caller.name != TEST:
        return "A status goes to the status subresource: use a *_status method, or kubectl's --subresource=status."
    if request.verb == "create":
        return "A new object cannot bring its status: use cluster.seed(obj), or patch it with subresource='status'."
    return "A status goes to its own subresource: pass subresource='status' to patch or update."
