"""One VM's way through a Migration, a phase at a time.

It reads live whatever it is about to act on, so that repeating a phase never makes a second copy.
"""

from __future__ import annotations

from dataclasses import dataclass

from kvcontrollers.api.cdi import DataVolume
from kvcontrollers.api.forklift import (
    DISK_INDEX,
    Migration,
    Plan,
    Provider,
    Step,
    StorageMap,
    TransferError,
    VmTransfer,
)
from kvcontrollers.api.vsphere import VsphereVm
from kvcontrollers.testing.vm_import.simulators.forklift import findings, guests
from kvtest.api.core import PersistentVolumeClaim
from kvtest.api.kubevirt import VirtualMachine
from kvtest.api.objects import join_key
from kvtest.api.syntax.times import format_time
from kvtest.runtime import Client

_PHASES = (
    "Started",
    "StorePowerState",
    "PowerOffSource",
    "WaitForPowerOff",
    "CreateDataVolumes",
    "CopyDisks",
    "CreateVM",
)
_INITIALIZE, _COPY, _CREATE = range(3)


@dataclass(frozen=True)
class Run:
    """A Migration, and what it rests on."""

    migration: Migration
    plan: Plan
    provider: Provider
    storage: StorageMap


def remove_leftovers(client: Client, migration: Migration, namespace: str, vm_id: str) -> None:
    selector = f"migration={migration.uid},vmID={_label_value(vm_id)}"
    for obj in [
        *client.list(VirtualMachine, namespace, labels=selector),
        *client.list(DataVolume, namespace, labels=selector),
    ]:
        client.delete(obj)


def first_report(vm: VsphereVm, now: float) -> VmTransfer:
    names = ["Initialize", "DiskTransfer", "VirtualMachineCreation"]
    if "renamed-steps" in vm.faults.quirks:
        names = ["Setup", "Copy", "Build"]
    pipeline = [Step(name=name, phase="Pending", progress={"completed": 0, "total": 1}) for name in names]
    pipeline[_INITIALIZE].phase, pipeline[_INITIALIZE].started = "Running", format_time(now)
    pipeline[_COPY].annotations = {"unit": "MB"}
    _measure(pipeline[_COPY], vm, [0.0] * len(vm.disks))
    return VmTransfer(id=vm.id, name=vm.name, phase=_PHASES[0], started=format_time(now), pipeline=pipeline)


class Transfer:
    """Edits `report`, which the caller stores."""

    def __init__(self, client: Client, run: Run, vm: VsphereVm, report: VmTransfer, now: float) -> None:
        self._client = client
        self._run = run
        self._vm = vm
        self._quirks = vm.faults.quirks
        self._report = report
        self._now = now
        self._namespace = run.plan.spec.target_namespace
        self._identity = {"migration": run.migration.uid, "vmID": _label_value(vm.id)}
        self._labels = self._identity | {"plan": run.plan.uid, "resource": "vm-config"}

    def step(self) -> None:
        match self._report.phase:
            case "CreateDataVolumes":
                self._create_data_volumes()
            case "CopyDisks":
                self._follow_copies()
            case "CreateVM":
                self._create_vm()
            case phase:
                if phase == "StorePowerState":
                    self._report.restore_power_state = "Off" if self._vm.powered_off else "On"
                self._next_phase()

    def _create_data_volumes(self) -> None:
        plan, existing = self._run.plan, self._data_volumes()
        prefix = f"{plan.name}-{guests.kubernetes_name(self._vm.id)}-"
        metadata = {"generateName": prefix, "namespace": self._namespace, "labels": self._labels}
        for index, disk in list(enumerate(self._vm.disks))[len(existing) :]:
            destination = self._run.storage.destination(disk.datastore)
            storage_class = destination.storage_class if destination else ""
            volume = self._client.create(
                guests.data_volume(self._vm, index, self._run.provider, storage_class, metadata)
            )
            # Seeing the Plan and making the volume count as one step: no clean-up could close the gap between them.
            if (live := self._client.find(Plan, plan.key)) is None or live.uid != plan.uid:
                self._client.delete(volume)
                return
        self._next_phase(finishing=_INITIALIZE)

    def _follow_copies(self) -> None:
        volumes = self._data_volumes()
        if len(volumes) < len(self._vm.disks):
            self._fail(["A DataVolume was deleted."])
            return
        step = self._report.pipeline[_COPY]
        _measure(step, self._vm, [float(volume.status.progress.rstrip("%") or 0) for volume in volumes])
        if errors := [volume.status.condition("Running").message for volume in volumes if volume.status.restart_count]:
            self._fail(errors)
        elif all(volume.status.phase == "Succeeded" for volume in volumes):
            self._next_phase(finishing=_COPY)

    def _create_vm(self) -> None:
        name, volumes = guests.kubernetes_name(self._vm.name), self._data_volumes()
        vm = self._client.find(VirtualMachine, join_key(self._namespace, name))
        if "no-vm" in self._quirks:
            self._succeed()
        elif vm is None:
            self._client.create(self._virtual_machine(name, volumes))
        elif not self._vm_labels().items() <= vm.labels.items():
            self._fail([f'virtualmachines.kubevirt.io "{name}" already exists'], _CREATE)
        else:
            if "keeps-data-volumes" not in self._quirks:
                self._hand_claims_to(vm, volumes)
            self._succeed()

    def _vm_labels(self) -> dict[str, str]:
        by_name = {"plan": self._run.plan.name, "migration": self._run.migration.name}
        return self._labels | by_name if "plan-name-label" in self._quirks else self._labels

    def _virtual_machine(self, name: str, volumes: list[DataVolume]) -> VirtualMachine:
        claims = [] if "no-volumes" in self._quirks else [volume.name for volume in volumes]
        if "unbound-claim" in self._quirks:
            claims[:1] = [self._unbound_claim(name).name]
        power = next(vm.target_power_state for vm in self._run.plan.spec.vms if vm.id == self._vm.id)
        metadata = {"name": name, "namespace": self._namespace, "labels": self._vm_labels()}
        return guests.virtual_machine(self._vm, claims, power, metadata)

    def _unbound_claim(self, name: str) -> PersistentVolumeClaim:
        spec = {"accessModes": ["ReadWriteMany"], "storageClassName": "", "resources": {"requests": {"storage": "1Gi"}}}
        claim = PersistentVolumeClaim(metadata={"name": f"{name}-unbound", "namespace": self._namespace}, spec=spec)
        return self._client.find(PersistentVolumeClaim, claim.key) or self._client.create(claim)

    def _hand_claims_to(self, vm: VirtualMachine, volumes: list[DataVolume]) -> None:
        owners = {"metadata": {"ownerReferences": [vm.as_owner().raw | {"controller": False}]}}
        for volume in volumes:
            self._client.patch(
                PersistentVolumeClaim(metadata={"name": volume.name, "namespace": volume.namespace}), owners
            )
        for volume in volumes:
            self._client.delete(volume)

    def _data_volumes(self) -> list[DataVolume]:
        selector = ",".join(f"{label}={value}" for label, value in self._identity.items())
        volumes = self._client.list(DataVolume, self._namespace, labels=selector)
        return sorted(volumes, key=lambda volume: int(volume.annotations[DISK_INDEX]))

    def _next_phase(self, finishing: int | None = None) -> None:
        self._report.phase = _PHASES[_PHASES.index(self._report.phase) + 1]
        if finishing is not None:
            self._finish_step(finishing)
            following = self._report.pipeline[finishing + 1]
            following.phase, following.started = "Running", format_time(self._now)

    def _finish_step(self, index: int) -> None:
        step = self._report.pipeline[index]
        step.phase, step.completed = "Completed", format_time(self._now)

    def _succeed(self) -> None:
        report, name = self._report, guests.kubernetes_name(self._vm.name)
        self._finish_step(_CREATE)
        end(report, "Succeeded", self._now)
        report.new_name = "" if name == self._vm.name else name
        if "no-completed-phase" in self._quirks:
            report.phase = "CreateVM"
        elif "no-completed-time" in self._quirks:
            report.completed = ""

    def _fail(self, reasons: list[str], step: int = _COPY) -> None:
        error = TransferError(phase=self._report.phase, reasons=reasons)
        self._report.error = self._report.pipeline[step].error = error
        end(self._report, "Failed", self._now)


def end(report: VmTransfer, ending: str, now: float, reason: str = "") -> None:
    """Forklift calls a VM `Completed` however it ended."""
    report.phase, report.completed = "Completed", format_time(now)
    findings.set_findings(report, [findings.ending(ending, reason)], now)


def _measure(step: Step, vm: VsphereVm, percents: list[float]) -> None:
    tasks = []
    for index, percent in enumerate(percents):
        total = guests.mebibytes(vm.disks[index])
        phase = "Completed" if percent == 100 else "Pending" if step.phase == "Pending" else "Running"
        progress = {"completed": int(total * percent / 100), "total": total}
        tasks.append(Step(name=vm.disk_file(index), phase=phase, annotations={"unit": "MB"}, progress=progress).raw)
    step.tasks = tasks
    step.raw["progress"] = {part: sum(task["progress"][part] for task in tasks) for part in ("completed", "total")}


def _label_value(vm_id: str) -> str:
    return guests.kubernetes_name(vm_id)
