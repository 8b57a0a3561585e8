from kvcontrollers.vmi import VmiController
from kvtest.api.core import Pod
from kvtest.api.kubevirt import VMI_FINALIZER, Annotation, Label, Vmi
from kvtest.runtime import Conflict, Invalid, Retry
from kvtest.tables import (
    ANY,
    NOW,
    Case,
    Table,
    added,
    ago,
    create,
    delete,
    deleted,
    event,
    fail,
    lose_reply,
    patch,
    refused,
    update,
    updated,
)
from tests.controllers.kubevirt_objects import (
    IMAGE,
    OLD_IMAGE,
    READY,
    UNSCHEDULABLE,
    annotated,
    but,
    container_status,
    deleting,
    labelled,
    launcher,
    migration,
    vmi,
    with_containers,
)

table = Table(VmiController, crds="kubevirt", launcher_image=IMAGE)


def not_ready(reason):
    messages = {
        "PodNotExists": "virt-launcher pod has not yet been scheduled",
        "PodTerminating": "virt-launcher pod is terminating",
        "GuestNotRunning": "Guest VM is not reported as running",
        "PodConditionMissing": "virt-launcher pod has no Ready condition",
    }
    return {"type": "Ready", "status": "False", "reason": reason, "message": messages[reason]}


def settled(guest, *pods, ready=None):
    """The VMI with a status that tells of these pods already, so that a row shows only what is new."""
    status = {
        "activePods": {pod.uid: pod.spec.node_name for pod in pods} or None,
        "launcherContainerImageVersion": IMAGE if pods else None,
        "conditions": [ready or not_ready("GuestNotRunning")],
    }
    return but(guest, status=status)


pending = vmi("Pending")
pod = launcher(pending)
starting_pod = launcher(pending, "Pending")
finished_pod = launcher(pending, "Succeeded")
second_pod = launcher(pending, name="second", node="node02")
scheduling = settled(vmi("Scheduling"), pod)
running = settled(vmi("Running", node="node01"), pod, ready=READY)
predecessor = vmi("Failed", uid="uid-of-predecessor", node="node01")
leftover = launcher(predecessor, name="leftover")

NOW_SCHEDULING = {
    "phase": "Scheduling",
    "activePods": ANY,
    "launcherContainerImageVersion": IMAGE,
    "conditions": [not_ready("GuestNotRunning")],
}
FAILED_WITH_POD = {"phase": "Failed", "conditions": [not_ready("PodTerminating")]}
FAILED_WITHOUT_POD = {"phase": "Failed", "activePods": None, "conditions": [not_ready("PodNotExists")]}

test_what_wakes_a_vmi = table.test(
    Case("it is added", when=added(pending), queues=[pending]),
    Case("it is resynced", given=[pending], when=updated(pending), queues=[pending]),
    Case("it is deleted", when=deleted(pending), queues=[pending]),
    Case("its deletion was missed", when=deleted(pending, tombstone=True), queues=[pending]),
    Case("its launcher is added", when=added(starting_pod), queues=[pending]),
    Case("its launcher fails", given=[pod], when=updated(launcher(pending, "Failed")), queues=[pending]),
    Case("its launcher is being deleted", given=[pod], when=updated(deleting(pod)), queues=[pending]),
    Case("its launcher's deletion was missed", when=deleted(pod, tombstone=True), queues=[pending]),
    Case("a predecessor's launcher goes", given=[pending], when=deleted(leftover), queues=[pending]),
    Case("not another of KubeVirt's pods", when=added(labelled(pod, {Label.APP: "virt-handler"}))),
    Case("not a launcher that names no VMI", when=added(annotated(pod, {Annotation.DOMAIN: None}))),
)

test_starting = table.test(
    Case(
        "a pending VMI gets a launcher",
        given=[pending],
        writes=[
            create(Pod, generate_name="virt-launcher-guest-"),
            update(
                pending,
                status=NOW_SCHEDULING
                | {"phaseTransitionTimestamps": [{"phase": "Scheduling", "phaseTransitionTimestamp": NOW}]},
            ),
        ],
        events=[
            event("Normal SuccessfulCreate", on=pending, message="Created virtual machine pod virt-launcher-guest-")
        ],
    ),
    Case(
        "so does one without a phase",
        given=[vmi("")],
        writes=[create(Pod), update(pending, status=NOW_SCHEDULING)],
        events=["Normal SuccessfulCreate"],
    ),
    Case(
        "a refused launcher leaves the phase alone",
        given=[pending],
        faults=[fail("create", Pod, code=403)],
        events=[event("Warning FailedCreate", on=pending, message="Error creating pod: injected fault")],
        error=True,
    ),
    Case(
        "so does one whose reply is lost",
        given=[pending],
        faults=[lose_reply("create", Pod)],
        writes=[create(Pod)],
        events=["Warning FailedCreate"],
        error=True,
    ),
    Case("a VMI that has lost its launcher gets no other", cached=[pending], live=[scheduling], error=Retry),
    Case("nor does one that has gone", cached=[pending], error=Retry),
    Case(
        "memory that is no quantity is reported",
        live=[pending],
        cached=[but(pending, spec={"domain": {"memory": {"guest": "lots"}}})],
        events=[event("Warning FailedCreate", message="'lots' is not a quantity")],
        error=Retry,
    ),
    Case("nothing is done if pods cannot be listed", given=[pending], faults=[fail("list", Pod)], error=True),
    Case(
        "a launcher that only the server knows of is kept, and polled since the watch may never show it",
        given=[pending],
        live=[starting_pod],
        writes=[update(pending, status=NOW_SCHEDULING)],
        requeue=5,
    ),
    Case(
        "a stale VMI neither replaces its launcher nor overwrites its phase",
        cached=[pending],
        live=[running, pod],
        writes=[refused(update(pending), 409)],
        requeue=5,
        error=Conflict,
    ),
    Case(
        "a launcher that has finished already is not replaced",
        given=[pending, finished_pod],
        writes=[update(pending, status=NOW_SCHEDULING | {"conditions": [not_ready("PodTerminating")]})],
    ),
    Case("a predecessor's active migration holds it up", given=[pending, migration("Running")], error=Retry),
    Case(
        "a migration that waits for it does not",
        given=[pending, migration("Pending")],
        writes=[create(Pod), update(pending, status=NOW_SCHEDULING)],
        events=["Normal SuccessfulCreate"],
    ),
)

test_leftover_pods = table.test(
    Case("a vanished VMI's launcher is deleted", sync=pending, live=[pod], writes=[delete(pod)]),
    Case("its finished one is left to garbage collection", sync=pending, live=[finished_pod]),
    Case("a failed delete is retried", sync=pending, live=[pod], faults=[fail("delete", Pod)], error=True),
    Case("a VMI that the cache lacks keeps its launcher", live=[pending, pod, leftover], writes=[delete(leftover)]),
    Case("nothing is deleted if that cannot be checked", live=[pending, pod], faults=[fail("get", Vmi)], error=True),
    Case(
        "a predecessor's launcher goes before a new one is made",
        given=[pending, leftover],
        writes=[delete(leftover)],
        events=[event("Normal SuccessfulDelete", on=pending, message="Deleted virtual machine pod leftover")],
    ),
    Case("while it terminates, the VMI waits", given=[pending, deleting(leftover)]),
    Case(
        "one that names no VMI is polled for",
        given=[pending, deleting(annotated(leftover, {Annotation.DOMAIN: None}))],
        requeue=5,
    ),
    Case(
        "once it has finished, the VMI starts",
        given=[pending, launcher(predecessor, "Failed", name="leftover")],
        writes=[create(Pod), update(pending, status=NOW_SCHEDULING)],
        events=["Normal SuccessfulCreate"],
    ),
    Case(
        "a pending predecessor in the cache spares its successor's launcher",
        cached=[vmi("Pending", uid="uid-of-predecessor")],
        live=[running, pod],
    ),
    Case(
        "so does a final one",
        cached=[predecessor],
        live=[running, pod],
        writes=[refused(update(predecessor), 409)],
        error=True,
    ),
    Case(
        "a running one does not fail its successor",
        cached=[vmi("Running", uid="uid-of-predecessor", node="node01")],
        live=[vmi("Running", node="node01"), pod],
        writes=[refused(patch(pending), 422)],
        error=Invalid,
    ),
)

with_sidecar = but(pod, spec={"containers": [*pod.spec.raw["containers"], {"name": "disk", "image": IMAGE}]})
compute_runs = container_status("compute", "running", ready=False)
HANDED_TO_NODE = update(
    scheduling, labels={Label.NODE_NAME: "node01"}, status={"phase": "Scheduled", "nodeName": "node01"}
)

test_scheduling = table.test(
    Case("a ready launcher hands the VMI to its node", given=[scheduling, pod], writes=[HANDED_TO_NODE]),
    Case(
        "compute need only run",
        given=[scheduling, with_containers(with_sidecar, compute_runs, container_status("disk", "running"))],
        writes=[HANDED_TO_NODE],
    ),
    Case("it waits for a pending launcher", given=[scheduling, starting_pod]),
    Case("for one that runs with no container statuses", given=[scheduling, with_containers(pod)]),
    Case("for compute to start", given=[scheduling, with_containers(pod, container_status("compute", "waiting"))]),
    Case("for every container to have a status", given=[scheduling, with_sidecar]),
    Case(
        "and for the others to be ready",
        given=[scheduling, with_containers(with_sidecar, compute_runs, container_status("disk", "waiting"))],
    ),
    Case("it chooses none of several launchers", given=[settled(vmi("Scheduling"), pod, second_pod), pod, second_pod]),
    Case(
        "it fails if the launcher has gone", given=[scheduling], writes=[update(scheduling, status=FAILED_WITHOUT_POD)]
    ),
    Case(
        "if the launcher has failed",
        given=[scheduling, launcher(pending, "Failed")],
        writes=[update(scheduling, status=FAILED_WITH_POD)],
    ),
    Case(
        "if the launcher is being deleted",
        given=[scheduling, deleting(pod)],
        writes=[update(scheduling, status=FAILED_WITH_POD)],
    ),
    Case(
        "if compute has died in a pod that still runs",
        given=[scheduling, with_containers(pod, container_status("compute", "terminated"))],
        writes=[update(scheduling, status=FAILED_WITH_POD)],
    ),
    Case("a failed update is retried", given=[scheduling, pod], faults=[fail("update", Vmi)], error=True),
    Case(
        "it says why its launcher cannot be placed",
        given=[scheduling, but(launcher(pending, "Pending", node=""), status={"conditions": [UNSCHEDULABLE]})],
        writes=[update(scheduling, status={"activePods": {pod.uid: ""}, "conditions": [UNSCHEDULABLE]})],
    ),
    Case(
        "and stops saying so once it is placed",
        given=[but(scheduling, status={"conditions": [not_ready("GuestNotRunning"), UNSCHEDULABLE]}), starting_pod],
        writes=[update(scheduling, status={"conditions": [{"type": "PodScheduled", "status": None}]})],
    ),
)

scheduled = settled(vmi("Scheduled", node="node01"), pod)
probing = {"type": "Ready", "status": "False", "reason": "ContainersNotReady", "message": "probe 2 failed"}
was_probing = probing | {"message": "probe 1 failed", "lastTransitionTime": ago(60), "lastProbeTime": ago(60)}
outdated = labelled(but(running, status={"launcherContainerImageVersion": OLD_IMAGE}), {Label.OUTDATED_LAUNCHER: ""})
old_source = launcher(pending, "Succeeded", name="z-old-source", image=OLD_IMAGE)

test_on_a_node = table.test(
    Case("a scheduled VMI is left to its node", given=[scheduled, pod]),
    Case("so is a running one", given=[running, pod]),
    Case(
        "and one whose state is unknown",
        given=[settled(vmi("Unknown", node="node01"), ready=not_ready("PodNotExists"))],
    ),
    Case(
        "a running VMI is as ready as its launcher",
        given=[but(scheduled, status={"phase": "Running"}), pod],
        writes=[patch(running, status={"conditions": [READY | {"reason": None, "lastTransitionTime": NOW}]})],
    ),
    Case(
        "a new message alone does not move the condition's times",
        given=[settled(running, pod, ready=was_probing), but(pod, status={"conditions": [probing]})],
        writes=[patch(running, status={"conditions": [was_probing | probing]})],
    ),
    Case(
        "a paused guest is not ready",
        given=[but(running, status={"conditions": [READY, {"type": "Paused", "status": "True"}]}), pod],
        writes=[
            patch(running, status={"conditions": [READY | {"status": "False", "reason": "ReadinessGatesNotReady"}]})
        ],
    ),
    Case(
        "a launcher without the condition is not ready",
        given=[running, but(pod, status={"conditions": None})],
        writes=[patch(running, status={"conditions": [not_ready("PodConditionMissing")]})],
    ),
    Case(
        "a dead launcher is the node's to report",
        given=[running, launcher(pending, "Failed")],
        writes=[patch(running, status={"conditions": [not_ready("PodTerminating")]})],
    ),
    Case(
        "a vanished launcher fails a running VMI", given=[running], writes=[patch(running, status=FAILED_WITHOUT_POD)]
    ),
    Case("and a scheduled one", given=[scheduled], writes=[patch(scheduled, status=FAILED_WITHOUT_POD)]),
    Case(
        "a target does not stand in for it",
        given=[settled(running, pod, second_pod, ready=READY), second_pod],
        writes=[patch(running, status=FAILED_WITHOUT_POD | {"activePods": {pod.uid: None, second_pod.uid: "node02"}})],
    ),
    Case(
        "a VMI that has moved is not failed for the loss of its source",
        cached=[running],
        live=[but(running, status={"nodeName": "node02"}), second_pod],
        writes=[refused(patch(running), 422)],
        requeue=5,
        error=Invalid,
    ),
    Case(
        "what the node wrote meanwhile survives",
        cached=[running],
        live=[but(running, status={"migrationMethod": "LiveMigration"}), pod, second_pod],
        writes=[patch(running, status={"activePods": {second_pod.uid: "node02"}})],
        requeue=5,
    ),
    Case(
        "an earlier launcher on the same node is listed, but not taken for the current one",
        given=[running, old_source, pod],
        writes=[patch(running, status={"activePods": {old_source.uid: "node01"}})],
    ),
    Case(
        "another image marks it as outdated",
        given=[running, launcher(pending, image=OLD_IMAGE)],
        writes=[
            patch(running, labels={Label.OUTDATED_LAUNCHER: ""}, status={"launcherContainerImageVersion": OLD_IMAGE})
        ],
    ),
    Case(
        "the configured one clears the mark",
        given=[outdated, pod],
        writes=[
            patch(running, labels={Label.OUTDATED_LAUNCHER: None}, status={"launcherContainerImageVersion": IMAGE})
        ],
    ),
)

failed = settled(vmi("Failed", node="node01"), pod, ready=not_ready("GuestNotRunning"))
succeeded = settled(vmi("Succeeded", node="node01"), pod, ready=not_ready("PodTerminating"))
POD_DELETED = event("Normal SuccessfulDelete", on=pending, message="Deleted virtual machine pod guest-launcher")

test_ending = table.test(
    Case("a final VMI's launcher is deleted", given=[failed, pod], writes=[delete(pod)], events=[POD_DELETED]),
    Case("but only once", given=[succeeded, deleting(pod)]),
    Case("a finished launcher stays, and so does the finalizer", given=[succeeded, finished_pod]),
    Case("another VMI's launcher stays", given=[succeeded, finished_pod, leftover]),
    Case(
        "a failed delete is reported",
        given=[failed, pod],
        faults=[fail("delete", Pod)],
        events=[
            event("Warning FailedDelete", on=failed, message="Failed to delete virtual machine pod guest-launcher")
        ],
        error=True,
    ),
    Case(
        "a launcher that went meanwhile counts as deleted",
        given=[failed, pod],
        faults=[fail("delete", Pod, code=404)],
        events=[POD_DELETED],
    ),
    Case(
        "deleting a VMI deletes its launcher",
        given=[deleting(running), pod],
        writes=[delete(pod)],
        events=[POD_DELETED],
    ),
    Case(
        "even a finished one",
        given=[deleting(succeeded), finished_pod],
        writes=[delete(finished_pod)],
        events=[POD_DELETED],
    ),
    Case(
        "it is then not handed to a node",
        given=[deleting(scheduling), pod],
        writes=[delete(pod)],
        events=[POD_DELETED],
    ),
    Case(
        "one deleted before it had a launcher fails",
        given=[deleting(pending)],
        writes=[update(pending, status=FAILED_WITHOUT_POD)],
    ),
    Case(
        "a final VMI without pods is released",
        given=[but(outdated, status={"phase": "Failed"}, metadata={"finalizers": ["example.com/keep", VMI_FINALIZER]})],
        writes=[
            update(
                failed,
                finalizers=["example.com/keep"],
                labels={Label.OUTDATED_LAUNCHER: None},
                status=FAILED_WITHOUT_POD | {"launcherContainerImageVersion": None},
            )
        ],
    ),
)
