"""The faults that wait for a call. Every call by a test, an actor or a client passes `CallFaults.intercept`."""

from __future__ import annotations

import threading
from dataclasses import dataclass, replace

from kvtest.api.errors import ApiError, NoSuchKind
from kvtest.api.objects import Kind
from kvtest.api.wire import Caller, Request, Response
from kvtest.cluster.replaced import Replaced
from kvtest.cluster.scopes import Scopes
from kvtest.cluster.webhooks import Outages
from kvtest.runtime.client import Client
from kvtest.runtime.intercept import Interceptor, Send
from kvtest.timeline.recording import Timeline

TEST = "test"
"""The name under which a test makes its own calls."""
API_CLIENT = Caller("api-client", groups=("system:masters", "system:authenticated"))
"""The official client stands for the code under test, so faults strike it as they do any actor."""


@dataclass
class CallFault:
    """Waits for a call. `fired` counts how often it has struck."""

    verb: str
    kind: Kind
    subresource: str | None
    by: str
    skip: int
    times: int | None
    story: str
    effect: Interceptor
    fired: int = 0

    def clear(self) -> None:
        """It strikes no more, and need not have struck."""
        self.times = self.fired

    def strikes(self, request: Request) -> bool:
        if self.fired == self.times or not self._matches(request):
            return False
        self.skip -= 1
        self.fired += self.skip < 0
        return self.skip < 0

    def _matches(self, request: Request) -> bool:
        return (
            (request.is_write if self.verb == "write" else request.verb == self.verb)
            and request.resource == self.kind.resource
            and (request.api_version == self.kind.api_version or self._is_served_beside(request))
            and self.subresource in (None, request.subresource)
            and (request.caller.name == self.by if self.by else request.caller.name != TEST)
        )

    def _is_served_beside(self, request: Request) -> bool:
        """A kind's subresources may be in a group below its own, such as `subresources.example.com`."""
        group, own = (version.rpartition("/")[0] for version in (request.api_version, self.kind.api_version))
        return bool(self.subresource) and group.endswith(f".{own}")

    def __str__(self) -> str:
        target = self.kind.name + (f"/{self.subresource}" if self.subresource else "")
        return f"{self.verb} {target}" + (f" by {self.by}" if self.by else "")


class CallFaults:
    def __init__(self, admin: Client, timeline: Timeline, scopes: Scopes, replaced: Replaced) -> None:
        self._admin = admin
        self._timeline = timeline
        self._scopes = scopes
        self._replaced = replaced
        self._lock = threading.Lock()
        self._armed: list[CallFault] = []
        self.outages = Outages(timeline, scopes)

    def arm(self, fault: CallFault) -> None:
        def disarm() -> None:
            self._armed = [other for other in self._armed if other is not fault]

        self._armed.append(fault)
        self._scopes.current.own(fault, disarm)

    def awaits(self, caller: str) -> bool:
        """Whether a fault that has yet to strike names that caller."""
        return any(fault.by == caller and fault.fired != fault.times for fault in self._armed)

    def intercept(self, request: Request, send: Send) -> Response:
        if not self._armed:
            return send(request)
        with self._lock:
            fault = next((fault for fault in self._armed if fault.strikes(self._as_seen_by(fault, request))), None)
        if fault is None:
            return send(request)
        self._timeline.note(request.caller.name, "fault", f"{self.describe(request)} {fault.story}")
        return fault.effect(request, send)

    def describe(self, request: Request) -> str:
        try:
            kind = self._admin.resolve(request.resource, request.api_version).KIND.name or request.resource
        except NoSuchKind:  # an aggregated API may list only subresources
            kind = request.resource
        return " ".join(filter(None, (request.verb, kind, request.name, request.subresource)))

    def verify_fired(self) -> None:
        __tracebackhide__ = True
        own = filter(self._scopes.current.owns, self._armed)
        if unfired := [str(fault) for fault in own if not fault.fired and fault.times != 0]:
            raise AssertionError(f"A fault never fired, because no such call was made: {'; '.join(unfired)}")
        self.outages.verify_fired()

    def _as_seen_by(self, fault: CallFault, request: Request) -> Request:
        """A real program's call counts as that of the actor whose work it does."""
        return replace(request, caller=Caller(fault.by)) if fault.by in self._replaced.authors(request) else request


def refusal(code: int) -> Interceptor:
    def refuse(request: Request, send: Send) -> Response:
        raise ApiError.from_code(code, "injected fault")

    return refuse


def lost_reply(request: Request, send: Send) -> Response:
    send(request)
    raise ApiError("injected fault: the reply was lost", code=504, reason="Timeout")
