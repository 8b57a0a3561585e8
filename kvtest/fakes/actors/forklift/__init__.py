"""A simulated Forklift. Each part is an actor of its own, which makes one transition in a sync."""

from kvtest.fakes.actors.forklift.inventory import Inventory
from kvtest.fakes.actors.forklift.maps import Maps
from kvtest.fakes.actors.forklift.migrations import Migrations
from kvtest.fakes.actors.forklift.plans import Plans
from kvtest.fakes.actors.forklift.providers import Providers

__all__ = ["Inventory", "Maps", "Migrations", "Plans", "Providers"]
