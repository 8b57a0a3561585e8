"""Stands in for a cloud: each Service of type LoadBalancer gets an address, behind which nothing listens."""

from __future__ import annotations

import itertools
from ipaddress import IPv4Address

from kvtest.api.objects import Object
from kvtest.fakes.actors.control_plane.network.backends import Service
from kvtest.fakes.actors.edits import with_status
from kvtest.runtime import Context, Controller

_NETWORK = IPv4Address("198.18.0.0")  # reserved for tests, and routed nowhere


def _addresses(service: Object) -> list[str]:
    ingress = service.raw.get("status", {}).get("loadBalancer", {}).get("ingress", ())
    return [each.get("ip", "") for each in ingress]


class LoadBalancer(Controller):
    """It leaves alone a Service that has an address already, or names a `loadBalancerClass`."""

    workers = 1

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._services = self.watch(Service)
        self._holders = self._services.index(_addresses)
        self._unused = (str(_NETWORK + number) for number in itertools.count(1))
        self._services.on_change(self._service_changed)

    def sync(self, key: str) -> None:
        if (service := self._services.get(key)) and _awaits_address(service):
            address = service.raw["spec"].get("loadBalancerIP")
            address = address or next(each for each in self._unused if not self._holders.count(each))
            status = {**service.raw.get("status", {}), "loadBalancer": {"ingress": [{"ip": address}]}}
            self.recorder.normal(service, "EnsuringLoadBalancer", "Ensuring load balancer")
            self.client.update_status(with_status(service, status))
            self.recorder.normal(service, "EnsuredLoadBalancer", "Ensured load balancer")

    def _service_changed(self, service: Object) -> None:
        if _awaits_address(service):
            self.enqueue(service)


def _awaits_address(service: Object) -> bool:
    spec = service.raw["spec"]
    is_ours = spec.get("type") == "LoadBalancer" and "loadBalancerClass" not in spec
    return is_ours and not service.deleting and not _addresses(service)
