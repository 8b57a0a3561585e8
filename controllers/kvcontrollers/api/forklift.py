"""Views of Forklift's kinds, and of the records that its inventory serves."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.api.objects import Condition, Object, Status, join_key
from kvtest.api.views import View, key

API_VERSION = "forklift.konveyor.io/v1beta1"
ENDINGS = ("Succeeded", "Failed", "Canceled")
DISK_INDEX = "forklift.konveyor.io/disk-index"
DISK_SOURCE = "forklift.konveyor.io/disk-source"


class Finding(Condition):
    """Forklift's kind of condition. One that stops applying is removed, unless it is durable."""

    category: str
    durable: bool
    items: list[str]


class ForkliftStatus(Status):
    findings: list[Finding] = key("conditions")
    observed_generation: int

    def found(self, *categories: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.status == "True" and finding.category in categories]

    @property
    def ending(self) -> str:
        """`Succeeded`, `Failed` or `Canceled`; empty until then."""
        return next((ending for ending in ENDINGS if self.is_true(ending)), "")


class Reference(View):
    name: str
    namespace: str

    @property
    def key(self) -> str:
        return join_key(self.namespace, self.name)


class InventoryReference(View):
    id: str
    name: str


class ProviderSpec(View):
    type: str
    url: str
    secret: Reference
    settings: dict[str, str]


class ProviderStatus(ForkliftStatus):
    phase: str


class Provider(Object, api_version=API_VERSION, resource="providers"):
    spec: ProviderSpec
    status: ProviderStatus


class ProviderPair(View):
    source: Reference
    destination: Reference


class Destination(View):
    type: str
    storage_class: str


class Mapping(View):
    source: InventoryReference
    destination: Destination


class MapSpec(View):
    provider: ProviderPair
    map: list[Mapping]


class MapStatus(ForkliftStatus):
    references: list[InventoryReference]


class Map(Object):
    spec: MapSpec
    status: MapStatus

    def destination(self, source: str) -> Destination | None:
        """Where a network or datastore is mapped to, by its id or its name."""
        return next(
            (entry.destination for entry in self.spec.map if source in (entry.source.id, entry.source.name)), None
        )


class NetworkMap(Map, api_version=API_VERSION, resource="networkmaps"):
    pass


class StorageMap(Map, api_version=API_VERSION, resource="storagemaps"):
    pass


class MapPair(View):
    network: Reference
    storage: Reference


class PlannedVm(InventoryReference):
    target_power_state: str


class PlanSpec(View):
    provider: ProviderPair
    map: MapPair
    target_namespace: str
    skip_guest_conversion: bool
    vms: list[PlannedVm]


class Plan(Object, api_version=API_VERSION, resource="plans"):
    spec: PlanSpec
    status: ForkliftStatus


class Progress(View):
    completed: int
    total: int


class TransferError(View):
    phase: str
    reasons: list[str]


class Step(View):
    name: str
    phase: str
    started: str
    completed: str
    annotations: dict[str, str]
    progress: Progress
    tasks: list[Json]
    error: TransferError


class VmTransfer(ForkliftStatus):
    id: str
    name: str
    new_name: str
    phase: str
    started: str
    completed: str
    restore_power_state: str
    pipeline: list[Step]
    error: TransferError


class MigrationSpec(View):
    plan: Reference
    cancel: list[InventoryReference]


class MigrationStatus(ForkliftStatus):
    started: str
    completed: str
    vms: list[VmTransfer]


class Migration(Object, api_version=API_VERSION, resource="migrations"):
    spec: MigrationSpec
    status: MigrationStatus


class InventoryDisk(View):
    datastore: InventoryReference


class InventoryVm(InventoryReference):
    networks: list[InventoryReference]
    disks: list[InventoryDisk]
