"""Code that runs in the middle of a request or a sync, and calls the cluster over HTTPS."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from kvtest import FakeCluster
from kvtest.api.admission import Webhook
from kvtest.api.errors import Forbidden
from tests.clients.samples import BareClient, Stamper, config_map

PATIENCE = 20
on_the_fake = pytest.mark.kvtest_needs("fake-server")
with_webhooks = pytest.mark.kvtest_needs("own-controllers")


class Maps:
    """ConfigMaps over a socket of their own for each call, which kvtest's patches of clients know nothing of."""

    def __init__(self, cluster):
        self._https = BareClient(cluster.kubeconfig)
        self._path = f"/api/v1/namespaces/{cluster.namespace}/configmaps"

    def create(self, name):
        return self._https.call("POST", self._path, config_map(name))[0]

    def get(self, name):
        return self._https.call("GET", f"{self._path}/{name}")[1]

    def update(self, obj):
        return self._https.call("PUT", f"{self._path}/{obj['metadata']['name']}", obj)[0]

    def delete(self, name):
        return self._https.call("DELETE", f"{self._path}/{name}")[0]


class Pause:
    """Holds up whoever calls it, until the test has been served meanwhile."""

    def __init__(self):
        self.reached, self.over = threading.Event(), threading.Event()

    def __call__(self):
        self.reached.set()
        assert self.over.wait(PATIENCE)

    def run(self, slow, meanwhile):
        with ThreadPoolExecutor(1) as pool:
            held = pool.submit(slow)
            assert self.reached.wait(PATIENCE)
            answer = meanwhile()
            self.over.set()
            return held.result(), answer


@pytest.fixture
def maps(cluster):
    return Maps(cluster)


def hook(cluster, operation, review, mutating=False):
    cluster.backend.installer.add_webhooks(
        [Webhook("hook.example.com", "v1", "configmaps", (operation,), review, mutating)]
    )


@with_webhooks
def test_a_webhook_calls_the_cluster_while_others_are_served(cluster, maps):
    def review(review):
        if review.name == "slow":
            assert maps.create("by-webhook") == 201
            pause()

    pause = Pause()
    hook(cluster, "CREATE", review)

    assert pause.run(lambda: maps.create("slow"), lambda: maps.create("quick")) == (201, 201)
    versions = [int(maps.get(name)["metadata"]["resourceVersion"]) for name in ("by-webhook", "quick", "slow")]
    assert versions == sorted(versions)


@on_the_fake
def test_a_before_action_calls_the_cluster_while_others_are_served(cluster, maps):
    def action():
        assert maps.create("contested") == 201
        pause()

    pause = Pause()
    cluster.faults.before("create", "ConfigMap", action)

    assert pause.run(lambda: maps.create("contested"), lambda: maps.create("quick")) == (409, 201)


@with_webhooks
def test_webhooks_nest_deeper_than_a_thread_pool_is_wide(cluster, maps):
    def review(review):
        if depth := int(review.name):
            assert maps.create(str(depth - 1)) == 201

    hook(cluster, "CREATE", review)

    assert maps.create("40") == 201
    assert maps.get("0")["kind"] == "ConfigMap"


@with_webhooks
def test_twelve_threads_that_raise_one_counter_through_a_webhook_lose_no_update(cluster, maps):
    def count(review):
        step = int(maps.get("step")["data"]["by"])
        review.object["data"]["count"] = str(int(review.old["data"]["count"]) + step)

    def touch(thread):
        """With no resourceVersion, so that it is the server which has to start again."""
        everybody.wait(PATIENCE)
        return [maps.update(config_map("counter") | {"data": {"by": str(thread)}}) for _ in range(2)]

    cluster.create(config_map("step") | {"data": {"by": "1"}})
    cluster.create(config_map("counter") | {"data": {"count": "0"}})
    hook(cluster, "UPDATE", count, mutating=True)
    everybody = threading.Barrier(12)

    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(touch, range(12))) == [[200, 200]] * 12
    assert maps.get("counter")["data"]["count"] == "24"


@with_webhooks
def test_a_delete_is_judged_by_the_object_that_it_would_remove(cluster, maps):
    def review(review):
        if review.old.get("data"):
            raise Forbidden("it is in use")
        pause()

    pause = Pause()
    maps.create("a")
    hook(cluster, "DELETE", review)

    assert pause.run(lambda: maps.delete("a"), lambda: maps.update(maps.get("a") | {"data": {"in": "use"}})) == (
        403,
        200,
    )


@on_the_fake
def test_a_sync_calls_the_cluster(cluster, maps):
    class OverHttps(Stamper):
        def stamp(self, found):
            assert maps.update(config_map(found.name) | {"data": {"stamped": "yes"}}) == 200

    cluster.start(OverHttps)
    maps.create("a")

    cluster.wait_until(lambda: maps.get("a").get("data"))


@on_the_fake
def test_the_webhook_of_a_recreated_object_calls_the_cluster(cluster, maps):
    def review(review):
        if review.name == "a":
            assert maps.create("by-webhook") == 201

    first = cluster.create(config_map("a"))
    hook(cluster, "CREATE", review)

    cluster.faults.recreate(first)

    assert [write.verb for write in cluster.timeline.writes[-3:]] == ["delete", "create", "create"]
    assert maps.get("a")["metadata"]["uid"] != first.uid


def test_closing_leaves_none_of_the_threads_that_served():
    before = set(threading.enumerate())
    with FakeCluster() as cluster:
        maps = Maps(cluster)
        hook(cluster, "CREATE", lambda _: maps.get("other"))
        assert maps.create("a") == 201

    assert set(threading.enumerate()) <= before
