"""Keeps the Endpoints of each Service that has a selector, and deletes those of any Service that is deleted."""

from __future__ import annotations

from kvtest.api.core import Pod
from kvtest.api.errors import AlreadyExists, ApiError, Conflict
from kvtest.api.frozen import Json
from kvtest.api.objects import Kind, Object, untyped_class
from kvtest.fakes.actors.control_plane.network.backends import Backend, Publisher, identity_of, labels_for
from kvtest.fakes.actors.edits import without_empty
from kvtest.runtime import Context, last_state

Endpoints = untyped_class(Kind("v1", "Endpoints", "endpoints"))


class EndpointsController(Publisher):
    def __init__(self, context: Context, minor: int) -> None:
        super().__init__(context)
        self._mark = {"endpoints.kubernetes.io/managed-by": "endpoint-controller"} if minor >= 33 else {}
        self._deleted: set[str] = set()
        self._endpoints = self.watch(Endpoints)
        self._endpoints.subscribe(on_delete=lambda deleted: self.enqueue(last_state(deleted)))
        self.services.subscribe(on_delete=lambda deleted: self._deleted.add(last_state(deleted).key))

    def sync(self, key: str) -> None:
        if key in self._deleted and not self.services.get(key) and (left := self.client.find(Endpoints, key)):
            self.client.delete(left)
        self._deleted.discard(key)
        super().sync(key)

    def address(self, service: Object, pod: Pod) -> Json:
        return {"ip": pod.status.pod_ip, **identity_of(service, pod)}

    def publish(self, service: Object, backends: list[Backend]) -> None:
        labels, subsets = labels_for(service) | self._mark, _subsets(service, backends)
        old = self._endpoints.get(service.key)
        if old and old.labels == labels and old.raw.get("subsets", []) == subsets:
            return
        metadata = old.raw["metadata"] if old else {"namespace": service.namespace, "name": service.name}
        new = Endpoints({**Endpoints(metadata={**metadata, "labels": labels}).raw, "subsets": subsets})
        try:
            (self.client.update if old else self.client.create)(new)
        except ApiError as error:
            if not isinstance(error, AlreadyExists | Conflict):
                verb = "update" if old else "create"
                what = f"endpoint {service.key}" if old else f"endpoint for service {service.key}"
                self.recorder.warning(new, f"FailedTo{verb.title()}Endpoint", f"Failed to {verb} {what}: {error}")
            raise


def _subsets(service: Object, backends: list[Backend]) -> list[Json]:
    spec, by_ports = service.raw["spec"], dict[str, Json]()
    publishes_all = spec.get("publishNotReadyAddresses")
    for pod, ports, address in backends:
        if (ports or not spec.get("ports")) and (publishes_all or not pod.deleting):
            if (subset := by_ports.get(repr(ports))) is None:
                subset = by_ports[repr(ports)] = without_empty({"ports": [without_empty(port) for port in ports]})
            field = "addresses" if publishes_all or pod.status.is_true("Ready") else "notReadyAddresses"
            subset.setdefault(field, []).append(address)
    return list(by_ports.values())
