"""What virt-api finds wrong with a VM's instancetype, preference and DataVolume templates, in its own words."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress

from kvcontrollers.disks import Find, claim_name
from kvcontrollers.instancetypes.paths import read
from kvcontrollers.instancetypes.profile import Profile, conflict_message
from kvcontrollers.instancetypes.references import INSTANCETYPE, PREFERENCE, Unresolved
from kvcontrollers.instancetypes.sizing import preferred_topology, spread, topology
from kvtest.api.kubevirt import VirtualMachine
from kvtest.api.syntax.quantity import parse_quantity
from kvtest.api.views import Untyped

_RATIO = "Spec.PreferSpreadSocketToCoreRatio or Spec.CPU.PreferSpreadOptions.Ratio of {}"
_DIVISORS = {
    "SocketsCores": f"the {_RATIO} provided by the preference",
    "CoresThreads": "the number of threads per core {}",
    "SocketsCoresThreads": f"the number of threads per core 2 and {_RATIO}",
}


def found_profile(vm: VirtualMachine, find: Find) -> Profile:
    """Whichever of the two exists. Admission lets a VM name one that does not, since it may come later."""
    sources = {}
    for reference in (INSTANCETYPE, PREFERENCE):
        with suppress(Unresolved):
            if source := reference.resolve(vm, find):
                sources[reference] = source
    return Profile(vm, sources)


def profile_problems(profile: Profile) -> Iterator[str]:
    instancetype, preference = profile.instancetype, profile.preference
    if instancetype and preferred_topology(preference) == "spread":
        vcpus, (across, ratio) = instancetype["cpu"]["guest"], spread(preference)
        if vcpus == 1 < ratio or math.prod(topology(vcpus, preference).values()) != vcpus:
            divisor = _DIVISORS.get(across, _DIVISORS["SocketsCores"]).format(ratio)
            yield f"{vcpus} vCPUs provided by the instance type are not divisible by {divisor}"
    yield from map(conflict_message, profile.conflicts())
    for shortfall in _shortfalls(profile):
        yield f"failure checking preference requirements: {shortfall}"


def _shortfalls(profile: Profile) -> Iterator[str]:
    instancetype, preference, domain = profile.instancetype, profile.preference, profile.vm.spec.template.spec.domain
    giver = "instance type" if instancetype else "VirtualMachine"
    if required := read(preference, "requirements.cpu.guest"):
        vcpus, levels = (instancetype["cpu"]["guest"], "") if instancetype else _vcpus_that_count(profile)
        if vcpus < required:
            lack = f"insufficient CPU resources of {vcpus} vCPU" if instancetype or domain.cpu else "no CPU resources"
            manner = f" provided as {levels}" if domain.cpu and not instancetype else ""
            yield f"{lack} provided by {giver}, preference requires {required} vCPU{manner}"
    if required := read(preference, "requirements.memory.guest"):
        memory = read(instancetype, "memory.guest") or domain.memory.guest or "0"
        if parse_quantity(memory) < parse_quantity(required):
            yield f"insufficient Memory resources of {memory} provided by {giver}, preference requires {required}"


def _vcpus_that_count(profile: Profile) -> tuple[int, str]:
    """Only those at the levels that the preference favours do. The second is KubeVirt's name for those levels."""
    preferred = preferred_topology(profile.preference)
    levels = {"any": "cores, sockets and threads", "spread": spread(profile.preference)[0]}.get(preferred, preferred)
    cpu = profile.vm.spec.template.spec.domain.cpu.raw
    return math.prod(cpu.get(name, 0) for name in ("sockets", "cores", "threads") if name in levels.lower()), levels


def matcher_problems(vm: VirtualMachine, old: VirtualMachine) -> Iterator[str]:
    for reference in (INSTANCETYPE, PREFERENCE):
        if vm.spec.raw.get(reference.field) is None:
            continue
        matcher, before = reference.matcher(vm), reference.matcher(old)
        if matcher.revision_name and matcher.revision_name == before.revision_name and matcher.name != before.name:
            yield "the Matcher Name has been updated without updating the RevisionName"
        if not matcher.name and not matcher.infer_from_volume:
            yield f"Either Name or InferFromVolume should be provided within the {reference.field.capitalize()}Matcher"
        for field in ("name", "kind") if matcher.infer_from_volume else ():
            if matcher.raw.get(field):
                yield f"{field.capitalize()} already set, should be cleared before setting inferFromVolume"


def data_volume_problems(vm: VirtualMachine, namespace: str) -> Iterator[str]:
    used = set(map(claim_name, vm.spec.template.spec.volumes))
    for position, template in enumerate(vm.spec.data_volume_templates):
        path, metadata = f"spec.dataVolumeTemplate[{position}]", template.metadata
        if not metadata.name:
            yield f"'name' field must not be empty for DataVolumeTemplate entry {path}.name."
        elif problem := _template_problem(template.spec):
            yield problem
        elif metadata.name not in used:
            yield f"DataVolumeTemplate entry {path} must be referenced in the VMI template's 'volumes' list"
        elif metadata.namespace and metadata.namespace != namespace:
            yield f"Embedded DataVolume namespace {metadata.namespace} differs from VM namespace {namespace}"


def _template_problem(spec: Untyped) -> str:
    given = spec.raw.keys()
    if not given & {"pvc", "storage"}:
        return "Missing Data volume PVC or Storage"
    if given >= {"pvc", "storage"}:
        return "Duplicate storage definition, both target storage and target pvc defined"
    is_external = bool((spec.pvc or spec.storage).raw.keys() & {"dataSource", "dataSourceRef"})
    if is_external and given & {"source", "sourceRef"}:
        return "External population is incompatible with Source and SourceRef"
    if not is_external and not given & {"source", "sourceRef"}:
        return "Data volume should have either Source, SourceRef, or be externally populated"
    if "source" in given and len(spec.source.raw) != 1:
        return "Multiple dataVolume sources" if spec.source else "Missing dataVolume valid source"
    return ""
