"""Set-up that one cluster has done is handed to the next, and no test can tell."""

import pytest

from kvtest import Bundle, FakeCluster, Make
from kvtest.api.core import ConfigMap
from kvtest.api.errors import NotFound
from kvtest.backends.fake import prebuilt
from kvtest.runtime import Actor, Controller


def run_a_guest():
    with FakeCluster(seed=7) as cluster:
        cluster.start("kubevirt")
        cluster.wait_for(cluster.create(Make(7).vmi()), phase="Running")
        return cluster.timeline.text(), [cluster.list(kind, namespace="*") for kind in ("nodes", "pods", "vmis")]


def test_a_run_is_the_same_whether_or_not_it_is_the_first_in_its_process():
    prebuilt.bare.cache_clear()

    assert run_a_guest() == run_a_guest()


def test_a_new_cluster_starts_settled():
    with FakeCluster() as cluster:
        cluster.start("kubevirt")
        cluster.settle()

        assert cluster.timeline.total == 0
        assert cluster.get("ServiceAccount", "default", namespace="kubevirt")
        assert [node.labels["kubevirt.io/schedulable"] for node in cluster.list("nodes")] == ["true"] * 3


def test_what_one_cluster_changes_does_not_reach_the_next():
    for _ in range(2):
        with FakeCluster() as cluster:
            cluster.start("kubevirt")
            assert len(cluster.list("nodes")) == 3
            assert cluster.list("vmis") == []
            cluster.delete("Node", "node01")
            cluster.delete("crd", "virtualmachineinstances.kubevirt.io")


def test_an_actor_that_is_left_out_has_done_nothing():
    with FakeCluster() as whole, FakeCluster() as partial:
        whole.start("kubernetes")
        partial.start("kubernetes", without=["service-account-controller"])

        assert (len(whole.list("serviceaccounts")), len(partial.list("serviceaccounts"))) == (1, 0)


def test_a_bundle_whose_objects_vary_gets_the_present_ones():
    class Named(Bundle):
        def __init__(self, cluster, text):
            super().__init__(cluster)
            self.text = text

        def objects(self):
            return [ConfigMap(metadata={"name": self.text})]

    for name, other in (("one", "two"), ("two", "one")):
        with FakeCluster() as cluster:
            cluster.start(Named, text=name)
            assert cluster.get("ConfigMap", name)
            with pytest.raises(NotFound):
                cluster.get("ConfigMap", other)


def test_what_was_created_before_the_start_is_kept():
    with FakeCluster() as cluster:
        early = cluster.create(Make(1).config_map())
        cluster.start("kubevirt")

        assert cluster.get(early) == early


def test_a_watch_that_was_opened_before_the_start_sees_the_nodes():
    with FakeCluster() as cluster:
        seen = set()
        cluster.start(lambda name: seen.add(name), watch="Node")
        cluster.start("kubernetes")
        cluster.settle()

        assert seen == {"node01", "node02", "node03"}


@pytest.mark.parametrize("housekeeper", [True, False])
def test_any_bundle_can_have_a_housekeeper(housekeeper):
    class Greeter(Controller):
        def __init__(self, context):
            super().__init__(context)
            self.queue.add("default/greeting")

        def sync(self, key):
            if not self.client.find(ConfigMap, key):
                self.client.create(ConfigMap(metadata={"namespace": "default", "name": "greeting"}))

    class Greeting(Bundle):
        def actors(self):
            return [Actor("greeter", Greeter, role="neighbour", housekeeper=housekeeper)]

    with FakeCluster() as cluster:
        cluster.start(Greeting)
        cluster.settle()

        assert cluster.get(ConfigMap, "greeting")
        assert cluster.timeline.total == (0 if housekeeper else 1)
