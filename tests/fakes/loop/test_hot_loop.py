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
