"""The bundle's verbs that decree a fate, and the mishaps made of them. Each verb is a method of the bundle."""

from __future__ import annotations

from functools import partial
from typing import Any

from kvcontrollers.api.cdi import DataVolume
from kvcontrollers.testing.cdi.effects import FailedImport, HeldImport
from kvcontrollers.testing.kubevirt.virt_handler import effects
from kvcontrollers.testing.kubevirt.virt_handler.effects import Step
from kvtest.api.core import Pod
from kvtest.api.errors import UsageError, did_you_mean
from kvtest.api.kubevirt import COMPUTE_CONTAINER, LAUNCHER, Label, Migration, Vmi, VmiPhase
from kvtest.bundles.base import Bundle, Mishap
from kvtest.bundles.kubernetes.selection import Which
from kvtest.fakes.actors.fates import Fate
from kvtest.fakes.actors.node.effects import StaleRunning


def hold_handler(bundle: Bundle, vmis: Which = None, *, before: str) -> Fate[Any]:
    """virt-handler stalls before that step. The fate's `reached` tells when it has got there."""
    steps = [step.value for step in Step]
    if before not in steps:
        hint = did_you_mean(before, steps) or f" There are: {', '.join(steps)}."
        raise UsageError(f"virt-handler has no step {before!r}.{hint}")
    return _decree(bundle, effects.Hold(Step(before)), vmis)


def hold_transfer(bundle: Bundle, vmis: Which = None) -> Fate[Any]:
    """Their migrations reach `Running` and stay there. They can still fail or be aborted."""
    return hold_handler(bundle, vmis, before=Step.FINISH_TRANSFER)


def fail_transfer(
    bundle: Bundle, vmis: Which = None, *, reason: str = "Live migration failed", times: int | None = None
) -> Fate[Any]:
    """Their migrations fail once started: all of them, or the first `times`. The guest stays on its source."""
    return _decree(bundle, effects.FailedTransfer(reason, times), vmis)


def fail_memory_hotplug(bundle: Bundle, vmis: Which = None) -> Fate[Any]:
    """A migration turns `HotMemoryChange` to `False` instead of removing it."""
    return _decree(bundle, effects.FailedMemoryHotplug(), vmis)


def crash_guest(bundle: Bundle, vmis: Which = None) -> Fate[Any]:
    """They end as `Failed`, as soon as they run."""
    return _decree(bundle, effects.GuestStop(crashes=True), vmis)


def shut_down_guest(bundle: Bundle, vmis: Which = None) -> Fate[Any]:
    """They power off from inside and end as `Succeeded`, as soon as they run."""
    return _decree(bundle, effects.GuestStop(crashes=False), vmis)


def ignore_shutdown(bundle: Bundle, vmis: Which = None) -> Fate[Any]:
    """When deleted or evicted they run on until their grace period ends, and end as `Failed`."""
    return _decree(bundle, effects.IgnoredShutdown(), vmis)


def disconnect_agent(bundle: Bundle, vmis: Which = None) -> Fate[Any]:
    """They have no `AgentConnected` condition, so `guest_os_info` is refused."""
    return _decree(bundle, effects.NoGuestAgent(), vmis)


def linger(bundle: Bundle, vmis: Which = None) -> Fate[Any]:
    """Their launchers run on without a guest: the source after a migration, the target after a failed one."""
    return _decree(bundle, effects.Lingering(), vmis)


def crash_compute(bundle: Bundle, pods: Which = None) -> Fate[Any]:
    """The `compute` container of these launcher pods is killed, and until release they still say `Running`."""
    stale_phase = bundle.cluster.kubernetes.decree(StaleRunning(), Pod, pods)
    return stale_phase.along_with(bundle.cluster.kubernetes.crash(pods, container=COMPUTE_CONTAINER))


def hold_import(bundle: Bundle, volumes: Which = None) -> Fate[Any]:
    """These DataVolumes, or those of this VM, are bound but do not get their data."""
    return bundle.cluster.kubernetes.decree(HeldImport(), DataVolume, volumes)


def fail_import(
    bundle: Bundle, volumes: Which = None, *, message: str = "Unable to connect to the source"
) -> Fate[Any]:
    """Their importers fail until release. As with the real CDI, the phase stays `ImportInProgress`."""
    return bundle.cluster.kubernetes.decree(FailedImport(message), DataVolume, volumes)


def mishaps(bundle: Bundle) -> list[Mishap]:
    def is_running(vmi: Vmi) -> bool:
        return vmi.status.phase == VmiPhase.RUNNING

    def is_migrating(vmi: Vmi) -> bool:
        return is_running(vmi) and Label.MIGRATION_TARGET_NODE in vmi.labels

    def is_launcher(pod: Pod) -> bool:
        return pod.labels.get(Label.APP) == LAUNCHER and pod.status.phase == "Running"

    return [
        Mishap("launcher-crash", Pod, bundle.cluster.kubernetes.crash, is_launcher),
        Mishap("compute-crash", Pod, partial(crash_compute, bundle), is_launcher),
        Mishap("guest-crash", Vmi, partial(crash_guest, bundle), is_running),
        Mishap("guest-shutdown", Vmi, partial(shut_down_guest, bundle), is_running),
        Mishap("ignored-shutdown", Vmi, partial(ignore_shutdown, bundle), is_running),
        Mishap("failed-transfer", Vmi, partial(fail_transfer, bundle, times=1), is_migrating),
        Mishap("endless-transfer", Vmi, partial(hold_transfer, bundle), is_migrating),
        Mishap("lingering-launcher", Vmi, partial(linger, bundle), is_migrating),
        Mishap("failed-memory-hotplug", Vmi, partial(fail_memory_hotplug, bundle), is_migrating),
    ]


def _decree(bundle: Bundle, effect: object, vmis: Which) -> Fate[Any]:
    if isinstance(vmis, Migration):
        vmis = Vmi(metadata={"name": vmis.spec.vmi_name, "namespace": vmis.namespace})
    return bundle.cluster.kubernetes.decree(effect, Vmi, vmis)
