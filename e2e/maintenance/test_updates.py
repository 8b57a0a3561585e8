"""Which guests the updater counts, moves and leaves alone, and what wakes it."""

import pytest

from e2e.guests import outcomes, start
from e2e.moves import force_out, has_moved, refusing, stopped_in, targets, wound_up
from kvtest.api.kubevirt import Annotation

pytestmark = pytest.mark.kvtest_needs("own-controllers", "simulated-nodes", "deterministic-loop", "virtual-clock")

UPDATER = "workload-updater"
COUNT = "outdatedVirtualMachineInstanceWorkloads"


def count_is_soon(cluster, count):
    cluster.clock.advance(10)
    cluster.wait_for(cluster.kubevirt.installation, {"status": {COUNT: count}}, timeout=60)


def none_is_asked_for(cluster):
    cluster.clock.advance(40)
    for outcome in ("SuccessfulCreate", "FailedCreate"):
        cluster.events.expect_none(outcome, message="workload update")


def the_update(cluster, phase):
    [migration] = cluster.wait_until(lambda: [each for each in cluster.list("vmim") if not each.final])
    return cluster.wait_for(migration, phase=phase)


def test_a_method_that_is_configured_later_is_used(cluster, kubevirt, vmi):
    kubevirt.upgrade()
    count_is_soon(cluster, 1)
    cluster.clock.advance(40)

    kubevirt.configure(update_methods=["LiveMigrate"])

    has_moved(cluster, vmi)


def test_a_count_that_is_erased_comes_back(cluster, kubevirt):
    cluster.patch(kubevirt.installation, {"status": {COUNT: None}}, subresource="status")

    cluster.wait_until(lambda: COUNT in kubevirt.installation.status.raw)


def test_a_guest_that_is_being_deleted_is_not_counted(cluster, make, kubevirt):
    [vmi] = start(cluster, make.vmi(grace_period=600))
    kubevirt.upgrade()
    count_is_soon(cluster, 1)

    with kubevirt.ignore_shutdown(vmi):
        cluster.delete(vmi)

        count_is_soon(cluster, 0)


@pytest.mark.parametrize("fate", ["ends", "vanishes"])
def test_a_guest_that_stops_within_a_gap_in_the_watch_is_not_counted(cluster, kubevirt, vmi, fate):
    kubevirt.upgrade()
    count_is_soon(cluster, 1)
    cluster.clock.advance(10)

    with cluster.faults.watch_gap(UPDATER, "vmi"):
        kubevirt.crash_guest(vmi) if fate == "ends" else force_out(cluster, vmi)

    count_is_soon(cluster, 0)


def test_a_guest_that_turns_up_after_a_gap_in_the_watch_is_counted(cluster, make, kubevirt, vmi):
    start(cluster, make.vmi())
    kubevirt.upgrade()
    count_is_soon(cluster, 2)

    cluster.faults.restart(UPDATER, stale=vmi)
    with cluster.faults.watch_gap(UPDATER, "vmi"):
        cluster.clock.advance(40)
    count_is_soon(cluster, 2)


def test_a_hot_plug_for_a_guest_in_transit_is_not_counted_and_aborts_nothing(cluster, make, kubevirt, vmi):
    kubevirt.configure(update_methods=["LiveMigrate"])
    with stopped_in(cluster, make, vmi, "Running") as migration:
        kubevirt.hot_plug(vmi)
        count_is_soon(cluster, 0)

        kubevirt.withdraw_hot_plug(vmi)

        none_is_asked_for(cluster)
    assert wound_up(cluster, migration).status.phase == "Succeeded"


def test_an_update_waits_until_the_node_has_ended_a_transfer(cluster, make, kubevirt, vmi):
    kubevirt.configure(update_methods=["LiveMigrate"])
    with kubevirt.hold_handler(vmi, before="fail-transfer"), stopped_in(cluster, make, vmi, "Running") as migration:
        force_out(cluster, migration)
        cluster.kubernetes.crash(*targets(cluster))

        kubevirt.upgrade(wait=False)

        none_is_asked_for(cluster)
    has_moved(cluster, vmi)


def test_a_hot_plug_that_is_called_off_beforehand_moves_nothing(cluster, kubevirt, vmi):
    kubevirt.configure(update_methods=["LiveMigrate"])
    cluster.patch(vmi, {"metadata": {"annotations": {Annotation.ABORT_CHANGE: ""}}})

    kubevirt.hot_plug(vmi)

    none_is_asked_for(cluster)


@pytest.mark.parametrize("resource", ["cpu", "memory"])
def test_a_slow_hot_plug_is_given_its_time(cluster, kubevirt, vmi, resource):
    kubevirt.configure(update_methods=["LiveMigrate"])
    with kubevirt.hold_transfer(vmi):
        kubevirt.hot_plug(vmi, resource)
        the_update(cluster, "Running")

        cluster.clock.advance(40)
    assert outcomes(cluster) == [(vmi.name, "Succeeded")]


def test_a_withdrawal_aborts_the_second_update_and_keeps_the_first(cluster, kubevirt, vmi):
    kubevirt.configure(update_methods=["LiveMigrate"])
    kubevirt.hot_plug(vmi)
    has_moved(cluster, vmi)
    outcomes(cluster)
    with cluster.kubernetes.keep_pending(kubevirt.TARGET_PODS):
        kubevirt.hot_plug(vmi)
        second = the_update(cluster, "Scheduling")

        kubevirt.withdraw_hot_plug(vmi)

        cluster.wait_for(second, "gone", timeout=60)
    assert outcomes(cluster) == [(vmi.name, "Succeeded")]


@pytest.mark.parametrize("replaced", [False, True], ids=["gone", "replaced"])
def test_no_abort_is_claimed_for_an_update_that_has_just_gone(cluster, make, kubevirt, vmi, replaced):
    def overtake():
        force_out(cluster, update)
        if replaced:
            cluster.create(make.migration(vmi, name=update.name))

    kubevirt.configure(update_methods=["LiveMigrate"])
    with refusing(cluster, "create", "Pod"):
        kubevirt.hot_plug(vmi)
        update = the_update(cluster, "Pending")
        cluster.faults.before("delete", "vmim", overtake, by=UPDATER)

        kubevirt.withdraw_hot_plug(vmi)

        cluster.clock.advance(40)
    cluster.events.expect_none("SuccessfulChangeAbortion")


@pytest.mark.parametrize("change", ["withdrawn", "gone"])
def test_a_guest_that_has_changed_unseen_is_not_migrated(cluster, kubevirt, vmi, change):
    kubevirt.configure(update_methods=["LiveMigrate"])
    cluster.pause(UPDATER)
    kubevirt.hot_plug(vmi)
    cluster.settle()

    with cluster.faults.lag(UPDATER, "vmi"):
        kubevirt.withdraw_hot_plug(vmi) if change == "withdrawn" else force_out(cluster, vmi)
        cluster.resume(UPDATER)

        none_is_asked_for(cluster)


def test_an_update_waits_while_more_are_under_way_than_the_limit_allows(cluster, make, kubevirt, vmi):
    [other] = start(cluster, make.vmi())
    with stopped_in(cluster, make, other, "Running"):
        kubevirt.configure(update_methods=["LiveMigrate"], migrations_per_cluster=0)
        cluster.settle()

        kubevirt.hot_plug(vmi)

        none_is_asked_for(cluster)
    kubevirt.configure(migrations_per_cluster=1)
    has_moved(cluster, vmi)


def test_a_new_installation_waits_for_nothing_that_the_old_one_began(cluster, kubevirt, vmi):
    old = kubevirt.configure(update_methods=["LiveMigrate"])
    with cluster.faults.watch_gap(UPDATER, "vmim"):
        kubevirt.hot_plug(vmi)
        force_out(cluster, *cluster.wait_until(lambda: cluster.list("vmim")))
        cluster.delete(old)
        cluster.clock.advance(10)

    manifest = {"apiVersion": old.api_version, "kind": old.kind, "spec": old.raw["spec"]}
    new = cluster.create(manifest | {"metadata": {"namespace": old.namespace, "name": old.name}})
    cluster.patch(new, {"status": old.raw["status"]}, subresource="status")

    # A restart ends the gap, and then the first migration may have got far enough to move the guest.
    cluster.wait_until(lambda: cluster.list("vmim") or cluster.get(vmi).status.migration_state.completed, timeout=60)


def test_the_next_batch_comes_when_its_interval_is_over(cluster, make, kubevirt):
    kubevirt.configure(update_methods=["Evict"], batch_size=1, batch_interval="45s")
    vmis = start(cluster, make.vmi(), make.vmi())
    kubevirt.upgrade(wait=False)
    cluster.wait_until(lambda: any(cluster.get(vmi).final for vmi in vmis))

    cluster.clock.advance(46)

    for vmi in vmis:
        cluster.events.expect("Normal SuccessfulEvict", on=vmi)


def test_an_eviction_that_had_no_effect_is_tried_again(cluster, make, kubevirt):
    kubevirt.configure(update_methods=["Evict"], batch_interval="0s")
    [vmi] = start(cluster, make.vmi())
    cluster.clock.advance(10)
    cluster.faults.fail("create", "Pod/eviction", code=404, times=3)

    kubevirt.hot_plug(vmi)

    cluster.wait_for(vmi, lambda vmi: vmi.final)


def test_without_an_interval_a_guest_that_is_slow_to_stop_is_not_hounded(cluster, make, kubevirt):
    kubevirt.configure(update_methods=["Evict"], batch_interval="0s")
    [vmi] = start(cluster, make.vmi(grace_period=60))

    with kubevirt.ignore_shutdown(vmi):
        kubevirt.hot_plug(vmi)

        cluster.wait_for(vmi, phase="Failed")


def test_a_guest_whose_launcher_has_vanished_cannot_be_evicted(cluster, make, kubevirt):
    kubevirt.configure(update_methods=["Evict"])
    [vmi] = start(cluster, make.vmi())
    with cluster.pause("vmi-controller"):
        cluster.delete(kubevirt.launcher_pod(vmi), grace_period=0)

        kubevirt.hot_plug(vmi)

        cluster.clock.advance(10)
        cluster.events.expect("Warning FailedEvict", on=vmi, message="has no pod")


@pytest.mark.parametrize("method", ["LiveMigrate", "Evict"])
def test_an_interval_that_is_no_duration_stops_only_evictions(cluster, kubevirt, vmi, method):
    strategy = {"workloadUpdateMethods": [method], "batchEvictionInterval": "soon"}
    installation = cluster.patch(kubevirt.installation, {"spec": {"workloadUpdateStrategy": strategy}})

    kubevirt.hot_plug(vmi)

    cluster.clock.advance(10)
    (cluster.events.expect if method == "Evict" else cluster.events.expect_none)("FailedEvict", on=installation)
    kubevirt.configure(batch_interval="1m")
    has_moved(cluster, vmi)
