"""What the timeline and the watch history keep, however much is written."""

import tracemalloc

import pytest

from kvtest import FakeCluster
from kvtest.fakes.apiserver.storage import store
from kvtest.timeline import recording, remembered_secrets


def test_large_writes_are_kept_up_to_so_many_bytes(make, monkeypatch):
    monkeypatch.setattr(recording, "MOST_BYTES", 2_000_000)
    monkeypatch.setattr(store, "HISTORY_BYTES", 1_000_000)
    with FakeCluster() as cluster:
        large = cluster.create(make.config_map())
        tracemalloc.start()
        try:
            for number in range(100):
                cluster.patch(large, {"data": {"text": f"{number:010}" * 20_000}})
            kept, _ = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
        assert kept < 3_000_000
        assert 5 < len(cluster.timeline.writes) <= 10


def test_small_changes_to_a_large_object_weigh_little(make, monkeypatch):
    monkeypatch.setattr(recording, "MOST_BYTES", 2_000_000)
    with FakeCluster() as cluster:
        large = cluster.create(make.config_map(data={"text": "x" * 900_000}))
        for number in range(50):
            cluster.patch(large, {"metadata": {"labels": {"serial": str(number)}}})
        assert not cluster.timeline.dropped


@pytest.fixture
def forgetful(monkeypatch):
    monkeypatch.setattr(remembered_secrets, "RETIRED_BYTES", 4000)
    with FakeCluster() as cluster:
        cluster.timeline.start_afresh(capacity=10)
        yield cluster


def test_a_deleted_secret_is_forgotten_in_the_end_unless_it_is_still_stored_or_quoted(forgetful, make):
    def come_and_go(value):
        forgetful.delete(forgetful.create(make.secret(data={"key": value})))

    forgetful.create(make.secret(name="twin", data={"key": "also-stored"}))
    for value in ("also-stored", "still-quoted", "long-gone"):
        come_and_go(value)
    for number in range(60):
        come_and_go(f"filler-{number:03}")
        forgetful.timeline.note("operator", "error", "cannot log in with still-quoted")

    assert "cannot log in with ***" in forgetful.timeline.text()
    assert forgetful.timeline.redact("also-stored filler-050 long-gone") == "*** *** long-gone"
