"""lightkube, which tries a pod's ServiceAccount first, then `KUBECONFIG`, then the usual place."""

from __future__ import annotations

import os
from importlib import import_module
from typing import Any

from kvtest.clients import guard, origins
from kvtest.clients.own_cluster import SERVICE_ACCOUNT, USUAL_PLACE
from kvtest.clients.patching import Patch, Patches


def _kubeconfig(module: Any, patches: Patches) -> None:
    def from_file(original: Any, cls: object, fname: object) -> object:
        return original(cls, guard.redirected(fname))

    def from_service_account(original: Any, cls: Any, service_account: object = SERVICE_ACCOUNT) -> object:
        if str(service_account) != SERVICE_ACCOUNT:
            return original(cls, service_account)
        return cls.from_file(os.environ.get("KUBECONFIG") or USUAL_PLACE)

    patches.wrap(module.KubeConfig, "from_file", from_file)
    patches.wrap(module.KubeConfig, "from_service_account", from_service_account)


def _generic_client(module: Any, patches: Patches) -> None:
    def init(original: Any, client: Any, conn_params: object, config: Any = None, *args: Any, **options: Any) -> None:
        chosen = config.get() if hasattr(config, "contexts") else config
        # It may have been read at import, or for an earlier test.
        if chosen and (guard.is_default(chosen.fname) or guard.is_pod_address(chosen.cluster.server)):
            config = _default_config()
        original(client, conn_params, config, *args, **options)
        origins.record(client, client.config.cluster.server)
        client._kvtest_connection = conn_params

    def prepare_request(original: Any, client: Any, method: str, *args: object, **options: object) -> object:
        __tracebackhide__ = True
        if cluster := origins.check(client, f"a {method} at", client.config.cluster.server):
            client.namespace = origins.moved_namespace(client, client.namespace, cluster)
            client.config = _default_config().get()
            earlier, client._client = client._client, client.AdapterClient(client.config, client._kvtest_connection)
            if hasattr(earlier, "close"):  # the asynchronous one can only be closed on its own event loop
                earlier.close()
            origins.record(client, client.config.cluster.server)
        return original(client, method, *args, **options)

    patches.wrap(module.GenericClient, "__init__", init)
    patches.wrap(module.GenericClient, "prepare_request", prepare_request)


def _default_config() -> Any:
    return import_module("lightkube").KubeConfig.from_file(guard.default_path())


PATCHES: dict[str, Patch] = {
    "lightkube.config.kubeconfig": _kubeconfig,
    "lightkube.core.generic_client": _generic_client,
}
