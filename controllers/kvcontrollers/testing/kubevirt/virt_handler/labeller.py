"""Marks each node as fit for guests. A node whose `schedulable` label has been set to anything is left alone."""

from __future__ import annotations

from kvtest.api.core import Node
from kvtest.api.kubevirt import Label
from kvtest.runtime import Context, Controller

_ALL = "nodes"
_HARDWARE_LABELS = (
    "cpu-model-migration.node.kubevirt.io/EPYC-Milan",
    "cpu-vendor.node.kubevirt.io/AMD",
    "host-model-cpu.node.kubevirt.io/EPYC-Milan",
    "machine-type.node.kubevirt.io/q35",
)
_DEVICES = {f"devices.kubevirt.io/{device}": "1k" for device in ("kvm", "tun", "vhost-net")}


def _unlabelled(node: Node) -> list[str]:
    return [] if Label.SCHEDULABLE in node.labels else [_ALL]


class NodeLabeller(Controller):
    """One sync serves all nodes, so that a fresh cluster is whole before its first guest is scheduled."""

    def __init__(self, context: Context, *, hardware: bool) -> None:
        """`hardware` also advertises the CPU and the devices that KubeVirt's own launcher pods ask for."""
        super().__init__(context)
        self._hardware = hardware
        nodes = self.watch(Node)
        self._unlabelled = nodes.index(_unlabelled)
        nodes.on_change(self._node_changed)

    def sync(self, key: str) -> None:
        for node in self._unlabelled[_ALL]:
            labels = dict.fromkeys([Label.SCHEDULABLE, *(_HARDWARE_LABELS if self._hardware else ())], "true")
            if self._hardware and not _DEVICES.keys() <= node.status.allocatable.keys():
                devices = {"status": {"capacity": _DEVICES, "allocatable": _DEVICES}}
                node = self.client.patch(node, devices, subresource="status")
            self.client.patch(node, {"metadata": {"labels": labels, "resourceVersion": node.metadata.resource_version}})

    def _node_changed(self, node: Node) -> None:
        if _unlabelled(node):
            self.queue.add(_ALL)
