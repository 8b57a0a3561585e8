"""The objects of one import, `move`, at each of its stages, for the rows of a table."""

import json

from kvcontrollers.api.cdi import DataVolume
from kvcontrollers.api.cozystack import VMDisk, VMInstance
from kvcontrollers.api.forklift import Migration, NetworkMap, Plan, Provider, StorageMap
from kvcontrollers.vmimport import Settings, TaskController, VMImportSource, VMImportTask
from kvcontrollers.vmimport.forklift.inventory import Reply
from kvtest.api.core import PersistentVolume, PersistentVolumeClaim, StorageClass
from kvtest.api.kubevirt import VirtualMachine
from kvtest.tables import ANY, NOW, Table, ago, status

G = "forklift.cozystack.io"
FINALIZER = f"{G}/cleanup-transfer-volumes"
MANAGED = {"apps.cozystack.io/managed-by": "cozystack-migration"}
TASK_UID, PLAN_UID = "uid-of-the-task", "uid-of-plan-vm-1"
MARKERS = {f"{G}/output-of.TaskUID": TASK_UID, f"{G}/output-of.VMID": "vm-1"}
NEW_CLAIM = "vm-disk-web-disk-0"
PROVIDERS = {"source": {"name": "vmimport-lab"}, "destination": {"name": "vmimport-lab-destination"}}


class CannedInventory:
    """Its answer depends on the id. Any that it does not list is a VM on `net-1` and `store-1`."""

    def __init__(self):
        self.paths = []

    def token(self):
        return "token"

    def authority(self):
        return "authority"

    def get(self, path, headers, authority):
        self.paths.append(path)
        networks, stores = (
            (["b", "", "a", "b"], ["y", "x", "y"]) if path.endswith("/busy") else (["net-1"], ["store-1"])
        )
        record = {"networks": [{"id": id} for id in networks], "disks": [{"datastore": {"id": id}} for id in stores]}
        return {
            "unknown": Reply(404, {}, b""),
            "forgotten": Reply(404, {"X-Reason": "ProviderNotFound"}, b""),
            "broken": Reply(500, {}, b""),
        }.get(path.rpartition("/")[2], Reply(200, {}, json.dumps(record).encode()))


def _controller(context):
    route = CannedInventory()
    controller = TaskController(context, Settings(), route)
    controller.asked = route.paths
    return controller


table = Table(_controller, crds="vm-import")


def condition(type, holds, reason, message=ANY):
    return {"type": type, "status": str(holds), "reason": reason, "message": message}


VALIDATED = condition("Validated", True, "Validated", "the source is ready")


def source(ready=True, reason="Connected", message="fine"):
    credentials = {"username": "me", "password": "hunter2-hunter2", "insecureSkipVerify": True}
    made = VMImportSource(
        metadata={"name": "lab", "uid": "uid-of-the-source"},
        spec={"type": "vsphere", "url": "https://lab.example.com/sdk", "credentials": credentials},
    )
    if ready is not None:
        made.status.conditions = [condition("Ready", ready, reason, message) | {"lastTransitionTime": ago(60)}]
    return made


def storage_class(name="fast", *, mode="Immediate", policy="Delete", annotations=None):
    metadata = {"name": name, "annotations": annotations or {}}
    return StorageClass(metadata=metadata, provisioner="example.com/x", volume_binding_mode=mode, reclaim_policy=policy)


def new_task(*vms, storage_class="fast", finalizers=(FINALIZER,), **metadata):
    made = VMImportTask(metadata={"name": "move", "uid": TASK_UID, **metadata}, spec={"sourceRef": {"name": "lab"}})
    made.metadata.finalizers = list(finalizers)
    made.spec.storage_class = storage_class
    made.spec.vms = [{"id": vm} if isinstance(vm, str) else vm for vm in vms or ["vm-1"]]
    return made


def task(*vms, phase="Validating", entries=None, recorded=False, **options):
    """One that is under way. By default each VM is in the task's own phase."""
    made = new_task(*vms, **options)
    made.status = {
        "phase": phase,
        "startedAt": ago(600),
        "observedGeneration": 1,
        "conditions": [VALIDATED | {"lastTransitionTime": ago(600)}],
        "vms": entries
        or [{"id": vm.id, "phase": phase} | ({"name": vm.name} if vm.name else {}) for vm in made.spec.vms],
    }
    if recorded or phase in ("Transferring", "Creating"):
        made.annotations[f"{G}/plan-uids"] = PLAN_UID
    return made


def entry(phase, id="vm-1", **fields):
    """A VM's status, in which every field that is not given must be absent."""
    absent = dict.fromkeys(("name", "reason", "message", "progress", "vmInstance", "disks"))
    return absent | {"id": id, "phase": phase} | fields


def becomes(subject, phase, **fields):
    """The status write for a task with one VM."""
    vm = entry(phase, subject.spec.vms[0].id, name=subject.spec.vms[0].name or None, **fields)
    ending = {"completed_at": NOW, "message": ANY} if phase in ("Succeeded", "Failed") else {}
    return status(subject, phase=phase, vms=[vm], **ending)


def owner(uid=TASK_UID):
    reference = {"apiVersion": f"{G}/v1alpha1", "kind": "VMImportTask", "name": "move", "uid": uid}
    return reference | {"controller": True, "blockOwnerDeletion": True}


def _scaffolding(name, owner_uid, **more):
    labels = MANAGED | {f"{G}/owned-by.VMImportTaskName": "move"}
    return {"name": name, "labels": labels, "ownerReferences": [owner(owner_uid)], **more}


def network_map(*ids, owned_by=TASK_UID):
    entries = [{"source": {"id": id}, "destination": {"type": "ignored"}} for id in ids]
    return NetworkMap(metadata=_scaffolding("vmimport-move", owned_by), spec={"provider": PROVIDERS, "map": entries})


def storage_map(*ids, pinned="fast", owned_by=TASK_UID):
    entries = [{"source": {"id": id}, "destination": {"storageClass": pinned}} for id in ids]
    metadata = _scaffolding("vmimport-move", owned_by, annotations={f"{G}/storage-class": pinned} if pinned else {})
    return StorageMap(metadata=metadata, spec={"provider": PROVIDERS, "map": entries})


def finding(type, category="Critical", message="so there", status="True"):
    return {"type": type, "status": status, "category": category, "message": message, "lastTransitionTime": ago(5)}


READY = finding("Ready", "Required")


def provider(*findings):
    spec = {"type": "vsphere", "secret": {}}
    return Provider(metadata={"name": "vmimport-lab"}, spec=spec, status={"conditions": list(findings or [READY])})


def plan(*findings, id="vm-1", owned_by=TASK_UID):
    maps = {"network": {"name": "vmimport-move"}, "storage": {"name": "vmimport-move"}}
    spec = {"provider": PROVIDERS, "map": maps, "targetNamespace": "default", "vms": [{"id": id}]}
    made = Plan(metadata=_scaffolding(f"move-{id}", owned_by, uid=f"uid-of-plan-{id}"), spec=spec)
    made.status.conditions = list(findings)
    return made


def migration(*findings, id="vm-1", owned_by=TASK_UID, **report):
    made = Migration(metadata=_scaffolding(f"move-{id}", owned_by), spec={"plan": {"name": f"move-{id}"}})
    made.status.conditions = list(findings)
    if report:
        made.status.vms = [{"id": id, "phase": "CopyDisks", "pipeline": []} | report]
    return made


def step(name, completed, total):
    return {"name": name, "progress": {"completed": completed, "total": total}}


MAPS = [network_map("net-1"), storage_map("store-1")]
AROUND = [source(), provider(), *MAPS]
COPIED = [*AROUND, storage_class(), plan(READY), migration(finding("Succeeded", "Advisory"), phase="Completed")]


def scaffold_vm(name="web", *, volumes=None, labels=None, **domain):
    volumes = [{"name": "vol-0", "persistentVolumeClaim": {"claimName": "old"}}] if volumes is None else volumes
    template = {"spec": {"domain": {"devices": {}} | domain, "volumes": volumes}}
    metadata = {"name": name, "uid": f"uid-of-{name}", "labels": labels or {"plan": PLAN_UID}}
    return VirtualMachine(metadata=metadata, spec={"runStrategy": "Halted", "template": template})


def claim(name, *, volume="pv-0", phase="Bound", owners=(), labels=None):
    spec = {"accessModes": ["ReadWriteMany"], "storageClassName": "fast", "resources": {"requests": {"storage": "8Gi"}}}
    made = PersistentVolumeClaim(metadata={"name": name, "uid": f"uid-of-claim-{name}"}, spec=spec)
    made.metadata.labels = labels
    made.metadata.owner_references = [each.as_owner() for each in owners]
    made.spec.volume_name, made.status.phase = volume, phase
    return made


def volume(claimed_by="old", *, policy="Delete", phase="Bound", storage_class="fast"):
    spec = {
        "accessModes": ["ReadWriteMany"],
        "capacity": {"storage": "8Gi"},
        "claimRef": {"namespace": "default", "name": claimed_by, "uid": f"uid-of-claim-{claimed_by}"},
        "csi": {"driver": "example.com", "volumeHandle": "x"},
        "persistentVolumeReclaimPolicy": policy,
        "storageClassName": storage_class,
        "volumeMode": "Block",
    }
    return PersistentVolume(metadata={"name": "pv-0"}, spec=spec, status={"phase": phase})


def data_volume(name, labels=None):
    metadata = {"name": name, "uid": f"uid-of-data-volume-{name}", "labels": labels or {}}
    storage = {"resources": {"requests": {"storage": "8Gi"}}}
    return DataVolume(metadata=metadata, spec={"source": {"blank": {}}, "storage": storage})


def disk(name="web-disk-0", labels=None):
    return VMDisk(metadata={"name": name, "labels": labels or {}}, spec={})


def instance(name="web", labels=None):
    return VMInstance(metadata={"name": name, "labels": labels or {}}, spec={})
