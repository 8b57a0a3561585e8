"""The cluster-wide settings in the KubeVirt object, and the defaults that a VMI takes from them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from kvtest.api.kubevirt import Interface, KubeVirt, Network, VmiSpec
from kvtest.api.objects import oldest_first


@dataclass(frozen=True)
class ClusterConfiguration:
    eviction_strategy: str = "None"
    migrations_per_cluster: int = 5
    migrations_per_source_node: int = 2
    default_binding: str = "bridge"

    @classmethod
    def of(cls, kubevirts: Iterable[KubeVirt]) -> Self:
        """A cluster has one KubeVirt object. With none the defaults apply, and of several the first one counts."""
        configured = next(iter(oldest_first(kubevirts)), KubeVirt()).spec.configuration
        per_cluster = configured.migrations.parallel_migrations_per_cluster
        per_node = configured.migrations.parallel_outbound_migrations_per_node
        return cls(
            configured.eviction_strategy or cls.eviction_strategy,
            cls.migrations_per_cluster if per_cluster is None else per_cluster,
            cls.migrations_per_source_node if per_node is None else per_node,
            (configured.raw.get("network") or {}).get("defaultNetworkInterface") or cls.default_binding,
        )

    def apply_defaults(self, spec: VmiSpec) -> None:
        spec.eviction_strategy = spec.eviction_strategy or self.eviction_strategy
        spec.domain.memory.guest = guest_memory(spec)
        self.add_default_network(spec)

    def add_default_network(self, spec: VmiSpec) -> None:
        domain = spec.domain
        if not spec.networks and not domain.devices.interfaces and domain.devices.autoattach_pod_interface is not False:
            spec.networks = [Network(name="default", pod={})]
            domain.devices.interfaces = [Interface({"name": "default", self.default_binding: {}})]


def guest_memory(spec: VmiSpec) -> str:
    """What the guest sees; empty if the VMI names no memory at all."""
    memory, resources = spec.domain.memory, spec.domain.resources
    named = memory.guest or resources.requests.get("memory") or resources.limits.get("memory")
    return named or (memory.raw.get("hugepages") or {}).get("pageSize", "")
