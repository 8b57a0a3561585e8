"""When the migration controller may write."""

from __future__ import annotations

from kvcontrollers.testing.kubevirt.invariants.grounds.decisions import Decision, Rule
from kvcontrollers.testing.kubevirt.invariants.grounds.vmis import check_phase_is_recorded, check_placement
from kvcontrollers.testing.kubevirt.invariants.syncs import MIGRATIONS
from kvcontrollers.testing.kubevirt.invariants.terms import (
    HISTORY,
    Guest,
    can_take_a_guest,
    is_for_migration,
    target_deadline,
)
from kvtest.api.core import Pod, PodDisruptionBudget
from kvtest.api.kubevirt import MIGRATION_FINALIZER, Label, Migration, Vmi

_HANDED_OVER = {"migrationUid", "sourceNode", "sourcePod", "targetNode", "targetPod"}


def phase_earned(guest: Guest, migration: Migration) -> str:
    """The next phase, if what it stands for has come about."""
    target, state = guest.target_of(migration), guest.state_of(migration)
    steps = {
        "": ("Pending", True),
        "Pending": ("Scheduling", target),
        "Scheduling": ("Scheduled", target and can_take_a_guest(target)),
        "Scheduled": ("PreparingTarget", state.target_node),
        "PreparingTarget": ("TargetReady", state.target_node_address),
        "TargetReady": ("Running", state.start_timestamp),
        "Running": ("Succeeded", state.completed),
    }
    phase, has_come = steps.get(migration.status.phase, ("", False))
    return phase if has_come else ""


def _target_is_wanted(decision: Decision) -> None:
    if not decision.could_ask:
        return
    pod, guest, vmi = decision.new, decision.guest, decision.guest.vmi
    migration = guest.migration(pod.labels.get(Label.MIGRATION_UID, ""))
    assert migration, f"{pod} is for a migration that has gone"
    assert migration.status.phase == "Pending", f"{migration} is {migration.status.phase or 'new'}"
    assert not migration.deleting, f"{migration} has been canceled"
    assert not guest.target_of(migration), f"{migration} has had a target"
    if decision.knew(Vmi):
        assert guest.is_serving, f"{vmi} is not running, or is being deleted"
        assert guest.live_pods == [guest.home], f"{vmi} does not have just the launcher in which it runs"
        check_placement(pod, vmi)
        is_covered = any(is_for_migration(budget) and guest.needs(budget) for budget in guest.budgets)
        assert is_covered or not guest.needs_budget, f"no budget covers both pods of {vmi}"
    if decision.knew(Migration):
        early = guest.back_off_end(migration) - decision.now
        assert early <= 0, f"{migration} should back off for another {early:g} s"


def _budget_is_wanted(decision: Decision) -> None:
    if decision.knew(Vmi, Migration):
        assert decision.guest.needs(decision.new), f"{decision.new} protects nothing"


def _target_is_unwanted(decision: Decision) -> None:
    pod, guest = decision.old, decision.guest
    migration = guest.migration(pod.labels.get(Label.MIGRATION_UID, ""))
    outcomes = [each.status.migration_state for each in guest.migrations if each.final]
    vacated = [state.target_pod if state.failed else state.source_pod for state in outcomes]
    if pod.name in vacated and (len(outcomes) > HISTORY or not decision.knew(Migration)):  # it goes with its migration
        return
    if pod.finished or not migration:
        return
    if migration.final:
        assert migration.status.phase == "Failed", f"{pod} is the target of {migration}, which succeeded"
        assert not (decision.could_ask and guest.state_of(migration)), f"{pod} is with the nodes"
        return
    assert pod.status.phase == "Pending", f"{pod} has started, and {migration} has not ended"
    if decision.knew(Pod, Migration) and (deadline := target_deadline(migration, pod)):
        assert decision.now >= deadline, f"{pod} had another {deadline - decision.now:g} s to start"


def _hand_off_is_sound(decision: Decision) -> None:
    vmi, state = decision.old, decision.new.status.migration_state
    if state.migration_uid == vmi.status.migration_state.migration_uid:
        return
    guest = decision.guest
    migration = guest.migration(state.migration_uid)
    inherited = (state.raw.keys() & vmi.status.migration_state.raw.keys()) - _HANDED_OVER
    assert not inherited, f"the state of {vmi} keeps {sorted(inherited)} from an earlier migration"
    assert state.source_node == vmi.status.node_name, f"{vmi} is not on {state.source_node}"
    label = decision.new.labels.get(Label.MIGRATION_TARGET_NODE)
    assert label == state.target_node, f"{vmi} is to go to {state.target_node}, but its label says {label}"
    if decision.knew(Migration):
        assert migration.status.phase == "Scheduled", f"{migration} is {migration.status.phase or 'gone'}"
        assert not migration.deleting, f"{migration} has been canceled"
        assert state.source_node != state.target_node, f"{vmi} is on {state.target_node} already"
    if decision.knew(Vmi):
        assert guest.is_serving, f"{vmi} is not running, or is being deleted"
    if decision.knew(Pod) and migration:
        target = guest.target_of(migration)
        assert target, f"{migration} has no target"
        assert can_take_a_guest(target), f"{target} is not ready"
        pods = (guest.home.name if guest.home else "", target.name)
        assert (state.source_pod, state.target_pod) == pods, f"the state of {vmi} does not name the pods {pods}"


def _nodes_work_is_respected(decision: Decision) -> None:
    old, new = decision.old, decision.new
    for vmi_part in ("conditions", "phase", "nodeName", "evacuationNodeName", "activePods"):
        assert old.status.raw.get(vmi_part) == new.status.raw.get(vmi_part), f"{vmi_part} of {new} changed"
    labels = [{**vmi.labels, Label.MIGRATION_TARGET_NODE: ""} for vmi in (old, new)]
    assert labels[0] == labels[1], f"the labels of {new} went from {old.labels} to {new.labels}"
    before, after = old.status.migration_state, new.status.migration_state
    if before.migration_uid != after.migration_uid or not (migration := decision.guest.migration(after.migration_uid)):
        return
    if after.abort_requested and not before.abort_requested:
        assert migration.deleting, f"nobody has canceled {migration}"
        assert not (decision.knew(Vmi) and before.end_timestamp), f"the transfer of {migration} is over"
    if after.failed and not before.failed:
        assert migration.status.phase == "Failed", f"{migration} has not failed"
        assert not (decision.could_ask and before.completed), f"the nodes have completed {migration}"
        assert after.completed, f"the state of {migration} is left open"
        assert after.end_timestamp, f"the state of {migration} has no end"
    for name in ("startTimestamp", "endTimestamp", "failureReason") if decision.could_ask else ():
        assert before.raw.get(name) in (None, after.raw.get(name)), f"{name} of {migration} was overwritten"


def _phase_has_a_cause(decision: Decision) -> None:
    migration, new = decision.old, decision.new
    if not new:
        return
    copied = new.status.migration_state.migration_uid
    assert copied in ("", new.uid), f"{new} has the state of another migration"
    assert new.deleting or not new.status.condition("migrationAbortRequested"), f"nobody has canceled {new}"
    if not (phase := decision.entered):
        return
    check_phase_is_recorded(decision)
    guest = decision.guest
    if phase == "Failed":
        is_sure = decision.could_ask if migration.status.phase else decision.knew(Vmi, Migration)
        assert not is_sure or guest.is_doomed(migration), f"nothing stood in the way of {new}"
    elif decision.knew(Vmi, Pod, Migration) and decision.sync.writes == 1:  # or it reports on what it saw before acting
        assert phase == phase_earned(guest, migration), f"{new} is not {phase} yet"
        assert not guest.is_doomed(migration), f"{new} went on to {phase}, and should have failed"
    elif phase in ("PreparingTarget", "TargetReady", "Running") and not guest.vmi.status.migration_state:
        assert guest.vmi.status.phase != "Running" or not guest.target_of(migration), f"{new} was never handed off"


def _nothing_is_left_behind(decision: Decision) -> None:
    migration = decision.old
    was_held, is_held = (each and MIGRATION_FINALIZER in each.metadata.finalizers for each in (migration, decision.new))
    if is_held or not was_held:
        return
    assert migration.final, f"{migration} was let go while {migration.status.phase or 'new'}"
    if not decision.could_ask:
        return
    guest = decision.guest
    target, state = guest.target_of(migration), guest.state_of(migration)
    if state:
        assert state.completed or state.failed, f"the nodes are still working on {migration}"
        is_copied = migration.status.migration_state or not decision.knew(Vmi)
        assert is_copied, f"{migration} has no copy of its state"
    elif target and migration.status.phase == "Failed" and target.spec.node_name != guest.vmi.status.node_name:
        assert target.finished or target.deleting, f"{target} is left running"


def _migration_is_unwanted(decision: Decision) -> None:
    migration, guest = decision.old, decision.guest
    if decision.could_ask and guest.vmi:
        assert migration.final, f"{migration} has not ended, and {guest.vmi} exists"
        assert not decision.knew(Migration) or guest.is_surplus(migration), f"{migration} is among the newest"


RULES = [
    Rule("a target is made only for a migration that may start", MIGRATIONS, "creates", Pod, _target_is_wanted),
    Rule(
        "only a protected guest's migration has a budget", MIGRATIONS, "creates", PodDisruptionBudget, _budget_is_wanted
    ),
    Rule("a target is deleted only when late or unused", MIGRATIONS, "deletes", Pod, _target_is_unwanted),
    Rule("a hand-off names a ready target and starts afresh", MIGRATIONS, "changes", Vmi, _hand_off_is_sound),
    Rule("a transfer is stopped only for a cause", MIGRATIONS, "changes", Vmi, _nodes_work_is_respected),
    Rule("a migration's status follows the facts", MIGRATIONS, "changes", Migration, _phase_has_a_cause),
    Rule("a migration is let go only when wound up", MIGRATIONS, "changes", Migration, _nothing_is_left_behind),
    Rule("only old or orphaned migrations are deleted", MIGRATIONS, "deletes", Migration, _migration_is_unwanted),
]
