"""Decides when a migration may have its target pod.

- A VMI never has two targets, and the limits for the cluster and for each source node are never exceeded.
- That holds even if a create was applied but reported as failed, since the last word is the server's.
- It holds across workers only while the caller keeps `lock` from the question until its create has returned.
"""

from __future__ import annotations

import threading
from collections.abc import Callable

from kvcontrollers import launchers
from kvcontrollers.configuration import ClusterConfiguration
from kvcontrollers.migration.snapshot import Observer, Snapshot
from kvcontrollers.migrations import is_active
from kvtest.api.core import Pod
from kvtest.api.kubevirt import LAUNCHER, KubeVirt, Label, Migration
from kvtest.runtime import Client, Expectations

VMI_BUSY_SECONDS = 1.0
NO_SLOT_SECONDS = 5.0


class StartGate:
    def __init__(self, client: Client, observer: Observer, expectations: Expectations) -> None:
        self.lock = threading.Lock()
        self._client = client
        self._observer = observer
        self._expectations = expectations

    def wait(self, seen: Snapshot) -> float:
        """The seconds after which to ask again; 0 if the target may be created now."""
        if self._expectations.any_create_open():
            return VMI_BUSY_SECONDS
        return self.wait_by_caches(seen) or self.wait_by_server(seen)

    def wait_by_caches(self, seen: Snapshot) -> float:
        pods, targets = self._observer.pods_owned_by[seen.vmi.uid], self._observer.pods_made_for
        limits = ClusterConfiguration.of(self._observer.kubevirts.list())
        return self._wait(seen, pods, limits, lambda migration: targets.count(migration.uid) > 0)

    def wait_by_server(self, seen: Snapshot) -> float:
        # A migration that has ended and gone would never clean up a target that was made from an old copy of it.
        if not self._observer.is_still_wanted(seen.migration):
            return VMI_BUSY_SECONDS
        waiting = ",".join(each.uid for each in [seen.migration, *self._observer.migrations_that_are["waiting"]])
        targets = self._client.list(Pod, labels=f"{Label.APP}={LAUNCHER},{Label.MIGRATION_UID} in ({waiting})")
        started = {pod.labels[Label.MIGRATION_UID] for pod in targets}
        pods = launchers.own_pods(seen.vmi, launchers.list_launchers(self._client, seen.vmi.key))
        limits = ClusterConfiguration.of(self._client.list(KubeVirt))
        return self._wait(seen, pods, limits, lambda migration: migration.uid in started)

    def _wait(
        self, seen: Snapshot, own_pods: list[Pod], limits: ClusterConfiguration, has_target: Callable[[Migration], bool]
    ) -> float:
        if launchers.unfinished(own_pods) != [launchers.current_pod(seen.vmi, own_pods)]:
            return VMI_BUSY_SECONDS
        siblings = self._observer.migrations_of[seen.vmi.key]
        if any(is_active(each) or (not each.final and has_target(each)) for each in siblings):
            return VMI_BUSY_SECONDS

        holders = self._observer.migrations_that_are["active"]
        if len(holders) < limits.migrations_per_cluster:  # or else there is no need to go through a long queue
            holders += filter(has_target, self._observer.migrations_that_are["waiting"])
        leaving = [holder for holder in holders if self._source_node(holder) == seen.vmi.status.node_name]
        if len(holders) >= limits.migrations_per_cluster or len(leaving) >= limits.migrations_per_source_node:
            return NO_SLOT_SECONDS
        return 0

    def _source_node(self, migration: Migration) -> str:
        seen = self._observer.cached(migration)
        return seen.own_state.source_node or seen.vmi.status.node_name
