"""A real server's ways in for the official client and for programs."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from kvtest.api.wire import Caller
from kvtest.backends.real.tokens import write_kubeconfig_for
from kvtest.clients.pool import Pool, Relay
from kvtest.cluster.call_faults import API_CLIENT
from kvtest.runtime.client import Client
from kvtest.runtime.credentials import find_credentials
from kvtest.runtime.http import accept_skipped_verification
from kvtest.runtime.intercept import Interceptor, Send


class RealEndpoint:
    socketless_address = ""

    def __init__(
        self,
        host: str,
        namespace: str,
        kubeconfig: Callable[[], Path],
        admin: Client,
        faults: Interceptor,
        witness: Interceptor,
    ) -> None:
        self.namespace = namespace
        self._host = host
        self._kubeconfig = kubeconfig
        self._admin = admin
        self._faults = faults
        self._witness = witness
        self._api_client: Any = None
        self._cleanup = ExitStack()

    def api_client(self) -> Any:
        if self._api_client is None:
            self._api_client = self._client(API_CLIENT)
            self._api_client.user_agent = API_CLIENT.name
        return self._api_client

    def api_client_as(self, caller: Caller, send: Send) -> Any:
        return self._client(caller, send)

    def is_address(self, url: str) -> bool:
        return url.startswith(f"{self._host}/")

    def pool_for(self, url: str, direct: Any) -> Pool:
        return Pool(Relay(self._host, direct, API_CLIENT, self._faults, self._witness))

    def kubeconfig(self) -> Path:
        return self._kubeconfig()

    def kubeconfig_as(self, caller: Caller) -> Path:
        if not caller.user:
            return self.kubeconfig()
        own = self.kubeconfig()  # its folder goes even if this process is killed
        path = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(dir=own.parent)), "kubeconfig")
        write_kubeconfig_for(caller.user, self._admin, own, path)
        return path

    def close(self) -> None:
        self._cleanup.close()

    def _client(self, caller: Caller, send: Send | None = None) -> Any:
        from kubernetes.client import ApiClient

        client = self._cleanup.enter_context(ApiClient(find_credentials(self.kubeconfig()).configuration))
        direct = client.rest_client.pool_manager
        accept_skipped_verification(direct)
        self._cleanup.callback(direct.clear)
        client.rest_client.pool_manager = Pool(Relay(self._host, direct, caller, self._faults, self._witness, send))
        return client
