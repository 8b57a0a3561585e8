"""Long work is no hot loop, and work without end is one, however much it creates."""

import itertools

import pytest

from kvtest.fakes.loop import hot_loop
from tests.fakes.loop.test_scheduler import Scripted

pytestmark = pytest.mark.kvtest_needs("deterministic-loop")


@pytest.fixture(autouse=True)
def short_patience(monkeypatch):
    monkeypatch.setattr(hot_loop, "MAX_ROUNDS", 150)
    monkeypatch.setattr(hot_loop, "_FEW_CHILDREN", 3)


def test_an_ordered_stateful_set_is_progress(cluster, make):
    cluster.start("kubernetes")
    cluster.wait_for(cluster.create(make.stateful_set(replicas=45)), {"status": {"readyReplicas": 45}})
    assert cluster.clock.elapsed < 1


@pytest.mark.parametrize("propagation", ["Background", "Foreground"])
def test_a_deep_chain_of_owners_is_progress(cluster, make, propagation):
    cluster.start("kubernetes")
    root = owner = cluster.create(make.config_map())
    for number in range(170):
        owner = cluster.create(make.config_map(name=f"c{number}", metadata={"ownerReferences": [owner.as_owner().raw]}))
    cluster.delete(root, propagation=propagation)
    cluster.settle()
    assert not cluster.list("ConfigMap")


@pytest.mark.parametrize("deletes", [False, True])
def test_creating_without_end_is_a_hot_loop(cluster, make, deletes):
    owner, numbers = cluster.create(make.deployment(replicas=5)), itertools.count()

    def one_more(controller, key):
        controller.client.patch(owner, {"spec": {"replicas": 5 + (number := next(numbers)) // 20}})
        metadata = {"namespace": cluster.namespace, "ownerReferences": [owner.as_owner().raw]}
        made = controller.client.create(make.config_map(name=f"c{number}", metadata=metadata))
        if deletes:
            controller.client.delete(made)

    cluster.start(Scripted, script=one_more)
    cluster.create(make.config_map())
    with pytest.raises(AssertionError, match="Hot loop"):
        cluster.settle()
    assert next(numbers) < 300


def test_replacing_pods_faster_than_they_are_scheduled_is_soon_a_hot_loop(cluster, make):
    pods, numbers = [], itertools.count()

    def replace_pods(controller, key):
        assert next(numbers) < 300, "not reported"
        for pod in pods:
            controller.client.delete(pod)
        pods[:] = [controller.client.create(make.pod(namespace=cluster.namespace)) for _ in range(2)]
        controller.queue.add(key)

    cluster.start("kubernetes")
    cluster.start(Scripted, script=replace_pods)
    cluster.create(make.config_map(name="cause"))
    with pytest.raises(hot_loop.HotLoop, match="scripted is still syncing default/cause"):
        cluster.settle()


def test_many_keys_may_each_delete_what_they_made(cluster, make):
    def use_a_secret(controller, key):
        controller.client.delete(controller.client.create(make.secret(namespace=cluster.namespace)))

    for number in range(300):
        cluster.create(make.config_map(name=f"c{number}"))
    cluster.start(Scripted, script=use_a_secret)
    cluster.settle()
    assert not cluster.list("Secret")


def test_large_owners_without_end_are_a_hot_loop(cluster, make):
    owners, numbers = [], itertools.count()

    def one_more(controller, key):
        number = next(numbers)
        assert number < 600, "not reported"
        if number % 5 == 0:
            owners.append(controller.client.create(make.deployment(replicas=5, namespace=cluster.namespace)))
        metadata = {"namespace": cluster.namespace, "ownerReferences": [owners[-1].as_owner().raw]}
        controller.client.create(make.config_map(name=f"c{number}", metadata=metadata))

    cluster.start(Scripted, script=one_more)
    cluster.create(make.config_map())
    with pytest.raises(hot_loop.HotLoop):
        cluster.settle()
