import pytest

from kvtest import FakeCluster, UsageError
from kvtest.api.core import ConfigMap
from kvtest.runtime import Controller, Retry
from tests.copier import CarefulCopier, Copier, original

pytestmark = pytest.mark.kvtest_needs("deterministic-loop")


class Scripted(Controller):
    def __init__(self, context, script):
        super().__init__(context)
        self.watch(ConfigMap).on_change(self.enqueue)
        self.script = script

    def sync(self, key):
        self.script(self, key)


def test_settle_leaves_the_clock_alone_and_advance_fires_timers_in_order(cluster):
    synced = []

    def poll(controller, key):
        synced.append((cluster.clock.elapsed, key[-1]))
        controller.queue.add_after(key, int(key[-1]))

    cluster.start(Scripted, script=poll)
    for name in "32":
        cluster.create(original(name))
    cluster.settle()
    assert synced == [(0, "3"), (0, "2")]
    cluster.clock.advance(5)
    assert synced[2:] == [(2, "2"), (3, "3"), (4, "2")]
    assert cluster.clock.elapsed == 5


def test_a_retry_backs_off(cluster):
    tries = []

    def not_yet(controller, key):
        tries.append(cluster.clock.elapsed)
        raise Retry("not yet")

    cluster.start(Scripted, script=not_yet)
    cluster.create(original())
    cluster.clock.advance(0.04)
    assert tries == pytest.approx([0, 0.005, 0.015, 0.035], abs=1e-5)


def test_any_other_exception_fails_the_test_with_its_traceback(cluster):
    cluster.start(Scripted, script=lambda controller, key: {}["oops"])
    cluster.create(original())
    with pytest.raises(KeyError) as failure:
        cluster.settle()
    assert failure.value.__notes__ == ["Raised by scripted while syncing default/a."]
    assert failure.traceback[-1].name == "<lambda>"


def test_a_hot_loop_is_reported_with_the_writes_that_repeat(cluster):
    def count(controller, key):
        current = controller.client.get(ConfigMap, key)
        controller.client.patch(current, {"data": {"n": str(int(current.data.get("n", 0)) + 1)}})

    cluster.start(Scripted, script=count)
    cluster.create(original())
    with pytest.raises(AssertionError, match=r"(?s)Hot loop.*default/a.*100x scripted patch ConfigMap a: data.n"):
        cluster.settle()


def test_requeueing_without_pause_is_a_hot_loop_too(cluster):
    cluster.start(Scripted, script=lambda controller, key: controller.queue.add_after(key, 1e-5))
    cluster.create(original())
    with pytest.raises(AssertionError, match="writes nothing, but keeps requeueing"):
        cluster.clock.advance(hours=1)


def test_much_work_is_no_hot_loop(cluster):
    cluster.start(Copier)
    for number in range(600):
        cluster.create(original(f"n{number}"))
    cluster.settle()
    assert len(cluster.list("Secret")) == 600


def test_a_paused_actor_catches_up_when_resumed(cluster):
    cluster.start(Copier)
    with cluster.pause("copier"):
        cluster.create(original())
        with pytest.raises(AssertionError, match="copier is paused, and has queued default/a"):
            cluster.wait_until(lambda: cluster.list("Secret"))
    cluster.settle()
    assert len(cluster.list("Secret")) == 1
    with pytest.raises(UsageError, match="Did you mean 'copier'"):
        cluster.pause("copeir")


def test_others_run_nested_inside_a_call_but_never_the_same_actor(cluster):
    order = []
    cluster.start(CarefulCopier)
    cluster.start(Scripted, script=lambda controller, key: order.append(len(cluster.list("Secret"))))
    cluster.faults.before("create", "Secret", cluster.settle)
    cluster.create(original("a"))
    cluster.create(original("b"))
    cluster.settle()
    assert order[:2] == [0, 0]
    assert len(cluster.list("Secret")) == 2


def test_a_broken_invariant_reaches_the_test_whatever_the_actor_catches(cluster):
    def swallow(controller, key):
        try:
            controller.client.delete(controller.client.get(ConfigMap, key))
        except Exception:
            return

    @cluster.invariant(after="ConfigMap")
    def nothing_is_deleted(world):
        assert world.new, f"{world.actor} deleted {world.old}"

    cluster.start(Scripted, script=swallow)
    cluster.create(original())
    with pytest.raises(AssertionError, match="nothing is deleted\nscripted deleted ConfigMap default/a"):
        cluster.settle()


def test_the_seed_alone_decides_names_and_uids():
    def run(seed):
        with FakeCluster(seed=seed) as cluster:
            cluster.start(Copier)
            cluster.create(original())
            return cluster.wait_until(lambda: cluster.list("Secret"))

    assert run(1) == run(1) != run(2)
