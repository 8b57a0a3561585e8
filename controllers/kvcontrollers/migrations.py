"""How KubeVirt's controllers find and judge migrations."""

from __future__ import annotations

from kvtest.api.kubevirt import Migration, Vmi
from kvtest.api.kubevirt import MigrationPhase as Phase

ACTIVE = (Phase.SCHEDULING, Phase.SCHEDULED, Phase.PREPARING_TARGET, Phase.TARGET_READY, Phase.RUNNING)
HANDED_OFF = (Phase.PREPARING_TARGET, Phase.TARGET_READY, Phase.RUNNING)


def is_active(migration: Migration) -> bool:
    """It has a target pod, and has not ended."""
    return migration.status.phase in ACTIVE


def owns_state(migration: Migration, vmi: Vmi) -> bool:
    """Whether the VMI's `migrationState` tells of this migration rather than of an earlier one."""
    return vmi.status.migration_state.migration_uid == migration.uid


def by_vmi(migration: Migration) -> list[str]:
    """An index of the migration cache: `index[vmi.key]`."""
    return [migration.vmi_key]


def by_progress(migration: Migration) -> list[str]:
    """An index of the migrations that have not ended: `index["active"]` and `index["waiting"]`."""
    if migration.final:
        return []
    return ["active" if is_active(migration) else "waiting"]
