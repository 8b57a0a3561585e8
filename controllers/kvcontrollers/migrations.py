"""How KubeVirt's controllers find and judge migrations."""

from __future__ import annotations

from kvtest.api.kubevirt import Migration, Vmi
from kvtest.api.kubevirt import MigrationPhase as Phase
from kvtest.api.syntax.times import parse_time

ACTIVE = (Phase.SCHEDULING, Phase.SCHEDULED, Phase.PREPARING_TARGET, Phase.TARGET_READY, Phase.RUNNING)
HANDED_OFF = (Phase.PREPARING_TARGET, Phase.TARGET_READY, Phase.RUNNING)


def is_active(migration: Migration) -> bool:
    """It has a target pod, and has not ended."""
    return migration.status.phase in ACTIVE


def owns_state(migration: Migration, vmi: Vmi) -> bool:
    """Whether the VMI's `migrationState` tells of this migration rather than of an earlier one."""
    return vmi.status.migration_state.migration_uid == migration.uid


def is_migrating(vmi: Vmi, now: float) -> bool:
    """Whether its transfer has started and has yet to end."""
    state = vmi.status.migration_state
    return _is_reached(state.start_timestamp, now) and not _is_reached(state.end_timestamp, now)


def is_ahead_of_clock(vmi: Vmi, now: float) -> bool:
    """The nodes write the times of a transfer, and their clocks may be fast."""
    state = vmi.status.migration_state
    return any(time and not _is_reached(time, now) for time in (state.start_timestamp, state.end_timestamp))


def _is_reached(timestamp: str, now: float) -> bool:
    return bool(timestamp) and parse_time(timestamp) <= now


def automatic_migration(vmi: Vmi, name_prefix: str, annotations: dict[str, str]) -> Migration:
    """One that a controller asks for. The annotations say why."""
    metadata = {"namespace": vmi.namespace, "generateName": name_prefix, "annotations": annotations}
    return Migration(metadata=metadata, spec={"vmiName": vmi.name})


def by_vmi(migration: Migration) -> list[str]:
    """An index of the migration cache: `index[vmi.key]`."""
    return [migration.vmi_key]


def by_progress(migration: Migration) -> list[str]:
    """An index of the migrations that have not ended: `index["active"]` and `index["waiting"]`."""
    if migration.final:
        return []
    return ["active" if is_active(migration) else "waiting"]
