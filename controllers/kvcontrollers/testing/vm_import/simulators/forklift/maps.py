"""Validates NetworkMaps and StorageMaps. An empty one is as ready as any."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from kvcontrollers.api.forklift import Finding, InventoryReference, Map, MapStatus, NetworkMap, Provider, StorageMap
from kvcontrollers.api.vsphere import VCenter
from kvcontrollers.testing.vm_import.simulators.forklift.findings import (
    check_providers,
    critical,
    publish,
    ready,
    set_findings,
)
from kvcontrollers.testing.vm_import.simulators.vsphere import Vsphere
from kvtest.api.core import StorageClass
from kvtest.runtime import Context, Controller, Informer


class Maps(Controller):
    """A key is a map's kind, a space, and its own key."""

    def __init__(self, context: Context, vsphere: Vsphere) -> None:
        super().__init__(context)
        self._vsphere = vsphere
        self._providers = self.watch(Provider)
        self._classes = self.watch(StorageClass)
        self._maps: dict[str, Informer[Any]] = {kind.KIND.name: self.watch(kind) for kind in (NetworkMap, StorageMap)}
        for maps in self._maps.values():
            maps.on_change(self._wake)
        self._providers.on_change(self._wake_all)
        self._classes.on_change(self._wake_all)
        self.watch(VCenter).on_change(self._wake_all)

    def _wake(self, changed: Map) -> None:
        self.queue.add(f"{changed.kind} {changed.key}")

    def _wake_all(self, _: object) -> None:
        for maps in self._maps.values():
            for each in maps.list():
                self._wake(each)

    def sync(self, key: str) -> None:
        kind, _, name = key.partition(" ")
        subject: Map | None = self._maps[kind].get(name)
        if subject is None:
            return
        status = subject.status.copy()
        findings = list(check_providers(self._providers, subject.spec.provider))
        findings = findings or [*self._resolve_sources(subject, status), *self._check_classes(subject)]
        set_findings(status, findings or [ready("map")], self.clock.now())
        publish(self.client, subject, status)

    def _resolve_sources(self, subject: Map, status: MapStatus) -> Iterator[Finding]:
        provider = self._providers.get(subject.spec.provider.source.key)
        vcenter = provider and self._vsphere.at(provider.spec.url, provider.namespace)
        vms = vcenter.spec.vms if vcenter else []  # a removed VM leaves its networks and datastores behind
        if isinstance(subject, NetworkMap):
            what, known = "Network", {nic.network for vm in vms for nic in vm.nics}
        else:
            what, known = "Storage", {disk.datastore for vm in vms for disk in vm.disks}
        sources = [entry.source.id or entry.source.name for entry in subject.spec.map]
        status.references = [InventoryReference(id=source, name=source) for source in sources if source in known]
        if unknown := [source for source in sources if source not in known]:
            yield critical(f"Source{what}NotValid", "NotFound", f"Source {what.lower()} not found.", unknown)

    def _check_classes(self, subject: Map) -> Iterator[Finding]:
        wanted = (entry.destination.storage_class for entry in subject.spec.map)
        if unknown := [name for name in wanted if name and not self._classes.get(name)]:
            yield critical("DestinationStorageNotValid", "NotFound", "Destination storage not found.", unknown)
