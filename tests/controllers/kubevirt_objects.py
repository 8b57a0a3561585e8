"""VMIs, launchers and migrations in the states that table rows start from. By default they belong together."""

from kvcontrollers.api.cdi import DataVolume
from kvcontrollers.launchers import label_id
from kvtest.api.core import PersistentVolumeClaim, Pod
from kvtest.api.diffs import merged
from kvtest.api.frozen import thaw
from kvtest.api.kubevirt import MIGRATION_FINALIZER, VMI_FINALIZER, Annotation, KubeVirt, Label, Migration, Vmi
from kvtest.tables import NOW, ago

IMAGE = "example.com/virt-launcher:v2"
OLD_IMAGE = "example.com/virt-launcher:v1"
READY = {"type": "Ready", "status": "True"}
UNSCHEDULABLE = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "no node fits"}


def but(obj, **changes):
    """A copy with JSON merged into `metadata`, `spec` or `status`; `None` removes a field."""
    return type(obj)(thaw(merged(obj.raw, changes)))


def deleting(obj):
    return but(obj, metadata={"deletionTimestamp": NOW})


def aged(obj, seconds):
    return but(obj, metadata={"creationTimestamp": ago(seconds)})


def labelled(obj, labels):
    return but(obj, metadata={"labels": labels})


def annotated(obj, annotations):
    return but(obj, metadata={"annotations": annotations})


def vmi(phase="Pending", *, name="guest", uid="", node="", **status):
    made = Vmi(
        metadata={"name": name, "uid": uid or f"uid-of-{name}", "finalizers": [VMI_FINALIZER]},
        spec={"domain": {"devices": {}, "memory": {"guest": "128Mi"}}},
    )
    for field, value in {"phase": phase, "node_name": node, **status}.items():
        setattr(made.status, field, value)
    return labelled(made, {Label.NODE_NAME: node}) if node else made


def launcher(owner, phase="Running", *, name="", node="node01", image=IMAGE):
    """With the status that a kubelet would have given it in that phase."""
    name = name or f"{owner.name}-launcher"
    pod = Pod(
        metadata={
            "name": name,
            "uid": f"uid-of-{name}",
            "labels": {Label.APP: "virt-launcher", Label.CREATED_BY: owner.uid, Label.VMI_ID: label_id(owner.name)},
            "annotations": {Annotation.DOMAIN: owner.name},
            "ownerReferences": [owner.as_owner()],
        },
        spec={"containers": [{"name": "compute", "image": image}], "restartPolicy": "Never"},
        status={"phase": phase},
    )
    pod.spec.node_name = node
    if phase == "Running":
        pod.status.conditions = [READY]
        pod.status.container_statuses = [container_status("compute", "running")]
    return pod


def container_status(name, state, *, ready=None):
    ready = state == "running" if ready is None else ready
    return {"name": name, "ready": ready, "state": {state: {"exitCode": 1} if state == "terminated" else {}}}


def with_containers(pod, *statuses):
    return but(pod, status={"containerStatuses": list(statuses) or None})


def migration(phase="", *, name="move", of="guest"):
    made = Migration(
        metadata={"name": name, "uid": f"uid-of-{name}", "finalizers": [MIGRATION_FINALIZER]}, spec={"vmiName": of}
    )
    made.status.phase = phase
    return made


def target(owner, phase="Running", *, of="move", name="", node="node02"):
    pod = launcher(owner, phase, name=name or f"{of}-target", node=node)
    return annotated(labelled(pod, {Label.MIGRATION_UID: f"uid-of-{of}"}), {Annotation.MIGRATION_NAME: of})


def migrating(guest, *, of="move", **state):
    """The VMI after the hand-off, with whatever the nodes have added since."""
    handed_off = {
        "migrationUid": f"uid-of-{of}",
        "sourceNode": guest.status.node_name,
        "sourcePod": f"{guest.name}-launcher",
        "targetNode": "node02",
        "targetPod": f"{of}-target",
    }
    return but(guest, status={"migrationState": handed_off | state})


def kubevirt(**configuration):
    return KubeVirt(metadata={"name": "kubevirt"}, spec={"configuration": configuration})


def with_volume(guest, **source):
    return but(guest, spec={"volumes": [{"name": "root", **source}]})


def claim(phase="Bound"):
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    return PersistentVolumeClaim(metadata={"name": "root"}, spec=spec, status={"phase": phase})


def data_volume(phase=""):
    spec = {"source": {"blank": {}}, "storage": {"resources": {"requests": {"storage": "1Gi"}}}}
    return DataVolume(metadata={"name": "root", "uid": "uid-of-root"}, spec=spec, status={"phase": phase})
