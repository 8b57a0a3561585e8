"""Each invariant can fail. The tests play a faulty controller, by writing under a real one's name."""

import pytest

from kvcontrollers.launcher_template import launcher_pod, target_pod
from kvcontrollers.testing.kubevirt.crds import kubevirt_crds, migration_crd
from kvtest.api.frozen import thaw
from kvtest.api.kubevirt import MIGRATION_FINALIZER, KubeVirt, Label
from kvtest.api.wire import Caller
from kvtest.cluster.invariants import InvariantBroken
from kvtest.runtime import Client

pytestmark = pytest.mark.kvtest_needs("fake-server")


@pytest.fixture
def rogue(cluster):
    return Client(cluster.client.transport, Caller("migration-controller"))


@pytest.fixture
def vmi(cluster, make):
    cluster.start("kubevirt")
    return cluster.wait_for(cluster.create(make.vmi()), phase="Running", condition="Ready")


@pytest.fixture
def running(cluster, make, vmi):
    """A migration whose transfer has begun. Until the clock moves, it does not end."""
    return cluster.wait_for(cluster.create(make.migration(vmi)), phase="Running")


def breaks(invariant):
    return pytest.raises(InvariantBroken, match=invariant)


def set_phase(client, migration, phase):
    return client.patch(migration, {"status": {"phase": phase}}, subresource="status")


def check_at_rest(cluster):
    cluster.backend.invariants.check_at_rest()


class TestAfterEachWrite:
    def test_two_migrations_with_the_nodes(self, cluster, make, rogue, vmi, running):
        seeder = Client(cluster.client.transport, Caller("seed"))  # passes admission, as the loser of a race does
        twin = seeder.create(make.migration(vmi, labels={Label.VMI_NAME: vmi.name}))
        for phase in ("Pending", "Scheduling", "Scheduled"):
            set_phase(rogue, twin, phase)

        with breaks("one migration of a VMI at a time"):
            set_phase(rogue, twin, "PreparingTarget")

    def test_a_second_target(self, rogue, vmi, running):
        with breaks("one launcher, and at most one target"):
            rogue.create(target_pod(vmi, running, "image"))

    def test_a_second_launcher_before_the_first_is_placed(self, cluster, make, rogue, vmi):
        waiting = cluster.create(make.vmi())
        rogue.create(launcher_pod(waiting, "image"))

        with breaks("one launcher, and at most one target"):
            rogue.create(launcher_pod(waiting, "image"))

    @pytest.mark.parametrize(
        ("limit", "detail"),
        [("parallelMigrationsPerCluster", "2 run"), ("parallelOutboundMigrationsPerNode", "2 leave")],
    )
    def test_too_many_migrations(self, cluster, make, rogue, vmi, running, limit, detail):
        [installation] = cluster.list("KubeVirt", namespace="*")
        cluster.patch(installation, {"spec": {"configuration": {"migrations": {limit: 1}}}})
        same_node = {"kubernetes.io/hostname": vmi.status.node_name}
        neighbour = cluster.wait_for(cluster.create(make.vmi(node_selector=same_node)), phase="Running")

        with breaks(f"within their limits\n{detail}"):
            rogue.create(target_pod(neighbour, cluster.create(make.migration(neighbour)), "image"))

    def test_a_vmi_that_goes_back(self, rogue, vmi):
        with breaks("phase only moves forward"):
            rogue.patch(vmi, {"status": {"phase": "Scheduled"}})

    def test_a_final_vmi_that_changes(self, rogue, vmi):
        rogue.patch(vmi, {"status": {"phase": "Failed"}})

        with breaks("phase only moves forward"):
            rogue.patch(vmi, {"status": {"phase": "Succeeded"}})

    def test_a_migration_that_skips_a_phase(self, cluster, make, rogue, vmi):
        with breaks("phases in order"):
            set_phase(rogue, cluster.create(make.migration(vmi)), "Scheduling")

    def test_a_final_migration_that_changes(self, rogue, running):
        set_phase(rogue, running, "Failed")

        with breaks("phases in order"):
            set_phase(rogue, running, "Running")

    def test_a_node_label_that_lies(self, rogue, vmi):
        with breaks("its label says elsewhere"):
            rogue.patch(vmi, {"metadata": {"labels": {Label.NODE_NAME: "elsewhere"}}})

    def test_a_move_without_a_migration(self, rogue, vmi):
        with breaks("no migration's target"):
            rogue.patch(vmi, {"metadata": {"labels": {Label.NODE_NAME: "other"}}, "status": {"nodeName": "other"}})

    @pytest.mark.parametrize("state", [{}, {"completed": True, "failed": True}])
    def test_an_unearned_success(self, rogue, vmi, running, state):
        rogue.patch(vmi, {"status": {"migrationState": state}})

        with breaks("only a completed transfer succeeds"):
            set_phase(rogue, running, "Succeeded")

    @pytest.mark.parametrize("state", [{"migrationUid": "another"}, {"targetNodeAddress": None}])
    def test_a_hand_off_over_a_live_state(self, rogue, vmi, running, state):
        with breaks("erases no migration in progress"):
            rogue.patch(vmi, {"status": {"migrationState": state}})

    @pytest.mark.parametrize("grace_period", [None, 0])
    def test_a_deleted_launcher(self, cluster, rogue, vmi, grace_period):
        with breaks("no controller deletes a live guest's launcher"):
            rogue.delete(cluster.kubevirt.launcher_pod(vmi), grace_period=grace_period)

    def test_an_evicted_guest_that_should_have_moved(self, cluster, rogue, vmi):
        cluster.pause("budget-controller")
        rogue.patch(vmi, {"spec": {"evictionStrategy": "LiveMigrate"}})
        seeder = Client(cluster.client.transport, Caller("seed"))  # passes admission

        with breaks("no eviction kills"):
            seeder.evict(cluster.kubevirt.launcher_pod(vmi))

    def test_a_vmi_that_is_released_too_soon(self, cluster, rogue, vmi):
        cluster.delete(vmi)

        with breaks("outlasts its pods"):
            rogue.patch(vmi, {"metadata": {"finalizers": None}})

    def test_a_pruned_field(self, cluster, make, rogue):
        strict = thaw(migration_crd())
        schema = strict["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
        del schema["properties"]["status"]["x-kubernetes-preserve-unknown-fields"]
        cluster.create(strict)
        cluster.start("kubevirt")
        migration = cluster.create(make.migration(cluster.create(make.vmi())))

        with breaks('unknown field "status.reason"'):
            rogue.patch(migration, {"status": {"phase": "Pending", "reason": "none"}}, subresource="status")


class TestAtRest:
    def test_a_healthy_cluster_passes(self, cluster, make, running):
        waiting = cluster.create(make.vmi(node_selector={"example.com/rack": "nowhere"}))
        cluster.create(make.migration(waiting))
        cluster.clock.advance(minutes=1)

        check_at_rest(cluster)

        assert cluster.get(running).status.phase == "Succeeded"

    def test_a_vmi_that_never_starts(self, cluster, make, vmi):
        cluster.create(make.vmi())

        with breaks("is stuck in Pending"):
            check_at_rest(cluster)

    @pytest.mark.parametrize(
        ("change", "detail"),
        [
            ({"status": {"activePods": None}}, "activePods"),
            ({"status": {"launcherContainerImageVersion": "other"}}, "launcherContainerImageVersion"),
            ({"metadata": {"labels": {Label.OUTDATED_LAUNCHER: ""}}}, "outdatedLauncherImage"),
            ({"status": {"conditions": None}}, "Ready"),
            ({"status": {"phase": "Failed"}}, "no launcher outlives its VMI"),
            ({"status": {"migrationState": {"startTimestamp": "2020-01-01T00:00:00Z"}}}, "is still migrating"),
            ({"metadata": {"labels": {Label.MIGRATION_TARGET_NODE: "other"}}}, "still names a target node"),
        ],
    )
    def test_a_vmi_that_is_left_wrong(self, cluster, rogue, vmi, change, detail):
        rogue.patch(vmi, change)

        with breaks(detail):
            check_at_rest(cluster)

    def test_a_second_launcher(self, cluster, running):
        with breaks("but has launchers on"):
            check_at_rest(cluster)

    def test_a_migration_that_never_starts(self, cluster, make, rogue, vmi):
        set_phase(rogue, cluster.create(make.migration(vmi)), "Pending")

        with breaks("is stuck in Pending"):
            check_at_rest(cluster)

    def test_a_migration_may_wait_for_a_quota_only_while_there_is_one(self, cluster, make, rogue, vmi):
        cluster.pause("migration-controller")
        quota = cluster.create({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "tight"}})
        waiting = {"phase": "Pending", "conditions": [{"type": "migrationRejectedByResourceQuota", "status": "True"}]}
        rogue.patch(cluster.create(make.migration(vmi)), {"status": waiting}, subresource="status")
        check_at_rest(cluster)

        cluster.delete(quota)

        with breaks("is stuck in Pending"):
            check_at_rest(cluster)

    def test_a_migration_that_is_never_released(self, cluster, make, rogue, vmi):
        migration = set_phase(rogue, cluster.create(make.migration(vmi)), "Failed")
        assert migration.metadata.finalizers == [MIGRATION_FINALIZER]

        with breaks("keeps its finalizer"):
            check_at_rest(cluster)

    def test_too_long_a_history(self, cluster, make, rogue, vmi):
        for _ in range(6):
            rogue.patch(
                set_phase(rogue, cluster.create(make.migration(vmi)), "Failed"), {"metadata": {"finalizers": None}}
            )

        with breaks("has 6 migrations that have ended"):
            check_at_rest(cluster)

    def test_a_migration_that_outlives_its_vmi(self, cluster, make, vmi):
        cluster.pause("migration-controller")
        cluster.create(make.migration(vmi))
        cluster.delete(vmi)
        cluster.wait_for(vmi, "gone")

        with breaks("has no VMI"):
            check_at_rest(cluster)


class TestExcuses:
    def test_what_the_test_forges_is_not_held_against_the_controllers(self, cluster, vmi, running):
        set_phase(cluster.client, running, "Succeeded")

        check_at_rest(cluster)

        assert cluster.get(running).status.phase == "Succeeded"

    def test_other_vmis_are_still_checked(self, cluster, make, rogue, vmi):
        forged = cluster.wait_for(cluster.create(make.vmi()), phase="Running")
        cluster.create(launcher_pod(forged, "image"))

        with breaks("phase only moves forward"):
            rogue.patch(vmi, {"status": {"phase": "Pending"}})

    def test_what_the_test_holds_up_need_not_come_to_rest(self, cluster, make, vmi):
        with cluster.kubernetes.keep_pending():
            cluster.wait_for(cluster.create(make.vmi()), phase="Scheduling")
            check_at_rest(cluster)

        with breaks("is stuck in Scheduling"):
            check_at_rest(cluster)

    def test_a_vmi_that_is_older_than_the_bundle_has_no_finalizer_to_wait_by(self, cluster, make):
        cluster.apply(kubevirt_crds())
        vmi = cluster.create(make.vmi())
        cluster.start("kubevirt")

        cluster.delete(cluster.wait_for(vmi, phase="Running"))

        cluster.wait_until(lambda: not cluster.list("Pod"))

    def test_an_update_strategy_that_is_older_than_the_bundle_counts(self, cluster, make):
        cluster.apply(kubevirt_crds())
        cluster.create(make.namespace(name="kubevirt"))
        spec = {"workloadUpdateStrategy": {"workloadUpdateMethods": ["Evict"]}}
        cluster.create(KubeVirt(metadata={"namespace": "kubevirt", "name": "kubevirt"}, spec=spec))
        kubevirt = cluster.start("kubevirt")
        vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Running")

        kubevirt.upgrade()

        assert cluster.get(vmi).final
