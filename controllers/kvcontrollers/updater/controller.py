"""Counts the guests that need a new launcher, and migrates or evicts a few of them in each sync.

- The key is the KubeVirt object. Every trigger waits a few seconds, so that a burst of them makes one sync.
- Nothing is done while KubeVirt itself is being rolled out.
- Batches of evictions keep their size and interval, except across a restart, which forgets the last one.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

from kvcontrollers import launchers, migrations
from kvcontrollers.attempts import attempt_all
from kvcontrollers.configuration import ClusterConfiguration
from kvcontrollers.updater import categories
from kvcontrollers.updater.backlog import Backlog
from kvcontrollers.updater.batches import Batches
from kvcontrollers.updater.categories import Category
from kvtest.api.core import Pod
from kvtest.api.kubevirt import Annotation, KubeVirt, Migration, Vmi
from kvtest.runtime import ApiError, BackOff, Context, Controller, Expectations, NotFound, Retry, last_state
from kvtest.runtime.clock import steady
from kvtest.runtime.patches import still

DELAY_SECONDS = 5.0
POLL_SECONDS = 30.0
_COUNT = "/status/outdatedVirtualMachineInstanceWorkloads"


def is_rolled_out(kubevirt: KubeVirt) -> bool:
    status = kubevirt.status
    return status.phase == "Deployed" and status.observed_deployment_id == status.target_deployment_id


class WorkloadUpdater(Controller):
    back_off = BackOff(first=5, longest=300, per_second=0.2, burst=1)
    workers = 1

    def __init__(
        self, context: Context, *, launcher_image: str, set_gauge: Callable[[int], None], delay: float = DELAY_SECONDS
    ) -> None:
        super().__init__(context)
        self.launcher_image = launcher_image
        self.set_gauge = set_gauge
        self.delay = delay
        self.last_batch = -math.inf
        self.expectations = Expectations(self.client, self.clock, self.queue)
        self.kubevirts, vmis, migration_cache = self.watch(KubeVirt), self.watch(Vmi), self.watch(Migration)
        self.pods_owned_by = self.watch(Pod, labels=launchers.CACHED_PODS).index(launchers.by_owner_uid)
        self.migrations_of = migration_cache.index(migrations.by_vmi)
        self.migrations_that_are = migration_cache.index(migrations.by_progress)
        self.backlog = Backlog(vmis, self.migrations_of, launcher_image)

        self.kubevirts.on_change(lambda kubevirt: self.queue.add_after(kubevirt.key, delay))
        vmis.subscribe(
            on_add=lambda vmi: self.vmi_changed(None, vmi),
            on_update=self.vmi_changed,
            on_delete=lambda deleted: self.vmi_changed(last_state(deleted), None),
        )
        migration_cache.on_change(self.migration_changed)
        # After `on_change`, so that the backlog hears of a migration before the sync that waits for it is let go.
        migration_cache.subscribe(on_add=self.migration_added, on_update=lambda old, _: self.backlog.touch(old.vmi_key))

    # Waking

    def vmi_changed(self, old: Vmi | None, new: Vmi | None) -> None:
        self.backlog.touch(next(filter(None, (new, old))).key)
        before, after = self.demands(old), self.demands(new)
        if before != after or (new and after and categories.needs_move(new, self.clock.now())):
            self.trigger()

    def demands(self, vmi: Vmi | None) -> tuple[bool, ...]:
        """All about a guest that bears on its category; nothing for one that asks for nothing."""
        if vmi is None or not categories.is_in_service(vmi):
            return ()
        reasons = (
            categories.is_outdated(vmi, self.launcher_image),
            categories.has_hot_plug_pending(vmi),
            Annotation.ABORT_CHANGE in vmi.annotations,
        )
        return (*reasons, vmi.migratable, migrations.is_migrating(vmi, self.clock.now())) if any(reasons) else ()

    def migration_changed(self, migration: Migration) -> None:
        self.backlog.touch(migration.vmi_key)
        self.trigger()

    def migration_added(self, migration: Migration) -> None:
        if Annotation.WORKLOAD_UPDATE in migration.annotations and (key := self.only_key()):
            self.expectations.saw_create(key)

    def trigger(self) -> None:
        if key := self.only_key():
            self.queue.add_after(key, self.delay)

    def only_key(self) -> str | None:
        kubevirts = self.kubevirts.list()
        return kubevirts[0].key if len(kubevirts) == 1 else None

    # Syncing

    def sync(self, key: str) -> None:
        kubevirt = self.kubevirts.get(key)
        if kubevirt is None:
            self.expectations.drop(key)
        if kubevirt is None or not is_rolled_out(kubevirt):
            self.backlog.clear()
            return
        if self.expectations.hold_back(key):
            return
        self.backlog.refresh(self.clock.now())
        self.report(kubevirt, self.backlog.count(categories.COUNTED))

        methods = kubevirt.spec.workload_update_strategy.workload_update_methods
        to_migrate, to_evict = categories.to_migrate(methods), categories.to_evict(methods)
        if self.backlog.count([*to_migrate, *to_evict, Category.UNWANTED_MOVE]):
            self.queue.add_after(key, POLL_SECONDS)
            attempt_all(
                [
                    partial(self.fill_free_slots, kubevirt, to_migrate),
                    partial(self.evict_batch, kubevirt, to_evict),
                    self.abort_unwanted_moves,
                ]
            )

    def report(self, kubevirt: KubeVirt, count: int) -> None:
        self.set_gauge(count)
        reported = kubevirt.status.outdated_virtual_machine_instance_workloads
        if reported is None:
            self.client.patch(kubevirt, [{"op": "add", "path": _COUNT, "value": count}], subresource="status")
        elif reported != count:
            replace = [still(_COUNT, reported), {"op": "replace", "path": _COUNT, "value": count}]
            self.client.patch(kubevirt, replace, subresource="status")

    def fill_free_slots(self, kubevirt: KubeVirt, wanted: list[Category]) -> None:
        free = ClusterConfiguration.of([kubevirt]).migrations_per_cluster - self.migrations_that_are.count("active")
        chosen = self.backlog.sample(wanted, free, self.random)
        attempt_all(partial(self.migrate, vmi, kubevirt.key) for vmi in chosen)

    def migrate(self, vmi: Vmi, key: str) -> None:
        live = self.client.find(Vmi, vmi.key)
        if not self.demands(live):  # it has moved or gone, and the cache will soon say so
            return
        migration = migrations.automatic_migration(vmi, "kubevirt-workload-update-", {Annotation.WORKLOAD_UPDATE: ""})
        try:
            migration = self.expectations.create(key, migration)
        except ApiError as error:
            message = f"Error creating a Migration for automated workload update: {error}"
            self.recorder.warning(vmi, "FailedCreate", message)
            raise
        message = f"Created Migration {migration.name} for automated workload update"
        self.recorder.normal(vmi, "SuccessfulCreate", message)

    def evict_batch(self, kubevirt: KubeVirt, wanted: list[Category]) -> None:
        if not self.backlog.count(wanted):
            return
        batches, now, chosen = self.batches(kubevirt), steady(self.clock).now(), []
        if now >= self.last_batch + batches.interval:
            self.last_batch = now
            chosen = self.backlog.sample(wanted, batches.size, self.random)
        if batches.interval > 0:
            self.queue.add_at_steady(kubevirt.key, self.last_batch + batches.interval)
        attempt_all(partial(self.evict, vmi) for vmi in chosen)

    def batches(self, kubevirt: KubeVirt) -> Batches:
        try:
            return Batches.of(kubevirt.spec.workload_update_strategy)
        except ValueError as error:
            message = f"Evicting nothing, since batchEvictionInterval {error}"
            self.recorder.warning(kubevirt, "FailedEvict", message)
            raise Retry(message) from error

    def evict(self, vmi: Vmi) -> None:
        pod = self.pod_to_evict(vmi)
        try:
            self.client.evict(pod)
        except NotFound:
            pass
        except ApiError as error:
            self.recorder.warning(vmi, "FailedEvict", f"Error deleting VMI during automated workload update: {error}")
            raise
        self.recorder.normal(vmi, "SuccessfulEvict", "Initiated eviction of VMI as part of automated workload update")

    def pod_to_evict(self, vmi: Vmi) -> Pod:
        """A VMI is still `Running` for a moment after its pod has gone."""
        if pod := launchers.current_pod(vmi, self.pods_owned_by[vmi.uid]):
            return pod
        error = Retry(f"{vmi} has no pod on {vmi.status.node_name}")
        self.recorder.warning(vmi, "FailedEvict", f"Error detecting active pod for VMI during workload update: {error}")
        raise error

    def abort_unwanted_moves(self) -> None:
        attempt_all(
            partial(self.abort, vmi, migration)
            for vmi in self.backlog.having(Category.UNWANTED_MOVE)
            for migration in categories.update_migrations(self.migrations_of[vmi.key])
            if not migration.deleting
        )

    def abort(self, vmi: Vmi, migration: Migration) -> None:
        try:
            deleted = self.client.delete(migration)
        except ApiError as error:
            self.recorder.normal(vmi, "FailedChangeAbortion", f"Failed to abort change for vmi: {vmi.name}: {error}")
            raise
        if deleted:
            self.recorder.normal(vmi, "SuccessfulChangeAbortion", f"Aborted change for vmi: {vmi.name}")
