"""Keeps PodDisruptionBudgets in step with the guests that must be migrated rather than evicted.

- A protected VMI has exactly one base budget, and no other VMI has any budget.
- A migration's budget, which the migration controller makes, goes once the guest is down to one launcher again.
- A budget that no VMI controls is never touched or counted, and no spec is ever repaired.
"""

from __future__ import annotations

from functools import partial

from kvcontrollers import budgets, launchers, migrations
from kvcontrollers.attempts import attempt_all
from kvtest.api.core import Pod, PodDisruptionBudget
from kvtest.api.kubevirt import Label, Migration, Vmi
from kvtest.api.objects import oldest_first
from kvtest.runtime import ApiError, Context, Controller, Expectations, Object, Tombstone, last_state, split_key


def by_owning_vmi(obj: Object) -> list[str]:
    """Goes by name and not by UID, so that what a VMI leaves behind still wakes its key."""
    owner = obj.controller
    return [f"{obj.namespace}/{owner.name}"] if owner.kind == Vmi.KIND.name else []


def is_base(budget: PodDisruptionBudget) -> bool:
    return not budget.labels.get(Label.MIGRATION_NAME)


class DisruptionBudgetController(Controller):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.expectations = Expectations(self.client, self.clock, self.queue)
        self.vmis = self.watch(Vmi)
        budget_cache, migration_cache = self.watch(PodDisruptionBudget), self.watch(Migration)
        pods = self.watch(Pod, labels=launchers.CACHED_PODS)
        self.budgets_of = budget_cache.index(by_owning_vmi)
        self.migrations_of = migration_cache.index(migrations.by_vmi)
        self.pods_owned_by = pods.index(launchers.by_owner_uid)

        self.vmis.on_change(self.vmi_changed)
        budget_cache.subscribe(on_add=self.budget_added, on_update=self.budget_updated, on_delete=self.budget_deleted)
        pods.subscribe(on_update=lambda _, new: self.pod_changed(new), on_delete=self.pod_deleted)
        migration_cache.subscribe(
            on_update=lambda _, new: self.migration_changed(new), on_delete=self.migration_deleted
        )

    # Waking

    def vmi_changed(self, vmi: Vmi) -> None:
        if budgets.is_protected(vmi):
            self.enqueue(vmi)
        else:
            self.review_budgets_of(vmi.key)

    def budget_added(self, budget: PodDisruptionBudget) -> None:
        for key in by_owning_vmi(budget):
            if is_base(budget):
                self.expectations.saw_create(key)
            self.queue.add(key)
        if budget.deleting:
            self.budget_deleted(budget)

    def budget_updated(self, old: PodDisruptionBudget, new: PodDisruptionBudget) -> None:
        if old.metadata.resource_version == new.metadata.resource_version:
            return
        if new.deleting or new.uid != old.uid:
            self.budget_deleted(old)
        for key in by_owning_vmi(old) + by_owning_vmi(new):
            self.queue.add(key)

    def budget_deleted(self, deleted: PodDisruptionBudget | Tombstone[PodDisruptionBudget]) -> None:
        budget = last_state(deleted)
        for key in by_owning_vmi(budget):
            self.expectations.saw_delete(key, budget)
            self.queue.add(key)

    def pod_changed(self, pod: Pod) -> None:
        for key in by_owning_vmi(pod):
            self.review_budgets_of(key)

    def pod_deleted(self, deleted: Pod | Tombstone[Pod]) -> None:
        self.pod_changed(last_state(deleted))

    def migration_changed(self, migration: Migration) -> None:
        self.review_budgets_of(migration.vmi_key)

    def migration_deleted(self, deleted: Migration | Tombstone[Migration]) -> None:
        self.migration_changed(last_state(deleted))

    def review_budgets_of(self, key: str) -> None:
        """Most guests have none, and cost no sync. A budget that the cache has yet to show wakes the key itself."""
        if self.budgets_of.count(key):
            self.queue.add(key)

    # Syncing

    def sync(self, key: str) -> None:
        if self.expectations.hold_back(key):
            return
        self.queue.cancel_delayed(key)  # nothing is awaited, so nothing can lapse
        vmi, existing = self.vmis.get(key), oldest_first(self.budgets_of[key])
        unwanted = [budget for budget in self.unwanted(vmi, existing) if not budget.deleting]
        actions = [partial(self.delete, budget, vmi or _absent_vmi(key)) for budget in unwanted]
        if vmi and budgets.is_protected(vmi) and self.lacks_base(existing):
            actions.append(partial(self.create, vmi))
        attempt_all(actions)

    def unwanted(self, vmi: Vmi | None, existing: list[PodDisruptionBudget]) -> list[PodDisruptionBudget]:
        if vmi is None or not budgets.is_protected(vmi):
            return self.protecting_nobody(existing)
        own = [budget for budget in existing if budget.controller.uid == vmi.uid]
        inherited = [budget for budget in existing if budget.controller.uid != vmi.uid]
        served = [budget for budget in own if not is_base(budget) and self.has_served(budget, vmi)]
        return self.protecting_nobody(inherited) + served + self.duplicates(own)

    def protecting_nobody(self, suspects: list[PodDisruptionBudget]) -> list[PodDisruptionBudget]:
        """A cache from the past may lack the VMI, or hold its predecessor, and the guest would be left unprotected."""
        if all(budget.deleting for budget in suspects):
            return []
        live = self.client.find(Vmi, by_owning_vmi(suspects[0])[0])
        protected_uid = live.uid if live and budgets.is_protected(live) else None
        return [budget for budget in suspects if budget.controller.uid != protected_uid]

    def has_served(self, budget: PodDisruptionBudget, vmi: Vmi) -> bool:
        """Whether a migration's budget may go. Nobody would make it again, so the server has the last word."""
        migration = _migration_of(budget, self.migrations_of[vmi.key])
        if migration is None:
            return _migration_of(budget, self.client.list(Migration, vmi.namespace)) is None
        if not migration.final or len(launchers.unfinished(self.pods_owned_by[vmi.uid])) > 1:
            return False
        return len(launchers.unfinished(launchers.own_pods(vmi, launchers.list_launchers(self.client, vmi.key)))) <= 1

    def duplicates(self, own: list[PodDisruptionBudget]) -> list[PodDisruptionBudget]:
        """A create whose reply was lost is sent again, and a pod under two budgets can never be evicted."""
        return [budget for budget in own if is_base(budget) and not budget.deleting][1:]

    def lacks_base(self, existing: list[PodDisruptionBudget]) -> bool:
        """A predecessor's counts until it has gone. A migration's does not, since it will soon go."""
        return not any(map(is_base, existing))

    def create(self, vmi: Vmi) -> None:
        # The garbage collector would delete a budget for a VMI that has gone as fast as a stale cache asks for one.
        live = self.client.find(Vmi, vmi.key)
        if live is None or live.uid != vmi.uid or not budgets.is_protected(live):
            return
        try:
            budget = self.expectations.create(vmi.key, budgets.base_budget(vmi))
        except ApiError as error:
            self.recorder.warning(vmi, "FailedCreate", f"Error creating a PodDisruptionBudget: {error}")
            raise
        self.recorder.normal(vmi, "SuccessfulCreate", f"Created PodDisruptionBudget {budget.name}")
        self.expectations.hold_back(vmi.key)  # looks again even if the budget comes and goes within a gap in the watch

    def delete(self, budget: PodDisruptionBudget, vmi: Vmi) -> None:
        try:
            self.expectations.delete(vmi.key, budget)
        except ApiError as error:
            message = f"Error deleting the PodDisruptionBudget {budget.name}: {error}"
            self.recorder.warning(vmi, "FailedDelete", message)
            raise
        self.recorder.normal(vmi, "SuccessfulDelete", f"Deleted PodDisruptionBudget {budget.name}")


def _migration_of(budget: PodDisruptionBudget, candidates: list[Migration]) -> Migration | None:
    name = budget.labels[Label.MIGRATION_NAME]
    return next((migration for migration in candidates if launchers.label_id(migration.name) == name), None)


def _absent_vmi(key: str) -> Vmi:
    namespace, name = split_key(key)
    return Vmi(metadata={"namespace": namespace, "name": name})
