"""Specs as virt-api compares them: after decoding into Go's types.

Go cannot tell an absent field from a null, an empty list or map, or the zero value of a field that is no pointer. A
typed client therefore adds and drops these as it writes an object back. The tables name the exceptions in the specs of
VMIs and migrations, each as `name` or, where that is ambiguous, as `parent.name`.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from kvtest.api.frozen import Json
from kvtest.api.syntax.quantity import parse_quantity

# Any other struct is held by a pointer, so that `masquerade: {}` says something.
_PLAIN_STRUCTS = {
    "devices", "domain", "features.acpi", "podAffinityTerm", "preference", "propagationMethod", "resources", "source",
}  # fmt: skip
# Any other scalar is held by value, so that `false`, `0` and `""` say nothing.
_POINTED_SCALARS = {
    "autoattachGraphicsDevice", "autoattachInputDevice", "autoattachMemBalloon", "autoattachPodInterface",
    "autoattachSerialConsole", "autoattachVSOCK", "blockMultiQueue", "bootOrder", "cdrom.readonly",
    "changedBlockTracking", "containerPath.readOnly", "dedicatedIOThread", "discardGranularity", "enabled",
    "encryptedState", "errorPolicy", "evictionStrategy", "ioThreadsPolicy", "logSerialConsole", "memLock",
    "memory.guest", "memory.maxGuest", "minDomains", "mode", "networkInterfaceMultiqueue", "nodeAffinityPolicy",
    "nodeTaintsPolicy", "offsetSeconds", "optional", "options.value", "panicDevices.model", "persistent", "present",
    "priority", "rebootPolicy", "reservedOverhead.addedOverhead", "resourceClaimName", "resourceClaimTemplateName",
    "secureBoot", "shareable", "shared", "spinlocks", "startStrategy", "supplementalPoolThreadCount",
    "terminationGracePeriodSeconds", "timezone", "tolerationSeconds", "useSerial", "useVirtioTransitional",
    "utilityVolumes.type",
}  # fmt: skip
_QUANTITIES = {"addedOverhead", "capacity", "divisor", "guest", "maxGuest"}
_QUANTITY_MAPS = {"limits", "requests"}
_STRING_MAPS = {"addedNodeSelector", "matchLabels", "nodeSelector"}


def same_spec(one: Json, other: Json) -> bool:
    """Whether two VMIs, or two migrations, ask for the same."""
    specs = one.get("spec") or {}, other.get("spec") or {}
    return specs[0] == specs[1] or _decoded("spec", specs[0]) == _decoded("spec", specs[1])


def _decoded(name: str, value: object) -> object:
    if isinstance(value, list | tuple):
        return [_decoded(name, item) for item in value]
    if not isinstance(value, Mapping):
        return _amount(value) if name in _QUANTITIES else value
    if name in _STRING_MAPS:
        return {key: text or "" for key, text in value.items()}
    if name in _QUANTITY_MAPS:
        return {key: _amount(quantity or 0) for key, quantity in value.items()}
    fields = {field: _decoded(field, each) for field, each in value.items()}
    return {field: each for field, each in fields.items() if each or _counts_when_empty(name, field, each)}


def _counts_when_empty(parent: str, name: str, value: object) -> bool:
    names = {name, f"{parent}.{name}"}
    if value is None or isinstance(value, list):
        return False
    if isinstance(value, dict):
        return names.isdisjoint(_PLAIN_STRUCTS | _QUANTITY_MAPS | _STRING_MAPS)
    return not names.isdisjoint(_POINTED_SCALARS)


def _amount(value: object) -> object:
    if isinstance(value, str | int | float):
        with suppress(ValueError):
            return parse_quantity(value)
    return value
