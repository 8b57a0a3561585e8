"""A DataVolume's status in each of its phases."""

from __future__ import annotations

from kvcontrollers.api.cdi import DataVolumeStatus
from kvtest.api.objects import Condition

UNBOUND = ("", "Pending", "WaitForFirstConsumer")


def failing(status: DataVolumeStatus, message: str) -> DataVolumeStatus:
    """CDI never gives up: it restarts its importer, and leaves the verdict to whoever is watching."""
    status.restart_count = 1
    status.set_condition(Condition(type="Running", status="False", reason="Error", message=message))
    return status


def completed(status: DataVolumeStatus, name: str) -> DataVolumeStatus:
    """With the claim's name, and the conditions that follow from the phase, unless it has them."""
    status.claim_name = name
    is_bound, is_ready = status.phase not in UNBOUND, status.phase == "Succeeded"
    state = "Bound" if is_bound else "Pending"
    running = Condition(type="Running", status="False", reason="Completed" if is_ready else "")
    if status.phase.endswith("InProgress"):
        running = Condition(type="Running", status="True", reason="Pod is running")
    usual = [
        Condition(type="Bound", status=str(is_bound), reason=state, message=f"PVC {name} {state}"),
        Condition(type="Ready", status=str(is_ready)),
        running,
    ]
    status.conditions = [status.condition(each.type) or each for each in usual]
    return status
