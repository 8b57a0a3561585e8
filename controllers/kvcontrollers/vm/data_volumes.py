"""The DataVolumes that a VirtualMachine's templates ask for."""

from __future__ import annotations

from collections.abc import Callable

from kvcontrollers.api.cdi import ALLOW_CLAIM_ADOPTION, DataVolume
from kvcontrollers.lookups import Lookups
from kvcontrollers.vm.strategy import wants_start
from kvtest.api.kubevirt import Label, VirtualMachine
from kvtest.api.objects import join_key
from kvtest.api.views import Untyped
from kvtest.runtime import ApiError, Controller

IMMEDIATE_CREATION = "kubevirt.io/immediate-data-volume-creation"
"""On a VM: with `false`, its DataVolumes are not made until it starts."""


def data_volume_from(template: Untyped, vm: VirtualMachine) -> DataVolume:
    volume = DataVolume(metadata=template.metadata.raw, spec=template.spec.raw)
    volume.metadata.namespace = vm.namespace
    volume.metadata.owner_references = [vm.as_owner()]
    volume.labels[Label.CREATED_BY] = vm.uid
    volume.annotations[ALLOW_CLAIM_ADOPTION] = "true"
    if source := volume.spec.source.pvc:
        source.namespace = source.namespace or vm.namespace
    return volume


class DataVolumes:
    def __init__(self, controller: Controller, lookups: Lookups, is_current: Callable[[VirtualMachine], bool]) -> None:
        self._client = controller.client
        self._recorder = controller.recorder
        self._lookups = lookups
        self._is_current = is_current

    def provide(self, vm: VirtualMachine) -> bool:
        """Creates or adopts each, and says whether they are far enough on for a VMI to be made."""
        if vm.annotations.get(IMMEDIATE_CREATION) == "false" and not wants_start(vm):
            return False
        verdicts = [self._provide(vm, template) for template in vm.spec.data_volume_templates]
        return all(verdicts)

    def _provide(self, vm: VirtualMachine, template: Untyped) -> bool:
        volume = self._lookups.find(DataVolume, join_key(vm.namespace, template.metadata.name), reader=vm)
        if volume is None:
            if self._is_current(vm):
                self._create(vm, data_volume_from(template, vm))
            return False
        if volume.deleting:
            return False
        if not volume.controller and self._is_current(vm):
            adopted = volume.copy()
            adopted.metadata.owner_references.append(vm.as_owner())
            self._client.update(adopted)
        if volume.status.phase == "Failed":
            self._recorder.warning(
                vm, "FailedDataVolumeImport", f"DataVolume {volume.name} failed to import disk image"
            )
        # Only a pod can end the wait for a first consumer, and only a VMI gets a pod.
        return volume.is_filled or volume.status.phase == "WaitForFirstConsumer"

    def _create(self, vm: VirtualMachine, volume: DataVolume) -> None:
        try:
            self._client.create(volume)
        except ApiError as error:
            self._recorder.warning(vm, "FailedDataVolumeCreate", f"Error creating DataVolume {volume.name}: {error}")
            raise
        self._recorder.normal(vm, "SuccessfulDataVolumeCreate", f"Created DataVolume {volume.name}")
