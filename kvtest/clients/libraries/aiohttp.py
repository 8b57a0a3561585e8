"""aiohttp, which complains at some later time of every session and response that a killed program has left open."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any
from weakref import WeakSet

from kvtest.clients.identity import own_threads
from kvtest.clients.patching import Patch, Patches


def _client(module: Any, patches: Patches) -> None:
    patches.wrap(module.ClientSession, "__init__", partial(_init, _abandon_session))
    patches.wrap(module.ClientResponse, "__init__", partial(_init, _abandon_response))


def _init(abandon: Callable[[Any], None], original: Any, made: object, *args: object, **options: object) -> None:
    original(made, *args, **options)
    if threads := own_threads():

        def keep_track() -> WeakSet[object]:
            tracked: WeakSet[object] = WeakSet()
            threads.after_kill.append(lambda: [*map(abandon, tracked)])
            return tracked

        threads.own(abandon, keep_track).add(made)


def _abandon_session(session: Any) -> None:
    if session.connector:
        session.connector._conns.clear()
    session.detach()


def _abandon_response(response: Any) -> None:
    if response.connection:
        response.connection._protocol = None


PATCHES: dict[str, Patch] = {"aiohttp.client": _client}
