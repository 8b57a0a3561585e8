"""A task's maps, Plans and Migrations.

- Their names can be taken by another task, or by an earlier one of the same name. Only those that this very task
  controls are ever returned or changed; any other is `Blocked`.
- No map is edited while a Migration runs, since Forklift would cancel it. One that we have given up does not count.
- A Plan's UID is stored on the task before its Migration exists, so that its DataVolumes can be found without it.
"""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property

from kvcontrollers.api.cdi import DataVolume
from kvcontrollers.api.forklift import Map, Mapping, Migration, NetworkMap, Plan, Provider, StorageMap
from kvcontrollers.vmimport import names
from kvcontrollers.vmimport.errors import Blocked, Refusal
from kvcontrollers.vmimport.forklift.inventory import Usage
from kvcontrollers.vmimport.kinds import VMImportTask
from kvcontrollers.vmimport.storage_class import DELETED, choose_class
from kvtest.api.core import StorageClass
from kvtest.api.frozen import Json
from kvtest.api.objects import AnyObject, Metadata, Object, join_key
from kvtest.runtime import AlreadyExists, Client, NoSuchKind, Retry

_PROVISIONED = ("ImportScheduled", "ImportInProgress", "Succeeded")


def recorded_plans(task: VMImportTask) -> list[str]:
    return [uid for uid in task.annotations.get(names.PLAN_UIDS, "").split(",") if uid]


class Scaffolding:
    """Lasts for one pass. `task` is the latest stored version."""

    def __init__(self, client: Client, task: VMImportTask) -> None:
        self._client = client
        self.task = task

    def is_ours(self, obj: Object) -> bool:
        return obj.controller.uid == self.task.uid

    def all(self, kind: type[AnyObject]) -> list[AnyObject]:
        try:
            named = self._client.list(kind, self.task.namespace, labels=f"{names.OWNER_NAME}={self.task.name}")
        except NoSuchKind:
            return []
        return [obj for obj in named if self.is_ours(obj)]

    def storage_class(self) -> str:
        """Chosen once and then read back from the StorageMap, so that a later change of default splits no task."""
        return self._pinned or choose_class(self._client, self.task.spec.storage_class)

    def check_class(self, plan: Plan) -> None:
        """For a Plan that is getting nowhere. Raises a `Refusal` if that is because the class has been deleted.

        Forklift then holds the Plan back; or it has not noticed, and the Plan's claims never get a volume.
        """
        if self._class_exists:
            return
        storage_map = self._map(StorageMap)
        copies = self._client.list(DataVolume, self.task.namespace, labels=f"plan={plan.uid}")
        if storage_map.status.is_true("DestinationStorageNotValid") or any(
            copy.status.phase not in _PROVISIONED for copy in copies
        ):
            raise Refusal(DELETED, f'storage class "{self._pinned}" was deleted before the disks had been copied')

    @cached_property
    def _class_exists(self) -> bool:
        return not self._pinned or any(each.name == self._pinned for each in self._client.list(StorageClass))

    @cached_property
    def _pinned(self) -> str:
        with suppress(NoSuchKind):
            if storage_map := self._find(StorageMap, names.maps(self.task.name)):
                return storage_map.annotations.get(names.STORAGE_CLASS, "")
        return ""

    def ensure_maps(self, storage_class: str) -> None:
        name, spec = names.maps(self.task.name), {"provider": self._providers(), "map": []}
        pin = {names.STORAGE_CLASS: storage_class}
        if not self._find(NetworkMap, name):
            self._create(NetworkMap, name, spec)
        storage_map = self._find(StorageMap, name) or self._create(StorageMap, name, spec, pin)
        if not storage_map.annotations.get(names.STORAGE_CLASS):
            storage_map = storage_map.copy()
            storage_map.annotations.update(pin)
            self._client.update(storage_map)

    def unmapped(self, usage: Usage) -> list[Map]:
        """The maps that lack something that a VM uses, with the entries added but not yet stored."""
        networks, storage = self._map(NetworkMap), self._map(StorageMap)
        storage_class = storage.annotations.get(names.STORAGE_CLASS)
        if not storage_class:
            raise Retry(f"{storage} has no annotation {names.STORAGE_CLASS}")
        # The scaffold VM never runs, and Forklift refuses two NICs on the pod network.
        extended = [
            _extended(networks, usage.networks, {"type": "ignored"}),
            _extended(storage, usage.datastores, {"storageClass": storage_class}),
        ]
        return [each for each in extended if each]

    def store_maps(self, maps: list[Map]) -> bool:
        """False if that has to wait for a running Migration."""
        given_up = {names.plan(self.task.name, vm.id) for vm in self.task.status.vms if vm.reason == DELETED}
        if not all(migration.status.ending or migration.name in given_up for migration in self.all(Migration)):
            return False
        for each in maps:
            self._client.update(each)
        return True

    def source_provider(self) -> Provider:
        return self._client.get(Provider, self._key(names.source_provider(self.task.spec.source_ref.name)))

    def plan(self, vm_id: str) -> Plan | None:
        return self._find(Plan, names.plan(self.task.name, vm_id))

    def migration(self, vm_id: str) -> Migration | None:
        return self._find(Migration, names.plan(self.task.name, vm_id))

    def create_plan(self, vm_id: str) -> Plan:
        maps = self._reference(names.maps(self.task.name))
        spec = {
            "skipGuestConversion": True,
            "provider": self._providers(),
            "map": {"network": maps, "storage": maps},
            "targetNamespace": self.task.namespace,
            "vms": [{"id": vm_id, "targetPowerState": "off"}],
        }
        return self._create(Plan, names.plan(self.task.name, vm_id), spec)

    def create_migration(self, plan: Plan) -> Migration:
        self.record(plan)
        return self._create(Migration, plan.name, {"plan": self._reference(plan.name)})

    def record(self, plan: Plan) -> None:
        recorded = recorded_plans(self.task)
        if plan.uid not in recorded:
            task = self.task.copy()
            task.annotations[names.PLAN_UIDS] = ",".join([*recorded, plan.uid])
            self.task = self._client.update(task)

    def _map(self, kind: type[Map]) -> Map:
        return self._owned(self._client.get(kind, self._key(names.maps(self.task.name))))

    def _find(self, kind: type[AnyObject], name: str) -> AnyObject | None:
        found = self._client.find(kind, self._key(name))
        return found and self._owned(found)

    def _create(self, kind: type[AnyObject], name: str, spec: Json, annotations: Json | None = None) -> AnyObject:
        task = self.task
        metadata = Metadata(
            name=name,
            namespace=task.namespace,
            labels=names.MANAGED | {names.OWNER_NAME: task.name, names.OWNER_NAMESPACE: task.namespace},
            annotations=annotations,
            owner_references=[task.as_owner()],
        )
        try:
            return self._client.create(kind(metadata=metadata, spec=spec))
        except AlreadyExists:
            return self._owned(self._client.get(kind, self._key(name)))

    def _owned(self, obj: AnyObject) -> AnyObject:
        if not self.is_ours(obj):
            raise Blocked("NameTaken", f"waiting for {obj} to go, which belongs to another owner")
        return obj

    def _providers(self) -> Json:
        source = self.task.spec.source_ref.name
        return {
            "source": self._reference(names.source_provider(source)),
            "destination": self._reference(names.destination_provider(source)),
        }

    def _reference(self, name: str) -> Json:
        return {"name": name, "namespace": self.task.namespace}

    def _key(self, name: str) -> str:
        return join_key(self.task.namespace, name)


def _extended(stored: Map, ids: list[str], destination: Json) -> Map | None:
    missing = [Mapping(source={"id": id}, destination=destination) for id in ids if stored.destination(id) is None]
    if not missing:
        return None
    extended = stored.copy()
    extended.spec.map.extend(missing)
    return extended
