"""When a migration fails, and when it moves on. Nothing here reads or writes anything."""

from __future__ import annotations

from kvcontrollers.migration.snapshot import Snapshot
from kvcontrollers.migrations import ACTIVE, HANDED_OFF
from kvtest.api.kubevirt import MigrationPhase as Phase

CANCELED = "Migration failed due to being canceled"
NOT_ELIGIBLE = "VMI is not eligible for migration because another migration job is in progress."


def failure(seen: Snapshot) -> str | None:
    """Why the migration cannot go on, if it cannot. The first cause found is the one reported."""
    handed_off = seen.phase in HANDED_OFF
    if not seen.vmi:
        return "Migration failed because vmi does not exist."
    if seen.vmi.final:
        return "Migration failed vmi shutdown during migration."
    if seen.migration.deleting and not handed_off and not seen.own_state:
        return CANCELED
    if seen.target and seen.target.finished:
        return "Migration failed because target pod shutdown during migration"
    if seen.phase in ACTIVE and not seen.target:
        return "Migration target pod was removed during active migration."
    if handed_off and not seen.state:
        return "VMI's migration state was cleared during the active migration."
    if handed_off and not seen.own_state:
        return "VMI's migration state was taken over by another migration job during active migration."
    if seen.own_state.failed:
        return "source node reported migration failed"
    return None


def next_phase(seen: Snapshot) -> Phase | None:
    """One step at a time, however far the nodes have got, so that every phase is recorded."""
    state = seen.own_state
    match seen.phase:
        case Phase.UNSET:
            return Phase.PENDING
        case Phase.PENDING if seen.target:
            return Phase.SCHEDULING
        case Phase.SCHEDULING if seen.target_is_ready:
            return Phase.SCHEDULED
        case Phase.SCHEDULED if state.target_node:
            return Phase.PREPARING_TARGET
        case Phase.PREPARING_TARGET if state.target_node and state.target_node_address:
            return Phase.TARGET_READY
        case Phase.TARGET_READY if state.start_timestamp:
            return Phase.RUNNING
        case Phase.RUNNING if state.completed:
            return Phase.SUCCEEDED
    return None
