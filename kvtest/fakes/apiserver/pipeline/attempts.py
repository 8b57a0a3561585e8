"""A write reads, is admitted with no lock held, and commits if what it read still holds. If not, it starts again."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from kvtest.api.errors import ApiError
from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.requests.calls import Call

MOST_ATTEMPTS = 1000
"""A real server tries until the request times out. The clock may stand still here, so attempts are counted."""

T = TypeVar("T")


@dataclass(slots=True)
class Reading:
    """What one attempt goes by."""

    revision: int
    """Read first, so that nothing else which the attempt reads is older."""
    stored: Json | None
    """The object that the request names. None for a create."""

    def is_current(self, call: Call, new: Json | None = None) -> bool:
        """Whether the object and its CRD are as they were read, and nobody has since taken what `new` claims.

        Ask under the lock, and commit before letting go of it.
        """
        state, resource = call.state, call.resource
        if state.store.revision == self.revision and not resource.definition:
            return True
        if resource.definition and state.registry.find(resource.api_version, resource.plural) is not resource:
            return False
        if call.request.verb != "create" and call.find() is not self.stored:
            return False
        holders = map(state.store.holder, resource.rules.claims(new) if new else ())
        return not any(holder and self.precedes(holder) for holder in holders)

    def precedes(self, obj: Json) -> bool:
        return int(obj["metadata"]["resourceVersion"]) > self.revision


def keep_trying(call: Call, attempt: Callable[[Call, Reading], T | None]) -> T:
    """`attempt` returns None if another write got in first."""
    state = call.state
    for _ in range(MOST_ATTEMPTS):
        reading = Reading(state.store.revision, call.find() if call.request.verb != "create" else None)
        if (result := attempt(call, reading)) is not None:
            return result
        call.resource = state.registry.find(call.request.api_version, call.request.resource)
        call.context.now = state.now()
    message = "Timeout: request did not complete within the allotted timeout"
    raise ApiError(message, code=504, reason="Timeout")
