"""A real program that runs in place of some of a bundle's actors."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from kvtest.api.frozen import Json
from kvtest.api.wire import Request


@dataclass(frozen=True)
class Replacement:
    process: str
    """The actors of this process are left out, and the program takes its name."""
    arguments: Callable[[], Sequence[str]]
    """Its command line, which is asked for at each start."""
    crds: Sequence[Json]
    """What it watches, beyond the bundle's own kinds."""
    roles: Sequence[Json]
    """Its ServiceAccount, with the bindings."""
    authors: Callable[[Request], Collection[str]]
    """Which of the actors might have made this call of the program's. A fault that names one of them strikes it."""
