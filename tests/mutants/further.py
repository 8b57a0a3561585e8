"""Defects that the original controllers did not have, chosen by reading ours and not by trying the explorer.

Each function gets `setattr`, and undoes one safeguard. Its scenario still passes undisturbed.
"""

from contextlib import suppress

from kvcontrollers import budgets, evacuation, launchers, migrations
from kvcontrollers.disruption_budget import DisruptionBudgetController
from kvcontrollers.evacuation import EvacuationController
from kvcontrollers.launcher_template import launcher_pod, target_pod
from kvcontrollers.migration import MigrationController, deadlines, phases
from kvcontrollers.migration.controller import ABORT_REQUESTED
from kvcontrollers.migration.targets import Targets
from kvcontrollers.updater import WorkloadUpdater
from kvcontrollers.vm import VmController, strategy
from kvcontrollers.vmi import VmiController
from kvcontrollers.vmimport import cleanup
from kvcontrollers.vmimport.errors import Refusal
from kvcontrollers.vmimport.rebinding import Rebinding
from kvtest.api.kubevirt import Annotation, Label
from kvtest.runtime import AlreadyExists, ApiError, Conflict, Tombstone
from kvtest.runtime.patches import swap
from tests.mutants.catalogue import mutant

ONE_LAUNCHER = "test_vmi.py::test_a_vmi_starts_in_one_launcher"
ONE_MIGRATION = "test_migration.py::test_a_migration_moves_the_vmi"
BOTH_PODS = "test_budgets.py::test_a_migration_has_a_budget_for_both_pods_while_there_are_two"
DRAIN = "test_drain.py::test_a_drain_moves_the_guest_that_can_move_and_stops_the_rest[LiveMigrate]"
RERUN = "test_vm.py::test_rerun_on_failure_restarts_after_a_crash_but_not_after_a_shutdown"
ONE_VM = "test_vm_import.py::test_one_vm_is_imported_with_a_single_copy"
MID_COPY = "test_vm_import.py::test_deleting_a_task_mid_copy_stops_the_copy[Background]"


@mutant("test_vmi.py::test_a_launcher_that_is_lost_while_starting_is_not_replaced")
def launcher_created_on_the_caches_word(replace):
    def create_launcher(self, vmi):
        return self.client.create(launcher_pod(vmi, self.launcher_image))

    replace(VmiController, "create_launcher", create_launcher)


@mutant(ONE_LAUNCHER)
def vmi_written_without_a_precondition(replace):
    def write(self, vmi, updated):
        fields = [f"/status/{name}" for name in sorted({*vmi.status.raw, *updated.status.raw})]
        swaps = [swap(path, vmi, updated) for path in (*fields, "/metadata/labels", "/metadata/finalizers")]
        if changes := [operations[-1] for operations in swaps if operations]:
            self.client.patch(vmi, changes)

    replace(VmiController, "write", write)


@mutant(ONE_MIGRATION)
def migration_failed_on_the_caches_word(replace):
    confirmed_failure = MigrationController.confirmed_failure

    def failure(self, seen):
        return phases.failure(seen) or confirmed_failure(self, seen)

    replace(MigrationController, "confirmed_failure", failure)


@mutant(ONE_MIGRATION)
def phase_waits_for_a_state_that_has_passed(replace):
    def next_phase(self, seen):
        has_passed = seen.phase == "TargetReady" and seen.own_state.completed
        return None if has_passed else phases.next_phase(seen)

    replace(MigrationController, "next_phase", next_phase)


@mutant(BOTH_PODS)
def own_budget_blocks_the_target(replace):
    def create(self, seen):
        self._client.create(budgets.migration_budget(seen.vmi, seen.migration))
        self._expectations.create(seen.migration.key, target_pod(seen.vmi, seen.migration, self._image))

    replace(Targets, "create", create)


@mutant(BOTH_PODS)
def target_created_before_its_budget(replace):
    def create(self, seen):
        self._expectations.create(seen.migration.key, target_pod(seen.vmi, seen.migration, self._image))
        with suppress(AlreadyExists):
            self._client.create(budgets.migration_budget(seen.vmi, seen.migration))

    replace(Targets, "create", create)


@mutant("test_migration.py::test_an_early_abort_removes_the_target")
def migration_released_before_its_target_is_deleted(replace):
    wind_up = MigrationController.wind_up

    def release_first(self, seen):
        if seen.migration.deleting and not seen.own_state:
            self.remove_finalizer(seen.migration)
            self.targets.delete_unused(self.observer.live(seen.migration))
        else:
            wind_up(self, seen)

    replace(MigrationController, "wind_up", release_first)


@mutant("test_migration.py::test_a_late_abort_stops_the_transfer")
def abort_condition_taken_for_the_request(replace):
    request_abort = MigrationController.request_abort

    def unless_reported(self, seen):
        if not seen.migration.status.condition(ABORT_REQUESTED):
            request_abort(self, seen)

    replace(MigrationController, "request_abort", unless_reported)


@mutant("test_migration.py::test_an_unschedulable_target_times_out")
def deadline_set_only_when_the_target_changes(replace):
    enforce_deadline, updated = Targets.enforce_deadline, Targets._updated

    def set_timer(self, old, new):
        updated(self, old, new)
        if (key := self._migration_key(new)) and launchers.is_unschedulable(new):
            self._queue.add_at(key, deadlines.pending_deadline(self._migrations.get(key), new))

    def once_passed(self, migration, target):
        if self._clock.now() >= deadlines.pending_deadline(migration, target):
            enforce_deadline(self, migration, target)

    replace(Targets, "_updated", set_timer)
    replace(Targets, "enforce_deadline", once_passed)


@mutant(BOTH_PODS)
def migrations_budget_deleted_on_the_caches_word(replace):
    def has_served(self, budget, vmi):
        name = budget.labels[Label.MIGRATION_NAME]
        has_ended = all(each.final for each in self.migrations_of[vmi.key] if launchers.label_id(each.name) == name)
        return has_ended and len(launchers.unfinished(self.pods_owned_by[vmi.uid])) <= 1

    replace(DisruptionBudgetController, "has_served", has_served)


@mutant("test_budgets.py::test_a_budget_that_is_deleted_comes_back")
def budgets_tombstone_is_ignored(replace):
    budget_deleted = DisruptionBudgetController.budget_deleted

    def unless_missed(self, deleted):
        if not isinstance(deleted, Tombstone):
            budget_deleted(self, deleted)

    replace(DisruptionBudgetController, "budget_deleted", unless_missed)


@mutant(DRAIN)
def guest_evacuated_on_the_caches_word(replace):
    def evacuate(self, vmi):
        node = vmi.status.node_name
        annotations = {Annotation.EVACUATION: node}
        self.expectations.create(node, migrations.automatic_migration(vmi, "kubevirt-evacuation-", annotations))

    replace(EvacuationController, "evacuate", evacuate)


@mutant(DRAIN)
def refused_evacuation_is_not_retried(replace):
    def attempt_all(actions):
        for action in actions:
            with suppress(ApiError):
                action()

    replace(evacuation, "attempt_all", attempt_all)


@mutant("test_upgrade.py::test_without_update_methods_outdated_guests_are_only_counted")
def count_remembered_before_it_is_stored(replace):
    report = WorkloadUpdater.report

    def if_changed(self, kubevirt, count):
        if vars(self).get("reported") != count:
            self.reported = count
            report(self, kubevirt, count)

    replace(WorkloadUpdater, "report", if_changed)


@mutant(RERUN)
def vmi_deleted_before_its_failure_is_stored(replace):
    report = VmController.report

    def stop_first(self, vm, vmi):
        if vmi and strategy.wants_stop(vm, vmi) and not vmi.deleting:
            self.stop(vm, vmi)
        return report(self, vm, vmi)

    replace(VmController, "report", stop_first)


@mutant(RERUN)
def start_request_cleared_before_the_vmi_exists(replace):
    create_vmi = VmController.create_vmi

    def clear_first(self, vm):
        if vm.status.state_change_requests:
            vm = vm.copy()
            vm.status.state_change_requests = []
            vm = self.client.update_status(vm)
        create_vmi(self, vm)

    replace(VmController, "create_vmi", clear_first)


@mutant(ONE_VM)
def conflict_fails_the_vm(replace):
    run = Rebinding.run

    def give_up_on_a_conflict(self):
        try:
            return run(self)
        except Conflict as error:
            raise Refusal("TransferFailed", error.message) from None

    replace(Rebinding, "run", give_up_on_a_conflict)


@mutant(MID_COPY)
def cleanup_tried_only_once(replace):
    replace(cleanup, "ATTEMPTS", 1)
