"""Views of the built-in kinds, with the fields that controllers and their tests use most."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.api.objects import Object, Status
from kvtest.api.views import Untyped, View, key


class Resources(View):
    requests: dict[str, str]
    limits: dict[str, str]


class Container(View):
    name: str
    image: str
    command: list[str]
    args: list[str]
    env: list[Untyped]
    ports: list[Untyped]
    volume_mounts: list[Untyped]
    resources: Resources


class Toleration(View):
    key: str
    operator: str
    value: str
    effect: str


class PodSpec(View):
    containers: list[Container]
    init_containers: list[Container]
    volumes: list[Untyped]
    service_account_name: str
    node_name: str
    node_selector: dict[str, str]
    affinity: Json
    tolerations: list[Toleration]
    hostname: str
    restart_policy: str
    termination_grace_period_seconds: int | None


class ContainerState(View):
    waiting: Json | None
    running: Json | None
    terminated: Json | None


class ContainerStatus(View):
    name: str
    ready: bool
    state: ContainerState


class PodStatus(Status):
    phase: str
    pod_ip: str = key("podIP")
    container_statuses: list[ContainerStatus]

    def container(self, name: str) -> ContainerStatus:
        """That container's status; an empty one if it has none."""
        return next((status for status in self.container_statuses if status.name == name), ContainerStatus())


class Pod(Object, api_version="v1", resource="pods"):
    spec: PodSpec
    status: PodStatus

    @property
    def finished(self) -> bool:
        return self.status.phase in ("Succeeded", "Failed")


class Taint(View):
    key: str
    value: str
    effect: str


class NodeSpec(View):
    unschedulable: bool
    taints: list[Taint]


class NodeStatus(Status):
    allocatable: dict[str, str]
    capacity: dict[str, str]


class Node(Object, api_version="v1", resource="nodes", namespaced=False):
    spec: NodeSpec
    status: NodeStatus


class NamespaceSpec(View):
    finalizers: list[str]


class NamespaceStatus(Status):
    phase: str


class Namespace(Object, api_version="v1", resource="namespaces", namespaced=False):
    spec: NamespaceSpec
    status: NamespaceStatus


class ConfigMap(Object, api_version="v1", resource="configmaps"):
    data: dict[str, str]


class Secret(Object, api_version="v1", resource="secrets"):
    type: str
    data: dict[str, str]


class ObjectReference(View):
    api_version: str
    kind: str
    namespace: str
    name: str
    uid: str


class EventSource(View):
    component: str


class Event(Object, api_version="v1", resource="events"):
    involved_object: ObjectReference
    type: str
    reason: str
    message: str
    count: int
    source: EventSource
    first_timestamp: str
    last_timestamp: str


class ClaimSpec(View):
    access_modes: list[str]
    resources: Resources
    selector: Json | None
    storage_class_name: str | None
    volume_mode: str
    volume_name: str


class ClaimStatus(Status):
    phase: str
    access_modes: list[str]
    capacity: dict[str, str]


class PersistentVolumeClaim(Object, api_version="v1", resource="persistentvolumeclaims"):
    spec: ClaimSpec
    status: ClaimStatus

    def as_claim_ref(self) -> ObjectReference:
        return ObjectReference(api_version="v1", kind=self.kind, namespace=self.namespace, name=self.name, uid=self.uid)


class VolumeSpec(View):
    access_modes: list[str]
    capacity: dict[str, str]
    claim_ref: ObjectReference
    csi: Json | None
    reclaim_policy: str = key("persistentVolumeReclaimPolicy")
    storage_class_name: str
    volume_mode: str


class VolumeStatus(View):
    phase: str


class PersistentVolume(Object, api_version="v1", resource="persistentvolumes", namespaced=False):
    spec: VolumeSpec
    status: VolumeStatus

    def is_reserved_for(self, claim: PersistentVolumeClaim) -> bool:
        return (self.spec.claim_ref.name, self.spec.claim_ref.uid) == (claim.name, claim.uid)


class StorageClass(Object, api_version="storage.k8s.io/v1", resource="storageclasses", namespaced=False):
    provisioner: str
    reclaim_policy: str
    volume_binding_mode: str


class BudgetSpec(View):
    min_available: int | str | None
    max_unavailable: int | str | None
    selector: Json | None


class BudgetStatus(Status):
    observed_generation: int
    disruptions_allowed: int
    current_healthy: int
    desired_healthy: int
    expected_pods: int
    disrupted_pods: dict[str, str]


class PodDisruptionBudget(Object, api_version="policy/v1", resource="poddisruptionbudgets"):
    spec: BudgetSpec
    status: BudgetStatus


class CustomResourceDefinition(
    Object, api_version="apiextensions.k8s.io/v1", resource="customresourcedefinitions", namespaced=False
):
    spec: Untyped
    status: Status
