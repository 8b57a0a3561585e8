"""kr8s, which keeps one client for each thread, and runs its synchronous calls on a thread of its own."""

from __future__ import annotations

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from importlib import import_module
from typing import Any

from kvtest.clients import guard, origins
from kvtest.clients.identity import own_threads
from kvtest.clients.patching import Patch, Patches


def _config(module: Any, patches: Patches) -> None:
    def init(original: Any, config: object, *sources: object) -> None:
        default = next(filter(guard.is_default, sources), None)
        original(config, *([guard.redirected(default)] if default else sources))

    patches.wrap(module.KubeConfigSet, "__init__", init)


def _api(module: Any, patches: Patches) -> None:
    def init(original: Any, api: object, **options: object) -> None:
        original(api, **options)
        origins.record(api)
        if threads := own_threads():  # kr8s knows a thread by a number that a later one may have too
            threads.after_kill.append(partial(_forget, module.Api._instances, api))

    async def create_session(original: Any, api: Any) -> None:
        await original(api)
        origins.record(api, api.auth.server)

    @asynccontextmanager
    async def call(original: Any, api: Any, *args: Any, **options: Any) -> AsyncIterator[object]:
        __tracebackhide__ = True
        url = str(api._session.base_url if api._session else api.auth.server)
        if cluster := origins.check(api, "a call to", url):
            namespace = origins.moved_namespace(api, api.auth.namespace, cluster)
            api.auth = await module.KubeAuth(kubeconfig=cluster.path, namespace=namespace)
            await api._create_session()
        async with original(api, *args, **options) as response:
            yield response

    patches.wrap(module.Api, "__init__", init)
    patches.wrap(module.Api, "_create_session", create_session)
    patches.wrap(module.Api, "call_api", call)
    patches.wrap(module.Api, "open_websocket", call)


def _forget(instances: dict[str, dict[str, object]], api: object) -> None:
    for thread, apis in list(instances.items()):
        if api in apis.values():
            del instances[thread]


def _portal(module: Any, patches: Patches) -> None:
    def call(original: Any, *args: object, **options: object) -> object:
        __tracebackhide__ = True
        guard.default_cluster()  # only the caller's thread can open it
        return original(*args, **options)

    def portal() -> object:
        threads = own_threads()
        return threads.own(module, partial(_new_portal, shared)) if threads else shared()

    shared = module.Portal
    patches.wrap(shared, "call", call)
    patches.set(module, "Portal", portal)


def _new_portal(cls: Any) -> object:
    """For one life of a program, whose calls must be made by a thread of its own."""
    portal = object.__new__(cls)
    started = threading.Event()

    async def run() -> None:
        async with import_module("anyio.from_thread").BlockingPortal() as portal._portal:
            started.set()
            await portal._portal.sleep_until_stopped()

    threading.Thread(target=import_module("anyio").run, args=[run], name="kr8s", daemon=True).start()
    started.wait()
    return portal


PATCHES: dict[str, Patch] = {"kr8s._api": _api, "kr8s._async_utils": _portal, "kr8s._config": _config}
CACHED_DEFAULTS: dict[str, Patch] = {"kr8s._api": lambda module, patches: patches.set(module.Api, "_instances", {})}
