"""The controller's half of its talk with virt-handler, which goes through the VMI's `status.migrationState`.

The nodes write there too, so each of these is a JSON patch that fails unless the state is the one that was read.
"""

from __future__ import annotations

from kvtest.api.core import Pod
from kvtest.api.frozen import Json
from kvtest.api.kubevirt import Label, Migration, MigrationState, Vmi
from kvtest.api.syntax.times import format_time
from kvtest.runtime.patches import still, swap

_STATE = "/status/migrationState"
_LABELS = "/metadata/labels"


def hand_off(migration: Migration, vmi: Vmi, source: Pod | None, target: Pod) -> list[Json]:
    """Replaces any earlier migration's state, and labels the VMI so that the target's node starts to watch it."""
    handed = vmi.copy()
    handed.labels[Label.MIGRATION_TARGET_NODE] = target.spec.node_name
    handed.status.migration_state = MigrationState(
        migration_uid=migration.uid,
        source_node=vmi.status.node_name,
        source_pod=source.name if source else "",
        target_node=target.spec.node_name,
        target_pod=target.name,
    )
    # An earlier migration to the same node may have left the label in the cache, after the node has removed it.
    labelling = swap(_LABELS, vmi, handed) or [still(_LABELS, vmi.labels)]
    return [still("/metadata/uid", vmi.uid), *swap(_STATE, vmi, handed), *labelling]


def request_abort(state: MigrationState) -> list[Json]:
    return _adding(state, {"abortRequested": True})


def mark_failed(state: MigrationState, now: float) -> list[Json]:
    """Ends a migration that the nodes have not ended, so that they let go of it."""
    unless_known = {
        "startTimestamp": format_time(now),
        "endTimestamp": format_time(now),
        "failureReason": "Target pod is down",
    }
    missing = {name: value for name, value in unless_known.items() if not state.raw.get(name)}
    return _adding(state, {"failed": True, "completed": True, **missing})


def _adding(state: MigrationState, fields: Json) -> list[Json]:
    additions = [{"op": "add", "path": f"{_STATE}/{name}", "value": value} for name, value in fields.items()]
    return [still(f"{_STATE}/migrationUid", state.migration_uid), *additions]
