"""The pods that hold a guest: its first launcher, that one's stand-in, and the target of a migration."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from kvcontrollers.configuration import guest_memory
from kvcontrollers.disks import Disk, claim_name
from kvcontrollers.launchers import STAND_IN, label_id
from kvtest.api.core import Container, Pod, PodSpec
from kvtest.api.frozen import Json
from kvtest.api.kubevirt import COMPUTE_CONTAINER, LAUNCHER, Annotation, Label, Migration, Vmi, VmiSpec
from kvtest.api.objects import Metadata
from kvtest.api.syntax.quantity import format_quantity, parse_quantity
from kvtest.runtime import Retry

DEFAULT_GRACE_SECONDS = 30
LAUNCHER_GRACE_SECONDS = 30
"""On top of the guest's own, so that the launcher outlives it and can report how it ended."""
CPU_PER_VCPU = Fraction(1, 10)
MEMORY_OVERHEAD = 256 * 2**20
_LONGEST_PREFIX = 250
_DISK_FOLDER = "/var/run/kubevirt-private/vmi-disks"


def launcher_pod(vmi: Vmi, image: str, disks: Sequence[Disk] = ()) -> Pod:
    spec = vmi.spec
    hostname = spec.hostname or vmi.name.partition(".")[0][:63].rstrip("-")
    grace = spec.termination_grace_period_seconds
    pod = Pod(
        metadata=_metadata(vmi, hostname),
        spec=PodSpec(
            containers=[Container(name=COMPUTE_CONTAINER, image=image, resources={"requests": _requests(spec)})],
            restart_policy="Never",
            hostname=hostname,
            termination_grace_period_seconds=(DEFAULT_GRACE_SECONDS if grace is None else grace)
            + LAUNCHER_GRACE_SECONDS,
            node_selector={Label.SCHEDULABLE: "true", **spec.node_selector},
            affinity=spec.affinity,
            tolerations=spec.tolerations,
        ),
    )
    for disk in disks:
        _mount(pod, disk)
    return pod


def stand_in_pod(vmi: Vmi, image: str, disks: Sequence[Disk]) -> Pod:
    """It goes where the launcher could, and so decides on which node the disks are made."""
    pod = launcher_pod(vmi, image, disks)
    pod.annotations[STAND_IN] = "true"
    pod.spec.containers[0].command = ["/bin/true"]
    return pod


def target_pod(vmi: Vmi, migration: Migration, image: str, disks: Sequence[Disk] = ()) -> Pod:
    """A second launcher, which must land on a node where the VMI has no other."""
    pod = launcher_pod(vmi, image, disks)
    pod.labels[Label.MIGRATION_UID] = migration.uid
    pod.annotations[Annotation.MIGRATION_NAME] = migration.name
    pod.spec.hostname = ""
    pod.spec.node_selector = {**(migration.spec.raw.get("addedNodeSelector") or {}), **pod.spec.node_selector}
    elsewhere = {"labelSelector": {"matchLabels": {Label.CREATED_BY: vmi.uid}}, "topologyKey": "kubernetes.io/hostname"}
    anti_affinity = pod.spec.raw.setdefault("affinity", {}).setdefault("podAntiAffinity", {})
    anti_affinity.setdefault("requiredDuringSchedulingIgnoredDuringExecution", []).append(elsewhere)
    return pod


def _mount(pod: Pod, disk: Disk) -> None:
    name, compute = disk.volume.name, pod.spec.containers[0].raw
    source: Json = {"claimName": claim_name(disk.volume)}
    if disk.volume.persistent_volume_claim.read_only:
        source["readOnly"] = True
    pod.spec.raw.setdefault("volumes", []).append({"name": name, "persistentVolumeClaim": source})
    if disk.claim and disk.claim.spec.volume_mode == "Block":
        compute.setdefault("volumeDevices", []).append({"name": name, "devicePath": f"/dev/{name}"})
    else:
        compute.setdefault("volumeMounts", []).append({"name": name, "mountPath": f"{_DISK_FOLDER}/{name}"})


def _metadata(vmi: Vmi, hostname: str) -> Metadata:
    inherited = {name: text for name, text in vmi.annotations.items() if not name.startswith("kubectl.kubernetes.io")}
    return Metadata(
        generate_name=f"{LAUNCHER}-{vmi.name}"[:_LONGEST_PREFIX].rstrip(".") + "-",
        namespace=vmi.namespace,
        owner_references=[vmi.as_owner()],
        labels={
            # That one may still tell of the migration before this one.
            **{name: value for name, value in vmi.labels.items() if name != Label.MIGRATION_TARGET_NODE},
            Label.APP: LAUNCHER,
            Label.CREATED_BY: vmi.uid,
            Label.VMI_ID: label_id(vmi.name),
            Label.VM_NAME: hostname,
        },
        annotations={
            **inherited,
            Annotation.DOMAIN: vmi.name,
            "kubectl.kubernetes.io/default-container": COMPUTE_CONTAINER,
        },
    )


def _requests(spec: VmiSpec) -> dict[str, str]:
    cpu, requested = spec.domain.cpu, spec.domain.resources.requests
    vcpus = (cpu.sockets or 1) * (cpu.cores or 1) * (cpu.threads or 1)
    memory = requested.get("memory") or guest_memory(spec) or 0
    try:
        with_overhead = parse_quantity(memory) + MEMORY_OVERHEAD
    except ValueError as error:  # only admission stops this, and it may be off
        raise Retry(f"the VMI's memory {memory!r} is not a quantity") from error
    return {
        "cpu": str(requested.get("cpu") or format_quantity(vcpus * CPU_PER_VCPU)),
        "memory": format_quantity(with_overhead, "binary"),
    }
