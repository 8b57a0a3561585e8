"""Keeps the EndpointSlices of each Service that has a selector.

- A slice holds up to 100 pods that have the same ports, and a pod stays in its slice.
- A Service with no pods keeps one slice, whose `endpoints` and `ports` are null.
"""

from __future__ import annotations

import hashlib
import itertools
from collections.abc import Iterator

from kvtest.api.core import Node, Pod
from kvtest.api.errors import AlreadyExists, ApiError, Conflict
from kvtest.api.frozen import Json
from kvtest.api.objects import Kind, Object, untyped_class
from kvtest.fakes.actors.control_plane.network.backends import Backend, Publisher, family_of, identity_of, labels_for
from kvtest.runtime import Context

EndpointSlice = untyped_class(Kind("discovery.k8s.io/v1", "EndpointSlice", "endpointslices"))

_SERVICE_NAME = "kubernetes.io/service-name"
_MANAGED_BY, _MANAGER = "endpointslice.kubernetes.io/managed-by", "endpointslice-controller.k8s.io"
_MOST_ENDPOINTS = 100


def _service_key(found: Object) -> list[str]:
    is_ours = found.labels.get(_MANAGED_BY) == _MANAGER
    return [f"{found.namespace}/{found.labels.get(_SERVICE_NAME)}"] if is_ours else []


class EndpointSliceController(Publisher):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._nodes = self.watch(Node)
        self._slices = self.watch(EndpointSlice)
        self._slices_of = self._slices.index(_service_key)
        self._slices.on_change(self._slice_changed)

    def publish(self, service: Object, backends: list[Backend]) -> None:
        if service.deleting:
            return
        owned = [each for each in self._slices_of[service.key] if each.controller.uid == service.uid]
        try:
            self._write(service, [each for each in owned if not each.deleting], backends)
        except ApiError as error:
            if not isinstance(error, AlreadyExists | Conflict):
                message = f"Error updating Endpoint Slices for Service {service.key}: {error}"
                self.recorder.warning(service, "FailedToUpdateEndpointSlices", message)
            raise

    def _write(self, service: Object, slices: list[Object], backends: list[Backend]) -> None:
        kept, fresh = self._share_out(slices, backends)
        if not kept and not fresh:
            fresh = [{"ports": None, "endpoints": None}]
        labels = labels_for(service) | {_SERVICE_NAME: service.name, _MANAGED_BY: _MANAGER}
        for old in slices:
            content = kept.get(old.name) or (fresh.pop() if fresh else None)
            if content is None:
                self.client.delete(old)
            elif old.labels != labels or any((old.raw.get(f) or None) != (content[f] or None) for f in content):
                metadata = {**old.raw["metadata"], "labels": labels}
                self.client.update(EndpointSlice({**old.raw, **content, "metadata": metadata}))
        for content, name in zip(fresh, self._unused_names(service), strict=False):
            metadata = {"namespace": service.namespace, "name": name, "generateName": f"{service.name}-"}
            new = EndpointSlice(metadata={**metadata, "labels": labels, "ownerReferences": [service.as_owner().raw]})
            self.client.create(EndpointSlice({**new.raw, "addressType": family_of(service), **content}))

    def _share_out(self, slices: list[Object], backends: list[Backend]) -> tuple[dict[str, Json], list[Json]]:
        """The new content of the slices that keep a pod, by their names, and that of the further ones needed."""
        homes = {each.get("targetRef", {}).get("uid"): old for old in slices for each in old.raw["endpoints"] or ()}
        kept: dict[str, Json] = {}
        homeless = []
        for pod, ports, endpoint in backends:
            home = homes.get(pod.uid)
            if home and (home.raw["ports"] or []) == ports:
                kept.setdefault(home.name, {"ports": ports, "endpoints": []})["endpoints"].append(endpoint)
            else:
                homeless.append((ports, endpoint))
        contents = list(kept.values())
        for ports, endpoint in homeless:
            roomy = (each for each in contents if each["ports"] == ports and len(each["endpoints"]) < _MOST_ENDPOINTS)
            if (content := next(roomy, None)) is None:
                contents.append(content := {"ports": ports, "endpoints": []})
            content["endpoints"].append(endpoint)
        for content in contents:
            content["endpoints"].sort(key=lambda endpoint: endpoint["targetRef"]["name"])
        return kept, contents[len(kept) :]

    def address(self, service: Object, pod: Pod) -> Json:
        serving = pod.status.is_true("Ready")
        ready = bool(service.raw["spec"].get("publishNotReadyAddresses")) or (serving and not pod.deleting)
        conditions = {"ready": ready, "serving": serving, "terminating": pod.deleting}
        endpoint = {"addresses": [pod.status.pod_ip], "conditions": conditions, **identity_of(service, pod)}
        if (node := self._nodes.get(pod.spec.node_name)) and (zone := node.labels.get("topology.kubernetes.io/zone")):
            endpoint["zone"] = zone
        return endpoint

    def _unused_names(self, service: Object) -> Iterator[str]:
        """They follow from the Service, so a cache that lags leads to a refusal and not to a second slice."""
        for number in itertools.count():
            name = f"{service.name}-{hashlib.sha256(f'{service.uid}/{number}'.encode()).hexdigest()[:5]}"
            if not self._slices.get(f"{service.namespace}/{name}"):
                yield name

    def _slice_changed(self, changed: Object) -> None:
        for key in _service_key(changed):
            self.queue.add(key)
