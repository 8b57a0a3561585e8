"""The life of a migration.

    Pending -> Scheduling -> Scheduled -> PreparingTarget -> TargetReady -> Running -> Succeeded
    create     wait for      hand it to   `-- the nodes work, and the phase follows --'
    a target   the target    the nodes

- A sync first acts, then reports, both on one snapshot. The report is made even if the action failed.
- Any phase can lead to Failed, but only once the server has confirmed what the caches suggest.
- Deleting a migration cancels it. Its finalizer stays until its target and the VMI's state have been dealt with.
"""

from __future__ import annotations

from kvcontrollers import launchers
from kvcontrollers.migration import deadlines, phases, state
from kvcontrollers.migration.gate import StartGate
from kvcontrollers.migration.snapshot import Observer, Snapshot
from kvcontrollers.migration.targets import Targets
from kvtest.api.kubevirt import MIGRATION_FINALIZER, Migration, Vmi, VmiPhase
from kvtest.api.kubevirt import MigrationPhase as Phase
from kvtest.api.objects import oldest_first
from kvtest.api.syntax.times import format_time
from kvtest.runtime import ApiError, Condition, Context, Controller, Expectations, Retry, Tombstone, last_state

ABORT_REQUESTED = "migrationAbortRequested"
OVER_QUOTA = "migrationRejectedByResourceQuota"
FINAL_MIGRATIONS_KEPT = 5
QUOTA_SECONDS = 5.0


class MigrationController(Controller):
    def __init__(self, context: Context, *, launcher_image: str) -> None:
        super().__init__(context)
        self.expectations = Expectations(self.client, self.clock, self.queue)
        self.observer = Observer(self)
        self.gate = StartGate(self.client, self.observer, self.expectations)
        self.targets = Targets(self, self.observer, self.expectations, launcher_image)
        self.observer.migrations.subscribe(
            on_add=self.enqueue, on_update=lambda _, new: self.enqueue(new), on_delete=self.migration_deleted
        )
        self.observer.vmis.subscribe(
            on_add=self.vmi_changed, on_update=self.vmi_updated, on_delete=lambda vmi: self.vmi_changed(last_state(vmi))
        )

    def migration_deleted(self, deleted: Migration | Tombstone[Migration]) -> None:
        self.enqueue(last_state(deleted))

    def vmi_updated(self, old: Vmi, new: Vmi) -> None:
        if old.metadata.resource_version != new.metadata.resource_version:
            self.vmi_changed(new)

    def vmi_changed(self, vmi: Vmi) -> None:
        for migration in self.observer.migrations_of[vmi.key]:
            self.enqueue(migration)

    def sync(self, key: str) -> None:
        migration = self.observer.migrations.get(key)
        if migration is None:
            self.expectations.drop(key)
            return
        # Asked before the snapshot is taken, so that whatever met the expectations is in it.
        awaiting_cache = self.expectations.hold_back(key)
        seen = self.observer.cached(migration)
        if not seen.vmi:
            self.confirm_vmi_is_gone(migration)
            if not migration.deleting:
                self.client.delete(migration)
                return
        if migration.final:
            self.wind_up(seen)
            return
        try:
            if not awaiting_cache:
                self.act(seen)
        except (ApiError, Retry) as error:
            over_quota = seen.phase == Phase.PENDING and "exceeded quota" in str(error)
            if over_quota:  # quotas are not watched, and the queue's own back-off grows to many minutes
                self.queue.add_after(key, QUOTA_SECONDS)
            self.report(seen, over_quota=over_quota)
            raise
        self.report(seen)

    def confirm_vmi_is_gone(self, migration: Migration) -> None:
        if self.observer.live_vmi(migration):
            raise Retry("the VMI has yet to reach the cache")

    # Acting

    def act(self, seen: Snapshot) -> None:
        migration, vmi = seen.migration, seen.vmi
        if vmi.deleting or vmi.final or seen.own_state.end_timestamp:
            return
        if not self.observer.may_proceed(seen):
            raise Retry("another migration of the VMI is in progress")
        if migration.deleting:
            if seen.phase == Phase.RUNNING and seen.own_state and not seen.own_state.abort_requested:
                self.request_abort(seen)
            return
        match seen.phase:
            case Phase.PENDING | Phase.SCHEDULING if seen.target:
                self.targets.enforce_deadline(migration, seen.target)
            case Phase.PENDING if vmi.status.phase == VmiPhase.RUNNING:
                self.start(seen)
            case Phase.SCHEDULED if self.is_due_for_hand_off(seen):
                self.hand_off(seen)

    def start(self, seen: Snapshot) -> None:
        migration = seen.migration
        resume_at = deadlines.back_off_end(migration, self.observer.migrations_of[migration.vmi_key])
        if self.clock.now() < resume_at:
            message = f"Backing off from migrating {migration.vmi_key} until {format_time(resume_at)}"
            self.recorder.warning(seen.vmi, "MigrationBackoff", message)
            self.queue.add_at(migration.key, resume_at)
            return
        with self.gate.lock:
            if seconds := self.gate.wait(seen):
                self.queue.add_after(migration.key, seconds)
            else:
                self.targets.create(seen)

    def is_due_for_hand_off(self, seen: Snapshot) -> bool:
        """The target may have died since it was found ready, and a second hand-off would erase the nodes' work."""
        return seen.target_is_ready and not seen.own_state

    def hand_off(self, seen: Snapshot) -> None:
        migration, vmi = seen.migration, seen.vmi
        if not self.observer.is_still_wanted(migration):  # once the nodes have it, only an abort can stop it
            raise Retry("the cache is behind the server")
        source = launchers.current_pod(vmi, self.observer.pods_owned_by[vmi.uid])
        try:
            self.client.patch(vmi, state.hand_off(migration, vmi, source, seen.targets[0]))
        except ApiError as error:
            self.recorder.warning(migration, "FailedHandOver", f"Failed to set MigrationStat in VMI status. :{error}")
            raise
        message = "Migration target pod is ready for preparation by virt-handler."
        self.recorder.normal(migration, "SuccessfulHandOver", message)

    def request_abort(self, seen: Snapshot) -> None:
        """Only the source node can stop a transfer, and it may be too late."""
        try:
            self.client.patch(seen.vmi, state.request_abort(seen.own_state))
        except ApiError as error:
            self.recorder.warning(seen.migration, "FailedAbortMigration", f"Failed to request the abort: {error}")
            raise
        message = "Migration is ready to be canceled by virt-handler."
        self.recorder.normal(seen.migration, "SuccessfulAbortMigration", message)

    # Reporting

    def report(self, seen: Snapshot, *, over_quota: bool = False) -> None:
        updated, now = seen.migration.copy(), self.clock.now()
        failure = self.confirmed_failure(seen)
        if phase := Phase.FAILED if failure else phases.next_phase(seen):
            updated.status.enter(phase, now)
        if updated.deleting and failure in (None, phases.CANCELED) and not updated.status.condition(ABORT_REQUESTED):
            aborting = Condition(type=ABORT_REQUESTED, status="True", last_transition_time=format_time(now))
            updated.status.set_condition(aborting)
        if over_quota and not updated.status.condition(OVER_QUOTA):
            updated.status.set_condition(Condition(type=OVER_QUOTA, status="True", last_probe_time=format_time(now)))
        if seen.phase == Phase.SCHEDULING and updated.status.condition(OVER_QUOTA):
            updated.status.remove_condition(OVER_QUOTA)
        if updated == seen.migration:
            return
        # Events go first: after a write whose reply is lost, nothing would come this way again.
        if failure:
            self.recorder.warning(updated, "FailedMigration", failure)
        elif phase == Phase.SUCCEEDED:
            self.recorder.normal(updated, "SuccessfulMigration", "Source node reported migration succeeded")
        self.client.update_status(updated)

    def confirmed_failure(self, seen: Snapshot) -> str | None:
        """Failing cannot be undone, and a cache may still hold an earlier VMI, or lack the hand-off."""
        if phases.failure(seen):
            if confirmed := phases.failure(self.observer.live(seen.migration)):
                return confirmed
            raise Retry("the caches are behind the server")
        if seen.phase == Phase.UNSET and not self.observer.may_proceed(seen):
            return phases.NOT_ELIGIBLE
        return None

    # Winding up

    def wind_up(self, seen: Snapshot) -> None:
        migration = seen.migration
        if seen.vmi and seen.phase == Phase.FAILED:
            seen = self.observer.live(migration)  # a target or a hand-off that the caches lack must not be left behind
            self.targets.delete_unused(seen)
            if seen.own_state and not seen.own_state.failed and not seen.own_state.completed:
                self.mark_state_failed(seen)
                return
        if seen.own_state and seen.own_state != migration.status.migration_state:
            migration = migration.copy()
            migration.status.migration_state = seen.own_state
            migration = self.client.update_status(migration)
        if not seen.vmi or not self.expectations.hold_back(migration.key):
            self.remove_finalizer(migration)
        self.delete_old_migrations(migration.vmi_key, seen.vmi)

    def mark_state_failed(self, seen: Snapshot) -> None:
        self.recorder.warning(
            seen.vmi, "FailedMigration", f"VirtualMachineInstance migration {seen.migration.name} failed"
        )
        self.client.patch(seen.vmi, state.mark_failed(seen.own_state, self.clock.now()))

    def remove_finalizer(self, migration: Migration) -> None:
        if MIGRATION_FINALIZER in migration.metadata.finalizers:
            released = migration.copy()
            released.metadata.finalizers = [
                name for name in migration.metadata.finalizers if name != MIGRATION_FINALIZER
            ]
            self.client.update(released)

    def delete_old_migrations(self, vmi_key: str, vmi: Vmi) -> None:
        ended = oldest_first(each for each in self.observer.migrations_of[vmi_key] if each.final and not each.deleting)
        for migration in ended[:-FINAL_MIGRATIONS_KEPT]:
            self.delete_vacated_launcher(migration, vmi)  # first, since only the migration remembers it
            self.client.delete(migration)

    def delete_vacated_launcher(self, migration: Migration, vmi: Vmi) -> None:
        """The target of a transfer that failed, or the source of one that succeeded."""
        outcome = migration.status.migration_state
        name = outcome.target_pod if outcome.failed else outcome.completed and outcome.source_pod
        if not name or not vmi:
            return
        pods = launchers.own_pods(vmi, launchers.list_launchers(self.client, vmi.key))
        home = launchers.current_pod(vmi, launchers.unfinished(pods))
        for pod in pods:
            if pod.name == name and pod != home and not pod.deleting:
                self.client.delete(pod)
