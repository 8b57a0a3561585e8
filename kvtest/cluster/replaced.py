"""The actors in whose place a real program runs. A test may go on naming them, wherever that has a clear meaning."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from kvtest.api.wire import Request
from kvtest.bundles.replacement import Replacement
from kvtest.cluster.needs import Lacking


class Replaced:
    def __init__(self) -> None:
        self._by_actor: dict[str, Replacement] = {}

    def add(self, replacement: Replacement, actors: Iterable[str]) -> None:
        self._by_actor |= dict.fromkeys(actors, replacement)

    def process_of(self, actor: str) -> str:
        """For what befalls a whole process, such as a restart or a stale cache. Any other name stands for itself."""
        return self._by_actor[actor].process if actor in self._by_actor else actor

    def authors(self, request: Request) -> Collection[str]:
        """Those of them that might have made this call."""
        for replacement in self._by_actor.values():
            if replacement.process == request.caller.name:
                return replacement.authors(request)
        return ()

    def need_apart(self, actor: str, verb: str) -> None:
        """Skips a test that would do this to one part of a program alone."""
        if actor in self._by_actor:
            program = self.process_of(actor)
            raise Lacking(f"needs to {verb} {actor} alone, but the real {program} runs in its place, as one program")
