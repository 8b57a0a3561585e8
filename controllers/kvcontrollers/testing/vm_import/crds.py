"""Short CRDs for the import's kinds. They type what our code reads, and keep all other fields as they are."""

from __future__ import annotations

from functools import cache
from typing import get_args

from kvcontrollers.api.cozystack import VMDisk, VMInstance
from kvcontrollers.api.forklift import Migration, NetworkMap, Plan, Provider, StorageMap
from kvcontrollers.api.vsphere import InventoryFault, Quirk, VCenter
from kvcontrollers.testing.crd_parts import AGE, BOOLEAN, INTEGER, STRING, column, definition, list_of, object_of
from kvcontrollers.testing.vm_import.rules import with_rules
from kvcontrollers.vmimport.kinds import VMImportSource, VMImportTask
from kvtest.api.frozen import Json
from kvtest.api.objects import Object

_TEXT = STRING | {"minLength": 1}
_PERCENT = INTEGER | {"minimum": 0, "maximum": 100}
_PHASE = column("Phase", ".status.phase")
_READY = column("Ready", ".status.conditions[?(@.type=='Ready')].status")


def _one_of(*values: str) -> Json:
    return STRING | {"enum": list(values)}


def _closed(*required: str, **properties: Json) -> Json:
    """For our own kind, in which an unknown field is a slip of the pen."""
    return {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})


def _crd(kind: type[Object], root: Json, *columns: Json, short: tuple[str, ...] = ()) -> Json:
    group, _, version = kind.KIND.api_version.partition("/")
    names: Json = {"kind": kind.KIND.name, "plural": kind.KIND.resource, "singular": kind.KIND.name.lower()}
    names |= {"shortNames": list(short)} if short else {}
    root = with_rules(kind, root)
    return definition(group, names, "Namespaced", root, name=version, additionalPrinterColumns=[*columns, AGE])


def _task() -> Json:
    name = STRING | {"maxLength": 46, "pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"}
    vms = list_of(object_of("id", id=_TEXT, name=name, instanceType=STRING, instanceProfile=STRING)) | {"minItems": 1}
    spec = object_of(
        "sourceRef",
        "vms",
        sourceRef=object_of(name=STRING | {"default": ""}),
        vms=vms,
        storageClass=STRING,
    )
    phase = _one_of("", "Pending", "Validating", "Transferring", "Creating", "Succeeded", "Failed")
    status = object_of(phase=phase, vms=list_of(object_of("id", id=STRING, phase=phase, progress=_PERCENT)))
    root = _closed(metadata={"type": "object"}, spec=spec, status=status)
    return _crd(VMImportTask, root, column("Source", ".spec.sourceRef.name"), _PHASE, short=("vmit",))


def _source() -> Json:
    credentials = object_of(
        "password", "username", username=_TEXT, password=_TEXT, caCert=STRING, insecureSkipVerify=BOOLEAN
    )
    spec = object_of("credentials", "type", "url", type=_one_of("vsphere"), url=_TEXT, credentials=credentials)
    root = _closed(spec=spec, status=object_of())
    return _crd(VMImportSource, root, column("URL", ".spec.url"), _READY, short=("vmimportsrc",))


def _vcenter() -> Json:
    inventory_fault = _one_of(*get_args(InventoryFault))
    size = STRING | {"default": "16Gi", "pattern": r"^[1-9][0-9]{0,15}(\.[0-9]{1,9})?([KMGT]i|[kMGT])?$"}
    disk = _closed(size=size, datastore=_TEXT | {"default": "datastore-1"})
    nic = _closed(network=_TEXT | {"default": "network-1"}, mac=STRING)
    vm_faults = _closed(
        removed=BOOLEAN,
        inventory=inventory_fault,
        planCondition=STRING,
        planNeverReady=BOOLEAN,
        stallAt=_PERCENT,
        copyErrorAt=_PERCENT,
        quirks=list_of(_one_of(*get_args(Quirk))),
    )
    vm = _closed(
        "id",
        "name",
        id=_TEXT,
        name=_TEXT,
        poweredOff=BOOLEAN,
        firmware=_one_of("bios", "efi") | {"default": "bios"},
        secureBoot=BOOLEAN,
        cpuCount=INTEGER | {"minimum": 1, "default": 2},
        coresPerSocket=INTEGER | {"minimum": 1, "default": 1},
        memoryMB=INTEGER | {"minimum": 1, "default": 4096},
        disks=list_of(disk) | {"default": [{}]},
        nics=list_of(nic) | {"default": [{}]},
        faults=vm_faults,
    )
    until = STRING | {"format": "date-time"}
    faults = _closed(unreachable=BOOLEAN, unreachableUntil=until, inventory=inventory_fault)
    vms = list_of(vm) | {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["id"]}
    spec = _closed("url", "username", "password", url=_TEXT, username=_TEXT, password=_TEXT, vms=vms, faults=faults)
    return _crd(VCenter, _closed("spec", spec=spec), column("URL", ".spec.url"))


def _application(kind: type[Object], longest_name: int) -> Json:
    """Cozystack serves these from an aggregated API, which checks little but their names."""
    name = STRING | {"maxLength": longest_name, "pattern": "^[a-z]([-a-z0-9]*[a-z0-9])?$"}
    return _crd(kind, _closed(metadata=_closed(name=name), spec=object_of(), status=object_of()))


@cache
def forklift_crds() -> tuple[Json, ...]:
    reference = object_of(name=STRING, namespace=STRING)
    providers = object_of("destination", "source", source=reference, destination=reference)
    entries = list_of(object_of("destination", "source", source=object_of(), destination=object_of()))
    mapping = object_of("map", "provider", provider=providers, map=entries)
    maps = object_of("network", "storage", network=reference, storage=reference)
    vms = list_of(object_of(id=STRING, name=STRING))
    plan = object_of(
        "map", "provider", "targetNamespace", "vms", provider=providers, map=maps, targetNamespace=STRING, vms=vms
    )
    specs: dict[type[Object], Json] = {
        Provider: object_of("secret", "type", type=STRING, url=STRING, secret=reference),
        NetworkMap: mapping,
        StorageMap: mapping,
        Plan: plan,
        Migration: object_of("plan", plan=reference, cancel=vms),
    }
    return tuple(_crd(kind, _closed(spec=spec, status=object_of()), _READY) for kind, spec in specs.items())


@cache
def import_crds() -> tuple[Json, ...]:
    applications = (_application(VMDisk, 45), _application(VMInstance, 41))
    return _task(), _source(), _vcenter(), *applications, *forklift_crds()
