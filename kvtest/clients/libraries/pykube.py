"""pykube-ng, which tries a pod's ServiceAccount first, then `KUBECONFIG`, then the usual place."""

from __future__ import annotations

import os
from typing import Any

from kvtest.clients import guard, origins
from kvtest.clients.own_cluster import SERVICE_ACCOUNT, USUAL_PLACE
from kvtest.clients.patching import Patch, Patches


def _config(module: Any, patches: Patches) -> None:
    def from_file(original: Any, cls: object, filename: object = None, **options: object) -> object:
        return original(cls, guard.redirected(filename or os.environ.get("KUBECONFIG") or USUAL_PLACE), **options)

    def from_service_account(original: Any, cls: Any, path: object = SERVICE_ACCOUNT, **options: object) -> object:
        return cls.from_file(**options) if str(path) == SERVICE_ACCOUNT else original(cls, path, **options)

    patches.wrap(module.KubeConfig, "from_file", from_file)
    patches.wrap(module.KubeConfig, "from_service_account", from_service_account)


def _http(module: Any, patches: Patches) -> None:
    def init(original: Any, client: Any, config: Any, *args: object, **options: object) -> None:
        # It may have been read at import, or for an earlier test.
        if guard.is_default(config.filepath) or guard.is_pod_address(config.cluster["server"]):
            config = config.from_file(guard.default_path())
        original(client, config, *args, **options)
        origins.record(client, client.url)

    def get_kwargs(original: Any, client: Any, **options: object) -> object:
        """Every request is put together here."""
        __tracebackhide__ = True
        if cluster := origins.check(client, "a call to", client.url):
            client.config = client.config.from_file(cluster.path)
            client.url = client.config.cluster["server"]
            client.session.get_adapter(client.url).close()
            client.session.mount("https://", client.http_adapter_cls(client.config))
            origins.record(client, client.url)
        return original(client, **options)

    patches.wrap(module.HTTPClient, "__init__", init)
    patches.wrap(module.HTTPClient, "get_kwargs", get_kwargs)


PATCHES: dict[str, Patch] = {"pykube.config": _config, "pykube.http": _http}
