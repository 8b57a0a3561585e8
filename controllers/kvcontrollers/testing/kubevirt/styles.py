"""How KubeVirt's kinds are shown on the timeline."""

from __future__ import annotations

from dataclasses import replace

from kvtest.timeline.styles import KindStyle

_STATE = "status.migrationState"
_MIGRATING = KindStyle(
    headlines=(f"{_STATE}.sourceNode", f"{_STATE}.targetNode", f"{_STATE}.failureReason"),
    details=(f"{_STATE}.targetDirectMigrationNodePorts", f"{_STATE}.migrationUid", "status.guestOSInfo"),
    failure_reason=f"{_STATE}.failureReason",
    is_obstacle=lambda condition: condition.type == "Synchronized" and condition.status != "True",
)
STYLES = {
    "VirtualMachine": KindStyle(
        short_name="VM", phase="printableStatus", idle_phases=("Stopped",), is_obstacle=_MIGRATING.is_obstacle
    ),
    "VirtualMachineInstance": replace(_MIGRATING, short_name="VMI"),
    "VirtualMachineInstanceMigration": replace(_MIGRATING, short_name="VMIM"),
}
