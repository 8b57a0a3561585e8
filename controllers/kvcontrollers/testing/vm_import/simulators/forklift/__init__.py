"""A simulated Forklift. Each part is an actor of its own, which makes one transition in a sync."""

from kvcontrollers.testing.vm_import.simulators.forklift.inventory import Inventory
from kvcontrollers.testing.vm_import.simulators.forklift.maps import Maps
from kvcontrollers.testing.vm_import.simulators.forklift.migrations import Migrations
from kvcontrollers.testing.vm_import.simulators.forklift.plans import Plans
from kvcontrollers.testing.vm_import.simulators.forklift.providers import Providers

__all__ = ["Inventory", "Maps", "Migrations", "Plans", "Providers"]
