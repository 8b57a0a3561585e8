"""What Forklift's reports on a Plan and a Migration mean for the VM."""

from __future__ import annotations

from kvcontrollers.api.forklift import Finding, Migration, Plan, Step, VmTransfer
from kvcontrollers.vmimport.errors import Refusal, describe
from kvtest.api.core import PersistentVolumeClaim

_PASSING = ("SourceProviderNotValid", "DestinationProviderNotValid", "NetworkMapRefNotValid", "StorageRefNotValid")


def not_found(vm_id: str) -> Refusal:
    return Refusal("VMNotFound", f'the source has no VM with the id "{vm_id}"')


def plan_obstacles(plan: Plan, vm_id: str) -> str:
    """Describes the objections that will pass by themselves, and raises a `Refusal` for any that will not."""
    # What is not mapped yet is ours to mend, and no reason to wait.
    objections = [finding for finding in plan.status.found("Critical") if "NotMapped" not in finding.type]
    if lasting := [objection for objection in objections if not will_pass(objection)]:
        raise rejection(lasting, vm_id)
    return describe(objections)


def will_pass(objection: Finding) -> bool:
    return objection.type.endswith("NotReady") or objection.type in _PASSING


def rejection(objections: list[Finding], vm_id: str) -> Refusal:
    """A wrong id reads the same whether Forklift or the inventory is first to say so."""
    if any(objection.type == "VMNotFound" for objection in objections):
        return not_found(vm_id)
    return Refusal("PlanRejected", describe(objections))


def transfer_of(migration: Migration) -> VmTransfer:
    """The report on the Migration's one VM, empty at first. Raises a `Refusal` if the transfer has come to nothing."""
    transfer = next(iter(migration.status.vms), VmTransfer())
    if migration.status.is_true("Canceled") or transfer.is_true("Canceled"):
        raise Refusal("TransferFailed", "the transfer was canceled")
    if transfer.error.reasons:
        raise Refusal("TransferFailed", "; ".join(transfer.error.reasons))
    if transfer.phase == "Failed":
        raise Refusal("TransferFailed", "the transfer failed, and Forklift gave no reason")
    return transfer


def is_complete(transfer: VmTransfer) -> bool:
    return transfer.phase == "Completed" or bool(transfer.completed)


def came_after_the_copy(claim: PersistentVolumeClaim, transfer: VmTransfer) -> bool:
    """Then CDI made it in place of a deleted one, and Forklift, which looks no further, built its VM around it."""
    created = claim.metadata.creation_timestamp  # all are in UTC and of one format, so they sort as text
    return any(
        _is_copy(step) and step.completed and step.completed < created <= transfer.completed
        for step in transfer.pipeline
    )


def _is_copy(step: Step) -> bool:
    return "disktransfer" in step.name.lower()


def percent_done(transfer: VmTransfer) -> int:
    measured = [step for step in transfer.pipeline if step.progress.total > 0]
    steps = [step for step in measured if _is_copy(step)] or measured
    if not steps:
        return 0
    percent = 100 * sum(step.progress.completed for step in steps) // sum(step.progress.total for step in steps)
    return max(0, min(percent, 100))
