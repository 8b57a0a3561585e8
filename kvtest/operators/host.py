"""What an operator needs of the cluster that it runs on. Every back end has it."""

from __future__ import annotations

from typing import Protocol

from kvtest.clients.endpoint import Endpoint
from kvtest.runtime.client import Client
from kvtest.runtime.intercept import Send
from kvtest.timeline.recording import Timeline


class Host(Protocol):
    namespace: str
    offers: frozenset[str]
    admin: Client
    endpoint: Endpoint
    timeline: Timeline
    send: Send
    """To the server, by way of the test's faults."""

    def fail(self, failure: BaseException) -> None:
        """From any thread: the test's current or next wait raises it, or else its end does."""
