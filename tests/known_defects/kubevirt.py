"""Defects of KubeVirt's controllers. Each function gets `setattr`, and undoes one safeguard."""

from kvcontrollers import launchers
from kvcontrollers.disruption_budget import DisruptionBudgetController
from kvcontrollers.migration import MigrationController, phases
from kvcontrollers.migration.gate import StartGate
from kvcontrollers.updater import WorkloadUpdater, categories
from kvcontrollers.vmi import VmiController
from kvtest.runtime import Expectations
from tests.known_defects.catalogue import defect


def _delete_without_asking(self, key, pods, *, successor):
    for pod in pods:
        self.delete_pod(pod, successor)


@defect("test_vmi.py::test_a_vmi_starts_in_one_launcher")
def own_launcher_taken_for_a_leftover(replace):
    replace(VmiController, "leftovers", lambda self, vmi, listed: launchers.unfinished(listed))
    replace(VmiController, "delete_leftovers", _delete_without_asking)


@defect("test_vmi.py::test_a_vmi_can_be_recreated_under_the_same_name")
def pods_deleted_by_name_alone(replace):
    def unwanted_pods(self, vmi, listed):
        return listed if vmi.deleting else launchers.unfinished(listed) if vmi.final else []

    replace(VmiController, "unwanted_pods", unwanted_pods)
    replace(VmiController, "delete_leftovers", _delete_without_asking)


@defect("test_vmi.py::test_a_deleted_vmi_takes_its_launcher_with_it")
def tombstone_taken_for_a_pod(replace):
    build = VmiController.__init__

    def hear_of_deletions_as_they_come(self, context, **settings):
        build(self, context, **settings)
        self.pods.subscribe(on_delete=self.pod_changed)

    replace(VmiController, "__init__", hear_of_deletions_as_they_come)


@defect("test_migration.py::test_a_migration_moves_the_vmi")
def target_created_on_the_caches_word(replace):
    replace(StartGate, "wait_by_server", lambda self, seen: 0)


@defect("test_migration.py::test_a_vmi_can_be_migrated_twice")
def earlier_state_taken_for_the_hand_off(replace):
    sound = phases.next_phase

    def next_phase(seen):
        return "PreparingTarget" if seen.phase == "Scheduled" and seen.state.target_node else sound(seen)

    replace(phases, "next_phase", next_phase)


@defect("test_migration.py::test_a_migration_moves_the_vmi")
def handed_off_twice(replace):
    replace(MigrationController, "is_due_for_hand_off", lambda self, seen: seen.target_is_ready)


@defect("test_migration.py::test_a_target_that_is_deleted_around_the_hand_off_fails_the_migration")
def handed_off_to_a_dying_target(replace):
    replace(MigrationController, "is_due_for_hand_off", lambda self, seen: seen.target and not seen.own_state)


@defect("test_migration.py::test_a_migration_created_right_after_its_vmi_waits_for_it")
def migration_deleted_before_its_vmi_is_cached(replace):
    replace(MigrationController, "confirm_vmi_is_gone", lambda self, migration: None)


@defect("test_budgets.py::test_a_canceled_migration_takes_its_budget_with_it[keep_pending]")
def deletions_wake_no_budget(replace):
    def unless_deleting(handler):
        return lambda self, obj: obj.deleting or handler(self, obj)

    for kind in ("pod", "migration"):
        changed = getattr(DisruptionBudgetController, f"{kind}_changed")
        replace(DisruptionBudgetController, f"{kind}_changed", unless_deleting(changed))
        replace(DisruptionBudgetController, f"{kind}_deleted", lambda self, deleted: None)


@defect("test_budgets.py::test_whichever_guest_has_the_name_has_a_budget")
def lapsed_expectation_wakes_nobody(replace):
    replace(Expectations, "hold_back", lambda self, key: self._open(key) is not None)


@defect("test_budgets.py::test_only_a_guest_that_must_be_migrated_has_a_budget")
def second_budget_is_kept(replace):
    replace(DisruptionBudgetController, "duplicates", lambda self, own: [])
    replace(DisruptionBudgetController, "lacks_base", lambda self, existing: not existing)


@defect("test_upgrade.py::test_an_upgrade_evicts_the_guests_and_their_vms_start_again")
def missing_pod_is_evicted(replace):
    replace(WorkloadUpdater, "pod_to_evict", lambda self, vmi: launchers.current_pod(vmi, self.pods_owned_by[vmi.uid]))


@defect("test_upgrade.py::test_an_upgrade_migrates_the_guests")
def arrived_guest_taken_for_a_withdrawn_change(replace):
    replace(categories, "has_arrived", lambda vmi, updates: False)
