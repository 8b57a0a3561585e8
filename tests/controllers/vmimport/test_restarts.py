"""An import ends with the same outputs wherever its hand-off is cut short. Only the fake can crash it on cue."""

import pytest

from e2e.test_vm_import import connect, finished

HAND_OFF = [
    *[("update", "PersistentVolumeClaim", disk) for disk in range(2)],
    *[("update", "PersistentVolume", write) for write in range(6)],  # each disk's Retain, claimRef and own policy
    *[("create", kind, disk) for kind in ("PersistentVolumeClaim", "DataVolume", "VMDisk") for disk in range(2)],
    *[("delete", kind, disk) for kind in ("DataVolume", "PersistentVolumeClaim") for disk in range(2)],
    ("create", "VMInstance", 0),
    ("delete", "VirtualMachine", 0),
]


@pytest.mark.kvtest_needs("deterministic-loop")
@pytest.mark.parametrize(("verb", "kind", "skip"), HAND_OFF)
def test_a_restart_after_any_write_of_the_hand_off_changes_nothing(cluster, make, verb, kind, skip):
    imports, fast = cluster.start("vm-import"), cluster.create(make.storage_class())
    source = connect(cluster, make, {"name": "web", "disks": 2})
    if (verb, kind) == ("delete", "DataVolume"):
        imports.vary_forklift("vm-1", "keeps-data-volumes")
    cluster.faults.crash(verb, kind, by="import-task-controller", skip=skip)

    task = finished(cluster, cluster.create(make.import_task(source, "vm-1", storage_class=fast)))

    assert task.status.vm("vm-1").disks == ["web-disk-0", "web-disk-1"]
    assert [imports.source_disk(disk) for disk in cluster.list("VMDisk")] == imports.source_disks("vm-1")
    assert [claim.name for claim in cluster.list("PersistentVolumeClaim")] == [
        "vm-disk-web-disk-0",
        "vm-disk-web-disk-1",
    ]
    assert [volume.spec.reclaim_policy for volume in cluster.list("PersistentVolume")] == ["Delete", "Delete"]
    assert imports.times_copied("vm-1") == [1, 1]
