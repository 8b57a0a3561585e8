"""The way from the import's controllers to the simulated inventory."""

from __future__ import annotations

from collections.abc import Mapping

from kvcontrollers.testing.vm_import.simulators.forklift import Inventory
from kvcontrollers.vmimport.forklift.inventory import InventoryError, Reply, Untrusted


class InProcessRoute:
    """Takes the controller to the simulated inventory with no socket, but with a token and an authority to check."""

    def __init__(self, inventory: Inventory) -> None:
        self.current_authority = "authority"
        self._inventory = inventory

    def token(self) -> str:
        return self._inventory.token

    def authority(self) -> str:
        return self.current_authority

    def get(self, path: str, headers: Mapping[str, str], authority: str) -> Reply:
        if authority != self.current_authority:
            raise Untrusted("the inventory's certificate could not be verified")
        try:
            return Reply(*self._inventory.get(path, headers["Authorization"]))
        except TimeoutError:
            raise InventoryError("the inventory did not answer") from None
