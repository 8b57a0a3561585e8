"""The one thing that Cozystack's applications do which matters to an import: a VMDisk has a DataVolume."""

from __future__ import annotations

from kvcontrollers.api.cdi import DataVolume
from kvcontrollers.api.cozystack import VMDisk, data_volume_name
from kvtest.api.objects import join_key, split_key
from kvtest.runtime import Context, Controller


class AppsApi(Controller):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.watch(VMDisk).on_change(self.enqueue)

    def sync(self, key: str) -> None:
        namespace, name = split_key(key)
        # Both live, since acting on old news here would blank or delete somebody's disk.
        disk = self.client.find(VMDisk, key)
        volume = self.client.find(DataVolume, join_key(namespace, data_volume_name(name)))
        if disk and not volume:
            self.client.create(_blank_volume(disk))
        elif volume and not disk:
            self.client.delete(volume)


def _blank_volume(disk: VMDisk) -> DataVolume:
    volume = DataVolume(metadata={"name": data_volume_name(disk.name), "namespace": disk.namespace})
    volume.spec.source.blank = {}
    volume.spec.storage.resources.requests = {"storage": disk.spec.storage or "5Gi"}
    volume.spec.storage.storage_class_name = disk.spec.storage_class or "replicated"
    return volume
