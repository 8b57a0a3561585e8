import pytest

from kvtest import FakeCluster, UsageError
from kvtest.api.core import Node
from kvtest.runtime import Forbidden
from tests.copier import CarefulCopier, Copier, original

COPIED = {"data": {"state": "copied"}}


def test_a_refused_call_is_retried(cluster):
    cluster.start(CarefulCopier)
    fault = cluster.faults.fail("create", "Secret", times=2)
    cluster.wait_for(cluster.create(original()), COPIED)
    assert (fault.fired, len(cluster.list("Secret"))) == (2, 1)


def test_the_tests_own_calls_are_faulted_only_on_request(cluster):
    others = cluster.faults.fail("create", "ConfigMap")
    cluster.faults.fail("write", "ConfigMap", by="test", code=403, skip=1)
    cluster.create(original("a"))
    with pytest.raises(Forbidden):
        cluster.create(original("b"))
    assert others.fired == 0
    others.clear()


def test_a_fault_that_never_fired_fails_the_test():
    with pytest.raises(AssertionError, match=r"never fired.*update Pod/status by kubelet"), FakeCluster() as cluster:
        cluster.faults.fail("update", "Pod/status", by="kubelet")


def test_a_misspelt_verb_names_the_nearest(cluster):
    with pytest.raises(UsageError, match="Did you mean 'create'"):
        cluster.faults.fail("craete", "Pod")


@pytest.mark.parametrize(("controller", "duplicated"), [(Copier, True), (CarefulCopier, False)])
def test_a_lost_reply_and_a_stale_cache_expose_a_trusting_controller(cluster, controller, duplicated):
    cluster.start(controller, name="copier")
    cluster.faults.lose_reply("create", "Secret")
    with cluster.faults.lag("copier", "Secret"):
        cluster.create(original())
        cluster.clock.advance(0.005)
    _, *extra = cluster.list("Secret")
    assert bool(extra) == duplicated


@pytest.mark.parametrize(("after", "events"), [(True, 0), (False, 1)])
def test_a_crash_cuts_the_sync_short_and_loses_all_memory(cluster, after, events):
    lives = []

    class Counted(Copier):
        def __init__(self, context):
            super().__init__(context)
            lives.append(self)

    cluster.start(Counted)
    cluster.faults.crash("create", "Secret", after=after)
    cluster.wait_for(cluster.create(original()), COPIED)
    assert (len(lives), len(cluster.list("Secret")), len(cluster.events.find("Copied"))) == (2, 1, events)


def test_a_watch_gap_hides_what_came_and_went(cluster):
    cluster.start(Copier, name="copier")
    with cluster.faults.watch_gap("copier", "ConfigMap"):
        cluster.delete(cluster.create(original("fleeting")))
        cluster.create(original("lasting"))
    cluster.settle()
    assert [secret.controller.name for secret in cluster.list("Secret")] == ["lasting"]


def test_a_restart_from_a_stale_list_relives_the_past(cluster):
    cluster.start(Copier, name="copier")
    cluster.need("deterministic-loop")
    source = cluster.wait_for(cluster.create(original()), COPIED)
    cluster.delete(source)
    cluster.delete(*cluster.list("Secret"))
    cluster.faults.restart("copier", stale=source)
    cluster.settle()
    assert [secret.controller.uid for secret in cluster.list("Secret")] == [source.uid]


def test_another_writer_can_win_the_race_to_a_call(cluster):
    cluster.start(CarefulCopier)
    cluster.faults.before("patch", "ConfigMap", lambda: cluster.patch(original(), {"data": {"first": "me"}}))
    assert cluster.wait_for(cluster.create(original()), COPIED).data["first"] == "me"


def test_a_cache_that_is_opened_on_demand_can_lag_after_a_restart(cluster):
    class WatchesLate(Copier):
        def make_copy(self, source):
            self.watch(Node)
            super().make_copy(source)

    cluster.start(WatchesLate)
    cluster.wait_for(cluster.create(original()), COPIED)
    cluster.faults.restart("watches-late")

    with cluster.faults.lag("watches-late", "Node"):
        assert cluster.wait_for(cluster.create(original("b")), COPIED)


def test_lag_on_a_cache_that_the_actor_lacks_lists_those_it_has(cluster):
    cluster.start(Copier)
    with pytest.raises(UsageError, match="It watches: ConfigMap, Secret"), cluster.faults.lag("copier", "Pod"):
        pass
