"""KubeVirt's half of the simulated nodes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from kvcontrollers.actors import PROCESS
from kvcontrollers.testing.kubevirt.virt_handler.handler import VirtHandler
from kvcontrollers.testing.kubevirt.virt_handler.labeller import NodeLabeller
from kvtest import Cluster
from kvtest.api.kubevirt import (
    LAUNCHER,
    KubeVirt,
    Label,
)
from kvtest.runtime import Actor, Client, Context

_ADMINS = ("system:masters",)
"""The simulated virt-handler has whatever rights it needs, whichever account it calls under."""


def node_actors(cluster: Cluster, is_deployed: Callable[[Client], bool]) -> list[Actor]:
    transfer_seconds = 3 if cluster.offers("virtual-clock") else 0.3
    foreign = not cluster.offers("own-controllers")
    user = _borrowed_account(cluster.client) if foreign and is_deployed(cluster.client) else ""
    is_replaced = PROCESS in cluster.backend.binaries
    # The real virt-controller tells a node's launchers apart by their creation times, which are in whole seconds.
    launcher_seconds = 1 if foreign or is_replaced else 0

    def handler(context: Context) -> VirtHandler:
        machines = cluster.kubernetes.machines
        cluster.kubernetes.machines.waiting_for_claims.add((Label.APP, LAUNCHER))
        return VirtHandler(
            context,
            machines,
            transfer_seconds=transfer_seconds,
            launcher_seconds=launcher_seconds,
            in_real_time=lambda: cluster.backend.waiter.in_real_time,
        )

    labeller = partial(NodeLabeller, hardware=foreign or is_replaced)
    return [
        # A housekeeper's work is done once for all fake clusters, so it cannot depend on a setting.
        Actor("node-labeller", labeller, "simulation", "node", housekeeper=not is_replaced),
        Actor("virt-handler", handler, "simulation", "node", user=user, groups=_ADMINS),
    ]


def _borrowed_account(client: Client) -> str:
    """KubeVirt's own virt-api silently discards a VMI's status, unless one of its service accounts wrote it.

    It ties virt-handler's account to the node in the token, and ours plays all nodes, so it borrows another.
    """
    return f"system:serviceaccount:{client.list(KubeVirt)[0].namespace}:kubevirt-controller"
