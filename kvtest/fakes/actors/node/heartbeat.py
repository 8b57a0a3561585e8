"""Renews the nodes' Leases. Where time is real, a control plane takes a node that is silent for 50 s for lost."""

from __future__ import annotations

from datetime import UTC, datetime

from kvtest.api.core import Node
from kvtest.api.errors import NotFound
from kvtest.api.objects import Kind, untyped_class
from kvtest.fakes.actors.node.machines import Machines
from kvtest.runtime import Context, Controller

Lease = untyped_class(Kind("coordination.k8s.io/v1", "Lease", "leases"))

_RENEWAL_SECONDS, _LEASE_SECONDS = 10, 40


class Heartbeat(Controller):
    workers = 1

    def __init__(self, context: Context, machines: Machines) -> None:
        super().__init__(context)
        self._machines = machines
        self._nodes = self.watch(Node)
        self._nodes.subscribe(on_add=self.enqueue)

    def sync(self, key: str) -> None:
        node = self._nodes.get(key)
        if node is None:
            return
        self.queue.add_after(key, _RENEWAL_SECONDS)
        if not self._machines.is_up(node):
            return
        now = datetime.fromtimestamp(self.clock.now(), UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        owner = {"apiVersion": "v1", "kind": "Node", "name": key, "uid": node.uid}
        lease = Lease(metadata={"namespace": "kube-node-lease", "name": key, "ownerReferences": [owner]})
        lease.raw["spec"] = {"holderIdentity": key, "leaseDurationSeconds": _LEASE_SECONDS, "renewTime": now}
        try:
            self.client.patch(lease, lease.raw)
        except NotFound:
            self.client.create(lease)
