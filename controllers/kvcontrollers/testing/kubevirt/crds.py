"""Short CRDs for KubeVirt's kinds. They type the fields that our controllers read, and keep all others as they are."""

from __future__ import annotations

from functools import cache

from kvcontrollers.testing.cdi.crds import DATA_VOLUME_SPEC
from kvcontrollers.testing.crd_parts import (
    AGE,
    INTEGER,
    QUANTITY,
    STRING,
    column,
    definition,
    list_of,
    map_of,
    object_of,
)
from kvcontrollers.testing.kubevirt import known_fields as known
from kvcontrollers.testing.kubevirt.instancetype_crds import instancetype_crds
from kvtest.api.frozen import Json


def _level(names: Json, *required: str, **detailed: Json) -> Json:
    """An object with all of KubeVirt's fields, some of which are described further."""
    return object_of(*required, **(names | detailed))


_TIME = {"type": "string", "format": "date-time", "nullable": True}
_NAMED = list_of(object_of("name", name=STRING))
_CLAIM = object_of("claimName", claimName=STRING)
_VOLUME = _level(
    known.VOLUME,
    "name",
    persistentVolumeClaim=_CLAIM,
    dataVolume=object_of("name", name=STRING),
    ephemeral=object_of(persistentVolumeClaim=_CLAIM),
)
_CONDITIONS = list_of(object_of("status", "type", status=STRING, type=STRING))
_PHASED = {
    "conditions": _CONDITIONS,
    "phaseTransitionTimestamps": list_of(object_of(phase=STRING, phaseTransitionTimestamp=_TIME)),
    "migrationState": _level(known.MIGRATION_STATE),
}
_DEVICES = _level(
    known.DEVICES,
    disks=list_of(_level(known.DISK, "name")),
    interfaces=list_of(_level(known.INTERFACE, "name")),
    gpus=_NAMED,
    hostDevices=_NAMED,
)
_VMI_SPEC = _level(
    known.VMI_SPEC,
    "domain",
    domain=_level(
        known.DOMAIN,
        "devices",
        devices=_DEVICES,
        cpu=_level(known.CPU),
        memory=_level(known.MEMORY, hugepages=object_of(pageSize=STRING)),
        resources=_level(known.RESOURCES, requests=map_of(QUANTITY), limits=map_of(QUANTITY)),
    ),
    networks=list_of(_level(known.NETWORK, "name")),
    volumes=list_of(_VOLUME),
    nodeSelector=map_of(STRING),
    affinity=object_of(podAntiAffinity=object_of(requiredDuringSchedulingIgnoredDuringExecution=list_of(object_of()))),
    tolerations=list_of(object_of()),
)
_MATCHER = object_of(name=STRING, kind=STRING, revisionName=STRING, inferFromVolume=STRING)
_METADATA = object_of(name=STRING, namespace=STRING, labels=map_of(STRING), annotations=map_of(STRING))
_VM_SPEC = _level(
    known.VM_SPEC,
    "template",
    template=object_of(metadata=_METADATA, spec=_VMI_SPEC),
    instancetype=_MATCHER,
    preference=_MATCHER,
    dataVolumeTemplates=list_of(object_of("spec", metadata=_METADATA, spec=DATA_VOLUME_SPEC)),
)
_KUBEVIRT_SPEC = _level(
    known.KUBEVIRT_SPEC,
    configuration=_level(known.CONFIGURATION, migrations=_level(known.MIGRATION_CONFIGURATION)),
    workloadUpdateStrategy=object_of(
        workloadUpdateMethods=list_of(STRING), batchEvictionSize=INTEGER, batchEvictionInterval=STRING
    ),
)


def _root(spec: Json, status: Json) -> Json:
    return {"type": "object", "required": ["spec"], "properties": {"spec": spec, "status": status}}


VMI_SCHEMA = _root(_VMI_SPEC, _level(known.VMI_STATUS, interfaces=list_of(_level(known.INTERFACE_STATUS)), **_PHASED))
VM_SCHEMA = _root(_VM_SPEC, _level(known.VM_STATUS, conditions=_CONDITIONS))


_PHASE = column("Phase", ".status.phase")
_READY = column("Ready", ".status.conditions[?(@.type=='Ready')].status")


@cache
def vmi_crd() -> Json:
    address, node = column("IP", ".status.interfaces[0].ipAddress"), column("NodeName", ".status.nodeName")
    return _crd("VirtualMachineInstance", "vmi", VMI_SCHEMA, [AGE, _PHASE, address, node, _READY], subresources={})


@cache
def migration_crd() -> Json:
    schema = _root(_level(known.MIGRATION_SPEC), _level(known.MIGRATION_STATUS, **_PHASED))
    return _crd("VirtualMachineInstanceMigration", "vmim", schema, [_PHASE, column("VMI", ".spec.vmiName")])


@cache
def vm_crd() -> Json:
    columns = [AGE, column("Status", ".status.printableStatus"), _READY]
    return _crd("VirtualMachine", "vm", VM_SCHEMA, columns)


@cache
def kubevirt_crd() -> Json:
    return _crd(
        "KubeVirt", "kv", _root(_KUBEVIRT_SPEC, _level(known.KUBEVIRT_STATUS, conditions=_CONDITIONS)), [AGE, _PHASE]
    )


@cache
def migration_policy_crd() -> Json:
    names = {"kind": "MigrationPolicy", "plural": "migrationpolicies", "singular": "migrationpolicy"}
    schema = _root(object_of("selectors", selectors=object_of()), object_of())
    return definition("migrations.kubevirt.io", names, "Cluster", schema, name="v1alpha1")


def kubevirt_crds() -> tuple[Json, ...]:
    return vmi_crd(), migration_crd(), vm_crd(), kubevirt_crd(), migration_policy_crd(), *instancetype_crds()


def _crd(kind: str, short_name: str, schema: Json, columns: list[Json], **version: Json) -> Json:
    names = {
        "kind": kind,
        "plural": f"{kind.lower()}s",
        "singular": kind.lower(),
        "shortNames": [short_name, f"{short_name}s"],
        "categories": ["all"],
    }
    return definition(
        "kubevirt.io", names, "Namespaced", schema, name="v1", additionalPrinterColumns=columns, **version
    )
