"""A cluster's own node-lifecycle controller gives up on a node whose Lease is not renewed."""

from __future__ import annotations

from datetime import UTC, datetime

from kvtest.api.core import Node
from kvtest.api.wire import Request
from kvtest.backends.kubeconfig.site import MADE_BY_KVTEST
from kvtest.runtime.controller import Context, Controller

LEASES = "kube-node-lease"
_PERIOD_SECONDS = 10


class Heartbeats(Controller):
    workers = 1

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._nodes = self.watch(Node, labels=",".join(f"{key}={value}" for key, value in MADE_BY_KVTEST.items()))
        self._nodes.subscribe(on_add=self.enqueue)

    def sync(self, key: str) -> None:
        if (node := self._nodes.get(key)) is None:
            return
        now = datetime.fromtimestamp(self.clock.now(), UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        api_version = "coordination.k8s.io/v1"
        lease = {
            "apiVersion": api_version,
            "kind": "Lease",
            "metadata": {"name": key, "ownerReferences": [node.as_owner().raw]},
            "spec": {"holderIdentity": key, "leaseDurationSeconds": 4 * _PERIOD_SECONDS, "renewTime": now},
        }
        caller = self.client.caller
        params = {"fieldManager": caller.name, "force": "true"}
        self.client.send(Request(caller, "patch", api_version, "leases", LEASES, key, "", lease, "apply", params))
        self.queue.add_after(key, _PERIOD_SECONDS)
