"""aiohttp, which complains at some later time of every session that a killed program has left open."""

from __future__ import annotations

from functools import partial
from typing import Any
from weakref import WeakSet

from kvtest.clients.identity import own_threads
from kvtest.clients.patching import Patch, Patches


def _client(module: Any, patches: Patches) -> None:
    def init(original: Any, session: object, *args: object, **options: object) -> None:
        original(session, *args, **options)
        if threads := own_threads():
            sessions: WeakSet[Any] = threads.own(module, WeakSet)
            if not sessions:
                threads.after_kill.append(partial(_abandon, sessions))
            sessions.add(session)

    patches.wrap(module.ClientSession, "__init__", init)


def _abandon(sessions: WeakSet[Any]) -> None:
    for session in sessions:
        if session.connector:
            session.connector._conns.clear()
        session.detach()


PATCHES: dict[str, Patch] = {"aiohttp.client": _client}
