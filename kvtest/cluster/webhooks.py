"""A test's say over the way to a webhook: where its Service leads, and when it cannot be reached."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Self

from kvtest.api.errors import UsageError, did_you_mean
from kvtest.cluster.scopes import Scopes
from kvtest.timeline.recording import Timeline


def check_route(service: object, port: object) -> None:
    if not isinstance(service, str) or not re.fullmatch("[a-z0-9-]+/[a-z0-9-]+", service):
        raise UsageError(f'name the Service as "namespace/name", not as {service!r:.80}')
    if type(port) is not int or not 0 < port < 2**16:
        raise UsageError(f"give the port that the webhook listens on, a number from 1 to 65535, not {port!r:.80}")


@dataclass
class Outage:
    """Lasts until it is cleared, or to the end of its `with` block. `fired` counts the calls that it has failed."""

    webhook: str
    fired: int = 0
    _is_over: bool = False

    def clear(self) -> None:
        self._is_over = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()


class Outages:
    def __init__(self, timeline: Timeline, scopes: Scopes) -> None:
        self._timeline = timeline
        self._scopes = scopes
        self._outages: list[Outage] = []
        self._called: set[str] = set()

    def begin(self, webhook: str) -> Outage:
        self._outages.append(outage := Outage(webhook))
        self._scopes.current.own(outage, outage.clear)
        return outage

    def strikes(self, webhook: str) -> bool:
        self._called.add(webhook)
        current = [outage for outage in self._outages if outage.webhook == webhook and not outage._is_over]
        for outage in current:
            outage.fired += 1
            self._timeline.note(webhook, "fault", "is unreachable")
        return bool(current)

    def verify_fired(self) -> None:
        __tracebackhide__ = True
        for outage in filter(self._scopes.current.owns, self._outages):
            if not outage.fired:
                hint = did_you_mean(outage.webhook, self._called - {outage.webhook})
                raise AssertionError(f"A fault never fired, because no call was made to {outage.webhook}.{hint}")
