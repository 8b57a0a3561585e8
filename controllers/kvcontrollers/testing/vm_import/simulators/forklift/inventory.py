"""Forklift's inventory service, without the socket: a request goes in, and a reply comes out."""

from __future__ import annotations

import json
import re
from typing import NamedTuple
from urllib.parse import unquote

from kvcontrollers.api.forklift import Provider
from kvcontrollers.api.vsphere import VCenter, VsphereVm
from kvcontrollers.testing.vm_import.simulators.vsphere import Vsphere, bios_uuid
from kvtest.api.frozen import Json
from kvtest.api.syntax.quantity import parse_quantity
from kvtest.runtime import Client, NoSuchKind

_PATH = re.compile("/providers/vsphere/([^/]+)/vms(?:/([^/]+))?")


class Answer(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes = b""


_UNKNOWN_PROVIDER = Answer(404, {"X-Reason": "ProviderNotFound"})
_FAULTS = {
    "forbidden": Answer(403, {}),
    "error": Answer(500, {}),
    "bad-json": Answer(200, {}, b"<html>"),
    "empty-json": Answer(200, {}, b"{}"),
    "numeric-ids": Answer(200, {}, b'{"networks": [{"id": 1}]}'),
}


class Inventory:
    def __init__(self, client: Client, vsphere: Vsphere) -> None:
        self.token = "inventory-token"
        """The one bearer token that it accepts."""
        self.next_fault = ""
        """Strikes one request, unlike those that a VCenter declares."""
        self._client = client
        self._vsphere = vsphere

    def get(self, path: str, authorization: str) -> Answer:
        """Raises `TimeoutError` where the real one would never answer."""
        match = _PATH.fullmatch(path)
        if not match:
            return Answer(404, {})
        provider = self._provider(match[1])
        if provider is None:
            return _UNKNOWN_PROVIDER
        vcenter = self._vsphere.at(provider.spec.url, provider.namespace) or VCenter()
        vm = vcenter.vm(unquote(match[2] or ""))
        fault = self.next_fault or vcenter.spec.faults.inventory or (vm.faults.inventory if vm else "")
        self.next_fault = ""
        if fault == "timeout":
            raise TimeoutError
        if fault == "provider-forgotten":
            return _UNKNOWN_PROVIDER
        if fault == "loading" or provider.status.phase != "Ready" or not vcenter.spec:
            return Answer(206, {})
        if fault == "unauthorized" or authorization != f"Bearer {self.token}":
            return Answer(401, {})
        if fault:
            return _FAULTS[fault]
        if match[2] is None:
            return _found([_record(vm) for vm in vcenter.spec.vms if not vm.faults.removed])
        return _found(_record(vm)) if vm else Answer(404, {})

    def _provider(self, uid: str) -> Provider | None:
        try:
            return next((provider for provider in self._client.list(Provider) if provider.uid == uid), None)
        except NoSuchKind:
            return None


def _found(content: object) -> Answer:
    return Answer(200, {"Content-Type": "application/json"}, json.dumps(content).encode())


def _record(vm: VsphereVm) -> Json:
    disks = [
        {
            "file": vm.disk_file(index),
            "capacity": int(parse_quantity(disk.size)),
            "datastore": {"kind": "Datastore", "id": disk.datastore},
        }
        for index, disk in enumerate(vm.disks)
    ]
    return {
        "id": vm.id,
        "name": vm.name,
        "path": f"/Datacenter/vm/{vm.name}",
        "uuid": bios_uuid(vm),
        "powerState": "poweredOff" if vm.powered_off else "poweredOn",
        "firmware": vm.firmware,
        "secureBoot": vm.secure_boot,
        "cpuCount": vm.cpu_count,
        "coresPerSocket": vm.cores_per_socket,
        "memoryMB": vm.memory_mb,
        "networks": [{"kind": "Network", "id": id} for id in dict.fromkeys(nic.network for nic in vm.nics)],
        "nics": [{"network": {"kind": "Network", "id": nic.network}, "mac": nic.mac} for nic in vm.nics],
        "disks": disks,
    }
