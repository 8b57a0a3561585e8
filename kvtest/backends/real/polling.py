"""Waiting for a real server, where no event announces the outcome."""

from __future__ import annotations

import time
from collections.abc import Callable


def poll(holds: Callable[[], object], what: str, seconds: float = 60) -> None:
    deadline, pause = time.monotonic() + seconds, 0.002
    while not holds():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds:g} seconds for {what}")
        time.sleep(pause)
        pause = min(1.5 * pause, 0.05)
