"""What the official client and its asyncio forms have in common, having been generated from the same templates.

Setting `KUBECONFIG` is not enough for them: they read it once, at import, and keep a default `Configuration` besides.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeAlias

from kvtest.clients import guard, origins
from kvtest.clients.own_cluster import USUAL_PLACE
from kvtest.clients.patching import Patch, Patches

Load: TypeAlias = Callable[[Any], None]
"""Loads the default kubeconfig into a `Configuration`, or into the library's default one if given None."""

_BUILT_IN_HOST = "http://localhost/"


def patches_for(package: str, load: Load, *, needs_socket: bool) -> dict[str, Patch]:
    return {
        f"{package}.client.configuration": partial(_configuration, load),
        f"{package}.config.incluster_config": partial(_in_cluster_config, load),
        f"{package}.config.kube_config": partial(_kube_config, needs_socket),
    }


def cached_defaults_of(package: str) -> dict[str, Patch]:
    return {
        f"{package}.client.api_client": partial(_no_default, "ApiClient"),
        f"{package}.client.configuration": partial(_no_default, "Configuration"),
        f"{package}.config": _default_location,
        f"{package}.config.kube_config": _default_location,
    }


def init_rest_client(original: Any, client: object, configuration: object, *args: object, **options: object) -> None:
    original(client, configuration, *args, **options)
    origins.inherit(client, configuration)


def check(client: object, method: str, url: str) -> guard.HeldCluster | None:
    __tracebackhide__ = True
    if url.startswith(_BUILT_IN_HOST):
        advice = "this Configuration has no host. Use Configuration.get_default_copy(), or cluster.api_client."
        raise origins.refusal(method, url, advice)
    return origins.check(client, method, url)


def readdressed(client: object, url: str, headers: Mapping[str, str] | None, configuration: Any) -> tuple[str, Any]:
    """The URL and headers of a call that was meant for an earlier cluster, as that configuration would have them."""
    origin = origins.origin_of(client)
    assert origin
    headers = {name: value for name, value in (headers or {}).items() if name.lower() != "authorization"}
    for token in configuration.api_key.values():  # one at most, under a name that depends on the version
        headers["authorization"] = token
    return configuration.host + url.removeprefix(origin.address), headers


def _configuration(load: Load, module: Any, patches: Patches) -> None:
    """Code that loaded its configuration at import, or once only, gets the test's cluster when it makes a client."""

    def init(original: Any, configuration: object, *args: object, **options: object) -> None:
        original(configuration, *args, **options)
        origins.record(configuration)

    def get_default(original: Any, cls: Any) -> object:
        if not guard.hidden:  # a thread has outlived its test, and the library's default is the developer's again
            load(configuration := cls())
            return configuration
        guard.default_cluster()
        if cls._default is None:
            load(None)
        return original(cls)

    def set_default(original: Any, cls: Any, default: object) -> None:
        if guard.hidden:
            original(cls, default)

    patches.wrap(module.Configuration, "__init__", init)
    patches.wrap(module.Configuration, "set_default", set_default)
    for name in {"get_default", "get_default_copy"} & vars(module.Configuration).keys():
        patches.wrap(module.Configuration, name, get_default)


def _in_cluster_config(load: Load, module: Any, patches: Patches) -> None:
    def load_and_set(_original: object, _loader: object, client_configuration: object = None) -> None:
        load(client_configuration)

    patches.wrap(module.InClusterConfigLoader, "load_and_set", load_and_set)


def _kube_config(needs_socket: bool, module: Any, patches: Patches) -> None:
    def merge(original: Any, merger: object, paths: object) -> None:
        original(merger, guard.redirected(paths, needs_socket=needs_socket))

    def load_and_set(original: Any, loader: Any, client_configuration: object) -> object:
        origins.record(client_configuration, loader._cluster.safe_get("server") or "")
        return original(loader, client_configuration)

    patches.wrap(module.KubeConfigMerger, "__init__", merge)
    patches.wrap(module.KubeConfigLoader, "load_and_set", load_and_set)


def _no_default(owner: str, module: Any, patches: Patches) -> None:
    if "_default" in vars(getattr(module, owner)):
        patches.set(getattr(module, owner), "_default", None)


def _default_location(module: Any, patches: Patches) -> None:
    name = "KUBE_CONFIG_DEFAULT_LOCATION"
    if guard.is_ours(str(getattr(module, name))):  # imported under the guard, so it has never seen the usual place
        setattr(module, name, guard.outside.get("KUBECONFIG") or USUAL_PLACE)
    patches.set(module, name, guard.default_path())
