"""The client for kvtest's own errands on a fake cluster. Waits and invariants look objects up after every write."""

from __future__ import annotations

from kvtest.api.frozen import freeze
from kvtest.api.objects import AnyObject, declared_kind, split_key
from kvtest.api.wire import Caller
from kvtest.fakes.apiserver import ApiServer
from kvtest.fakes.transports.in_process import InProcess
from kvtest.runtime.client import Client


class OwnClient(Client):
    """No fault strikes it and nothing refuses it, so it can take an object straight from the store."""

    def __init__(self, server: ApiServer, caller: Caller) -> None:
        super().__init__(InProcess(server), caller)
        self._server = server

    def get(self, kind: type[AnyObject], key: str) -> AnyObject:
        served, (namespace, name) = declared_kind(kind), split_key(key)
        found = self._server.peek(served.api_version, served.resource, namespace if served.namespaced else "", name)
        return super().get(kind, key) if found is None else kind(freeze(found))
