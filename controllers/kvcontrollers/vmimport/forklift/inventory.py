"""Asks Forklift's inventory which networks and datastores a VM uses.

- The token is read for every call, since it rotates.
- The certificate authority is kept until it fails to vouch for the server.
- An error's text is the same each time and never holds the token, because it is stored in the task's status.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import NamedTuple, Protocol
from urllib.parse import quote

from kvcontrollers.api.forklift import InventoryVm
from kvtest.runtime import Retry


class InventoryError(Retry):
    """The inventory gave no usable answer."""


class Untrusted(InventoryError):
    """The certificate authority is unusable, or did not sign the server's certificate."""


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class Route(Protocol):
    """A way to reach the inventory. Each method fails with an `InventoryError` or an `ApiError`."""

    def token(self) -> str: ...

    def authority(self) -> str:
        """The one certificate authority to trust, as PEM."""

    def get(self, path: str, headers: Mapping[str, str], authority: str) -> Reply: ...


class Usage(NamedTuple):
    """Distinct ids, in the order in which the VM names them."""

    networks: list[str]
    datastores: list[str]


class Inventory:
    def __init__(self, route: Route) -> None:
        self._route = route
        self._authority = ""

    def usage(self, provider_uid: str, vm_id: str) -> Usage | None:
        """`None` only if the inventory knows the provider, and says that it has no such VM."""
        segment = quote(vm_id, safe="").replace(".", "%2E")  # or an id of dots would climb the path
        reply = self._get(f"/providers/vsphere/{provider_uid}/vms/{segment}")
        if reply.status == 200:
            return _decode(reply.body)
        if reply.status != 404:
            raise InventoryError(f"the inventory answered {reply.status}")
        if reply.headers.get("X-Reason") == "ProviderNotFound":
            raise InventoryError("the inventory does not know the provider yet")
        return None

    def _get(self, path: str) -> Reply:
        headers = {"Accept": "application/json", "Authorization": f"Bearer {self._route.token()}"}
        self._authority = authority = self._authority or self._route.authority()
        try:
            return self._route.get(path, headers, authority)
        except Untrusted:
            self._authority = ""
            raise


def _decode(body: bytes) -> Usage:
    try:
        vm = InventoryVm(json.loads(body))
        if isinstance(vm.raw, dict) and vm:
            networks = _distinct([network.id for network in vm.networks])
            return Usage(networks, _distinct([disk.datastore.id for disk in vm.disks]))
    except (ValueError, TypeError, AttributeError, RecursionError):
        pass
    raise InventoryError("the inventory's answer is not the JSON of a VM")


def _distinct(ids: list[str]) -> list[str]:
    if not all(isinstance(id, str) for id in ids):
        raise TypeError("an id is not a string")
    return list(dict.fromkeys(filter(None, ids)))
