"""Each rule for a controller's writes can fail. The tests play a faulty sync, under a real controller's name."""

from contextlib import contextmanager

import pytest

from kvcontrollers.budgets import base_budget, migration_budget
from kvcontrollers.launcher_template import launcher_pod, target_pod
from kvcontrollers.migrations import automatic_migration
from kvcontrollers.vm.controller import vmi_from_template
from kvtest.api.kubevirt import Annotation, Label
from kvtest.api.wire import Caller
from kvtest.cluster.invariants import InvariantBroken
from kvtest.runtime import Client
from kvtest.runtime.recorder import event_about

pytestmark = pytest.mark.kvtest_needs("fake-server", "own-controllers")

VMIS, MIGRATIONS, BUDGETS = "vmi-controller", "migration-controller", "budget-controller"
EVACUATIONS, UPDATER, VMS = "evacuation-controller", "workload-updater", "vm-controller"


@pytest.fixture
def kubevirt(cluster):
    return cluster.start("kubevirt")


@pytest.fixture
def sync_of(cluster, kubevirt):
    @contextmanager
    def sync_of(actor):
        cluster.settle()
        with kubevirt._syncs.during(actor):
            yield Client(cluster.client.transport, Caller(actor))

    return sync_of


@pytest.fixture
def breaks(sync_of):
    @contextmanager
    def breaks(actor, invariant):
        with sync_of(actor) as client, pytest.raises(InvariantBroken, match=f"(?s){invariant}"):
            yield client

    return breaks


@pytest.fixture
def vmi(cluster, make, kubevirt):
    return cluster.wait_for(cluster.create(make.vmi(eviction_strategy="LiveMigrate")), condition="Ready")


def entering(obj, phase):
    changed = obj.copy()
    changed.status.enter(phase, 0)
    return changed


def test_the_vmi_controller(cluster, make, kubevirt, vmi, breaks):
    with breaks(VMIS, "undoes nobody's write.*LiveMigratable") as client:
        client.patch(vmi, {"status": {"conditions": None}})
    with breaks(VMIS, "told of its pods is true.*activePods") as client:
        client.patch(vmi, {"status": {"activePods": {"unknown": "node01"}}})
    with breaks(VMIS, "awaits its first.*is Running already") as client:
        client.create(launcher_pod(vmi, "image"))
    with breaks(VMIS, "pods stay until it has ended") as client:
        client.delete(next(pod for pod in cluster.list("Pod") if pod.spec.containers[0].image == "image"))
    with breaks(VMIS, "phase follows its launcher.*is there") as client:
        client.update(entering(cluster.get(vmi), "Failed"))


class TestLettingGoOfAVmi:
    @pytest.fixture
    def let_go(self, cluster, make, vmi, sync_of):
        """Once the guest has ended and lost its launcher."""
        migration = cluster.create(make.migration(vmi))
        for actor in (VMIS, MIGRATIONS):
            cluster.pause(actor)
        cluster.delete(cluster.kubevirt.launcher_pod(vmi))
        cluster.wait_until(lambda: not cluster.list("Pod"))
        self.make_target = lambda: Client(cluster.client.transport, Caller(MIGRATIONS)).create(
            target_pod(vmi, migration, "image")
        )
        return lambda client: client.patch(vmi, {"metadata": {"finalizers": None}})

    def test_a_target_from_before_the_sync_counts(self, let_go, breaks):
        self.make_target()

        with breaks(VMIS, "outlasts its pods") as client:
            let_go(client)

    def test_one_that_is_made_during_it_does_not(self, let_go, sync_of):
        with sync_of(VMIS) as client:
            self.make_target()

            assert not let_go(client).metadata.finalizers


def test_the_migration_controller_before_the_hand_off(cluster, make, kubevirt, vmi, breaks):
    cluster.kubernetes.keep_pending(kubevirt.TARGET_PODS)
    migration = cluster.wait_for(cluster.create(make.migration(vmi)), phase="Scheduling")
    cluster.pause(MIGRATIONS)
    state = {"migrationUid": migration.uid, "sourceNode": vmi.status.node_name, "targetNode": "other"}

    with breaks(MIGRATIONS, "follows the facts.*is not Scheduled yet") as client:
        client.update_status(entering(migration, "Scheduled"))
    with breaks(MIGRATIONS, "names a ready target.*is not ready") as client:
        labels = {Label.MIGRATION_TARGET_NODE: "other"}
        client.patch(vmi, {"metadata": {"labels": labels}, "status": {"migrationState": state}})
    with breaks(MIGRATIONS, "only when late or unused.*another 900 s") as client:
        client.delete(cluster.list("Pod", kubevirt.TARGET_PODS)[0])
    with breaks(MIGRATIONS, "migration that may start.*is Scheduled") as client:
        client.create(target_pod(vmi, migration, "image"))
    with breaks(MIGRATIONS, "has a budget.*protects nothing") as client:
        client.create(migration_budget(vmi, make.migration(vmi, name="imagined")))


def test_the_migration_controller_during_the_transfer(cluster, make, vmi, breaks):
    migration = cluster.wait_for(cluster.create(make.migration(vmi)), phase="Running")
    for actor in (MIGRATIONS, "virt-handler"):
        cluster.pause(actor)

    with breaks(MIGRATIONS, "stopped only for a cause.*nobody has canceled") as client:
        client.patch(vmi, {"status": {"migrationState": {"abortRequested": True}}})
    with breaks(MIGRATIONS, "only old or orphaned") as client:
        client.delete(migration)
    with breaks(MIGRATIONS, "nothing stood in the way") as client:
        client.update_status(entering(cluster.get(migration), "Failed"))
    with breaks(MIGRATIONS, "only when wound up.*still working") as client:
        client.patch(migration, {"metadata": {"finalizers": None}})


def test_the_budget_controller(cluster, vmi, breaks):
    [budget] = cluster.list("pdb")

    with breaks(BUDGETS, "stays while it is needed") as client:
        client.delete(budget)
    with breaks(BUDGETS, "only where one is missing") as client:
        client.create(base_budget(vmi))
    with breaks(BUDGETS, "repeats what has been done") as client:
        client.create(about(vmi, "SuccessfulDelete", "Deleted it"))


def test_the_evacuation_controller(cluster, vmi, breaks):
    with breaks(EVACUATIONS, "only a marked guest") as client:
        client.create(automatic_migration(vmi, "move-", {Annotation.EVACUATION: vmi.status.node_name}))
    with breaks(EVACUATIONS, "asks for a second migration") as client:
        client.create(about(vmi, "FailedCreate", "in-flight migration detected"))


def test_the_updater(cluster, make, kubevirt, vmi, breaks):
    kubevirt.configure(update_methods=["Evict"])
    unprotected = cluster.wait_for(cluster.create(make.vmi()), condition="Ready")

    with breaks(UPDATER, "migrates only guests that need it.*up to date") as client:
        client.create(automatic_migration(vmi, "move-", {}))
    with breaks(UPDATER, "aborts only a move that is not wanted.*somebody else's") as client:
        client.delete(cluster.list("vmim")[0])
    with breaks(UPDATER, "evicts only guests that need it") as client:
        client.evict(cluster.list("Pod", f"{Label.CREATED_BY}={unprotected.uid}")[0])


def test_the_vm_controller(cluster, make, breaks):
    vm = cluster.create(make.vm(run_strategy="Manual"))
    cluster.pause(VMS)

    with breaks(VMS, "starts only when its strategy says") as client:
        client.create(vmi_from_template(vm))
    with breaks(VMS, "adopts only an orphan") as client:
        client.patch(cluster.get("vmi", vm.name), {"metadata": {"annotations": {"adopted": "again"}}})
    with breaks(VMS, "counted once") as client:
        client.patch(vm, {"status": {"startFailure": {"consecutiveFailCount": 1}}}, subresource="status")
    with breaks(VMS, "stops only when its strategy says") as client:
        client.delete(cluster.get("vmi", vm.name))


class TestWhatASyncCouldNotKnow:
    def test_a_write_that_lost_a_race_is_not_blamed(self, cluster, vmi, sync_of):
        with sync_of(VMIS) as client:
            raced = cluster.patch(vmi, {"metadata": {"annotations": {"edited": "meanwhile"}}})

            assert client.update(entering(raced, "Failed")).final

    def test_nor_is_one_that_went_by_a_stale_cache(self, cluster, vmi, sync_of):
        [budget] = cluster.list("pdb")
        cluster.faults.restart(BUDGETS)  # or it would remember having made it
        with cluster.faults.lag(BUDGETS, "pdb"):
            cluster.patch(budget, {"metadata": {"annotations": {"unseen": "yes"}}})

            with sync_of(BUDGETS) as client:
                client.create(base_budget(vmi))

            assert len(cluster.list("pdb")) == 2


def about(vmi, reason, message):
    event = event_about(vmi, "Normal", reason, message)
    event.metadata.namespace, event.metadata.name = vmi.namespace, "said"
    return event


def test_a_stand_in_that_a_disk_waits_for(cluster, make, kubevirt, breaks):
    late = cluster.create(make.storage_class(binding_mode="WaitForFirstConsumer"))
    disk = cluster.wait_for(cluster.create(make.data_volume(storage_class=late)), phase="WaitForFirstConsumer")
    with cluster.pause("scheduler"):
        cluster.wait_for(cluster.create(make.vmi(disks=[disk])), condition="Provisioning")

        with breaks(VMIS, "a stand-in stays") as client:
            client.delete(cluster.list("Pod")[0])
