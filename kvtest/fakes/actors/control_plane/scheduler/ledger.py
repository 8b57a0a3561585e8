"""Which unfinished pods are on which node, kept up one change at a time. Its owner does the locking."""

from __future__ import annotations

import bisect
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from kvtest.api.core import Node, Pod
from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.actors.control_plane.scheduler.constraints import REQUIRED, host_ports_of, in_thousandths, requests_of


class Tenant:
    """A pod, and what it takes up."""

    def __init__(self, pod: Pod) -> None:
        self.pod = pod
        self.spec: Json = pod.raw["spec"]
        self.requests = requests_of(self.spec)
        self.host_ports = host_ports_of(self.spec)
        affinity = self.spec.get("affinity", EMPTY)
        self.seeks: list[Json] = affinity.get("podAffinity", EMPTY).get(REQUIRED, [])
        self.shuns: list[Json] = affinity.get("podAntiAffinity", EMPTY).get(REQUIRED, [])


@dataclass
class Host:
    node: Node | None = None
    """Absent while pods name a node that the cache does not hold."""
    allocatable: Counter[str] = field(default_factory=Counter)
    requested: Counter[str] = field(default_factory=Counter)
    tenants: dict[str, Tenant] = field(default_factory=dict)


class Ledger:
    def __init__(self) -> None:
        self.hosts: dict[str, Host] = {}
        self.shunning_keys: Counter[str] = Counter()
        """The topology keys by which placed pods keep others away."""
        self._homes: dict[str, str] = {}
        self._by_load: list[tuple[int, str]] = []  # sorted, with one entry for each host

    def emptiest_first(self) -> Iterator[tuple[Node, Host]]:
        for _, name in self._by_load:
            host = self.hosts[name]
            if host.node is not None:
                yield host.node, host

    def holds(self, pod: Pod) -> bool:
        return pod.uid in self._homes

    def set_node(self, name: str, node: Node | None) -> None:
        host = self._host(name)
        host.node = node
        host.allocatable = in_thousandths(node.status.allocatable if node else {})
        self._drop_if_unused(name)

    def place(self, tenant: Tenant, node: str) -> None:
        self.remove(tenant.pod)
        host = self._host(node)
        self._rerank(node, +1)
        self._homes[tenant.pod.uid] = node
        host.tenants[tenant.pod.uid] = tenant
        host.requested.update(tenant.requests)
        self.shunning_keys.update(term["topologyKey"] for term in tenant.shuns)

    def remove(self, pod: Pod) -> bool:
        """False if it was on no node."""
        node = self._homes.pop(pod.uid, None)
        if node is None:
            return False
        self._rerank(node, -1)
        tenant = self.hosts[node].tenants.pop(pod.uid)
        self.hosts[node].requested.subtract(tenant.requests)
        if tenant.shuns:
            self.shunning_keys -= Counter(term["topologyKey"] for term in tenant.shuns)
        self._drop_if_unused(node)
        return True

    def _drop_if_unused(self, name: str) -> None:
        if self.hosts[name].node is None and not self.hosts[name].tenants:
            del self.hosts[name], self._by_load[bisect.bisect_left(self._by_load, (0, name))]

    def _host(self, name: str) -> Host:
        if name not in self.hosts:
            self.hosts[name] = Host()
            bisect.insort(self._by_load, (0, name))
        return self.hosts[name]

    def _rerank(self, name: str, change: int) -> None:
        load = len(self.hosts[name].tenants)
        del self._by_load[bisect.bisect_left(self._by_load, (load, name))]
        bisect.insort(self._by_load, (load + change, name))
