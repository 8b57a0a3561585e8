"""The event loop under kvtest's own asyncio code."""

from __future__ import annotations

import asyncio

from kvtest.runtime.clock import real_seconds

_TURNS_TO_CLOSE = 5
"""A connection that was accepted last takes a few turns of the event loop to appear, and a few more to go."""


class RealTimeLoop(asyncio.SelectorEventLoop):
    """Keeps real time under freezegun, and can drop all its connections."""

    def time(self) -> float:
        return real_seconds()

    async def abort_connections(self) -> None:
        """Clients are not asked to agree: one that has stopped reading, or is half-way through TLS, never would."""
        for _ in range(_TURNS_TO_CLOSE):
            # Only from Python 3.13 does a server offer abort_clients().
            for transport in list(vars(self)["_transports"].values()):
                transport.abort()
            await asyncio.sleep(0)
