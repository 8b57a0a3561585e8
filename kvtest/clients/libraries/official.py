"""The official `kubernetes` client. On the fake it needs no socket, and on any back end faults strike its calls."""

from __future__ import annotations

import copy
from datetime import date
from importlib import import_module
from typing import Any

from kvtest.api.kubeconfigs import NOWHERE
from kvtest.clients import guard
from kvtest.clients.identity import IDENTITY
from kvtest.clients.libraries import generated
from kvtest.clients.patching import Patch, Patches


def _load(configuration: object) -> None:
    config = import_module("kubernetes.config")
    config.load_kube_config(guard.default_path(), client_configuration=configuration, persist_config=False)


def _rest_client(module: Any, patches: Patches) -> None:
    patches.wrap(module.RESTClientObject, "__init__", generated.init_rest_client)
    patches.wrap(module.RESTClientObject, "request", _request)


def _request(original: Any, client: Any, method: str, url: str, *args: object, **options: Any) -> object:
    __tracebackhide__ = True
    from kvtest.clients.pool import Pool

    is_our_own = isinstance(client.pool_manager, Pool)
    is_socketless = url.startswith(NOWHERE) and any(each.endpoint.is_address(url) for each in guard.clusters)
    if not is_our_own and not is_socketless and (cluster := generated.check(client, method, url)):
        stand_in = cluster.api_client = cluster.api_client or client_of(cluster)
        url, options["headers"] = generated.readdressed(client, url, options.get("headers"), stand_in.configuration)
        client = stand_in.rest_client
    identity = IDENTITY.get()
    if identity and identity.endpoint.is_address(url):  # an operator calls under its own name, whichever client it uses
        client = identity.api_client.rest_client
    elif not is_our_own and (pool := _pool_for(url, client.pool_manager)):
        client = copy.copy(client)
        client.pool_manager = pool
    return original(client, method, url, *args, **options)


def client_of(cluster: guard.HeldCluster) -> Any:
    return import_module("kubernetes.config").new_client_from_config(cluster.path, persist_config=False)


def _pool_for(url: str, direct: object) -> Any:
    endpoints = (cluster.endpoint for cluster in reversed(guard.clusters[:]))
    return next((endpoint.pool_for(url, direct) for endpoint in endpoints if endpoint.is_address(url)), None)


def _freezegun(_module: object, patches: Patches) -> None:
    """Lets the user's own `freeze_time` go to any date."""
    from kvtest.clients.freezing import prepare_freezegun

    prepare_freezegun()
    # urllib3 warns that TLS will fail on a date long past. It will not: OpenSSL reads the real clock.
    patches.set(import_module("urllib3.connection"), "RECENT_DATE", date.min)


PATCHES: dict[str, Patch] = generated.patches_for("kubernetes", _load, needs_socket=False) | {
    "kubernetes.client.rest": _rest_client,
}
CACHED_DEFAULTS = generated.cached_defaults_of("kubernetes") | {"freezegun": _freezegun}
