"""What an instancetype sets in a guest, and what the guest's template therefore must not."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction

from kvcontrollers.instancetypes.paths import read, write
from kvtest.api.frozen import Json
from kvtest.api.kubevirt import Vmi
from kvtest.api.syntax.quantity import format_quantity, notation_of, parse_quantity

_RESERVED = (
    *("domain.resources.requests.cpu", "domain.resources.limits.cpu"),
    *("domain.cpu.sockets", "domain.cpu.cores", "domain.cpu.threads"),
    *("domain.resources.requests.memory", "domain.resources.limits.memory"),
)
_COPIED = {
    "nodeSelector": "nodeSelector",
    "schedulerName": "schedulerName",
    "cpu.model": "domain.cpu.model",
    "cpu.dedicatedCPUPlacement": "domain.cpu.dedicatedCpuPlacement",
    "cpu.isolateEmulatorThread": "domain.cpu.isolateEmulatorThread",
    "cpu.numa": "domain.cpu.numa",
    "cpu.realtime": "domain.cpu.realtime",
    "memory.guest": "domain.memory.guest",
    "memory.hugepages": "domain.memory.hugepages",
    "memory.maxGuest": "domain.memory.maxGuest",
    "ioThreads.supplementalPoolThreadCount": "domain.ioThreads.supplementalPoolThreadCount",
    "ioThreadsPolicy": "domain.ioThreadsPolicy",
    "launchSecurity": "domain.launchSecurity",
    "gpus": "domain.devices.gpus",
    "hostDevices": "domain.devices.hostDevices",
}
"""From the instancetype's spec to the VMI's."""
_UNSET: tuple[object, ...] = (None, False, [])
"""What Go does not tell from an absent field. It includes 0."""


def conflicts(instancetype: Json, vmi: Vmi) -> Iterator[str]:
    """The fields that both would set, as paths in a VirtualMachine."""
    contested = [target for source, target in _COPIED.items() if read(instancetype, source) not in (None, [])]
    for path in (*_RESERVED, *contested):
        if read(vmi.spec.raw, path) not in _UNSET:
            yield f"spec.template.spec.{path}"
    for name, text in (instancetype.get("annotations") or {}).items():
        if vmi.annotations.get(name, text) != text:
            yield f"annotations.{name}"


def apply_instancetype(instancetype: Json, preference: Json, vmi: Vmi) -> None:
    spec = vmi.spec.raw
    for source, target in _COPIED.items():
        write(spec, target, read(instancetype, source))
    write(spec, "domain.cpu.maxSockets", read(instancetype, "cpu.maxSockets"))
    for level, count in topology(instancetype["cpu"]["guest"], preference).items():
        write(spec, f"domain.cpu.{level}", count)
    if percent := read(instancetype, "memory.overcommitPercent"):
        memory = instancetype["memory"]["guest"]
        requested = math.floor(parse_quantity(memory) * Fraction(100 - percent, 100))
        write(spec, "domain.resources.requests.memory", format_quantity(requested, notation_of(memory)))
    vmi.annotations.update(instancetype.get("annotations") or {})


def preferred_topology(preference: Json) -> str:
    """`sockets`, `cores`, `threads`, `spread` or `any`. Each has an older spelling, such as `preferCores`."""
    return str(read(preference, "cpu.preferredCPUTopology") or "sockets").removeprefix("prefer").lower()


def spread(preference: Json) -> tuple[str, int]:
    """Across which levels the vCPUs are spread, and in what ratio."""
    ratio = read(preference, "cpu.spreadOptions.ratio") or preference.get("preferSpreadSocketToCoreRatio") or 2
    return read(preference, "cpu.spreadOptions.across") or "SocketsCores", ratio


def topology(vcpus: int, preference: Json) -> dict[str, int]:
    counts, preferred = {"sockets": 1, "cores": 1, "threads": 1}, preferred_topology(preference)
    if vcpus == 1 or preferred != "spread":
        return counts | {preferred if preferred in counts else "sockets": vcpus}
    across, ratio = spread(preference)
    if across == "CoresThreads":
        return counts | {"cores": vcpus // ratio, "threads": ratio}
    threads = 2 if across == "SocketsCoresThreads" else 1
    return {"sockets": vcpus // threads // ratio, "cores": ratio, "threads": threads}
