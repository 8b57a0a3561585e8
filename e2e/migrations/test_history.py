"""A guest keeps its five newest ended migrations. An older one goes with the launcher that it left empty."""

import pytest

from e2e.moves import KEEP, forge_state, has_moved, migrate, set_finalizers, stopped_in, targets, wound_up

pytestmark = pytest.mark.kvtest_needs("own-controllers", "simulated-nodes", "deterministic-loop", "virtual-clock")


def fail(cluster, make, vmi, numbers):
    """The names order those that are made within one second."""
    with cluster.kubevirt.fail_transfer(vmi):
        return [wound_up(cluster, cluster.create(make.migration(vmi, name=f"move-{each}"))) for each in numbers]


def kept(cluster):
    cluster.settle()
    return sorted(int(each.name.removeprefix("move-")) for each in cluster.list("vmim"))


def test_only_ended_migrations_that_are_not_being_deleted_count(cluster, make, vmi):
    oldest, held, *_ = fail(cluster, make, vmi, range(5))
    cluster.delete(set_finalizers(cluster, held, KEEP))
    fail(cluster, make, vmi, [5])
    with stopped_in(cluster, make, vmi, "Running", name="move-6"):
        assert kept(cluster) == [0, 1, 2, 3, 4, 5, 6]

    cluster.wait_for(oldest, "gone")

    assert kept(cluster) == [1, 2, 3, 4, 5, 6]
    cluster.wait_until(lambda: oldest.status.migration_state.target_pod not in [pod.name for pod in targets(cluster)])
    assert len(cluster.list("Pod")) == 7


def test_the_launcher_that_holds_the_guest_stays_whatever_its_migration_says(cluster, make, kubevirt, vmi):
    with kubevirt.hold_handler(vmi, before="complete"):
        oldest = migrate(cluster, make, vmi, "Running", name="move-0")
        home = kubevirt.launcher_pod(has_moved(cluster, vmi))
        forge_state(cluster, vmi, {"failed": True, "completed": True})
        wound_up(cluster, oldest)

    fail(cluster, make, vmi, range(1, 6))

    cluster.wait_for(oldest, "gone")
    assert not cluster.get(home).deleting


@pytest.mark.kvtest_explore(0)  # each run takes seven migrations, and the race is set by hand
def test_what_has_just_taken_the_name_of_an_old_migration_or_launcher_stays(cluster, make, vmi):
    def replace_launcher():
        cluster.delete(launcher, grace_period=0)
        cluster.create(make.pod(name=launcher.name))

    def replace_migration():
        cluster.delete(oldest)
        cluster.create(make.migration(waiting, name=oldest.name))

    waiting = cluster.create(make.vmi(node_selector={"no": "such-node"}))
    oldest, *_ = fail(cluster, make, vmi, range(5))
    launcher = cluster.get("Pod", oldest.status.migration_state.target_pod)
    cluster.faults.before("delete", "Pod", replace_launcher, by="migration-controller")
    cluster.faults.before("delete", "vmim", replace_migration, by="migration-controller")

    fail(cluster, make, vmi, [5])

    cluster.clock.advance(15)
    assert not cluster.get("Pod", launcher.name).deleting
    assert cluster.get("vmim", oldest.name).status.phase == "Pending"
