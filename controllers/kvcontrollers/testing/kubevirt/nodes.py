"""KubeVirt's half of the simulated nodes, and what a test can decree for guests."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar

from kvcontrollers.testing.kubevirt.virt_handler import effects
from kvcontrollers.testing.kubevirt.virt_handler.effects import Step
from kvcontrollers.testing.kubevirt.virt_handler.guest import Guest
from kvcontrollers.testing.kubevirt.virt_handler.handler import VirtHandler
from kvcontrollers.testing.kubevirt.virt_handler.labeller import NodeLabeller
from kvtest.api.core import Pod
from kvtest.api.errors import UsageError, did_you_mean
from kvtest.api.kubevirt import COMPUTE_CONTAINER, LAUNCHER, KubeVirt, Label, Migration, Vmi, VmiPhase
from kvtest.api.objects import oldest_first
from kvtest.bundles.base import Bundle, Mishap
from kvtest.bundles.kubernetes import Kubernetes
from kvtest.bundles.kubernetes.choosing import Which
from kvtest.fakes.actors.fates import Fate
from kvtest.fakes.actors.node.effects import StaleRunning
from kvtest.runtime import Actor, Context

_ADMINS = ("system:masters",)
"""The simulated virt-handler has whatever rights it needs, whichever account it calls under."""


class KubeVirtNodes(Bundle):
    """Each verb returns a `Fate`, which holds for present and future guests until it is released.

    `vmis` is a VMI, its VirtualMachine, a label selector or a predicate. Without it, all guests are meant.
    What befalls launcher pods as pods is decreed through `cluster.kubernetes`.
    """

    requires: ClassVar[tuple[str, ...]] = ("kubernetes",)

    TARGET_PODS = Label.MIGRATION_UID
    """A label selector for the target pods of all migrations."""

    def actors(self) -> Sequence[Actor]:
        transfer_seconds = 3 if self.cluster.offers("virtual-clock") else 0.3
        hardware = not self.cluster.offers("own-controllers")

        def handler(context: Context) -> VirtHandler:
            return VirtHandler(context, self._kubernetes.machines, transfer_seconds=transfer_seconds)

        return [
            Actor("node-labeller", lambda context: NodeLabeller(context, hardware=hardware), "simulation", "node"),
            Actor("virt-handler", handler, "simulation", "node", user=self._handler_account(), groups=_ADMINS),
        ]

    def _handler_account(self) -> str:
        """KubeVirt's own virt-api silently discards a VMI's status, unless one of its service accounts wrote it.

        It ties virt-handler's account to the node in the token, and ours plays all nodes, so it borrows another.
        """
        if self.cluster.offers("own-controllers") or not self.is_deployed(self.cluster.client):
            return ""
        return f"system:serviceaccount:{self.cluster.client.list(KubeVirt)[0].namespace}:kubevirt-controller"

    def mishaps(self) -> Sequence[Mishap]:
        def is_running(vmi: Vmi) -> bool:
            return vmi.status.phase == VmiPhase.RUNNING

        def is_migrating(vmi: Vmi) -> bool:
            return is_running(vmi) and Label.MIGRATION_TARGET_NODE in vmi.labels

        def is_launcher(pod: Pod) -> bool:
            return pod.labels.get(Label.APP) == LAUNCHER and pod.status.phase == "Running"

        return [
            Mishap("launcher-crash", Pod, self._kubernetes.crash, is_launcher),
            Mishap("compute-crash", Pod, self.crash_compute, is_launcher),
            Mishap("guest-crash", Vmi, self.crash_guest, is_running),
            Mishap("guest-shutdown", Vmi, self.shut_down_guest, is_running),
            Mishap("ignored-shutdown", Vmi, self.ignore_shutdown, is_running),
            Mishap("failed-transfer", Vmi, partial(self.fail_transfer, times=1), is_migrating),
            Mishap("endless-transfer", Vmi, self.hold_transfer, is_migrating),
            Mishap("lingering-launcher", Vmi, self.linger, is_migrating),
            Mishap("failed-memory-hotplug", Vmi, self.fail_memory_hotplug, is_migrating),
        ]

    def launcher_pod(self, vmi: Vmi) -> Pod:
        """The pod on the VMI's present node. Waits until the VMI has one."""
        __tracebackhide__ = True
        vmi = self.cluster.wait_for(vmi, lambda vmi: vmi.status.node_name)
        pods = self.cluster.list(Pod, f"{Label.CREATED_BY}={vmi.uid}", namespace=vmi.namespace)
        launcher = Guest(vmi, pods, 0).launcher
        if launcher is None:
            raise AssertionError(f"{vmi} has no launcher pod on {vmi.status.node_name}")
        return launcher

    def target_pod(self, migration: Migration) -> Pod:
        """The migration's target. Waits until it has one."""
        __tracebackhide__ = True

        def target_pods() -> list[Pod]:
            return self.cluster.list(Pod, f"{Label.MIGRATION_UID}={migration.uid}", namespace=migration.namespace)

        return oldest_first(self.cluster.wait_until(target_pods))[0]

    def hold_handler(self, vmis: Which = None, *, before: str) -> Fate[Any]:
        """virt-handler stalls before that step. The fate's `reached` tells when it has got there."""
        steps = [step.value for step in Step]
        if before not in steps:
            hint = did_you_mean(before, steps) or f" There are: {', '.join(steps)}."
            raise UsageError(f"virt-handler has no step {before!r}.{hint}")
        return self._decree(effects.Hold(Step(before)), vmis)

    def hold_transfer(self, vmis: Which = None) -> Fate[Any]:
        """Their migrations reach `Running` and stay there. They can still fail or be aborted."""
        return self.hold_handler(vmis, before=Step.FINISH_TRANSFER)

    def fail_transfer(
        self, vmis: Which = None, *, reason: str = "Live migration failed", times: int | None = None
    ) -> Fate[Any]:
        """Their migrations fail once started: all of them, or the first `times`. The guest stays on its source."""
        return self._decree(effects.FailedTransfer(reason, times), vmis)

    def fail_memory_hotplug(self, vmis: Which = None) -> Fate[Any]:
        """A migration turns `HotMemoryChange` to `False` instead of removing it."""
        return self._decree(effects.FailedMemoryHotplug(), vmis)

    def crash_guest(self, vmis: Which = None) -> Fate[Any]:
        """They end as `Failed`, as soon as they run."""
        return self._decree(effects.GuestStop(crashes=True), vmis)

    def shut_down_guest(self, vmis: Which = None) -> Fate[Any]:
        """They power off from inside and end as `Succeeded`, as soon as they run."""
        return self._decree(effects.GuestStop(crashes=False), vmis)

    def ignore_shutdown(self, vmis: Which = None) -> Fate[Any]:
        """When deleted or evicted they run on until their grace period ends, and end as `Failed`."""
        return self._decree(effects.IgnoredShutdown(), vmis)

    def linger(self, vmis: Which = None) -> Fate[Any]:
        """Their launchers run on without a guest: the source after a migration, the target after a failed one."""
        return self._decree(effects.Lingering(), vmis)

    def crash_compute(self, pods: Which = None) -> Fate[Any]:
        """The `compute` container of these launcher pods is killed, and until release they still say `Running`."""
        stale_phase = self._kubernetes.decree(StaleRunning(), Pod, pods)
        return stale_phase.along_with(self._kubernetes.crash(pods, container=COMPUTE_CONTAINER))

    @property
    def _kubernetes(self) -> Kubernetes:
        bundle: Kubernetes = self.cluster.kubernetes
        return bundle

    def _decree(self, effect: object, vmis: Which) -> Fate[Any]:
        if isinstance(vmis, Migration):
            vmis = Vmi(metadata={"name": vmis.spec.vmi_name, "namespace": vmis.namespace})
        return self._kubernetes.decree(effect, Vmi, vmis)
