"""What virt-api finds wrong with a new VMI, in its own words."""

from __future__ import annotations

from collections.abc import Iterator

from kvcontrollers.configuration import guest_memory
from kvtest.api.frozen import Json
from kvtest.api.kubevirt import VmiSpec

_EVICTION_STRATEGIES = ("", "None", "LiveMigrate", "LiveMigrateIfPossible", "External")
_JSON_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer", float: "number"}


def shape_problems(value: object, schema: Json, path: str = "") -> Iterator[str]:
    """Missing fields and wrong types. A mutating webhook sees an object before the server has held it to its CRD."""
    if value is None:
        return
    found = next(name for kind, name in _JSON_TYPES.items() if isinstance(value, kind))
    if schema.get("type", found) != found:
        yield f'{path} in body must be of type {schema["type"]}: "{found}"'
    elif isinstance(value, list):
        for position, item in enumerate(value):
            yield from shape_problems(item, schema.get("items", {}), f"{path}[{position}]")
    elif isinstance(value, dict):
        prefix = f"{path}." if path else ""
        yield from (
            f"{prefix}{name} in body is required" for name in schema.get("required", ()) if value.get(name) is None
        )
        for name, child in schema.get("properties", {}).items():
            if name in value:
                yield from shape_problems(value[name], child, prefix + name)


def spec_problems(spec: VmiSpec) -> Iterator[str]:
    if not guest_memory(spec):
        yield (
            "no memory requested, at least one of 'spec.domain.memory.guest', 'spec.domain.memory.hugepages.pageSize' "
            "or 'spec.domain.resources.requests.memory' must be set"
        )
    if spec.eviction_strategy not in _EVICTION_STRATEGIES:
        yield f"spec.evictionStrategy is set with an unrecognized option: {spec.eviction_strategy}"
    volumes = {volume.name for volume in spec.volumes}
    for position, disk in enumerate(spec.domain.devices.disks):
        if disk.name not in volumes:
            yield f"spec.domain.devices.disks[{position}].Name '{disk.name}' not found."
    yield from 2 * list(_network_problems(spec))  # virt-api v1.9.0 checks the networks twice


def _network_problems(spec: VmiSpec) -> Iterator[str]:
    networks = {network.name: network for network in spec.networks}
    for position, interface in enumerate(spec.domain.devices.interfaces):
        network = networks.get(interface.name)
        if interface.masquerade is not None and (network is None or network.pod is None):
            yield "Masquerade interface only implemented with pod network"
        if network is None:
            yield f"spec.domain.devices.interfaces[{position}].name '{interface.name}' not found."
