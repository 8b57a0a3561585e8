"""Python's cycle collector runs seldom while a cluster is open, and as before afterwards."""

import gc

import pytest

from kvtest import FakeCluster


@pytest.fixture
def usual():
    found = gc.get_threshold()
    gc.set_threshold(900, *found[1:])
    yield gc.get_threshold()
    gc.set_threshold(*found)


def test_the_thresholds_come_back_once_the_last_cluster_is_closed_in_any_order(usual):
    first, second = FakeCluster(), FakeCluster()
    first.close()
    first.close()
    assert gc.get_threshold()[0] > usual[0]

    second.close()
    assert gc.get_threshold() == usual


def test_a_collector_that_is_turned_off_stays_off(usual):
    gc.set_threshold(0)
    with FakeCluster():
        assert gc.get_threshold()[0] == 0
