"""Short CRDs for instancetypes and preferences. They type what our code reads, and keep all other fields."""

from __future__ import annotations

from functools import cache

from kvcontrollers.api import instancetype as api
from kvcontrollers.testing.crd_parts import BOOLEAN, INTEGER, QUANTITY, STRING, definition, list_of, map_of, object_of
from kvtest.api.frozen import Json
from kvtest.api.objects import Object

_INSTANCETYPE = object_of(
    "cpu",
    "memory",
    cpu=object_of("guest", guest=INTEGER),
    memory=object_of("guest", guest=QUANTITY, overcommitPercent=INTEGER | {"minimum": 0, "maximum": 100}),
    annotations=map_of(STRING),
)
_PREFERENCE = object_of(
    cpu=object_of(
        preferredCPUTopology=STRING,
        preferredCPUFeatures=list_of(object_of("name", name=STRING)),
        spreadOptions=object_of(across=STRING, ratio=INTEGER),
    ),
    clock=object_of(preferredClockOffset=object_of()),
    devices=object_of(),
    features=object_of(preferredHyperv=object_of()),
    firmware=object_of(preferredUseBios=BOOLEAN, preferredUseEfi=BOOLEAN),
    preferSpreadSocketToCoreRatio=INTEGER,
    requirements=object_of(cpu=object_of("guest", guest=INTEGER), memory=object_of("guest", guest=QUANTITY)),
    annotations=map_of(STRING),
)


@cache
def instancetype_crds() -> tuple[Json, ...]:
    return (
        _crd(api.VirtualMachineInstancetype, _INSTANCETYPE, "vminstancetype", "vmf"),
        _crd(api.VirtualMachineClusterInstancetype, _INSTANCETYPE, "vmclusterinstancetype", "vmcf"),
        _crd(api.VirtualMachinePreference, _PREFERENCE, "vmpref", "vmp"),
        _crd(api.VirtualMachineClusterPreference, _PREFERENCE, "vmcp"),
    )


def _crd(view: type[Object], spec: Json, *short_names: str) -> Json:
    kind = view.KIND
    names: Json = {"kind": kind.name, "plural": kind.resource, "singular": kind.name.lower()}
    names["shortNames"] = [name + ending for name in short_names for ending in ("", "s")]
    if kind.namespaced:
        names["categories"] = ["all"]
    root = {"type": "object", "required": ["spec"], "properties": {"spec": spec}}
    scope = "Namespaced" if kind.namespaced else "Cluster"
    return definition(api.GROUP, names, scope, root, name=api.VERSION, subresources={})
