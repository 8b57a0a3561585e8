"""Probes that list many objects: what they still see, and how much they read."""

import pytest

from kvtest import KvtestWarning, WaitTimeout
from kvtest.api.core import ConfigMap
from kvtest.runtime import Controller

pytestmark = pytest.mark.kvtest_needs("deterministic-loop")


class Stamper(Controller):
    """Stamps one ConfigMap in each step."""

    def __init__(self, context):
        super().__init__(context)
        self.maps = self.watch(ConfigMap, labels="!stamped")
        self.maps.subscribe(on_add=self.enqueue)

    def sync(self, key):
        self.client.patch(self.maps.get(key), {"metadata": {"labels": {"stamped": "yes"}}})


@pytest.fixture
def stamped(cluster, make):
    """Sets off the stamping of so many, and gives a function that counts those that are done."""

    def start(count):
        for number in range(count):
            cluster.create(make.config_map(name=f"map-{number}"))
        cluster.start(Stamper)
        return lambda: sum("stamped" in each.labels for each in cluster.list("ConfigMap"))

    return start


def test_among_a_hundred_objects_the_wait_stops_at_a_passing_state(cluster, stamped):
    done = stamped(100)
    cluster.wait_until(lambda: done() == 77)
    assert done() == 78


def test_among_more_it_is_asked_less_often_but_before_the_clock_moves(cluster, stamped):
    done, seen = stamped(200), []
    cluster.wait_until(lambda: seen.append(done()) or seen[-1] >= 199)
    assert seen == [*range(100), *range(100, 201, 2)]
    assert cluster.clock.elapsed == 0


def test_a_state_that_was_skipped_is_found_in_the_end(cluster, stamped):
    done = stamped(150)
    with pytest.warns(KvtestWarning, match="ended late"):
        assert cluster.wait_until(lambda: (count := done()) == 121 and count) == 121


def test_a_skipped_list_is_not_paired_with_what_only_came_later(cluster, stamped):
    done = stamped(150)
    with pytest.raises(WaitTimeout):
        cluster.wait_until(lambda: done() < 150 and cluster.clock.elapsed > 5, timeout=10)


def test_a_state_that_never_was_times_out_with_the_last_one_seen(cluster, stamped):
    done = stamped(110)
    with pytest.raises(WaitTimeout, match="Last seen: False"):
        cluster.wait_until(lambda: done() > 110)


def test_a_probe_lists_what_the_server_would_whatever_it_did_to_its_last_copies(cluster, stamped):
    stamped(30)

    def probe():
        listed = cluster.list("ConfigMap", "!stamped")
        assert [each.raw for each in listed] == [each.raw for each in cluster.client.list(ConfigMap, labels="!stamped")]
        for each in listed[::2]:
            each.labels["edited"] = "yes"
        return not listed

    cluster.wait_until(probe)


def test_a_large_probe_sees_each_write_to_what_else_it_reads(cluster, make):
    for number in range(20):
        cluster.create(make.secret(name=f"secret-{number}"))
    cluster.start("kubernetes")
    pod = cluster.create(make.pod())

    def bound_but_not_running():
        now = cluster.get(pod)
        return cluster.list("Secret") and now.spec.node_name and now.status.phase == "Pending" and now

    assert cluster.wait_until(bound_but_not_running, timeout=1).status.phase == "Pending"
