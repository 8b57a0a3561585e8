"""What must change in the official clients, module by module, for their defaults to lead to the test's cluster.

Setting `KUBECONFIG` is not enough: they read it once, at import, and keep a default `Configuration` besides.
"""

from __future__ import annotations

import copy
import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kvtest.api.errors import NotSupported, UsageError
from kvtest.api.kubeconfigs import NOWHERE
from kvtest.clients.freezing import ready_for_freezing
from kvtest.clients.identity import IDENTITY

if TYPE_CHECKING:
    from kvtest.clients.redirection import Redirection

_TRUSTED = "_made_under_kvtest"
_USUAL_PLACE = "~/.kube/config"


@dataclass(frozen=True)
class Patching:
    current: Redirection
    held: Sequence[Redirection]
    outer_kubeconfig: str | None
    undo: ExitStack

    def set(self, owner: object, name: str, value: object) -> None:
        self.undo.callback(setattr, owner, name, vars(owner)[name])
        setattr(owner, name, value)


def trust(api_client: Any) -> Any:
    """Marks a client of kvtest's own, which may have been made before the cluster was held."""
    setattr(api_client.rest_client, _TRUSTED, True)
    return api_client


def _default_location(module: Any, patching: Patching) -> None:
    name = "KUBE_CONFIG_DEFAULT_LOCATION"
    if getattr(module, name) == patching.current.path:  # imported just now, so it has never seen the usual place
        setattr(module, name, patching.outer_kubeconfig or _USUAL_PLACE)
    patching.set(module, name, patching.current.path)


def _kube_config(module: Any, patching: Patching, *, needs_socket: bool = False) -> None:
    """For a client that needs a socket, loading the default file is taken as asking for one."""
    _default_location(module, patching)
    original = module.KubeConfigMerger.__init__

    def merge(merger: object, paths: object) -> None:
        if _is_usual_place(paths):
            paths = patching.current.path
        if needs_socket and paths == patching.current.path:
            patching.current.share()
        original(merger, paths)

    patching.set(module.KubeConfigMerger, "__init__", merge)


def _async_kube_config(module: Any, patching: Patching) -> None:
    _kube_config(module, patching, needs_socket=True)


def _is_usual_place(path: object) -> bool:
    """Much code spells out the default, and means no more by it than code that doesn't."""
    if not isinstance(path, str | os.PathLike):
        return False
    try:
        return Path(path).expanduser().resolve() == Path(_USUAL_PLACE).expanduser().resolve()
    except RuntimeError:  # there is no home directory
        return False


def _in_cluster_config(module: Any, patching: Patching) -> None:
    def load_and_set(_loader: object, client_configuration: object = None) -> None:
        _load(patching, client_configuration)

    patching.set(module.InClusterConfigLoader, "load_and_set", load_and_set)


def _async_in_cluster_config(module: Any, patching: Patching) -> None:
    def load_and_set(_loader: object, client_configuration: object = None) -> None:
        import asyncio
        from concurrent.futures import ThreadPoolExecutor

        config = import_module(module.__package__)
        path = str(patching.current.share())
        loading = config.load_kube_config(path, client_configuration=client_configuration, persist_config=False)
        with ThreadPoolExecutor(1) as thread:  # the caller doesn't await this, and may be running an event loop
            thread.submit(asyncio.run, loading).result()

    patching.set(module.InClusterConfigLoader, "load_and_set", load_and_set)


def _load(patching: Patching, configuration: object = None) -> None:
    config = import_module("kubernetes.config")
    config.load_kube_config(patching.current.path, client_configuration=configuration, persist_config=False)


def _no_default(owner: str) -> Callable[[Any, Patching], None]:
    """What was loaded before the test is put aside, and what is loaded during it is dropped."""

    def patch(module: Any, patching: Patching) -> None:
        if "_default" in vars(getattr(module, owner)):
            patching.set(getattr(module, owner), "_default", None)

    return patch


def _default_configuration(module: Any, patching: Patching) -> None:
    """Code that loaded its configuration at import, before the test, gets the test's cluster when it makes a client."""
    _no_default("Configuration")(module, patching)
    build = module.Configuration.__init__

    @wraps(build)
    def init(configuration: object, *args: object, **options: object) -> None:
        build(configuration, *args, **options)
        setattr(configuration, _TRUSTED, True)

    patching.set(module.Configuration, "__init__", init)

    def loading_first(original: Callable[[Any], object]) -> Any:
        def get(cls: Any) -> object:
            if cls._default is None:
                _load(patching)
            return original(cls)

        return classmethod(get)

    for name in ("get_default", "get_default_copy"):
        if name in vars(module.Configuration):
            patching.set(module.Configuration, name, loading_first(vars(module.Configuration)[name].__func__))


def _rest_client(module: Any, patching: Patching) -> None:
    build, send = module.RESTClientObject.__init__, module.RESTClientObject.request

    @wraps(build)
    def init(client: object, configuration: object, *args: object, **options: object) -> None:
        build(client, configuration, *args, **options)
        if hasattr(configuration, _TRUSTED):
            setattr(client, _TRUSTED, True)

    @wraps(send)
    def request(client: Any, method: str, url: str, *args: object, **options: object) -> object:
        __tracebackhide__ = True
        pool = _operators_pool(url, patching)
        if pool is None and not hasattr(client.pool_manager, "home"):
            pool = _pool_for(url, patching)
        if pool is not None:
            client = copy.copy(client)
            client.pool_manager = pool
        elif not hasattr(client, _TRUSTED) and not url.startswith(NOWHERE):
            raise UsageError(
                f"refused {method} {url.partition('?')[0]}: this client or its Configuration was made before the "
                "test's cluster, so it may point at a real one. Make both during the test, or use cluster.api_client."
            )
        return send(client, method, url, *args, **options)

    patching.set(module.RESTClientObject, "__init__", init)
    patching.set(module.RESTClientObject, "request", request)


def _operators_pool(url: str, patching: Patching) -> Any:
    """An operator that `cluster.start` runs calls under its own name, whichever client it uses."""
    if (identity := IDENTITY.get()) is None:
        return None
    is_left_over = url.startswith(NOWHERE) and not any(held.endpoint.is_address(url) for held in patching.held)
    return identity.api_client.rest_client.pool_manager if is_left_over or identity.endpoint.is_address(url) else None


def _pool_for(url: str, patching: Patching) -> Any:
    """A client that the code under test kept from an earlier test's fake cluster gets the current one."""
    for redirection in patching.held:
        if pool := redirection.endpoint.pool_for(url):
            return pool
    address = patching.current.endpoint.socketless_address
    return patching.current.endpoint.pool_for(f"{address}/") if address and url.startswith(NOWHERE) else None


def _websockets(module: Any, patching: Patching) -> None:
    original = module.get_websocket_url

    def get_websocket_url(url: str, *args: object, **options: object) -> object:
        if url.startswith(NOWHERE):
            raise NotSupported("kvtest does not model exec, attach or port-forward: nothing really runs")
        return original(url, *args, **options)

    patching.set(module, "get_websocket_url", get_websocket_url)


PATCHES: dict[str, Callable[[Any, Patching], None]] = {
    "freezegun": lambda _module, patching: patching.undo.enter_context(ready_for_freezing()),
    "kubernetes.client.api_client": _no_default("ApiClient"),
    "kubernetes.client.configuration": _default_configuration,
    "kubernetes.client.rest": _rest_client,
    "kubernetes.config": _default_location,
    "kubernetes.config.incluster_config": _in_cluster_config,
    "kubernetes.config.kube_config": _kube_config,
    "kubernetes.stream.ws_client": _websockets,
    **{
        f"{package}.{module}": patch
        for package in ("kubernetes.aio", "kubernetes_asyncio")
        for module, patch in {
            "client.api_client": _no_default("ApiClient"),
            "client.configuration": _no_default("Configuration"),
            "config": _default_location,
            "config.incluster_config": _async_in_cluster_config,
            "config.kube_config": _async_kube_config,
        }.items()
    },
}
