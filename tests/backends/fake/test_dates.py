import threading
import time
from datetime import UTC, date, datetime

import pytest
from kubernetes import watch
from kubernetes.client import CoreV1Api

from kvtest import FakeCluster, UsageError
from kvtest.api.core import ConfigMap
from kvtest.api.syntax.times import parse_time
from kvtest.runtime import Controller


@pytest.fixture
def fake():
    with FakeCluster() as cluster:
        yield cluster


def go_live(cluster):
    cluster.backend.waiter.go_live()


def age(obj):
    return time.time() - parse_time(obj.metadata.creation_timestamp)


def test_in_real_time_new_objects_are_new_and_old_ones_keep_their_age(fake, make):
    old = fake.create(make.config_map(data={"createdAt": "2025-01-01T00:00:00Z"}))
    assert old.metadata.creation_timestamp == "2025-01-01T00:00:00Z"
    fake.clock.advance(hours=1)
    go_live(fake)

    assert 0 <= age(fake.create(make.config_map())) < 60
    assert 3600 <= age(fake.get(old)) < 3660
    assert fake.update(old).data == old.data
    assert abs(datetime.now(UTC) - fake.clock.now()).total_seconds() < 60
    assert 3600 <= fake.clock.elapsed < 3660
    assert str(fake.timeline).splitlines()[-1].startswith("1:00:")


class Expirer(Controller):
    """Deletes a ConfigMap ten minutes after it was made."""

    def __init__(self, context, syncs):
        super().__init__(context)
        self.syncs = syncs
        self.maps = self.watch(ConfigMap)
        self.maps.subscribe(on_add=lambda obj: self.queue.add(obj.key))

    def sync(self, key):
        self.syncs.append(key)
        obj = self.maps.get(key)
        if (due := parse_time(obj.metadata.creation_timestamp) + 600) > self.clock.now():
            self.queue.add_at(key, due)
        else:
            self.client.delete(obj)


def test_a_timer_neither_fires_nor_slips(fake, make):
    fake.start(Expirer, syncs=(syncs := []))
    obj = fake.create(make.config_map())
    fake.clock.advance(300)
    go_live(fake)
    fake.clock.advance(240)
    assert syncs == [obj.key]
    fake.clock.advance(61)
    assert fake.list(ConfigMap) == []


def test_deadlines_of_the_simulated_actors_keep_their_distance(fake, make):
    fake.start("kubernetes")
    job = fake.create(make.job(spec={"activeDeadlineSeconds": 600}))
    fake.kubernetes.keep_pending()
    fake.clock.advance(300)
    go_live(fake)
    fake.faults.resync("job-controller")
    fake.clock.advance(240)
    assert not fake.get(job).status.is_true("Failed")
    fake.clock.advance(120)
    assert fake.get(job).status.is_true("Failed")


def test_a_token_keeps_its_lifetime(fake):
    fake.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "robot"}})
    request = {"spec": {"audiences": [], "expirationSeconds": 600}}
    token = CoreV1Api(fake.api_client).create_namespaced_service_account_token("robot", "default", request).status.token
    go_live(fake)
    assert fake.backend.server.authenticate(token)
    fake.clock.advance(601)
    assert not fake.backend.server.authenticate(token)


def test_a_watch_that_sets_off_the_change_does_not_time_out(fake, make):
    api, seen = CoreV1Api(fake.api_client), []

    def follow():
        seen.append(next(watch.Watch().stream(api.list_namespaced_config_map, "default", timeout_seconds=600), None))

    api.list_namespaced_config_map("default")  # so that the thread has nothing left to import
    (thread := threading.Thread(target=follow)).start()
    fake.wait_until(lambda: fake.backend.waiter.in_real_time)
    fake.create(make.config_map())
    thread.join()
    assert seen[0]["type"] == "ADDED"


@pytest.mark.parametrize("start", ["2030-06-01", "2030-06-01T02:00:00+02:00", date(2030, 6, 1), datetime(2030, 6, 1)])
def test_the_start_date_can_be_chosen(make, start):
    with FakeCluster(start_date=start) as cluster:
        assert cluster.create(make.config_map()).metadata.creation_timestamp == "2030-06-01T00:00:00Z"
        go_live(cluster)
        assert 0 <= age(cluster.create(make.config_map())) < 60


@pytest.mark.parametrize("start", ["tomorrow", "0001-01-01", 5])
def test_a_bad_start_date_is_refused(start):
    with pytest.raises(UsageError, match="written like 2030-06-01"):
        FakeCluster(start_date=start)


def test_a_copy_from_before_the_change_does_not_bring_its_dates_back(fake, make):
    [pod] = fake.seed(make.pod(status={"startTime": "2025-01-01T00:00:00Z"}))
    go_live(fake)

    for copy in (pod, fake.get(pod)):
        written = fake.update(copy, subresource="status")
        assert written.metadata.resource_version == pod.metadata.resource_version
        assert written.raw["status"]["startTime"] == written.metadata.creation_timestamp
