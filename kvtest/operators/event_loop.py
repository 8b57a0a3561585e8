"""Calls an async reconcile function, always on the same event loop, so that it may keep its clients between calls."""

from __future__ import annotations

import weakref
from contextlib import AsyncExitStack
from importlib import import_module
from typing import Any

from kvtest.clients.identity import IDENTITY
from kvtest.operators.parameters import Filled, Occasion


class EventLoop:
    def __init__(self) -> None:
        self._loop: Any = None

    def call(self, function: Filled, occasion: Occasion) -> object:
        __tracebackhide__ = True
        if self._loop is None:
            self._loop = import_module("asyncio").new_event_loop()
            weakref.finalize(self, self._loop.close)
        return self._loop.run_until_complete(_call(function, occasion))


async def _call(function: Filled, occasion: Occasion) -> object:
    __tracebackhide__ = True
    identity, clients = IDENTITY.get(), {}
    assert identity
    async with AsyncExitStack() as closing:
        for package in function.async_packages:
            client = await import_module(f"{package}.config").new_client_from_config(str(identity.kubeconfig))
            clients[package] = await closing.enter_async_context(client)
        coroutine: Any = function(occasion._replace(async_clients=clients))
        return await coroutine
