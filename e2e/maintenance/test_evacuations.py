"""A marked guest gets a migration as soon as it can use one, and no sooner."""

import pytest

from e2e.guests import outcomes, start
from e2e.moves import force_out, has_moved, mark, start_on, stopped_in, targets

pytestmark = pytest.mark.kvtest_needs("own-controllers", "simulated-nodes", "deterministic-loop", "virtual-clock")

CONTROLLER = "evacuation-controller"
ALLOW_BRIDGE = "kubevirt.io/allow-pod-bridge-network-live-migration"


def none_is_asked_for(cluster):
    cluster.events.expect_none("SuccessfulCreate", message="kubevirt-evacuation-")
    cluster.events.expect_none("FailedCreate", message="creating a Migration")


def test_a_marked_guest_that_has_ended_is_not_evacuated(cluster, kubevirt, vmi):
    with cluster.pause(CONTROLLER):
        mark(cluster, vmi)
        kubevirt.crash_guest(vmi)
        cluster.wait_for(vmi, phase="Failed")

    none_is_asked_for(cluster)


def test_a_marked_guest_waits_for_as_long_as_it_cannot_move(cluster, make):
    [vmi] = start(cluster, make.vmi(eviction_strategy="LiveMigrate", migratable=False, annotations={ALLOW_BRIDGE: ""}))
    with cluster.pause(CONTROLLER):
        mark(cluster, vmi)
        cluster.patch(vmi, {"metadata": {"annotations": {ALLOW_BRIDGE: None}}})
        cluster.wait_for(vmi, condition="LiveMigratable=False")

    none_is_asked_for(cluster)
    cluster.patch(vmi, {"metadata": {"annotations": {ALLOW_BRIDGE: ""}}})
    has_moved(cluster, vmi)


@pytest.mark.parametrize("change", ["spared", "gone"])
def test_a_guest_that_has_changed_unseen_is_not_evacuated(cluster, kubevirt, vmi, change):
    cluster.pause(CONTROLLER)
    mark(cluster, vmi)
    cluster.settle()

    with cluster.faults.lag(CONTROLLER, "vmi"):
        kubevirt.cancel_evacuation(vmi) if change == "spared" else force_out(cluster, vmi)
        cluster.resume(CONTROLLER)

        none_is_asked_for(cluster)


def test_an_evacuation_follows_a_migration_that_is_canceled_without_a_trace(cluster, make, vmi):
    with stopped_in(cluster, make, vmi, "Pending") as migration:
        mark(cluster, vmi)
        none_is_asked_for(cluster)

        cluster.delete(migration)

        cluster.events.expect("Normal SuccessfulCreate", on=vmi, message="Created Migration")
    has_moved(cluster, vmi)


def test_an_evacuation_waits_until_the_node_has_ended_a_transfer(cluster, make, kubevirt, vmi):
    with kubevirt.hold_handler(vmi, before="fail-transfer"), stopped_in(cluster, make, vmi, "Running") as migration:
        force_out(cluster, migration)
        cluster.kubernetes.crash(*targets(cluster))

        mark(cluster, vmi)

        none_is_asked_for(cluster)
    has_moved(cluster, vmi)


def test_an_external_guest_stays_when_its_neighbour_leaves(cluster, make, vmi):
    external = start_on(cluster, vmi.status.node_name, make.vmi(eviction_strategy="External"))

    mark(cluster, external)
    mark(cluster, vmi)

    has_moved(cluster, vmi)
    assert outcomes(cluster) == [(vmi.name, "Succeeded")]


def test_a_neighbour_is_evacuated_as_soon_as_the_cache_has_caught_up(cluster, make, kubevirt, vmi):
    neighbour = start_on(cluster, vmi.status.node_name, make.vmi(eviction_strategy="LiveMigrate"))
    with kubevirt.hold_transfer():
        with cluster.faults.lag(CONTROLLER, "vmim"):
            for guest in (vmi, neighbour):
                mark(cluster, guest)
                cluster.settle()

        cluster.events.expect("Normal SuccessfulCreate", on=neighbour, message="Created Migration")
        cluster.events.expect_none("FailedCreate")
    has_moved(cluster, neighbour)
