"""Table-driven tests: one sync per row, over caches filled by hand and a fake recorder.

    table = Table(MigrationController, crds="kubevirt")

    test_failures = table.test(
        Case(
            "target pod died",
            given=[migration, vmi, failed_target],
            writes=[status(migration, phase="Failed")],
            events=["Warning FailedMigration"],
        ),
    )

Rows are strict: a write, changed field, event, requeue or error that the row does not list fails it.
"""

from unittest.mock import ANY

from kvtest.tables.case import NOW, Case, Outcome, Step, added, ago, deleted, event, fail, lose_reply, updated
from kvtest.tables.table import Table
from kvtest.tables.writes import create, delete, evict, patch, read, refused, status, update

__all__ = [
    "ANY",
    "NOW",
    "Case",
    "Outcome",
    "Step",
    "Table",
    "added",
    "ago",
    "create",
    "delete",
    "deleted",
    "event",
    "evict",
    "fail",
    "lose_reply",
    "patch",
    "read",
    "refused",
    "status",
    "update",
    "updated",
]
