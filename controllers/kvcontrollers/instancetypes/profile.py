"""A VirtualMachine's instancetype and preference, taken together."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field

from kvcontrollers.configuration import ClusterConfiguration
from kvcontrollers.disks import Find
from kvcontrollers.instancetypes.paths import fill, read, write
from kvcontrollers.instancetypes.preferences import apply_preference
from kvcontrollers.instancetypes.references import INSTANCETYPE, PREFERENCE, Reference, Unresolved, revision_of
from kvcontrollers.instancetypes.sizing import apply_instancetype, conflicts
from kvtest.api.frozen import Json
from kvtest.api.kubevirt import VirtualMachine, Vmi, VmiSpec
from kvtest.api.objects import Object
from kvtest.runtime import AlreadyExists, Client


@dataclass(frozen=True)
class Profile:
    """False for a VM that names neither."""

    vm: VirtualMachine
    sources: dict[Reference, Object] = field(default_factory=dict)

    @classmethod
    def of(cls, vm: VirtualMachine, find: Find) -> Profile:
        """Raises `Unresolved` if either is missing, or if the template contradicts the instancetype."""
        found = {reference: reference.resolve(vm, find) for reference in (INSTANCETYPE, PREFERENCE)}
        profile = cls(vm, {reference: source for reference, source in found.items() if source})
        if contested := profile.conflicts():
            raise Unresolved("FailedCreate", conflict_message(", ".join(contested)))
        return profile

    def __bool__(self) -> bool:
        return bool(self.sources)

    @property
    def instancetype(self) -> Json:
        return self._spec(INSTANCETYPE)

    @property
    def preference(self) -> Json:
        return self._spec(PREFERENCE)

    def conflicts(self) -> list[str]:
        return list(conflicts(self.instancetype, Vmi(self.vm.spec.template.raw))) if self.instancetype else []

    @property
    def is_stored(self) -> bool:
        return all(reference.revision_name(self.vm) for reference in self.sources)

    def store(self, client: Client) -> Json:
        """Makes the revisions that are missing, and returns the fields of the VM's status that name them."""
        status = {}
        for reference, source in self.sources.items():
            if not (name := reference.revision_name(self.vm)):
                revision = revision_of(source, self.vm)
                name = revision.name
                with suppress(AlreadyExists):  # its name stands for its content
                    client.create(revision)
            status[f"{reference.field}Ref"] = reference.status(self.vm, name)
        return status

    def apply(self, vmi: Vmi, configuration: ClusterConfiguration) -> None:
        # A preference has a say both in whether there is a default interface, and in its model.
        wanted = read(self.preference, "devices.preferredAutoattachPodInterface")
        fill(vmi.spec.raw, "domain.devices.autoattachPodInterface", wanted)
        configuration.add_default_network(vmi.spec)
        _add_default_disks(vmi.spec)
        for reference in self.sources:
            vmi.annotations.update(reference.annotations(self.vm))
        if self.instancetype:
            apply_instancetype(self.instancetype, self.preference, vmi)
        apply_preference(self.preference, vmi)

    def _spec(self, reference: Reference) -> Json:
        return self.sources[reference].raw.get("spec", {}) if reference in self.sources else {}


def _add_default_disks(spec: VmiSpec) -> None:
    """A volume that no device names gets a disk, for the preference to fit."""
    disks, filesystems = (read(spec.raw, f"domain.devices.{name}") or [] for name in ("disks", "filesystems"))
    attached = {device.get("name") for device in (*disks, *filesystems)}
    if added := [{"name": volume.name} for volume in spec.volumes if volume.name not in attached]:
        write(spec.raw, "domain.devices.disks", [*disks, *added])


def conflict_message(fields: str) -> str:
    return f"VM field(s) {fields} conflicts with selected instance type"
