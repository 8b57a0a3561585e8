import errno
import itertools
import json
import os
import socket
import stat
import threading
from datetime import UTC, datetime
from pathlib import Path

import pytest
from kubernetes import client, config

from kvtest import FakeCluster
from kvtest.api.errors import WaitTimeout
from kvtest.api.wire import Caller
from kvtest.fakes.apiserver.http import streams
from kvtest.fakes.loop import pacing
from tests.clients.samples import BareClient, Stamper, config_map

pytestmark = pytest.mark.kvtest_needs("fake-server")

CONFIG_MAPS = "/api/v1/namespaces/default/configmaps"
WHO_AM_I = ("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", {"kind": "SelfSubjectReview"})


@pytest.fixture
def https(cluster):
    return BareClient(cluster.kubeconfig)


def test_the_kubeconfig_is_private_and_becomes_the_default(cluster):
    for path in (cluster.kubeconfig, Path(os.environ["KUBECONFIG"])):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        assert path.read_text() == cluster.kubeconfig.read_text()


def test_a_write_goes_under_the_name_of_its_user_agent(cluster, https):
    code, created = https.call("POST", CONFIG_MAPS, config_map("a") | {"data": {"a": "b"}})
    assert (code, created["metadata"]["managedFields"][0]["manager"]) == (201, "by-hand")
    assert cluster.timeline.writes[-1].actor == "by-hand"


@pytest.mark.parametrize("token", ["", "wrong", "é", "a.b.c"])
def test_a_request_without_the_token_is_unauthorized(https, token):
    code, status = https.call("GET", "/version", token=token)
    assert (code, status["reason"]) == (401, "Unauthorized")


def test_each_cluster_has_its_own_token(https):
    with FakeCluster() as other:
        assert BareClient(other.kubeconfig).call("GET", "/version", token=https.token)[0] == 401


def test_an_issued_token_works_until_its_service_account_is_deleted(cluster, https):
    account = cluster.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "robot"}})
    _, issued = https.call("POST", "/api/v1/namespaces/default/serviceaccounts/robot/token", {"spec": {}})
    _, review = https.call(*WHO_AM_I, token=issued["status"]["token"])
    assert review["status"]["userInfo"]["username"] == "system:serviceaccount:default:robot"

    cluster.delete(account)
    assert https.call(*WHO_AM_I, token=issued["status"]["token"])[0] == 401


def test_a_kubeconfig_can_be_made_for_another_caller(cluster):
    theirs = BareClient(cluster.backend.endpoint.kubeconfig_as(Caller("operator", "alice")))
    cluster.faults.fail("create", "ConfigMap", code=429, by="operator")
    assert theirs.call(*WHO_AM_I)[1]["status"]["userInfo"]["username"] == "alice"
    assert theirs.call("POST", CONFIG_MAPS, config_map("a"))[0] == 429


def test_an_oversized_body_is_refused(cluster, https):
    assert https.call("POST", CONFIG_MAPS, config_map("a") | {"data": {"a": "x" * 4 * 2**20}})[0] == 413
    assert not cluster.list("ConfigMap")


def test_actors_and_their_timers_run_while_the_test_only_watches(cluster, https):
    cluster.start(Stamper, after=0.01)
    cluster.create(config_map("a"))
    with https.open("GET", f"{CONFIG_MAPS}?watch=true") as connection:
        objects = (json.loads(line)["object"] for line in connection.getresponse())
        assert next(obj["data"] for obj in objects if "data" in obj) == {"stamped": "yes"}


def test_a_write_that_gives_an_actor_work_does_not_wait_for_a_tick(cluster, monkeypatch):
    monkeypatch.setattr(pacing, "_TICK", 3600)
    cluster.start(Stamper)
    https = BareClient(cluster.kubeconfig)
    with https.open("GET", f"{CONFIG_MAPS}?watch=true") as connection:
        objects = (json.loads(line)["object"] for line in connection.getresponse())
        https.call("POST", CONFIG_MAPS, config_map("a"))
        assert next(obj["data"] for obj in objects if "data" in obj) == {"stamped": "yes"}


def test_the_clock_jumps_only_when_it_is_advanced(cluster, https):
    cluster.start(Stamper, after=600)
    waiting = cluster.create(config_map("a"))
    with pytest.raises(WaitTimeout, match=r"Waited 0\.05 seconds"):
        cluster.wait_for(waiting, lambda found: found.data, timeout=0.05)
    assert 0.05 <= cluster.clock.elapsed < 600

    cluster.clock.advance(600)
    assert cluster.get(waiting).data


def test_wait_for_waits_for_an_outside_client(cluster, https):
    outsider = threading.Thread(target=https.call, args=("POST", CONFIG_MAPS, config_map("a")))
    outsider.start()
    assert cluster.wait_for("ConfigMap", "a").uid
    outsider.join()


def test_a_pause_of_the_process_uses_up_no_time(cluster, https, monkeypatch):
    real_seconds, paused, looks = pacing.real_seconds, [0], []
    monkeypatch.setattr(pacing, "real_seconds", lambda: real_seconds() + paused[0])

    def probe():
        looks.append(None)
        paused[0] = 3600 * (len(looks) > 2)
        return len(looks) > 5

    assert cluster.wait_until(probe, timeout=30)
    assert cluster.clock.elapsed < 600


def test_it_works_while_time_is_frozen(cluster):
    cluster.freeze_time()
    with BareClient(cluster.kubeconfig).open("GET", f"{CONFIG_MAPS}?watch=true&timeoutSeconds=1") as connection:
        assert connection.getresponse().read() == b""
    assert cluster.wait_until(lambda: datetime.now(UTC) > datetime(2025, 1, 1, 0, 0, 1, tzinfo=UTC))


def test_a_sync_may_use_the_default_client_after_the_kubeconfig_is_out(cluster, https):
    class ThroughTheClient(Stamper):
        def stamp(self, found):
            config.load_kube_config()
            client.CoreV1Api().patch_namespaced_config_map(found.name, "default", {"data": {"stamped": "yes"}})

    cluster.start(ThroughTheClient)
    assert cluster.wait_for(cluster.create(config_map("a")), lambda found: found.data)


def test_a_bug_in_an_actor_reaches_the_test_from_the_background(cluster, https):
    class Broken(Stamper):
        def stamp(self, found):
            raise ZeroDivisionError

    cluster.start(Broken)
    https.call("POST", CONFIG_MAPS, config_map("a"))
    with pytest.raises(ZeroDivisionError):
        cluster.wait_for("ConfigMap", "never")


def test_a_hot_loop_is_reported_however_slowly_it_turns(cluster, https, monkeypatch):
    class Restless(Stamper):
        def stamp(self, found):
            self.queue.add(found.key)

    ticks = itertools.count(pacing.real_seconds(), 0.001)
    monkeypatch.setattr(pacing, "real_seconds", lambda: next(ticks))
    cluster.start(Restless)
    cluster.create(config_map("a"))
    with pytest.raises(AssertionError, match="Hot loop"):
        cluster.wait_for("ConfigMap", "never", timeout=3600)


def test_a_watcher_that_stops_reading_is_cut_off(cluster, https, monkeypatch):
    monkeypatch.setattr(streams, "MOST_WAITING", 10)
    big = cluster.create(config_map("a") | {"data": {"ballast": "x" * 2**19}})
    with https.open("GET", f"{CONFIG_MAPS}?watch=true") as connection:
        response = connection.getresponse()
        for count in range(200):
            cluster.patch(big, {"data": {"count": str(count)}})
        assert len(response.readlines()) < 200


def test_a_watch_for_which_no_file_can_be_opened_is_refused_with_the_reason(cluster, https, monkeypatch):
    def no_more_files():
        raise OSError(errno.EMFILE, os.strerror(errno.EMFILE))

    monkeypatch.setattr(socket, "socketpair", no_more_files)
    with https.open("GET", f"{CONFIG_MAPS}?watch=true") as connection:
        response = connection.getresponse()
        assert response.status == 500
        assert "Too many open files. Raise `ulimit -n`." in json.load(response)["message"]


def test_closing_leaves_no_thread_socket_or_file_whatever_clients_are_doing():
    threads = threading.enumerate()
    with FakeCluster() as cluster:
        kubeconfig, https = cluster.kubeconfig, BareClient(cluster.kubeconfig)
        silent = socket.create_connection(("127.0.0.1", https.port), timeout=30)
        with silent, https.open("GET", f"{CONFIG_MAPS}?watch=true") as watching:
            watching.getresponse()
            cluster.close()
            assert silent.recv(1) == b""
    assert threading.enumerate() == threads
    assert not kubeconfig.exists()
    with socket.create_server(("127.0.0.1", https.port)):
        pass
