import pytest

from kvtest import KvtestWarning, WaitTimeout
from kvtest.api.diffs import contains


@pytest.fixture
def web(cluster, make):
    return cluster.create(make.deployment(replicas=1, labels={"a": "b"}))


@pytest.mark.parametrize(
    ("partial", "advice"),
    [
        ({"spec": {"pasued": None}}, "spec can have no field 'pasued'.*Did you mean 'paused'"),
        ({"status": {"ready_replicas": None}}, "Did you mean 'readyReplicas'"),
        ({"metadata": {"finalisers": []}}, "Did you mean 'finalizers'"),
        ({"spec": {"template": {"spec": {"containers": [{"arg": None}]}}}}, r"containers\[0\] can have no field"),
        ({"spec": {"replicas": True}}, "True for spec.replicas matches 1.*Write 1"),
        ({"metadata": {"labels": {}}}, "{} for metadata.labels matches anything.*Write None"),
        ({"spec": {"template": {"spec": {"affinity": {}}}}}, "matches anything, even nothing"),
        ({}, "{} for the object"),
    ],
)
def test_a_match_that_asks_for_less_than_it_seems_to_warns(cluster, web, partial, advice):
    with pytest.warns(KvtestWarning, match=advice):
        cluster.wait_for(web, partial)


@pytest.mark.parametrize(
    "partial",
    [
        {"spec": {"paused": None, "replicas": 1}},
        {"metadata": {"labels": {"other": None}, "finalizers": []}},
        {"spec": {"template": {"metadata": {"annotations": {}}, "spec": {"containers": [{}], "securityContext": {}}}}},
    ],
)
def test_absence_and_emptiness_can_be_asked_for(cluster, web, partial):
    assert cluster.wait_for(web, partial).uid == web.uid


def test_one_item_does_not_match_two(cluster, make):
    pod = cluster.create(make.pod())
    with pytest.raises(WaitTimeout, match="Each of the 2 items wanted in containers needs a match of its own"):
        cluster.wait_for(pod, {"spec": {"containers": [{"stdin": None}, {"stdin": None}]}}, timeout=0)


def test_a_loose_item_gives_way_to_a_strict_one():
    items = [{"name": "a", "ready": True}, {"name": "b", "ready": True}, {"name": "c"}]
    assert contains(items, [{"ready": True}, {"name": "a"}])
    assert not contains(items, [{"ready": True}, {"name": "a"}, {"name": "b"}])
