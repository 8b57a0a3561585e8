"""Whether a pod fits on a node, and if not, why not, in kube-scheduler's words."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from kvtest.api.core import Node
from kvtest.api.frozen import Json
from kvtest.api.syntax.selectors import Selector
from kvtest.fakes.actors.control_plane.scheduler.constraints import selects, tolerates, untolerated
from kvtest.fakes.actors.control_plane.scheduler.ledger import Host, Ledger, Tenant
from kvtest.runtime.store import Store

_CORDON = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}
_NOT_READY = {"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}


def _labels(node: Node) -> list[str]:
    return [f"{name}={value}" for name, value in node.labels.items()]


class Fit:
    def __init__(self, ledger: Ledger, nodes: Store[Node], labels_of: Callable[[str], Mapping[str, str]]) -> None:
        """`labels_of` gives a namespace's labels."""
        self._ledger = ledger
        self._nodes_labelled = nodes.index(_labels)
        self._labels_of = labels_of

    def objections(self, tenant: Tenant, node: Node, host: Host) -> list[str]:
        """Those of the first check that fails."""
        spec = tenant.spec
        if node.spec.unschedulable and not tolerates(spec, _CORDON):
            return ["node(s) were unschedulable"]
        if taint := untolerated(spec, node) or _taint_to_come(spec, node):
            return [f"node(s) had untolerated taint {{{taint['key']}: {taint.get('value', '')}}}"]
        if not selects(spec, node):
            return ["node(s) didn't match Pod's node affinity/selector"]
        if tenant.host_ports and any(tenant.host_ports & other.host_ports for other in host.tenants.values()):
            return ["node(s) didn't have free ports for the requested pod ports"]
        return _shortages(tenant, host) or self._objections_of_neighbours(tenant, node)

    def _objections_of_neighbours(self, tenant: Tenant, node: Node) -> list[str]:
        if not all(self._finds_company(tenant, term, node) for term in tenant.seeks):
            return ["node(s) didn't match pod affinity rules"]
        if any(self._matches_nearby(tenant, term, node) for term in tenant.shuns):
            return ["node(s) didn't match pod anti-affinity rules"]
        for key in self._ledger.shunning_keys:
            for other in self._neighbours(node, key):
                if any(term["topologyKey"] == key and self._matches(other, term, tenant) for term in other.shuns):
                    return ["node(s) didn't satisfy existing pods anti-affinity rules"]
        return []

    def _finds_company(self, tenant: Tenant, term: Json, node: Node) -> bool:
        """The first of a group of pods that seek each other may go anywhere."""
        if self._matches_nearby(tenant, term, node):
            return True
        everyone = (other for host in self._ledger.hosts.values() for other in host.tenants.values())
        return (
            term["topologyKey"] in node.labels
            and self._matches(tenant, term, tenant)
            and not any(self._matches(tenant, term, other) for other in everyone)
        )

    def _matches_nearby(self, tenant: Tenant, term: Json, node: Node) -> bool:
        return any(self._matches(tenant, term, other) for other in self._neighbours(node, term["topologyKey"]))

    def _neighbours(self, node: Node, topology_key: str) -> Iterator[Tenant]:
        if topology_key in node.labels:
            for nearby in self._nodes_labelled[f"{topology_key}={node.labels[topology_key]}"]:
                if host := self._ledger.hosts.get(nearby.name):
                    yield from host.tenants.values()

    def _matches(self, author: Tenant, term: Json, other: Tenant) -> bool:
        """Whether an affinity term of `author` speaks of `other`."""
        selector, namespace = term.get("labelSelector"), other.pod.namespace
        if selector is None or not Selector.from_json(selector).matches(other.pod.labels):
            return False
        if "namespaceSelector" not in term:
            return namespace in term.get("namespaces", [author.pod.namespace])
        namespaces = Selector.from_json(term["namespaceSelector"])
        return namespace in term.get("namespaces", ()) or namespaces.matches(self._labels_of(namespace))


def _taint_to_come(spec: Json, node: Node) -> Json | None:
    return None if node.status.is_true("Ready") or tolerates(spec, _NOT_READY) else _NOT_READY


def _shortages(tenant: Tenant, host: Host) -> list[str]:
    return [
        "Too many pods" if resource == "pods" else f"Insufficient {resource}"
        for resource, amount in tenant.requests.items()
        if amount and host.requested[resource] + amount > host.allocatable[resource]
    ]
