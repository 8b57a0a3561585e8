"""What one sync knows about a migration, from the caches or from the server."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from kvcontrollers import launchers, migrations
from kvtest.api.core import Pod
from kvtest.api.kubevirt import LAUNCHER, KubeVirt, Label, Migration, MigrationState, Vmi
from kvtest.api.objects import oldest_first
from kvtest.runtime import Controller


@dataclass(frozen=True)
class Snapshot:
    migration: Migration
    vmi: Vmi
    """Empty, and so false, if there is none."""
    targets: list[Pod]
    """Oldest first. There is only ever one, unless somebody else made more."""

    @property
    def phase(self) -> str:
        return self.migration.status.phase

    @property
    def target(self) -> Pod | None:
        return self.targets[0] if self.targets else None

    @property
    def target_is_ready(self) -> bool:
        return self.target is not None and launchers.is_ready(self.target)

    @property
    def state(self) -> MigrationState:
        """The VMI's `migrationState`, whichever migration it tells of."""
        return self.vmi.status.migration_state

    @property
    def own_state(self) -> MigrationState:
        """Empty, and so false, until the hand-off, and again once a later migration has had its own."""
        return self.state if migrations.owns_state(self.migration, self.vmi) else MigrationState()


class Observer:
    """The caches that the migration controller reads, and the same questions put to the server."""

    def __init__(self, controller: Controller) -> None:
        self._client = controller.client
        self.kubevirts = controller.watch(KubeVirt)
        self.vmis = controller.watch(Vmi)
        self.pods = controller.watch(Pod, labels=launchers.CACHED_PODS)
        self.migrations = controller.watch(Migration)
        self.migrations_of = self.migrations.index(migrations.by_vmi)
        self.migrations_that_are = self.migrations.index(migrations.by_progress)
        self.pods_owned_by = self.pods.index(launchers.by_owner_uid)
        self.pods_made_for = self.pods.index(_by_migration_uid)

    def cached(self, migration: Migration) -> Snapshot:
        return _snapshot(migration, self.vmis.get(migration.vmi_key), self.pods_made_for[migration.uid])

    def live(self, migration: Migration) -> Snapshot:
        selector = f"{Label.APP}={LAUNCHER},{Label.MIGRATION_UID}={migration.uid}"
        pods = self._client.list(Pod, migration.namespace, labels=selector)
        return _snapshot(migration, self.live_vmi(migration), pods)

    def live_vmi(self, migration: Migration) -> Vmi | None:
        name = migration.spec.vmi_name
        # Admission may be off, and with such a name the request would be about something else.
        if name in ("", ".", "..") or "/" in name or "%" in name:
            return None
        return self._client.find(Vmi, migration.vmi_key)

    def is_still_wanted(self, migration: Migration) -> bool:
        """The server has it in the same phase, and nobody has canceled it."""
        live = self._client.find(Migration, migration.key)
        if live is None or live.deleting:
            return False
        return (live.uid, live.status.phase) == (migration.uid, migration.status.phase)

    def may_proceed(self, seen: Snapshot) -> bool:
        """Not while the VMI's state belongs to another migration that has yet to end."""
        holder = seen.state.migration_uid
        others = (other for other in self.migrations_of[seen.migration.vmi_key] if other.uid != seen.migration.uid)
        return not any(other.uid == holder and not other.final for other in others)


def _by_migration_uid(pod: Pod) -> list[str]:
    labels = pod.labels
    return [labels[Label.MIGRATION_UID]] if labels.get(Label.APP) == LAUNCHER and Label.MIGRATION_UID in labels else []


def _snapshot(migration: Migration, vmi: Vmi | None, pods: Iterable[Pod]) -> Snapshot:
    if vmi is None:
        return Snapshot(migration, Vmi({}), [])
    targets = (pod for pod in pods if pod.namespace == vmi.namespace and pod.labels.get(Label.CREATED_BY) == vmi.uid)
    return Snapshot(migration, vmi, oldest_first(targets))
