"""`kubernetes.aio` and `kubernetes_asyncio`. They need a socket, so loading the default is taken as asking for one."""

from __future__ import annotations

import inspect
from functools import partial
from importlib import import_module
from typing import Any

from kvtest.clients import guard
from kvtest.clients.libraries import generated
from kvtest.clients.patching import Patch, Patches

_PACKAGES = ("kubernetes.aio", "kubernetes_asyncio")


def _load(package: str, configuration: object) -> None:
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    loading = _loading(package, configuration)
    with ThreadPoolExecutor(1) as thread:  # the caller doesn't await this, and may be running an event loop
        thread.submit(asyncio.run, loading).result()


def _loading(package: str, configuration: object) -> Any:
    path = guard.redirected(guard.default_path())
    config = import_module(f"{package}.config")
    return config.load_kube_config(path, client_configuration=configuration, persist_config=False)


async def _request(package: str, original: Any, client: Any, method: str, url: str, *args: Any, **options: Any) -> Any:
    __tracebackhide__ = True
    rest_client = getattr(client, "rest_client", client)
    if not generated.check(rest_client, method, url):
        return await original(client, method, url, *args, **options)
    current = import_module(f"{package}.client").Configuration()
    await _loading(package, current)
    call = inspect.signature(original).bind(client, method, url, *args, **options)
    given = call.arguments
    given["url"], given["headers"] = generated.readdressed(rest_client, url, given.get("headers"), current)
    return await original(*call.args, **call.kwargs)


def _rest_client(package: str, module: Any, patches: Patches) -> None:
    patches.wrap(module.RESTClientObject, "__init__", generated.init_rest_client)
    patches.wrap(module.RESTClientObject, "request", partial(_request, package))


def _websockets(package: str, module: Any, patches: Patches) -> None:
    patches.wrap(module.WsApiClient, "request", partial(_request, package))


PATCHES: dict[str, Patch] = {}
CACHED_DEFAULTS: dict[str, Patch] = {}
for _package in _PACKAGES:
    PATCHES |= generated.patches_for(_package, partial(_load, _package), needs_socket=True)
    PATCHES[f"{_package}.client.rest"] = partial(_rest_client, _package)
    PATCHES[f"{_package}.stream.ws_client"] = partial(_websockets, _package)
    CACHED_DEFAULTS |= generated.cached_defaults_of(_package)
