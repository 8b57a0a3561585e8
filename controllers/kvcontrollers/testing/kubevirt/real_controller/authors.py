"""Which of virt-controller's parts makes a call, under the names that our controllers have."""

from __future__ import annotations

from collections.abc import Collection

from kvtest.api.kubevirt import Annotation, Label
from kvtest.api.wire import Request

_VMI, _MIGRATION, _VM = "vmi-controller", "migration-controller", "vm-controller"
_BUDGET, _EVACUATION, _UPDATER = "budget-controller", "evacuation-controller", "workload-updater"

_WRITERS = {
    "pods": (_VMI, _MIGRATION),
    "virtualmachineinstances": (_VMI, _MIGRATION, _VM),
    "virtualmachineinstancemigrations": (_MIGRATION,),
    "virtualmachines": (_VM,),
    "controllerrevisions": (_VM,),
    "datavolumes": (_VM,),
    "poddisruptionbudgets": (_BUDGET,),
    "kubevirts": (_UPDATER,),
}


def authors(request: Request) -> Collection[str]:
    """Several, where the call itself does not tell them apart."""
    match request.verb, request.resource:
        case "create", "pods" if request.subresource == "eviction":
            return [_UPDATER]
        case "create", "pods":
            return [_MIGRATION if Label.MIGRATION_UID in _metadata(request, "labels") else _VMI]
        case "create", "virtualmachineinstancemigrations":
            return [_EVACUATION if Annotation.EVACUATION in _metadata(request, "annotations") else _UPDATER]
        case "delete", "virtualmachineinstancemigrations":
            return [_MIGRATION, _UPDATER, _VMI]
        case (("create" | "delete"), "virtualmachineinstances"):
            return [_VM]
    if request.is_write and request.resource in _WRITERS:
        return _WRITERS[request.resource]
    return [_VMI, _MIGRATION, _VM, _BUDGET, _EVACUATION, _UPDATER]


def _metadata(request: Request, field: str) -> Collection[str]:
    found: Collection[str] = request.body.get("metadata", {}).get(field) or ()
    return found
