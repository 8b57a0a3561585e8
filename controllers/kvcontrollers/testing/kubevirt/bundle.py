"""The `kubevirt` bundle: our controllers, with KubeVirt's CRDs, admission and simulated virt-handlers around them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar

from kvcontrollers.actors import LAUNCHER_IMAGE
from kvcontrollers.testing.kubevirt.admission.evictions import EvictionAdmission
from kvcontrollers.testing.kubevirt.admission.vmis import NAMESPACE, Admission
from kvcontrollers.testing.kubevirt.admission.vms import vm_webhooks
from kvcontrollers.testing.kubevirt.crds import kubevirt_crds
from kvcontrollers.testing.kubevirt.factories import migration, vm, vmi
from kvcontrollers.testing.kubevirt.invariants.at_rest import RestRules
from kvcontrollers.testing.kubevirt.invariants.guests import WriteRules
from kvcontrollers.testing.kubevirt.invariants.lookups import vmi_name
from kvcontrollers.testing.kubevirt.invariants.upkeep import UpkeepRestRules
from kvcontrollers.testing.kubevirt.styles import STYLES
from kvcontrollers.testing.kubevirt.upkeep import OPERATOR, KubeVirtUpkeep
from kvcontrollers.testing.kubevirt.virt_handler.effects import Hold, Lingering
from kvcontrollers.testing.roles import shipped_roles
from kvtest.api.core import Namespace
from kvtest.api.kubevirt import KubeVirt, KubeVirtStatus
from kvtest.fakes.actors.node.effects import NoContainerStatuses, Pending, StaleRunning, Terminating

if TYPE_CHECKING:
    from kvtest import Cluster, Invariant, Webhook
    from kvtest.api.frozen import Json
    from kvtest.runtime import Client, Object

_FIRST_DEPLOYMENT = "initial"
_HOLDS: Mapping[str, tuple[type, ...]] = {
    "VirtualMachineInstance": (Hold, Lingering),
    "Pod": (NoContainerStatuses, Pending, StaleRunning, Terminating),
}
"""The fates that keep an object of each kind from coming to rest."""


class KubeVirtBundle(KubeVirtUpkeep):
    """`admission_refusals=False` lets through what virt-api would refuse or undo, and `admission_defaults=False`
    stores objects just as they are sent. Both serve to reach the branches of a controller that admission shields.
    """

    name = "kubevirt"
    styles = STYLES
    factories: ClassVar[Mapping[str, Callable[..., Object]]] = {
        "vmi": vmi,
        "vm": vm,
        "migration": migration,
    }

    def __init__(
        self,
        cluster: Cluster,
        *,
        launcher_image: str = LAUNCHER_IMAGE,
        admission_refusals: bool = True,
        admission_defaults: bool = True,
    ) -> None:
        super().__init__(cluster, launcher_image)
        self._refusals = admission_refusals
        self._defaults = admission_defaults

    @classmethod
    def crds(cls) -> Sequence[Json]:
        return kubevirt_crds()

    @classmethod
    def is_deployed(cls, client: Client) -> bool:
        return super().is_deployed(client) and any(found.status.phase == "Deployed" for found in client.list(KubeVirt))

    def objects(self) -> Sequence[Object]:
        deployed = KubeVirtStatus(
            phase="Deployed", observed_deployment_id=_FIRST_DEPLOYMENT, target_deployment_id=_FIRST_DEPLOYMENT
        )
        deployed.outdated_virtual_machine_instance_workloads = 0
        installation = KubeVirt(metadata={"namespace": NAMESPACE, "name": "kubevirt"}, spec={}, status=deployed)
        return [*super().objects(), Namespace(metadata={"name": NAMESPACE}), installation]

    def roles(self) -> Sequence[Json]:
        return shipped_roles("kubevirt")

    def webhooks(self, client: Client) -> Sequence[Webhook]:
        components = {client.caller.username, OPERATOR, *(actor.caller().username for actor in self.actors())}
        return [
            *Admission(client, self._now, components, defaults=self._defaults, refusals=self._refusals).webhooks(),
            *EvictionAdmission(client, marks=self._defaults, refusals=self._refusals).webhooks(),
            *(vm_webhooks() if self._refusals else ()),
        ]

    def invariants(self) -> Sequence[Invariant]:
        """They rely on admission, and on seeing the cluster just as a write left it, which only the fake allows."""
        if not (self._defaults and self._refusals and self.cluster.offers("fake-server")):
            return ()
        rules = WriteRules({f"{self.name}-admission", OPERATOR, *(actor.name for actor in self.actors())})

        def is_excused(obj: Object) -> bool:
            return (obj.namespace, vmi_name(obj)) in rules.forged or self._is_held_up(obj)

        def image() -> str:
            return self.settings.launcher_image

        return [
            *rules.invariants(),
            self._batches.invariant(),
            *RestRules(image, is_excused).invariants(),
            *UpkeepRestRules(image, lambda: self.outdated_gauge, self._now, is_excused).invariants(),
        ]

    def _is_held_up(self, obj: Object) -> bool:
        holds = _HOLDS.get(obj.kind, ())
        return any(self._kubernetes.machines.fates.find(effect, obj) for effect in holds)
