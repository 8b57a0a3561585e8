"""Each invariant can fail. The tests pause a controller, or play a faulty one by writing under its name."""

import pytest

from kvcontrollers.budgets import base_budget, migration_budget
from kvtest.api.wire import Caller
from kvtest.cluster.invariants import InvariantBroken
from kvtest.runtime import ApiError, Client

pytestmark = pytest.mark.kvtest_needs("fake-server")


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    return cluster.start("kubevirt")


@pytest.fixture
def rogue(cluster):
    return Client(cluster.client.transport, Caller("workload-updater"))


@pytest.fixture
def start(cluster, make):
    return lambda **options: cluster.wait_for(cluster.create(make.vmi(**options)), phase="Running", condition="Ready")


def breaks(invariant):
    return pytest.raises(InvariantBroken, match=invariant)


def check_at_rest(cluster):
    cluster.clock.advance(minutes=2)
    cluster.backend.invariants.check_at_rest()


class TestBatches:
    @pytest.fixture
    def pods(self, kubevirt, start):
        kubevirt.configure(update_methods=["Evict"], batch_size=2, batch_interval="1m")
        return [kubevirt.launcher_pod(start()) for _ in range(3)]

    @pytest.mark.parametrize("pause", [0, 59])
    def test_one_too_many_within_the_interval(self, cluster, rogue, pods, pause):
        rogue.evict(pods[0])
        rogue.evict(pods[1])
        cluster.clock.advance(pause)

        with breaks("3 were evicted within 60 s; a batch is 2"):
            rogue.evict(pods[2])

    def test_a_small_batch_that_comes_too_soon(self, cluster, rogue, pods):
        rogue.evict(pods[0])
        cluster.clock.advance(30)

        with breaks("30 s after the last one"):
            rogue.evict(pods[1])

    @pytest.mark.parametrize("why", ["interval", "restart"])
    def test_a_new_batch_is_allowed(self, cluster, rogue, pods, why):
        rogue.evict(pods[0])
        rogue.evict(pods[1])
        cluster.clock.advance(60) if why == "interval" else cluster.faults.restart("workload-updater")

        rogue.evict(pods[2])

        assert cluster.get(pods[2]).deleting

    def test_an_eviction_that_nobody_asked_for(self, kubevirt, rogue, start):
        with breaks("Evict is not an update method"):
            rogue.evict(kubevirt.launcher_pod(start()))


class TestBudgets:
    def test_none_for_a_protected_guest(self, cluster, start):
        cluster.pause("budget-controller")
        start(eviction_strategy="LiveMigrate")

        with breaks("has no budget"):
            check_at_rest(cluster)

    @pytest.mark.parametrize("extra", ["base", "migration"])
    def test_one_too_many(self, cluster, make, start, extra):
        vmi = start(eviction_strategy="LiveMigrate")
        check_at_rest(cluster)
        cluster.pause("budget-controller")
        cluster.create(base_budget(vmi) if extra == "base" else migration_budget(vmi, make.migration(vmi)))

        with breaks("has kubevirt-disruption-budget-.*, kubevirt-"):
            check_at_rest(cluster)

    def test_one_for_an_unprotected_guest(self, cluster, start):
        cluster.pause("budget-controller")
        cluster.create(base_budget(start()))

        with breaks("needs no budget"):
            check_at_rest(cluster)


class TestUpdates:
    def test_a_marked_guest_that_stays(self, cluster, kubevirt, start):
        cluster.pause("evacuation-controller")
        with pytest.raises(ApiError):
            cluster.client.evict(kubevirt.launcher_pod(start(eviction_strategy="LiveMigrate")))

        with breaks("still marked to leave"):
            check_at_rest(cluster)

    @pytest.mark.parametrize("method", ["LiveMigrate", "Evict"])
    def test_an_outdated_guest_that_stays(self, cluster, kubevirt, start, method):
        start()
        kubevirt.upgrade()
        check_at_rest(cluster)
        cluster.pause("workload-updater")
        kubevirt.configure(update_methods=[method])

        with breaks("waiting for the updater"):
            check_at_rest(cluster)

    @pytest.mark.parametrize(
        ("guest", "configuration"),
        [
            ({"eviction_strategy": "LiveMigrate", "migratable": False}, {"update_methods": ["Evict"]}),
            ({"eviction_strategy": "External"}, {"update_methods": ["Evict"]}),
            ({}, {"update_methods": ["Evict"], "batch_size": 0}),
            ({}, {"update_methods": ["LiveMigrate"], "migrations_per_cluster": 0}),
        ],
    )
    def test_a_guest_that_cannot_be_updated_may_stay(self, cluster, kubevirt, start, guest, configuration):
        start(**guest)
        kubevirt.configure(**configuration)
        kubevirt.upgrade(wait=False)

        check_at_rest(cluster)

        assert kubevirt.outdated_gauge == 1

    def test_a_wrong_count(self, cluster, kubevirt):
        check_at_rest(cluster)
        cluster.pause("workload-updater")
        wrong = {"status": {"outdatedVirtualMachineInstanceWorkloads": 3}}
        cluster.patch(kubevirt.installation, wrong, subresource="status")

        with breaks("there are 0; the status says 3"):
            check_at_rest(cluster)

    def test_a_wrong_gauge(self, cluster, kubevirt):
        check_at_rest(cluster)
        kubevirt.outdated_gauge = 3

        with breaks("and the gauge 3"):
            check_at_rest(cluster)


class TestVms:
    def test_one_that_never_starts(self, cluster, make):
        cluster.pause("vm-controller")
        cluster.create(make.vm())

        with breaks("its VMI is missing"):
            check_at_rest(cluster)

    def test_one_that_is_not_restarted(self, cluster, make, kubevirt):
        cluster.wait_for(cluster.create(make.vm()), condition="Ready")
        cluster.pause("vm-controller")
        kubevirt.crash_guest()

        with breaks("its VMI is final"):
            check_at_rest(cluster)

    def test_one_that_is_not_halted(self, cluster, make):
        vm = cluster.wait_for(cluster.create(make.vm()), condition="Ready")
        cluster.pause("vm-controller")
        cluster.patch(vm, {"spec": {"runStrategy": "Halted"}})

        with breaks("is halted, but has a VMI"):
            check_at_rest(cluster)

    def test_those_that_cannot_start_are_excused(self, cluster, make, start):
        cluster.create(make.vm(spec={"instancetype": {"name": "large"}}))
        cluster.create(make.vm(make.vmi(spec={"domain": {"memory": None}})))
        cluster.create(make.vm(data_volumes=[make.data_volume(storage_class="missing")]))
        owner = cluster.create(make.config_map())
        cluster.create(make.vm(name=start(owner=owner).name))

        check_at_rest(cluster)

        assert not any(vm.status.created for vm in cluster.list("vm"))
