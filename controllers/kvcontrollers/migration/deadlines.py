"""How long a migration waits: for its target to start, and after earlier attempts that failed."""

from __future__ import annotations

import re
from collections.abc import Iterable

from kvcontrollers.launchers import is_unschedulable
from kvtest.api.core import Pod
from kvtest.api.kubevirt import Annotation, Migration, MigrationPhase
from kvtest.api.objects import oldest_first
from kvtest.api.syntax.times import parse_time

UNSCHEDULABLE_SECONDS = 300
PENDING_SECONDS = 900
FIRST_BACK_OFF_SECONDS = 20


def pending_deadline(migration: Migration, target: Pod) -> float:
    """When to give up on a target that is still Pending."""
    patience = _seconds(migration, Annotation.PENDING_TIMEOUT, PENDING_SECONDS)
    if is_unschedulable(target):
        patience = min(patience, _seconds(migration, Annotation.UNSCHEDULABLE_TIMEOUT, UNSCHEDULABLE_SECONDS))
    return parse_time(target.metadata.creation_timestamp) + patience


def back_off_end(migration: Migration, siblings: Iterable[Migration]) -> float:
    """Controllers replace a failed migration at once, so theirs wait twice as long after each failure in a row."""
    if not _is_automatic(migration):
        return 0
    failures: list[Migration] = []
    for earlier in oldest_first(each for each in siblings if _is_automatic(each) and not each.deleting):
        if earlier.status.phase == MigrationPhase.SUCCEEDED:
            failures.clear()
        elif earlier.status.phase == MigrationPhase.FAILED:
            failures.append(earlier)
    if not failures:
        return 0
    return max(map(_failed_at, failures)) + FIRST_BACK_OFF_SECONDS * 2.0 ** (len(failures) - 1)


def _seconds(migration: Migration, annotation: str, default: int) -> int:
    text = migration.annotations.get(annotation, "")
    return int(text) if re.fullmatch(r"[-+]?[0-9]{1,9}", text) else default


def _is_automatic(migration: Migration) -> bool:
    return Annotation.EVACUATION in migration.annotations or Annotation.WORKLOAD_UPDATE in migration.annotations


def _failed_at(migration: Migration) -> float:
    entered = {each.phase: each.phase_transition_timestamp for each in migration.status.phase_transition_timestamps}
    return parse_time(entered.get(MigrationPhase.FAILED) or migration.metadata.creation_timestamp)
