"""What Endpoints and EndpointSlices have in common: they follow the pods that a Service selects.

Each write costs as much as the Service has pods. So while those keep changing, a Service is published again only when
half as many changes have gathered as it has pods, or when they stop. The cost of a rollout then follows its size.
"""

from __future__ import annotations

from abc import abstractmethod
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from kvtest.api.core import Pod
from kvtest.api.frozen import Json, freeze
from kvtest.api.objects import Kind, Object, untyped_class
from kvtest.fakes.actors.control_plane.selecting import selected_by, selecting
from kvtest.runtime import Context, Controller

Service = untyped_class(Kind("v1", "Service", "services"))

_QUIET_TURNS = 3


class Backend(NamedTuple):
    pod: Pod
    ports: list[Json]
    address: Json
    """The pod's entry, in the form of the kind that is published."""


@dataclass
class _Batch:
    pods: int = 0
    """How many the Service had when it was last published."""
    changes: int = 0
    quiet_turns: int = 0
    service: Object | None = None
    backends: dict[str, Backend] = field(default_factory=dict)
    """By UID, as they were worked out for that version of `service`."""

    @property
    def is_due(self) -> bool:
        return not self.changes or 2 * self.changes >= self.pods or self.quiet_turns > _QUIET_TURNS


class Publisher(Controller):
    workers = 1

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._batches: defaultdict[str, _Batch] = defaultdict(_Batch)
        self.services = self.watch(Service)
        self._pods = self.watch(Pod)
        self.services.on_change(self.enqueue)
        self._pods.on_change(self._pod_changed)
        self._pods.subscribe(on_update=self._pod_replaced)

    @abstractmethod
    def address(self, service: Object, pod: Pod) -> Json: ...

    @abstractmethod
    def publish(self, service: Object, backends: list[Backend]) -> None:
        """Their pods have an address in the Service's family, have not ended, and are sorted by name."""

    def sync(self, key: str) -> None:
        service = self.services.get(key)
        if service is None or not has_selector(service):
            self._batches.pop(key, None)
            return
        batch = self._batches[key]
        batch.quiet_turns += 1
        if not batch.is_due:
            self.queue.add(key)
            return
        selected = selected_by(service, self._pods)
        known = batch.backends if batch.service is service else {}
        backends = {}
        for pod in sorted(selected, key=lambda pod: pod.name):
            if (old := known.get(uid := pod.uid)) and old.pod is pod:
                backends[uid] = old
            elif (ip := pod.status.pod_ip) and (":" in ip) == (family_of(service) == "IPv6") and not pod.finished:
                backends[uid] = Backend(pod, _ports_of(service, pod), freeze(self.address(service, pod)))
        self._batches[key] = _Batch(len(selected), service=service, backends=backends)
        self.publish(service, list(backends.values()))

    def _pod_changed(self, pod: Pod) -> None:
        for service in selecting(pod, self.services):
            batch = self._batches[service.key]
            batch.changes, batch.quiet_turns = batch.changes + 1, 0
            self.enqueue(service)

    def _pod_replaced(self, old: Pod, new: Pod) -> None:
        if old.labels != new.labels:
            self._pod_changed(old)


def has_selector(service: Object) -> bool:
    spec = service.raw["spec"]
    return bool(spec.get("selector")) and spec.get("type") != "ExternalName"


def family_of(service: Object) -> str:
    family: str = service.raw["spec"].get("ipFamilies", ["IPv4"])[0]
    return family


def labels_for(service: Object) -> dict[str, str]:
    headless = {"service.kubernetes.io/headless": ""} if service.raw["spec"].get("clusterIP") == "None" else {}
    return {**service.labels, **headless}


def _ports_of(service: Object, pod: Pod) -> list[Json]:
    """Without any whose target is a name that the pod lacks."""
    ports = []
    for port in service.raw["spec"].get("ports", ()):
        number, protocol = port["targetPort"], port["protocol"]
        if isinstance(number, str):
            containers = (*pod.raw["spec"]["containers"], *pod.raw["spec"].get("initContainers", ()))
            offered = (each for container in containers for each in container.get("ports", ()))
            named = (each for each in offered if (each.get("name"), each["protocol"]) == (number, protocol))
            number = next((each["containerPort"] for each in named), None)
        if number:
            extra = {"appProtocol": port["appProtocol"]} if "appProtocol" in port else {}
            ports.append({"name": port.get("name", ""), "port": number, "protocol": protocol, **extra})
    return ports


def identity_of(service: Object, pod: Pod) -> Json:
    spec = pod.raw["spec"]
    identity: Json = {"targetRef": {"kind": "Pod", "namespace": pod.namespace, "name": pod.name, "uid": pod.uid}}
    if "nodeName" in spec:
        identity["nodeName"] = spec["nodeName"]
    if "hostname" in spec and spec.get("subdomain") == service.name:
        identity["hostname"] = spec["hostname"]
    return identity
