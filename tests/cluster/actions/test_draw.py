import pytest

from kvtest import FakeCluster, KvtestWarning, UsageError
from kvtest.api.core import ConfigMap
from kvtest.runtime import Controller


def drawn(seed):
    calls = []

    def left(pick):
        calls.append(("left", pick(range(100))))

    def right():
        calls.append(("right", None))

    with FakeCluster(seed=seed) as cluster:
        cluster.draw_actions(left, right, count=12)
    return calls


def test_the_seed_decides_the_draw():
    assert drawn(1) == drawn(1) != drawn(2)
    assert len(drawn(1)) == 12


def test_an_action_with_nothing_to_pick_does_not_count_and_a_lost_race_is_noted(cluster, make):
    def create():
        cluster.create(make.config_map(name="only"))

    def impossible(pick):
        pick([])
        pytest.fail("it went on")

    cluster.draw_actions(create, impossible, count=2)

    notes = [entry.text for entry in cluster.timeline if getattr(entry, "kind", "") == "action"]
    assert notes == ["create()", "create(), which is refused: AlreadyExists"]


class Counter(Controller):
    """Counts to twenty, one write at a time."""

    def __init__(self, context):
        super().__init__(context)
        self.counts = self.watch(ConfigMap, labels="count")
        self.counts.on_change(self.enqueue)

    def sync(self, key):
        found = self.counts.get(key).copy()
        if (count := int(found.labels["count"])) < 20:
            found.metadata.labels["count"] = str(count + 1)
            self.client.update(found)


def test_actions_land_in_the_middle_of_the_work_and_of_a_sync(cluster, make):
    cluster.need("deterministic-loop")
    cluster.start(Counter)
    counter, seen = cluster.create(make.config_map(labels={"count": "0"})), set()

    def reset():
        seen.add(int(cluster.get(counter).labels["count"]))
        cluster.patch(counter, {"metadata": {"labels": {"count": "0"}}})

    cluster.draw_actions(reset, count=20)

    assert 20 in seen
    assert len(seen - {0, 20}) > 3
    assert "the object has been modified" in cluster.timeline


def test_a_draw_in_which_nothing_applies_warns():
    def delete(pick):
        cluster.delete(pick(cluster.list("Pod")))

    with pytest.warns(KvtestWarning, match="no action had anything to pick"), FakeCluster() as cluster:
        cluster.draw_actions(delete)


def rest():
    pass


@pytest.mark.parametrize(
    ("actions", "count", "message"),
    [
        ([], 1, "no actions"),
        ([[rest]], 1, "an action is a function"),
        ([lambda: None], 1, "has none. Use def"),
        ([drawn, rest, type(rest)(rest.__code__, {})], 1, "two actions go by the name rest"),
        ([rest], 201, "from 0 to 200"),
    ],
)
def test_misuse_is_explained(actions, count, message):
    with FakeCluster() as cluster, pytest.raises(UsageError, match=message):
        cluster.draw_actions(*actions, count=count)


def test_trouble_that_an_action_sets_up_need_not_come_into_play(cluster):
    cluster.need("simulated-nodes", "own-controllers")
    kubernetes = cluster.start("kubernetes")

    def make_trouble():
        kubernetes.keep_pending("app=absent")
        cluster.faults.fail("create", "Secret")

    cluster.draw_actions(make_trouble, count=1)  # warnings are errors here

    assert "make_trouble()" in cluster.timeline
