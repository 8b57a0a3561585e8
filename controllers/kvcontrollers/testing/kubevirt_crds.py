"""Short CRDs for KubeVirt's kinds. They type the fields that our controllers read, and keep all others as they are."""

from __future__ import annotations

from functools import cache

from kvtest.api.frozen import Json, freeze

_STRING = {"type": "string"}
_INTEGER = {"type": "integer"}
_BOOLEAN = {"type": "boolean"}
_TIME = {"type": "string", "format": "date-time", "nullable": True}
_QUANTITY = {
    "anyOf": [_INTEGER, _STRING],
    "pattern": r"^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$",
    "x-kubernetes-int-or-string": True,
}


def _object(*required: str, **properties: Json) -> Json:
    schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    return (
        schema | ({"required": list(required)} if required else {}) | ({"properties": properties} if properties else {})
    )


def _list(items: Json) -> Json:
    return {"type": "array", "items": items}


def _map(values: Json) -> Json:
    return {"type": "object", "additionalProperties": values}


_NAMED = _list(_object("name", name=_STRING))
_CONDITIONS = _list(_object("status", "type", status=_STRING, type=_STRING))
_PHASED_STATUS = _object(
    phase=_STRING,
    conditions=_CONDITIONS,
    phaseTransitionTimestamps=_list(_object(phase=_STRING, phaseTransitionTimestamp=_TIME)),
    migrationState=_object(),
)
_VMI_SPEC = _object(
    "domain",
    domain=_object(
        "devices",
        devices=_object(disks=_NAMED, interfaces=_NAMED, gpus=_NAMED, hostDevices=_NAMED),
        cpu=_object(sockets=_INTEGER, cores=_INTEGER, threads=_INTEGER),
        memory=_object(guest=_QUANTITY, hugepages=_object(pageSize=_STRING)),
        resources=_object(requests=_map(_QUANTITY), limits=_map(_QUANTITY)),
    ),
    networks=_NAMED,
    volumes=_NAMED,
    evictionStrategy=_STRING,
    hostname=_STRING,
    nodeSelector=_map(_STRING),
    affinity=_object(podAntiAffinity=_object(requiredDuringSchedulingIgnoredDuringExecution=_list(_object()))),
    tolerations=_list(_object()),
    terminationGracePeriodSeconds=_INTEGER,
)
_KUBEVIRT_SPEC = _object(
    configuration=_object(
        evictionStrategy=_STRING,
        migrations=_object(parallelMigrationsPerCluster=_INTEGER, parallelOutboundMigrationsPerNode=_INTEGER),
    ),
    workloadUpdateStrategy=_object(
        workloadUpdateMethods=_list(_STRING), batchEvictionSize=_INTEGER, batchEvictionInterval=_STRING
    ),
)


def _root(spec: Json, status: Json) -> Json:
    return {"type": "object", "required": ["spec"], "properties": {"spec": spec, "status": status}}


VMI_SCHEMA = _root(_VMI_SPEC, _PHASED_STATUS)
_AGE = {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}


def _column(name: str, path: str) -> Json:
    return {"name": name, "type": "string", "jsonPath": path}


_PHASE = _column("Phase", ".status.phase")
_READY = _column("Ready", ".status.conditions[?(@.type=='Ready')].status")


@cache
def vmi_crd() -> Json:
    address, node = _column("IP", ".status.interfaces[0].ipAddress"), _column("NodeName", ".status.nodeName")
    return _crd("VirtualMachineInstance", "vmi", VMI_SCHEMA, [_AGE, _PHASE, address, node, _READY], subresources={})


@cache
def migration_crd() -> Json:
    schema = _root(_object(vmiName=_STRING), _PHASED_STATUS)
    return _crd("VirtualMachineInstanceMigration", "vmim", schema, [_PHASE, _column("VMI", ".spec.vmiName")])


@cache
def vm_crd() -> Json:
    template = _object(metadata=_object(labels=_map(_STRING), annotations=_map(_STRING)), spec=_VMI_SPEC)
    spec = _object("template", template=template, running=_BOOLEAN, runStrategy=_STRING)
    columns = [_AGE, _column("Status", ".status.printableStatus"), _READY]
    return _crd("VirtualMachine", "vm", _root(spec, _object(conditions=_CONDITIONS)), columns)


@cache
def kubevirt_crd() -> Json:
    return _crd("KubeVirt", "kv", _root(_KUBEVIRT_SPEC, _object(conditions=_CONDITIONS)), [_AGE, _PHASE])


@cache
def migration_policy_crd() -> Json:
    names = {"kind": "MigrationPolicy", "plural": "migrationpolicies", "singular": "migrationpolicy"}
    schema = _root(_object("selectors", selectors=_object()), _object())
    return _definition("migrations.kubevirt.io", names, "Cluster", schema, name="v1alpha1")


def kubevirt_crds() -> tuple[Json, ...]:
    return vmi_crd(), migration_crd(), vm_crd(), kubevirt_crd(), migration_policy_crd()


def _crd(kind: str, short_name: str, schema: Json, columns: list[Json], **version: Json) -> Json:
    names = {
        "kind": kind,
        "plural": f"{kind.lower()}s",
        "singular": kind.lower(),
        "shortNames": [short_name, f"{short_name}s"],
        "categories": ["all"],
    }
    return _definition(
        "kubevirt.io", names, "Namespaced", schema, name="v1", additionalPrinterColumns=columns, **version
    )


def _definition(group: str, names: Json, scope: str, schema: Json, **overrides: object) -> Json:
    version = {"served": True, "storage": True, "schema": {"openAPIV3Schema": schema}, "subresources": {"status": {}}}
    return freeze(
        {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": f"{names['plural']}.{group}"},
            "spec": {"group": group, "names": names, "scope": scope, "versions": [version | overrides]},
        }
    )
