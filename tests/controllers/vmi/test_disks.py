from kvcontrollers.launchers import STAND_IN
from kvcontrollers.vmi import VmiController
from kvtest.api.core import Pod
from kvtest.tables import ANY, Case, Table, create, delete, update
from tests.controllers.kubevirt_objects import IMAGE, annotated, but, claim, data_volume, launcher, vmi, with_volume

table = Table(VmiController, crds="kubevirt", launcher_image=IMAGE)

on_claim = with_volume(vmi(), persistentVolumeClaim={"claimName": "root", "readOnly": True})
on_volume = with_volume(vmi(), dataVolume={"name": "root"})
cdis = but(claim(), metadata={"ownerReferences": [data_volume().as_owner().raw]})
stand_in = annotated(launcher(on_volume), {STAND_IN: "true"})
NO_LAUNCHER = {"type": "Ready", "status": "False", "reason": "PodNotExists"}
NOT_READY = {"type": "DataVolumesReady", "status": "False", "reason": "NotAllDVsReady"}


def launches(name, *given, compute, volumes=None):
    pod = create(Pod, spec={"containers": [compute], "volumes": volumes})
    return Case(name, given=given, writes=[pod, update(given[0])], ignore=["status"], events=ANY, requeue=ANY)


def waits(name, *given, before=(), events=(), **status):
    writes = [*before, update(given[0], status=status)]
    return Case(name, given=given, writes=writes, ignore=["status.activePods"], events=events, requeue=ANY)


test_mounting = table.test(
    launches(
        "a file system",
        on_claim,
        claim(),
        compute={"volumeMounts": [{"name": "root", "mountPath": "/var/run/kubevirt-private/vmi-disks/root"}]},
        volumes=[{"name": "root", "persistentVolumeClaim": {"claimName": "root", "readOnly": True}}],
    ),
    launches(
        "a block device",
        on_volume,
        but(cdis, spec={"volumeMode": "Block"}),
        data_volume("Succeeded"),
        compute={"volumeDevices": [{"name": "root", "devicePath": "/dev/root"}]},
        volumes=[{"name": "root", "persistentVolumeClaim": {"claimName": "root"}}],
    ),
    launches(
        "nothing that is hot-plugged",
        with_volume(vmi(), dataVolume={"name": "root", "hotpluggable": True}),
        compute={"volumeMounts": None},
    ),
)

test_waiting = table.test(
    waits(
        "for a claim",
        on_claim,
        conditions=[
            {"type": "PodScheduled", "status": "False", "reason": "Unschedulable"},
            {"type": "Synchronized", "status": "False", "reason": "FailedPvcNotFound"},
            NO_LAUNCHER,
        ],
        events=["Normal FailedPvcNotFound"],
    ),
    waits("for the data on it", on_claim, cdis, data_volume("ImportInProgress"), conditions=[NOT_READY, NO_LAUNCHER]),
    waits("in vain", on_volume, cdis, data_volume("Failed"), phase="Failed", conditions=[NOT_READY, NO_LAUNCHER]),
    waits(
        "for a first consumer, which is a stand-in",
        on_volume,
        cdis,
        data_volume("WaitForFirstConsumer"),
        before=[create(Pod, annotations={STAND_IN: "true"})],
        conditions=[{"type": "Provisioning", "status": "True"}, NOT_READY, NO_LAUNCHER],
        events=["Normal SuccessfulCreate"],
    ),
    waits(
        "for the stand-in to go",
        on_volume,
        cdis,
        data_volume("ImportScheduled"),
        stand_in,
        before=[delete(stand_in)],
        conditions=[NOT_READY, NO_LAUNCHER],
        events=["Normal SuccessfulDelete"],
    ),
)
