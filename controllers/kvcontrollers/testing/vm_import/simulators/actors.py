"""The simulated neighbours of the import's controllers: Forklift, CDI and the apps API."""

from __future__ import annotations

from functools import partial

from kvcontrollers.testing.vm_import.simulators import cdi, forklift
from kvcontrollers.testing.vm_import.simulators.apps_api import AppsApi
from kvcontrollers.testing.vm_import.simulators.vsphere import Copies, Vsphere
from kvtest import Cluster
from kvtest.runtime import Actor, Context

_neighbour = partial(Actor, process="simulation", role="neighbour")


def neighbours(cluster: Cluster, vsphere: Vsphere, copies: Copies, copy_seconds: float) -> list[Actor]:
    def importer(context: Context) -> cdi.VddkCdi:
        return cdi.VddkCdi(context, cluster.kubernetes.machines.fates, vsphere, copies, copy_seconds)

    return [
        _neighbour("forklift-providers", partial(forklift.Providers, vsphere=vsphere)),
        _neighbour("forklift-maps", partial(forklift.Maps, vsphere=vsphere)),
        _neighbour("forklift-plans", partial(forklift.Plans, vsphere=vsphere)),
        _neighbour("forklift-migrations", partial(forklift.Migrations, vsphere=vsphere)),
        _neighbour("cdi", importer),
        _neighbour("apps-api", AppsApi),
    ]
