"""Short CRDs for KubeVirt's kinds. They type the fields that our controllers read, and keep all others as they are."""

from __future__ import annotations

from functools import cache

from kvcontrollers.testing.cdi.crds import DATA_VOLUME_SPEC
from kvcontrollers.testing.crd_parts import (
    AGE,
    BOOLEAN,
    INTEGER,
    QUANTITY,
    STRING,
    column,
    definition,
    list_of,
    map_of,
    object_of,
)
from kvcontrollers.testing.kubevirt.instancetype_crds import instancetype_crds
from kvtest.api.frozen import Json

_TIME = {"type": "string", "format": "date-time", "nullable": True}
_NAMED = list_of(object_of("name", name=STRING))
_CLAIM = object_of("claimName", claimName=STRING)
_VOLUME = object_of(
    "name",
    name=STRING,
    persistentVolumeClaim=_CLAIM,
    dataVolume=object_of("name", name=STRING),
    ephemeral=object_of(persistentVolumeClaim=_CLAIM),
)
_CONDITIONS = list_of(object_of("status", "type", status=STRING, type=STRING))
_PHASED_STATUS = object_of(
    phase=STRING,
    conditions=_CONDITIONS,
    phaseTransitionTimestamps=list_of(object_of(phase=STRING, phaseTransitionTimestamp=_TIME)),
    migrationState=object_of(),
)
_VMI_SPEC = object_of(
    "domain",
    domain=object_of(
        "devices",
        devices=object_of(disks=_NAMED, interfaces=_NAMED, gpus=_NAMED, hostDevices=_NAMED),
        cpu=object_of(sockets=INTEGER, cores=INTEGER, threads=INTEGER),
        memory=object_of(guest=QUANTITY, hugepages=object_of(pageSize=STRING)),
        resources=object_of(requests=map_of(QUANTITY), limits=map_of(QUANTITY)),
    ),
    networks=_NAMED,
    volumes=list_of(_VOLUME),
    evictionStrategy=STRING,
    hostname=STRING,
    nodeSelector=map_of(STRING),
    affinity=object_of(podAntiAffinity=object_of(requiredDuringSchedulingIgnoredDuringExecution=list_of(object_of()))),
    tolerations=list_of(object_of()),
    terminationGracePeriodSeconds=INTEGER,
)
_KUBEVIRT_SPEC = object_of(
    configuration=object_of(
        evictionStrategy=STRING,
        migrations=object_of(parallelMigrationsPerCluster=INTEGER, parallelOutboundMigrationsPerNode=INTEGER),
    ),
    workloadUpdateStrategy=object_of(
        workloadUpdateMethods=list_of(STRING), batchEvictionSize=INTEGER, batchEvictionInterval=STRING
    ),
)


def _root(spec: Json, status: Json) -> Json:
    return {"type": "object", "required": ["spec"], "properties": {"spec": spec, "status": status}}


VMI_SCHEMA = _root(_VMI_SPEC, _PHASED_STATUS)


_PHASE = column("Phase", ".status.phase")
_READY = column("Ready", ".status.conditions[?(@.type=='Ready')].status")


@cache
def vmi_crd() -> Json:
    address, node = column("IP", ".status.interfaces[0].ipAddress"), column("NodeName", ".status.nodeName")
    return _crd("VirtualMachineInstance", "vmi", VMI_SCHEMA, [AGE, _PHASE, address, node, _READY], subresources={})


@cache
def migration_crd() -> Json:
    schema = _root(object_of(vmiName=STRING), _PHASED_STATUS)
    return _crd("VirtualMachineInstanceMigration", "vmim", schema, [_PHASE, column("VMI", ".spec.vmiName")])


@cache
def vm_crd() -> Json:
    template = object_of(metadata=object_of(labels=map_of(STRING), annotations=map_of(STRING)), spec=_VMI_SPEC)
    matcher = object_of(name=STRING, kind=STRING, revisionName=STRING, inferFromVolume=STRING)
    disk = object_of(
        "spec", metadata=object_of(name=STRING, namespace=STRING) | {"nullable": True}, spec=DATA_VOLUME_SPEC
    )
    spec = object_of(
        "template",
        template=template,
        running=BOOLEAN,
        runStrategy=STRING,
        instancetype=matcher,
        preference=matcher,
        dataVolumeTemplates=list_of(disk),
    )
    columns = [AGE, column("Status", ".status.printableStatus"), _READY]
    return _crd("VirtualMachine", "vm", _root(spec, object_of(conditions=_CONDITIONS)), columns)


@cache
def kubevirt_crd() -> Json:
    return _crd("KubeVirt", "kv", _root(_KUBEVIRT_SPEC, object_of(conditions=_CONDITIONS)), [AGE, _PHASE])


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
