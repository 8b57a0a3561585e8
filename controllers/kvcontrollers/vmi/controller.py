"""The life of a VMI, as far as it is not the node's.

    Pending -> Scheduling -> Scheduled -> Running -> Succeeded or Failed
    `-- this controller -----'`-- virt-handler ------------------------'

- A VMI gets one launcher, which is never replaced. It stays Pending, with none, until its disks can be used.
- Pods are listed from the server in every sync, so there are no expectations; the pod cache only wakes keys.
- A pod is deleted only for the VMI whose UID owns it, or once the server confirms that this VMI has gone.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from kvcontrollers import launchers, migrations
from kvcontrollers.disks import disks_of
from kvcontrollers.launcher_template import launcher_pod, stand_in_pod
from kvcontrollers.lookups import Lookups
from kvcontrollers.vmi.disk_status import CLAIM_NOT_FOUND, missing_claim, reflect_disks
from kvcontrollers.vmi.status import reflect_pods
from kvtest.api.core import Pod
from kvtest.api.kubevirt import LAUNCHER, VMI_FINALIZER, Annotation, Label, Migration, Vmi
from kvtest.api.kubevirt import VmiPhase as Phase
from kvtest.runtime import ApiError, Context, Controller, Retry
from kvtest.runtime.patches import still, swap

POLL_SECONDS = 5.0
_PATCHED_FIELDS = (
    "/status/phase",
    "/status/phaseTransitionTimestamps",
    "/status/conditions",
    "/status/activePods",
    "/status/launcherContainerImageVersion",
    "/metadata/labels",
)


class VmiController(Controller):
    def __init__(self, context: Context, *, launcher_image: str) -> None:
        super().__init__(context)
        self.launcher_image = launcher_image
        self.lookups = Lookups(self)
        self.migrations_of = self.watch(Migration).index(migrations.by_vmi)
        self.vmis = self.watch(Vmi)
        self.vmis.on_change(self.enqueue)
        self.pods = self.watch(Pod, labels=launchers.CACHED_PODS)
        self.pods.on_change(self.pod_changed)

    def pod_changed(self, pod: Pod) -> None:
        """Goes by name and not by UID, so that a predecessor's last pod wakes the VMI that waits for it."""
        if pod.labels.get(Label.APP) == LAUNCHER and (name := pod.annotations.get(Annotation.DOMAIN)):
            self.queue.add(f"{pod.namespace}/{name}")

    def sync(self, key: str) -> None:
        vmi = self.vmis.get(key)
        listed = launchers.list_launchers(self.client, key)
        if vmi is None:
            self.delete_leftovers(key, launchers.unfinished(listed), successor=None)
            return

        pods = launchers.own_pods(vmi, listed)
        if not all(self.pods.get(pod.key) for pod in pods):
            self.queue.add_after(key, POLL_SECONDS)  # should it go within a gap in the watch, no event would tell
        for pod in self.unwanted_pods(vmi, listed):
            self.delete_pod(pod, vmi)
        updated = vmi.copy()
        if vmi.status.phase in (Phase.UNSET, Phase.PENDING) and not vmi.deleting:
            if leftovers := self.leftovers(vmi, listed):
                self.delete_leftovers(key, leftovers, successor=vmi)
                if any(pod.annotations.get(Annotation.DOMAIN) != vmi.name for pod in leftovers):
                    self.queue.add_after(key, POLL_SECONDS)  # its end will not wake this key
                return
            pods = self.launch(updated, pods)
        else:
            self.advance(updated, launchers.without_stand_ins(pods))
        reflect_pods(updated, pods, self.launcher_image, self.clock.now())
        if vmi.final and not pods:
            self.release(updated)
        self.write(vmi, updated)

    def launch(self, vmi: Vmi, pods: list[Pod]) -> list[Pod]:
        """Takes a pending VMI as far towards its launcher as its disks allow, and returns the pods that it then has."""
        disks = disks_of(vmi.spec, vmi.namespace, partial(self.lookups.find, reader=vmi))
        needs_stand_in = any(disk.awaits_consumer for disk in disks)
        if not pods and all(disk.is_usable or (disk.claim and disk.awaits_consumer) for disk in disks):
            pods = [self.create_launcher(vmi, partial(stand_in_pod if needs_stand_in else launcher_pod, disks=disks))]
        now = self.clock.now()
        reflect_disks(vmi, disks, now)
        if launchers.without_stand_ins(pods):
            vmi.status.remove_condition("Provisioning")
            vmi.status.enter(Phase.SCHEDULING, now)
            return pods
        if pods and not needs_stand_in:
            for stand_in in pods:
                self.delete_pod(stand_in, vmi)
            pods = launchers.own_pods(vmi, launchers.list_launchers(self.client, vmi.key))  # some go at once
        if message := missing_claim(disks):
            self.recorder.normal(vmi, CLAIM_NOT_FOUND, message)
        vmi.status.enter(Phase.FAILED if any(disk.has_failed for disk in disks) else Phase.PENDING, now)
        return pods

    def advance(self, vmi: Vmi, pods: list[Pod]) -> None:
        """Moves the VMI on by at most one phase."""
        now = self.clock.now()
        match vmi.status.phase:
            case Phase.UNSET | Phase.PENDING:
                # Only a VMI that was deleted before it had a launcher gets here without one.
                vmi.status.enter(Phase.SCHEDULING if pods else Phase.FAILED, now)
            case Phase.SCHEDULING:
                self.follow_launcher(vmi, launchers.unfinished(pods))
            case Phase.SCHEDULED | Phase.RUNNING if launchers.current_pod(vmi, pods) is None:
                vmi.status.enter(Phase.FAILED, now)

    def follow_launcher(self, vmi: Vmi, unfinished: list[Pod]) -> None:
        """Hands the VMI to its launcher's node. With several launchers it waits, as any of them might be the one."""
        match unfinished:
            case []:
                vmi.status.enter(Phase.FAILED, self.clock.now())
            case [pod] if launchers.is_going_down(pod):
                vmi.status.enter(Phase.FAILED, self.clock.now())
            case [pod] if launchers.is_ready(pod) and not vmi.deleting:
                vmi.status.enter(Phase.SCHEDULED, self.clock.now())
                vmi.status.node_name = vmi.labels[Label.NODE_NAME] = pod.spec.node_name

    def release(self, vmi: Vmi) -> None:
        """Nothing of the guest is left on any node, so the VMI may go."""
        vmi.metadata.finalizers = [name for name in vmi.metadata.finalizers if name != VMI_FINALIZER]
        vmi.status.launcher_container_image_version = ""
        vmi.labels.pop(Label.OUTDATED_LAUNCHER, None)

    def write(self, vmi: Vmi, updated: Vmi) -> None:
        if vmi.status.phase not in (Phase.SCHEDULED, Phase.RUNNING):
            if updated != vmi:
                self.client.update(updated)
        # The node writes to this VMI too, so an update would often conflict. What was worked out holds for one node.
        elif changes := [operation for path in _PATCHED_FIELDS for operation in swap(path, vmi, updated)]:
            unmoved = [still("/metadata/uid", vmi.uid), still("/status/nodeName", vmi.status.raw.get("nodeName"))]
            self.client.patch(vmi, unmoved + changes)

    def create_launcher(self, vmi: Vmi, render: Callable[[Vmi, str], Pod]) -> Pod:
        if any(map(migrations.is_active, self.migrations_of[vmi.key])):
            raise Retry("a migration of an earlier VMI of this name is still active")
        live = self.client.find(Vmi, vmi.key)
        if live is None or (live.uid, live.status.phase) != (vmi.uid, vmi.status.phase):
            raise Retry("the cache is behind, and the VMI may have had its launcher already")
        try:
            pod = self.client.create(render(vmi, self.launcher_image))
        except (ApiError, Retry) as error:
            self.recorder.warning(vmi, "FailedCreate", f"Error creating pod: {error}")
            raise
        self.recorder.normal(vmi, "SuccessfulCreate", f"Created virtual machine pod {pod.name}")
        return pod

    def unwanted_pods(self, vmi: Vmi, listed: list[Pod]) -> list[Pod]:
        """Finished pods stay for their logs until the VMI itself is deleted."""
        if vmi.deleting:
            return launchers.own_pods(vmi, listed)
        return launchers.unfinished(launchers.own_pods(vmi, listed)) if vmi.final else []

    def leftovers(self, vmi: Vmi, listed: list[Pod]) -> list[Pod]:
        """The pods in which an earlier VMI of this name may still be running."""
        return [pod for pod in launchers.unfinished(listed) if pod.controller.uid != vmi.uid]

    def delete_leftovers(self, key: str, pods: list[Pod], *, successor: Vmi | None) -> None:
        """The cache may be behind, and what it takes for leftovers may belong to the VMI that has the name now."""
        live = self.client.find(Vmi, key) if pods else None
        for pod in pods:
            if live is None or pod.controller.uid != live.uid:
                self.delete_pod(pod, successor)

    def delete_pod(self, pod: Pod, vmi: Vmi | None) -> None:
        if pod.deleting:
            return
        try:
            self.client.delete(pod)
        except ApiError:
            if vmi:
                self.recorder.warning(vmi, "FailedDelete", f"Failed to delete virtual machine pod {pod.name}")
            raise
        if vmi:
            self.recorder.normal(vmi, "SuccessfulDelete", f"Deleted virtual machine pod {pod.name}")
