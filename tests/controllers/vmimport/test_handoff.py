"""From a finished copy to VMDisks and a VMInstance."""

from kvcontrollers.api.cdi import DataVolume
from kvcontrollers.api.cozystack import VMDisk, VMInstance
from kvtest.api.core import PersistentVolume, PersistentVolumeClaim
from kvtest.tables import ANY, NOW, Case, create, delete, fail, refused, update
from tests.controllers.vmimport.rows import (
    COPIED,
    MANAGED,
    MARKERS,
    NEW_CLAIM,
    becomes,
    claim,
    data_volume,
    disk,
    instance,
    scaffold_vm,
    storage_class,
    table,
    task,
    volume,
)

TASK = task(phase="Transferring")
VM, PV = scaffold_vm(), volume()
OLD = claim("old", owners=[VM])
OUR_DATA_VOLUME, OUR_DISK = data_volume(NEW_CLAIM, MARKERS), disk(labels=MARKERS)
UNBOUND = claim(NEW_CLAIM, phase="Pending", labels=MARKERS)
ADOPTED = claim(NEW_CLAIM, labels=MARKERS, owners=[OUR_DATA_VOLUME])
MADE = [OUR_DATA_VOLUME, OUR_DISK]
SETTLED = [ADOPTED, volume(NEW_CLAIM), *MADE]
GOING, BLANK = ADOPTED.copy(), ADOPTED.copy()
GOING.metadata.deletion_timestamp = NOW
BLANK.annotations["meta.helm.sh/release-name"] = NEW_CLAIM
LOST = 'the {} with the data of "web-disk-0" was deleted after the copy'

DISOWN = update(OLD, owner_references=None)
RETAIN = update(PV, spec={"persistentVolumeReclaimPolicy": "Retain"})
CLAIM_REF = {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "namespace": ANY, "name": NEW_CLAIM, "uid": ANY}
SWITCH = update(PV, spec={"claimRef": CLAIM_REF})
FINISH = [create(DataVolume), create(VMDisk)]
FROM_THE_CLAIM = [create(PersistentVolumeClaim), delete(OLD), SWITCH, *FINISH]


def creating(name, around, *writes):
    writes = [*writes, becomes(TASK, "Creating", progress=100)]
    return Case(name, given=[TASK, *COPIED, *around], writes=writes, requeue=20)


def succeeds(name, around, *writes, subject=TASK, disks=("web-disk-0",)):
    outcome = becomes(subject, "Succeeded", progress=100, vmInstance="web", disks=list(disks))
    return Case(name, given=[subject, *COPIED, *around], writes=[*writes, outcome], events=["Normal Imported"])


def fails(name, around, reason, *writes, message=ANY, faults=()):
    writes = [*writes, becomes(TASK, "Failed", progress=100, reason=reason, message=message)]
    return Case(name, given=[TASK, *COPIED, *around], writes=writes, faults=faults, events=["Warning ImportFailed"])


def errs(name, around, *writes, faults=(), error=True):
    writes = [*writes, becomes(TASK, "Transferring", message=ANY)]
    return Case(name, given=[TASK, *COPIED, *around], writes=writes, faults=faults, error=error, requeue=20)


def on_claims(count):
    return [{"name": f"vol-{index}", "dataVolume": {"name": f"old-{index}"}} for index in range(count)]


test_rebinding = table.test(
    creating(
        "every step, in order",
        [VM, OLD, PV, data_volume("old")],
        DISOWN,
        delete(data_volume("old")),
        RETAIN,
        create(
            PersistentVolumeClaim,
            name=NEW_CLAIM,
            labels=MANAGED | MARKERS,
            annotations={"cdi.kubevirt.io/storage.populatedFor": NEW_CLAIM},
            owner_references=None,
            spec={
                "volumeName": "pv-0",
                "accessModes": ["ReadWriteMany"],
                "volumeMode": "Block",
                "storageClassName": "fast",
                "resources": {"requests": {"storage": "8Gi"}},
            },
        ),
        delete(OLD),
        SWITCH,
        create(
            DataVolume,
            name=NEW_CLAIM,
            labels=MARKERS
            | {"app.kubernetes.io/instance": NEW_CLAIM, "app.kubernetes.io/managed-by": "Helm", "plan": None},
            annotations={
                "meta.helm.sh/release-name": NEW_CLAIM,
                "meta.helm.sh/release-namespace": ANY,
                "vm-disk.cozystack.io/optical": "false",
            },
            owner_references=None,
            spec={
                "contentType": "kubevirt",
                "source": {"blank": {}},
                "storage": {"storageClassName": "fast", "resources": {"requests": {"storage": "8Gi"}}},
            },
        ),
        create(
            VMDisk,
            name="web-disk-0",
            labels=MARKERS,
            owner_references=None,
            spec={"storage": "8Gi", "optical": False, "storageClass": "fast"},
        ),
    ),
    creating(
        "a DataVolume volume, among others that are skipped",
        [
            scaffold_vm(
                volumes=[{"name": "a", "emptyDisk": {"capacity": "1Gi"}}, {"name": "b", "dataVolume": {"name": "old"}}]
            ),
            claim("old"),
            volume(policy="Retain"),
        ],
        *FROM_THE_CLAIM,
    ),
    creating(
        "a scaffold VM labelled by name",
        [scaffold_vm(labels={"migration": "move-vm-1"}), OLD, PV],
        DISOWN,
        RETAIN,
        *FROM_THE_CLAIM,
    ),
    creating(
        "resumed after the new claim was made", [VM, OLD, PV, UNBOUND], DISOWN, RETAIN, delete(OLD), SWITCH, *FINISH
    ),
    creating(
        "resumed after the old claim went", [VM, volume(policy="Retain", phase="Released"), UNBOUND], SWITCH, *FINISH
    ),
    creating("resumed after the switch", [VM, volume(NEW_CLAIM, policy="Retain"), UNBOUND], *FINISH),
    fails("the old claim was deleted", [VM, PV], "DiskDeleted", message=LOST.format("claim")),
    fails("the volume was deleted", [VM, OLD], "DiskDeleted", message=LOST.format("volume")),
    fails("the volume was deleted after the new claim was made", [VM, UNBOUND], "DiskDeleted"),
    fails("the new claim was deleted", [VM, volume(NEW_CLAIM, policy="Retain"), *MADE], "DiskDeleted"),
    fails("the new claim is being deleted", [VM, volume(NEW_CLAIM), GOING, *MADE], "DiskDeleted"),
    fails("CDI has put a blank claim in its place", [VM, volume(NEW_CLAIM), BLANK, *MADE], "DiskDeleted"),
    errs(
        "the binder wins the race for the volume",
        [VM, volume(policy="Retain"), UNBOUND],
        faults=[fail("update", PersistentVolume, code=409)],
    ),
    errs(
        "the new claim vanishes before the switch",
        [VM, volume(policy="Retain"), UNBOUND],
        faults=[fail("get", PersistentVolumeClaim, code=404, skip=3)],
        error="was deleted before it had its volume",
    ),
    fails("the old claim is not bound", [VM, claim("old", volume="", phase="Pending")], "TransferFailed"),
    fails("no disks", [scaffold_vm(volumes=[])], "TransferFailed"),
)

KEPT = volume(NEW_CLAIM, policy="Retain")
LINGERING = claim("old")
LINGERING.metadata.deletion_timestamp = NOW
HANDED_OVER = [create(VMInstance), delete(VM)]
RELEASE = update(PV, spec={"persistentVolumeReclaimPolicy": "Delete"})

test_settling = table.test(
    creating(
        "the claim is not bound", [VM, KEPT, *MADE, claim(NEW_CLAIM, phase="Pending", labels=MARKERS, owners=MADE[:1])]
    ),
    creating("the volume is not bound", [VM, volume(NEW_CLAIM, policy="Retain", phase="Released"), *MADE, ADOPTED]),
    creating("CDI has not adopted the claim", [VM, KEPT, *MADE, claim(NEW_CLAIM, labels=MARKERS)]),
    creating("the old claim lingers", [VM, KEPT, *MADE, ADOPTED, LINGERING]),
    succeeds("the volume gets its class's policy back", [VM, KEPT, *MADE, ADOPTED], RELEASE, *HANDED_OVER),
    succeeds(
        "its class has gone",
        [VM, volume(NEW_CLAIM, policy="Retain", storage_class="gone"), *MADE, ADOPTED],
        RELEASE,
        *HANDED_OVER,
    ),
    succeeds(
        "its class retains",
        [
            VM,
            storage_class("safe", policy="Retain"),
            volume(NEW_CLAIM, policy="Retain", storage_class="safe"),
            *MADE,
            ADOPTED,
        ],
        *HANDED_OVER,
    ),
    succeeds(
        "somebody has reused the old claim's name",
        [VM, *SETTLED, claim("old", volume="pv-9"), data_volume("old")],
        *HANDED_OVER,
    ),
    succeeds("the VMInstance is there already", [VM, *SETTLED, instance(labels=MARKERS)], delete(VM)),
)


def becomes_instance(name, spec, subject=TASK, **domain):
    absent = dict.fromkeys(("instanceType", "instanceProfile", "resources", "firmware"))
    spec = absent | {"disks": [{"name": "web-disk-0"}], "runStrategy": "Halted"} | spec
    write = create(VMInstance, name="web", labels=MARKERS, owner_references=None, spec=spec)
    return succeeds(name, [scaffold_vm(**domain), *SETTLED], write, delete(VM), subject=subject)


def sized(**resources):
    return {"instanceType": "", "resources": dict.fromkeys(("cpu", "sockets", "memory")) | resources}


test_instance = table.test(
    becomes_instance("nothing is known", {}),
    becomes_instance(
        "a type and a profile were asked for",
        {"instanceType": "u1.large", "instanceProfile": "rhel.9"},
        task({"id": "vm-1", "instanceType": "u1.large", "instanceProfile": "rhel.9"}, phase="Transferring"),
        cpu={"cores": 2},
    ),
    becomes_instance(
        "the source's size",
        sized(cpu="2", sockets="4", memory="8Gi"),
        cpu={"cores": 2, "sockets": 4},
        memory={"guest": "8Gi"},
        resources={"requests": {"memory": "1Gi"}},
    ),
    becomes_instance("cores alone", sized(cpu="2", sockets="1"), cpu={"cores": 2}),
    becomes_instance("a memory request alone", sized(memory="1Gi"), resources={"requests": {"memory": "1Gi"}}),
    becomes_instance("BIOS", {"firmware": {"bootloader": "bios"}}, firmware={"bootloader": {"bios": {}}}),
    becomes_instance(
        "EFI", {"firmware": {"bootloader": "uefi", "secureBoot": None}}, firmware={"bootloader": {"efi": {}}}
    ),
    becomes_instance(
        "secure boot",
        {"firmware": {"bootloader": "uefi", "secureBoot": True}},
        firmware={"bootloader": {"efi": {"secureBoot": True}}},
    ),
)

TWO_DISKS = scaffold_vm(volumes=on_claims(2))
DERIVED = "vm-2019-" + "x" * 29

test_output_names = table.test(
    fails("a derived name is taken, and nothing is rebound", [VM, OLD, PV, instance()], "OutputExists"),
    fails(
        "a later disk's name is taken, and nothing is rebound",
        [TWO_DISKS, data_volume("vm-disk-web-disk-1")],
        "OutputExists",
    ),
    fails(
        "a claim appears between the read and the create, and is not given the volume",
        [VM, claim("old"), volume(policy="Retain"), claim(NEW_CLAIM, volume="")],
        "OutputExists",
        refused(create(PersistentVolumeClaim), 409),
        faults=[fail("get", PersistentVolumeClaim, code=404, times=2)],
    ),
    fails(
        "a derived name is made to fit",
        [scaffold_vm("2019-" + "x" * 29 + "-tail"), instance(DERIVED)],
        "OutputExists",
        message=f'VMInstance "{DERIVED}" already exists, and is not from vm-1',
    ),
    fails("the eleventh disk's name is too long", [scaffold_vm("x" * 38, volumes=on_claims(11))], "InvalidSpec"),
    fails("the apps API refuses", [VM, *SETTLED], "InvalidSpec", faults=[fail("create", VMInstance, code=422)]),
)

ELEVEN = [f"web-disk-{index}" for index in range(11)]
NOTED = task(
    phase="Creating", entries=[{"id": "vm-1", "phase": "Creating", "vmInstance": "web", "disks": ["web-disk-0"]}]
)

test_without_a_scaffold_vm = table.test(
    succeeds("the last entry names the outputs", [], subject=NOTED),
    succeeds(
        "the outputs are found by their labels",
        [instance(labels=MARKERS), disk("theirs"), *(disk(name, MARKERS) for name in ELEVEN)],
        disks=ELEVEN,
    ),
    fails(
        "there are none",
        [scaffold_vm(labels={"plan": "another"}), instance()],
        "TransferFailed",
        message="the transfer of vm-1 ended, but left no VirtualMachine",
    ),
)
