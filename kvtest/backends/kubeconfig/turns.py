"""Tests share a cluster, or have it alone. This holds among all processes of one user on one machine."""

from __future__ import annotations

import fcntl
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

from platformdirs import user_cache_path


class Turn:
    """Blocks until the cluster may be shared. The operating system ends the turn if the process dies."""

    def __init__(self, host: str) -> None:
        folder = user_cache_path("kvtest") / "turns"
        folder.mkdir(parents=True, exist_ok=True)
        name = hashlib.sha256(host.encode()).hexdigest()[:16]
        self._queue = (folder / f"{name}.queue").open("a")
        self._room = (folder / name).open("a")
        self._alone = False
        self._enter(fcntl.LOCK_SH)

    def be_alone(self) -> None:
        """Waits for the other tests to end, and keeps new ones out."""
        if not self._alone:
            fcntl.flock(self._room, fcntl.LOCK_UN)  # or two that want it would wait for each other
            self._enter(fcntl.LOCK_EX)
            self._alone = True

    def close(self) -> None:
        self._room.close()
        self._queue.close()

    def _enter(self, mode: int) -> None:
        """Whoever waits holds up the queue, so that a stream of sharers cannot starve it."""
        fcntl.flock(self._queue, fcntl.LOCK_EX)
        try:
            fcntl.flock(self._room, mode)
        finally:
            fcntl.flock(self._queue, fcntl.LOCK_UN)


class JointTurn:
    """One turn for all the clusters that a run has open at once, which would otherwise wait for each other."""

    def __init__(self, host: str) -> None:
        self._host = host
        self._turn: Turn | None = None
        self._holders = 0

    @contextmanager
    def join(self) -> Iterator[Turn]:
        self._turn = turn = self._turn or Turn(self._host)
        self._holders += 1
        try:
            yield turn
        finally:
            self._holders -= 1
            if not self._holders:
                self._turn = None
                turn.close()
