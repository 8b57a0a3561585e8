"""Migrates the guests that eviction admission has marked, so that a drain can finish.

- The key is a node. All its marked guests get a migration at once; the migration controller keeps to the limits.
- A guest whose migration fails gets another, for as long as it is marked.
- An `External` guest stays marked, for somebody else's controller to deal with.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from kvcontrollers import launchers, migrations
from kvcontrollers.attempts import attempt_all
from kvcontrollers.configuration import ClusterConfiguration
from kvtest.api.core import Pod
from kvtest.api.kubevirt import Annotation, KubeVirt, Migration, Vmi, VmiPhase
from kvtest.runtime import ApiError, Context, Controller, Expectations


def is_marked(vmi: Vmi) -> bool:
    status = vmi.status
    return bool(status.evacuation_node_name) and status.evacuation_node_name == status.node_name


def by_node_to_leave(vmi: Vmi) -> list[str]:
    return [vmi.status.node_name] if is_marked(vmi) else []


def must_leave(vmi: Vmi, kubevirts: Iterable[KubeVirt]) -> bool:
    """Of a guest that is marked."""
    if vmi.status.phase != VmiPhase.RUNNING or vmi.deleting or not vmi.migratable:
        return False
    strategy = vmi.spec.eviction_strategy or ClusterConfiguration.of(kubevirts).eviction_strategy
    return strategy in ("LiveMigrate", "LiveMigrateIfPossible")


class EvacuationController(Controller):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.expectations = Expectations(self.client, self.clock, self.queue)
        self.kubevirts, self.vmis = self.watch(KubeVirt), self.watch(Vmi)
        pods, migration_cache = self.watch(Pod, labels=launchers.CACHED_PODS), self.watch(Migration)
        self.marked_on = self.vmis.index(by_node_to_leave)
        self.pods_owned_by = pods.index(launchers.by_owner_uid)
        self.migrations_of = migration_cache.index(migrations.by_vmi)

        self.vmis.on_change(self.vmi_changed)
        pods.on_change(lambda pod: self.vmi_changed(self.vmis.get(f"{pod.namespace}/{pod.controller.name}")))
        migration_cache.on_change(lambda migration: self.vmi_changed(self.vmis.get(migration.vmi_key)))
        migration_cache.subscribe(on_add=self.migration_added)

    def vmi_changed(self, vmi: Vmi | None) -> None:
        """Judges the one guest, so that each step of each migration does not cost a walk over the whole node."""
        if vmi and is_marked(vmi) and self.is_due(vmi):
            self.queue.add(vmi.status.node_name)

    def migration_added(self, migration: Migration) -> None:
        if node := migration.annotations.get(Annotation.EVACUATION):
            self.expectations.saw_create(node)
            self.queue.add(node)

    def sync(self, key: str) -> None:
        if not self.expectations.hold_back(key):
            attempt_all([partial(self.evacuate, vmi) for vmi in self.marked_on[key] if self.is_due(vmi)])

    def is_due(self, vmi: Vmi) -> bool:
        """It must leave, and nothing is left of an earlier attempt."""
        return (
            all(migration.final for migration in self.migrations_of[vmi.key])
            and must_leave(vmi, self.kubevirts.list())
            and not migrations.is_migrating(vmi, self.clock.now())
            and len(launchers.unfinished(self.pods_owned_by[vmi.uid])) <= 1
        )

    def evacuate(self, vmi: Vmi) -> None:
        node = vmi.status.node_name
        live = self.client.find(Vmi, vmi.key)
        if live is None or live.status.evacuation_node_name != node:  # it has left, and the cache will soon say so
            return
        migration = migrations.automatic_migration(vmi, "kubevirt-evacuation-", {Annotation.EVACUATION: node})
        try:
            migration = self.expectations.create(node, migration)
        except ApiError as error:
            self.recorder.warning(vmi, "FailedCreate", f"Error creating a Migration: {error}")
            raise
        self.recorder.normal(vmi, "SuccessfulCreate", f"Created Migration {migration.name}")
