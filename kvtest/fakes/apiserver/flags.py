"""What kube-apiserver's command line can change about the server. Only `kvtest envtest` departs from the defaults."""

from __future__ import annotations

from ipaddress import IPv4Network
from typing import NamedTuple


class Flags(NamedTuple):
    disabled_plugins: frozenset[str] = frozenset()
    """Admission plugins, by kube-apiserver's names."""
    service_addresses: IPv4Network = IPv4Network("10.0.0.0/16")
    token_issuer: str = "https://kubernetes.default.svc"
    """Also the audience of a token that asks for none."""

    def enables(self, plugin: str) -> bool:
        return plugin not in self.disabled_plugins


DEFAULT_FLAGS = Flags()
