"""The simulated neighbours of the import's controllers: Forklift, CDI and the apps API."""

from __future__ import annotations

from functools import partial

from kvcontrollers.testing.vm_import.simulators import cdi, forklift
from kvcontrollers.testing.vm_import.simulators.apps_api import AppsApi
from kvcontrollers.testing.vm_import.simulators.vsphere import Copies, Vsphere
from kvtest.runtime import Actor

_neighbour = partial(Actor, process="simulation", role="neighbour")


def neighbours(vsphere: Vsphere, copies: Copies, copy_seconds: float) -> list[Actor]:
    return [
        _neighbour("forklift-providers", partial(forklift.Providers, vsphere=vsphere)),
        _neighbour("forklift-maps", partial(forklift.Maps, vsphere=vsphere)),
        _neighbour("forklift-plans", partial(forklift.Plans, vsphere=vsphere)),
        _neighbour("forklift-migrations", partial(forklift.Migrations, vsphere=vsphere)),
        _neighbour("cdi", partial(cdi.VddkCdi, vsphere=vsphere, copies=copies, copy_seconds=copy_seconds)),
        _neighbour("apps-api", AppsApi),
    ]
