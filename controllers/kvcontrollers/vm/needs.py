"""What a VirtualMachine needs besides its template: an instancetype, a preference and disks."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from kvcontrollers.disks import Disk, disks_of
from kvcontrollers.instancetypes.profile import Profile
from kvcontrollers.instancetypes.references import Unresolved
from kvcontrollers.lookups import Lookups
from kvcontrollers.vm.data_volumes import DataVolumes
from kvcontrollers.vm.obstacles import obstacle
from kvtest.api.frozen import Json
from kvtest.api.kubevirt import VirtualMachine, Vmi, VmiPhase
from kvtest.runtime import ApiError, Condition, Controller

_NOT_RUNNING = ("Stopped", "Starting", "CrashLoopBackOff")


@dataclass
class Needs:
    """How they stand in one sync."""

    profile: Profile
    are_met: bool = False
    revisions: Json | None = None
    disks: list[Disk] = field(default_factory=list)
    failure: Unresolved | ApiError | None = None

    def reflect(self, vm: VirtualMachine, vmi: Vmi | None) -> None:
        """Edits `vm`, whose status already tells of its VMI."""
        status = vm.status
        if self.revisions is not None:
            status.raw.pop("instancetypeRef", None)
            status.raw.pop("preferenceRef", None)
            status.raw.update(self.revisions)
        if self.failure:
            reason = self.failure.reason if isinstance(self.failure, Unresolved) else "FailedCreate"
            status.set_condition(Condition(type="Failure", status="True", reason=reason, message=str(self.failure)))
        else:
            status.remove_condition("Failure")
        if status.printable_status in _NOT_RUNNING:
            status.printable_status = obstacle(vm, vmi, self.disks) or status.printable_status


class Provider:
    def __init__(self, controller: Controller, is_current: Callable[[VirtualMachine], bool]) -> None:
        self._client = controller.client
        self._is_current = is_current
        self._lookups = Lookups(controller)
        self._data_volumes = DataVolumes(controller, self._lookups, is_current)

    def provide(self, vm: VirtualMachine, vmi: Vmi | None) -> Needs:
        """Makes the revisions and DataVolumes. It raises nothing, since no failure here may keep a VM from stopping."""
        find, needs = partial(self._lookups.find, reader=vm), Needs(Profile(vm))
        try:
            needs.profile = Profile.of(vm, find)
            if not needs.profile.is_stored and not self._is_current(vm):  # it may have its revisions by now
                return needs
            needs.revisions = needs.profile.store(self._client)
            are_provided = self._data_volumes.provide(vm)
            if vmi is None or vmi.status.phase != VmiPhase.RUNNING:
                needs.disks = disks_of(vm.spec.template.spec, vm.namespace, find)
            needs.are_met = are_provided
        except (Unresolved, ApiError) as failure:
            needs.failure = failure
        return needs
