"""What our controllers owe a guest, given nothing but the state that it is in."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from kvcontrollers.testing.kubevirt.invariants import terms
from kvcontrollers.testing.kubevirt.invariants.grounds.migrations import phase_earned
from kvcontrollers.testing.kubevirt.invariants.syncs import BUDGETS, EVACUATIONS, MIGRATIONS, UPDATER, VMIS, VMS
from kvcontrollers.testing.kubevirt.invariants.terms import Guest
from kvtest.api.kubevirt import MIGRATION_FINALIZER, VMI_FINALIZER, KubeVirt, Migration, VmiSpec
from kvtest.api.syntax.times import parse_time

_PLAIN_VOLUMES = {"name", "containerDisk", "cloudInitNoCloud", "emptyDisk"}


class Duty(NamedTuple):
    actor: str
    task: str
    not_before: float = 0
    needs_a_slot: bool = False
    """It may wait for as long as other migrations take up the room."""


def duties(guest: Guest, kubevirt: KubeVirt | None, image: str) -> Iterator[Duty]:
    """`kubevirt` is `None` unless the updater works for it."""
    yield from (Duty(VMIS, task) for task in _of_vmi(guest))
    for migration in guest.migrations:
        yield from _of_migration(guest, migration)
    for budget in guest.budgets:
        if not budget.deleting and not guest.needs(budget):
            yield Duty(BUDGETS, f"delete {budget}")
    if guest.needs_budget and all(map(terms.is_for_migration, guest.budgets)):
        yield Duty(BUDGETS, f"give {guest.vmi} a budget")
    if guest.must_be_evacuated and guest.is_between_moves:
        yield Duty(EVACUATIONS, f"evacuate {guest.vmi}")
    if kubevirt:
        yield from _of_update(guest, kubevirt, image)
    if guest.vm and not guest.vm.deleting:
        yield from _of_vm(guest)


def _of_vmi(guest: Guest) -> Iterator[str]:
    vmi, phase = guest.vmi, guest.vmi.status.phase
    is_new = phase in ("", "Pending") and not vmi.deleting
    unwanted = guest.pods if vmi.deleting else guest.live_pods if vmi.final else guest.leftovers if is_new else []
    yield from (f"delete {pod}" for pod in unwanted if not pod.deleting)
    if not vmi or (is_new and guest.leftovers):
        return
    if is_new:
        if _needs_no_storage(vmi.spec) and not any(each.status.phase in terms.UNDER_WAY for each in guest.migrations):
            yield f"start {vmi}"
        return
    if vmi.final:
        if not guest.pods and VMI_FINALIZER in vmi.metadata.finalizers:
            yield f"let go of {vmi}"
    elif phase == "Scheduling":
        yield from _of_scheduling(guest)
    elif not guest.home and phase != "Unknown":
        yield f"fail {vmi}, which has no launcher"
    yield from _of_status(guest)


def _of_scheduling(guest: Guest) -> Iterator[str]:
    vmi, pods = guest.vmi, guest.live_pods
    if len(pods) > 1:
        return
    if all(map(terms.is_dying, pods)):
        yield f"fail {vmi}, which has lost its launcher"
    elif terms.can_take_a_guest(pods[0]) and not vmi.deleting:
        yield f"hand {vmi} to its node"


def _of_status(guest: Guest) -> Iterator[str]:
    vmi, status, home = guest.vmi, guest.vmi.status, guest.home
    if status.active_pods != {pod.uid: pod.spec.node_name for pod in guest.pods}:
        yield f"correct activePods of {vmi}"
    if (status.is_true("Ready"), status.condition("Ready").reason) != guest.readiness:
        yield f"correct Ready of {vmi}"
    if home and status.launcher_container_image_version != terms.image_of(home):
        yield f"correct launcherContainerImageVersion of {vmi}"
    is_unplaced = home and status.phase == "Scheduling" and home.status.condition("PodScheduled").status == "False"
    if bool(status.condition("PodScheduled")) != bool(is_unplaced):
        yield f"correct PodScheduled of {vmi}"


def _of_migration(guest: Guest, migration: Migration) -> Iterator[Duty]:
    def duty(task: str, not_before: float = 0, *, needs_a_slot: bool = False) -> Duty:
        return Duty(MIGRATIONS, f"{task} {migration}", not_before, needs_a_slot)

    phase, target, state = migration.status.phase, guest.target_of(migration), guest.state_of(migration)
    if not migration.deleting and (not guest.vmi or guest.is_surplus(migration)):
        yield duty("delete")
    elif migration.final:
        if MIGRATION_FINALIZER in migration.metadata.finalizers:
            yield duty("let go of")
        elif state and state != migration.status.migration_state:
            yield duty("copy the state to")
    elif guest.is_doomed(migration):
        yield duty("fail")
    elif earned := phase_earned(guest, migration):
        yield duty(f"report {earned} of")
    elif not guest.is_serving or guest.has_rival(migration):
        return
    elif migration.deleting:
        if phase == "Running" and not state.abort_requested and not state.end_timestamp:
            yield duty("abort")
    elif phase == "Pending":
        if guest.live_pods == [guest.home] and len(guest.in_flight) == 1:
            yield duty("make a target for", guest.back_off_end(migration), needs_a_slot=True)
    elif phase == "Scheduled" and target and terms.can_take_a_guest(target):
        yield duty("hand off")
    elif phase == "Scheduling" and target and target.status.phase == "Pending" and not target.deleting:
        deadline = terms.target_deadline(migration, target)
        yield from [duty("give up on the target of", deadline)] if deadline else ()


def _of_update(guest: Guest, kubevirt: KubeVirt, image: str) -> Iterator[Duty]:
    need, methods = guest.update_need(image), kubevirt.spec.workload_update_strategy.workload_update_methods
    if need == "abort":
        wanted = [each for each in guest.in_flight if terms.is_update(each) and not each.deleting]
        yield from (Duty(UPDATER, f"abort {migration}") for migration in wanted)
    elif need == "move" and guest.update_method(methods) == "LiveMigrate":
        yield Duty(UPDATER, f"migrate {guest.vmi}", needs_a_slot=True)


def _of_vm(guest: Guest) -> Iterator[Duty]:
    vm, vmi, strategy = guest.vm, guest.vmi, guest.run_strategy
    if vmi and vmi.controller.uid != vm.uid:
        return
    if (vm.status.created, vm.status.ready) != (bool(vmi), vmi.status.is_true("Ready")):
        yield Duty(VMS, f"correct the status of {vm}")
    if vmi:
        is_spent = vmi.final and strategy in ("Always", "RerunOnFailure")
        if (is_spent or (strategy == "Halted" and not vm.status.state_change_requests)) and not vmi.deleting:
            yield Duty(VMS, f"delete {vmi}")
    elif vm.spec.raw.keys() <= {"runStrategy", "running", "template"} and _needs_no_storage(vm.spec.template.spec):
        is_owed = strategy == "RerunOnFailure" and vm.status.state_change_requests == [{"action": "Start"}]
        if is_owed or strategy == "Always":
            retry_after = vm.status.start_failure.retry_after_timestamp
            yield Duty(VMS, f"start {vm}", parse_time(retry_after) if retry_after else 0)


def _needs_no_storage(spec: VmiSpec) -> bool:
    return all(volume.raw.keys() <= _PLAIN_VOLUMES for volume in spec.volumes)
