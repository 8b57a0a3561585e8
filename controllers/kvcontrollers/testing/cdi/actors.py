"""The simulated CDI of the `kubevirt` bundle."""

from __future__ import annotations

from functools import partial

from kvcontrollers.testing.cdi.controller import Cdi
from kvtest import Cluster
from kvtest.runtime import Actor, Context


def cdi_actors(cluster: Cluster) -> list[Actor]:
    """Somebody else's cluster has its own CDI, or does without. The `vm-import` bundle brings one that does more."""
    if not (cluster.offers("own-controllers") or cluster.offers("fake-server")):
        return []

    def build(context: Context) -> Cdi:
        return Cdi(context, cluster.kubernetes.machines.fates, is_replaced=partial(hasattr, cluster, "vm_import"))

    return [Actor("cdi-controller", build, "simulation", "neighbour")]
