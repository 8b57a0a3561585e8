"""kr8s, which keeps one client for each thread, and runs its synchronous calls on a thread of its own."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from kvtest.clients import guard, origins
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


def _portal(module: Any, patches: Patches) -> None:
    def call(original: Any, *args: object, **options: object) -> object:
        __tracebackhide__ = True
        guard.default_cluster()  # only the caller's thread can open it
        return original(*args, **options)

    patches.wrap(module.Portal, "call", call)


PATCHES: dict[str, Patch] = {"kr8s._api": _api, "kr8s._async_utils": _portal, "kr8s._config": _config}
CACHED_DEFAULTS: dict[str, Patch] = {"kr8s._api": lambda module, patches: patches.set(module.Api, "_instances", {})}
