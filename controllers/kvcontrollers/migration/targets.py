"""Creating and deleting target pods, and hearing back about them.

Every create and delete is expected under the migration's key until the pod cache shows it.
"""

from __future__ import annotations

from contextlib import suppress

from kvcontrollers import budgets, launchers
from kvcontrollers.disks import disks_of
from kvcontrollers.launcher_template import target_pod
from kvcontrollers.migration import deadlines
from kvcontrollers.migration.snapshot import Observer, Snapshot
from kvtest.api.core import Pod
from kvtest.api.kubevirt import Annotation, Label, Migration
from kvtest.runtime import AlreadyExists, ApiError, Controller, Expectations, Retry, Tombstone, last_state


class Targets:
    def __init__(self, controller: Controller, observer: Observer, expectations: Expectations, image: str) -> None:
        self._client = controller.client
        self._recorder = controller.recorder
        self._clock = controller.clock
        self._queue = controller.queue
        self._migrations = observer.migrations
        self._expectations = expectations
        self._image = image
        observer.pods.subscribe(on_add=self._added, on_update=self._updated, on_delete=self._deleted)

    def create(self, seen: Snapshot) -> None:
        migration, vmi = seen.migration, seen.vmi
        if budgets.is_protected(vmi):
            with suppress(AlreadyExists):
                self._client.create(budgets.migration_budget(vmi, migration))
        disks = disks_of(vmi.spec, vmi.namespace, self._client.find)
        try:
            pod = self._expectations.create(migration.key, target_pod(vmi, migration, self._image, disks))
        except (ApiError, Retry) as error:
            self._recorder.warning(vmi, "FailedCreate", f"Error creating pod: {error}")
            raise
        self._recorder.normal(migration, "SuccessfulCreate", f"Created migration target pod {pod.name}")

    def enforce_deadline(self, migration: Migration, target: Pod) -> None:
        """Deletes a target that has been Pending for too long, which in turn fails the migration."""
        if target.status.phase != "Pending" or target.deleting:
            return
        if launchers.is_unschedulable(target):
            message = f"Migration target pod for VMI [{migration.vmi_key}] is currently unschedulable."
            self._recorder.warning(migration, "migrationTargetPodUnschedulable", message)
        deadline = deadlines.pending_deadline(migration, target)
        if self._clock.now() < deadline:
            self._queue.add_at(migration.key, deadline)
        else:
            self._delete(migration, target, "timed-out", if_unchanged=True)  # it may have started at the last moment

    def delete_unused(self, seen: Snapshot) -> None:
        """Removes a failed migration's targets, unless they were handed off: then they are the node's to stop."""
        if seen.own_state:
            return
        for target in launchers.unfinished(seen.targets):
            may_hold_the_guest = launchers.current_pod(seen.vmi, [target]) is not None
            if not target.deleting and not may_hold_the_guest:
                self._delete(seen.migration, target, "unused")

    def _delete(self, migration: Migration, target: Pod, why: str, *, if_unchanged: bool = False) -> None:
        what = f"{why} migration target pod {target.name}"
        try:
            self._expectations.delete(migration.key, target, if_unchanged=if_unchanged)
        except ApiError as error:
            self._recorder.warning(migration, "FailedDelete", f"Error deleting {what}: {error}")
            raise
        self._recorder.normal(migration, "SuccessfulDelete", f"Deleted {what}")

    def _added(self, pod: Pod) -> None:
        if key := self._migration_key(pod):
            self._expectations.saw_create(key)
            self._wake(pod, gone=pod.deleting)

    def _updated(self, old: Pod, new: Pod) -> None:
        if old.metadata.resource_version != new.metadata.resource_version:
            self._wake(new, gone=new.deleting)
            self._wake(old, gone=new.deleting)  # it may have named another migration

    def _deleted(self, deleted: Pod | Tombstone[Pod]) -> None:
        self._wake(last_state(deleted), gone=True)

    def _wake(self, pod: Pod, *, gone: bool) -> None:
        if key := self._migration_key(pod):
            if gone:
                self._expectations.saw_delete(key, pod)
            self._queue.add(key)

    def _migration_key(self, pod: Pod) -> str | None:
        """A target's owner is the VMI, so it names its migration in an annotation, and that one's UID in a label."""
        migration = self._migrations.get(f"{pod.namespace}/{pod.annotations.get(Annotation.MIGRATION_NAME, '')}")
        return migration.key if migration and migration.uid == pod.labels.get(Label.MIGRATION_UID) else None
