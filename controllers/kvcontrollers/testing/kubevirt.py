"""The `kubevirt` bundle: our controllers, with KubeVirt's CRDs, admission and simulated virt-handlers around them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar

from kvcontrollers.actors import LAUNCHER_IMAGE, Settings, kubevirt_actors
from kvcontrollers.testing import kubevirt_factories
from kvcontrollers.testing.kubevirt_admission import NAMESPACE, Admission
from kvcontrollers.testing.kubevirt_crds import kubevirt_crds
from kvcontrollers.testing.kubevirt_nodes import KubeVirtNodes
from kvtest.api.core import Namespace
from kvtest.api.kubevirt import KubeVirt, KubeVirtStatus

if TYPE_CHECKING:
    from kvtest import Cluster, Webhook
    from kvtest.api.frozen import Json
    from kvtest.runtime import Actor, Client, Object

_FIRST_DEPLOYMENT = "initial"


class KubeVirtBundle(KubeVirtNodes):
    """`admission_refusals=False` lets through what virt-api would refuse or undo, and `admission_defaults=False`
    stores objects just as they are sent. Both serve to reach the branches of a controller that admission shields.
    """

    name = "kubevirt"
    factories: ClassVar[Mapping[str, Callable[..., Object]]] = {
        "vmi": kubevirt_factories.vmi,
        "migration": kubevirt_factories.migration,
    }

    def __init__(
        self,
        cluster: Cluster,
        *,
        launcher_image: str = LAUNCHER_IMAGE,
        admission_refusals: bool = True,
        admission_defaults: bool = True,
    ) -> None:
        super().__init__(cluster)
        self.settings = Settings(launcher_image)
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
        installation = KubeVirt(metadata={"namespace": NAMESPACE, "name": "kubevirt"}, spec={}, status=deployed)
        return [*super().objects(), Namespace(metadata={"name": NAMESPACE}), installation]

    def webhooks(self, client: Client) -> Sequence[Webhook]:
        components = {client.caller.username, *(actor.caller().username for actor in self.actors())}
        return Admission(client, self._now, components, defaults=self._defaults, refusals=self._refusals).webhooks()

    def actors(self) -> Sequence[Actor]:
        return [*super().actors(), *kubevirt_actors(self.settings)]

    def _now(self) -> float:
        return self.cluster.clock.now().timestamp()
