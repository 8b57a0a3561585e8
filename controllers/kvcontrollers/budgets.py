"""The PodDisruptionBudgets that keep a drain from killing a guest that should be migrated instead."""

from __future__ import annotations

from kvcontrollers.launchers import label_id
from kvtest.api.core import PodDisruptionBudget
from kvtest.api.kubevirt import Label, Migration, Vmi


def is_protected(vmi: Vmi) -> bool:
    return vmi.spec.eviction_strategy == "LiveMigrate" and not vmi.deleting and not vmi.final


def base_budget(vmi: Vmi) -> PodDisruptionBudget:
    budget = _budget(vmi, pods=1)
    budget.metadata.generate_name = "kubevirt-disruption-budget-"
    return budget


def migration_budget(vmi: Vmi, migration: Migration) -> PodDisruptionBudget:
    """Covers the source and the target for as long as there are two pods."""
    budget = _budget(vmi, pods=2)
    budget.metadata.name = f"kubevirt-migration-pdb-{migration.name}"
    budget.labels[Label.MIGRATION_NAME] = label_id(migration.name)
    return budget


def _budget(vmi: Vmi, *, pods: int) -> PodDisruptionBudget:
    return PodDisruptionBudget(
        metadata={"namespace": vmi.namespace, "ownerReferences": [vmi.as_owner()]},
        spec={"minAvailable": pods, "selector": {"matchLabels": {Label.CREATED_BY: vmi.uid}}},
    )
