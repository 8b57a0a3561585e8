"""Somebody else writes between a controller's read and its write."""

import pytest

from e2e.imports.site import NEEDS, PIN, SOURCES, TASKS, foreign

pytestmark = NEEDS
UPDATED = [
    "VMImportTask",
    "NetworkMap",
    "StorageMap",
    "PersistentVolumeClaim",
    "PersistentVolume",
    "Secret",
    "Provider",
]


@pytest.fixture
def call_off_rival(cluster, site):
    """Annotates each object just before a controller's first try at updating it. Gives a way to call that off."""
    faults = []

    def lie_in_wait(kind, actor, skip):
        def annotate():
            for obj in cluster.list(kind):
                cluster.patch(obj, {"metadata": {"annotations": {f"rival.example.com/{len(faults)}": ""}}})
            lie_in_wait(kind, actor, skip=1)

        faults.append(cluster.faults.before("update", f"{kind}/", annotate, by=actor, skip=skip))  # not its status

    @cluster.invariant(after=UPDATED)
    def no_edit_is_overwritten(world):
        if world.old and world.new:
            lost = [key for key in world.old.annotations if "rival" in key and key not in world.new.annotations]
            assert not lost, f"{world.new} lost {lost}"

    for kind in UPDATED:
        lie_in_wait(kind, SOURCES if kind in ("Secret", "Provider") else TASKS, skip=0)
    return lambda: [fault.clear() for fault in faults]


def test_no_update_overwrites_somebody_elses(cluster, site, call_off_rival):
    source = site.connect()
    with site.before_the_hand_off() as task:
        cluster.patch(site.only("StorageMap"), {"metadata": {"annotations": {PIN: None}}})
    site.succeeds(task)
    cluster.patch(source, {"spec": {"url": "https://moved.example.com/sdk", "credentials": {"caCert": "new"}}})
    cluster.wait_for(source, condition="Ready=False")
    call_off_rival()


def test_releasing_a_task_overwrites_nothing(cluster, site):
    task = cluster.wait_for(site.request(), phase="Pending")
    cluster.patch(task, {"metadata": {"finalizers": [*task.metadata.finalizers, "example.com/hold"]}})
    label = {"metadata": {"labels": {"audited": "yes"}}}
    cluster.faults.before("update", "VMImportTask", lambda: cluster.patch(task, label), by=TASKS)

    cluster.delete(task)

    released = cluster.wait_for(task, lambda task: task.metadata.finalizers == ["example.com/hold"])
    assert released.labels == {"audited": "yes"}


@pytest.mark.parametrize(("kind", "actor"), [("VMImportSource", SOURCES), ("VMImportTask", TASKS)])
def test_no_status_overwrites_somebody_elses(cluster, site, kind, actor):
    def audit():
        audited = [{"op": "add", "path": "/status/conditions/-", "value": {"type": "Audited", "status": "True"}}]
        cluster.patch(site.only(kind), audited, subresource="status")

    source = site.connect()
    task = site.half_copied()
    cluster.faults.before("update", f"{kind}/status", audit, by=actor)

    cluster.patch(source, {"spec": {"url": "https://moved.example.com/sdk"}})

    assert site.failure(task) == ("TransferFailed", "the transfer was canceled")
    assert site.only(kind).status.is_true("Audited")


@pytest.mark.parametrize("kind", ["Plan", "DataVolume"])
def test_a_sweep_spares_a_namesake(cluster, site, kind):
    site.connect()
    task = site.half_copied()
    ours = site.only(kind)
    cluster.faults.before("delete", kind, lambda: replace(cluster, site, ours), by=TASKS)

    cluster.delete(task)

    cluster.wait_for(task, "gone")
    assert site.only(kind).uid != ours.uid


@pytest.mark.parametrize("kind", ["PersistentVolumeClaim", "VirtualMachine"])
def test_a_hand_off_spares_a_namesake(cluster, site, kind):
    site.connect()
    with site.before_the_hand_off() as task:
        ours = site.only(kind)
        cluster.faults.before("delete", kind, lambda: replace(cluster, site, ours), by=TASKS)

    site.succeeds(task)

    assert cluster.get(kind, ours.name).uid != ours.uid


def replace(cluster, site, ours):
    site.remove(ours)
    is_vm = ours.kind == "VirtualMachine"
    cluster.create(site.make.vm(name=ours.name, run_strategy="Halted") if is_vm else foreign(ours.kind, ours.name))
