"""A user's suite, which test_guard.py runs in order beside a decoy. Only names that start with `unit` may reach it."""

import asyncio
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import callers
import kopf
import kr8s
import kubernetes
import kubernetes_asyncio
import lightkube
import pykube
import pytest
from callers import EVERY_CLIENT, official, seen_by_a_child, try_every_way

from kvtest import UsageError

kubernetes.config.load_kube_config()
asyncio.run(kubernetes_asyncio.config.load_kube_config())
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}
OWN_FILES = ["~/.kube/config", str(Path.home() / ".kube/config"), os.environ["KUBECONFIG"], os.environ["SECOND_FILE"]]
READ_AT_IMPORT = [each.KubeConfig.from_file("~/.kube/config") for each in (lightkube, pykube)]
AROUND_THE_POD = os.environ["DECOY"].replace("http", "https")
POOL = ThreadPoolExecutor(1)
TEST_IS_OVER = threading.Event()
LEFT_RUNNING = []
IS_ISOLATED = bool(os.environ.get("ISOLATED"))
unless_isolated = pytest.mark.skipif(IS_ISOLATED, reason="with --kvtest-isolate, it would be refused")

MAKERS = {
    official: kubernetes.client.CoreV1Api,
    callers.official_async: lambda: kubernetes_asyncio.client.Configuration.get_default_copy(),
    callers.with_kr8s: kr8s.api,
    callers.with_lightkube: lightkube.Client,
    callers.with_pykube: lambda: pykube.HTTPClient(pykube.KubeConfig.from_env()),
}
MADE_BY_A_UNIT_TEST = {}


@pytest.fixture(scope="session")
def of_the_session():
    try_every_way("session-setup")
    yield
    try_every_way("session-teardown")


@pytest.fixture(scope="session")
def of_unit_tests_alone():
    yield
    official("unit-session-teardown")


@pytest.fixture
def target(cluster):
    """A ConfigMap that the test must delete from its own cluster."""
    yield cluster.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "target"}}).name
    assert not cluster.list("ConfigMap", fields="metadata.name=target")


@unless_isolated
def test_a_unit_test_sees_no_change(of_unit_tests_alone, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", os.environ["SECOND_FILE"])  # lightkube and pykube take no list
    for delete, make in MAKERS.items():
        MADE_BY_A_UNIT_TEST[delete] = make()
        delete("unit-before", "default", MADE_BY_A_UNIT_TEST[delete])


@unless_isolated
@pytest.mark.parametrize("delete", EVERY_CLIENT)
def test_a_client_from_a_unit_test_is_refused(cluster, delete):
    with pytest.raises(UsageError, match="made before the test's cluster"):
        delete("kept-from-a-unit-test", "default", MADE_BY_A_UNIT_TEST[delete])


@pytest.mark.parametrize("delete", EVERY_CLIENT)
def test_a_new_client_reaches_the_tests_cluster(cluster, target, delete):
    delete(target, cluster.namespace)


@cache
def made_once(delete):
    return MAKERS[delete]()


@pytest.mark.parametrize("turn", [1, 2])
@pytest.mark.parametrize("delete", EVERY_CLIENT)
def test_a_cached_client_reaches_each_tests_cluster(cluster, target, delete, turn):
    delete(target, cluster.namespace, made_once(delete))


@pytest.mark.parametrize("path", OWN_FILES, ids=["tilde", "home", "list", "listed"])
def test_the_developers_files_lead_to_the_tests_cluster(cluster, path):
    address = kubernetes.config.new_client_from_config(str(cluster.kubeconfig)).configuration.host

    assert kubernetes.config.new_client_from_config(path).configuration.host == address
    assert kr8s.api(kubeconfig=path).auth.server == address
    assert lightkube.KubeConfig.from_file(path).get().cluster.server == address
    assert pykube.KubeConfig.from_file(path).cluster["server"] == address
    assert address in seen_by_a_child("--kubeconfig", path)


@pytest.mark.parametrize("variables", [None, ENVIRONMENT, {"HOME": os.environ["HOME"]}], ids=["own", "copy", "home"])
def test_a_child_gets_the_tests_cluster(cluster, variables):
    expected = cluster.kubeconfig.read_text()

    assert seen_by_a_child(env=variables) == expected + "\n"


def test_configurations_that_were_read_earlier_or_in_a_pod_lead_to_the_tests_cluster(cluster):
    address = lightkube.Client().config.cluster.server
    assert address in cluster.kubeconfig.read_text()

    if not IS_ISOLATED:  # or else this process has never been told of the pod
        assert lightkube.Client(lightkube.KubeConfig.from_server(AROUND_THE_POD)).config.cluster.server == address
        assert pykube.HTTPClient(pykube.KubeConfig.from_url(AROUND_THE_POD)).url == address
    assert lightkube.Client(READ_AT_IMPORT[0]).config.cluster.server == address
    assert pykube.HTTPClient(READ_AT_IMPORT[1]).url == address


def test_without_the_variable(cluster, monkeypatch):
    monkeypatch.delenv("KUBECONFIG")
    try_every_way("variable-unset")

    assert kopf.login_with_kubeconfig(settings=kopf.OperatorSettings()).server != os.environ["DECOY"]


def test_kopf_logs_in_to_the_tests_cluster(cluster):
    registry, stop = kopf.OperatorRegistry(), asyncio.Event()

    @kopf.on.login(registry=registry)
    def login(**arguments):
        callers.checked((info := kopf.login_via_client(**arguments)).server)
        return info

    @kopf.on.event("services", registry=registry)
    async def saw(**_):
        stop.set()

    running = kopf.operator(registry=registry, standalone=True, clusterwide=True, stop_flag=stop)
    asyncio.run(asyncio.wait_for(running, 30))

    assert stop.is_set()


class TestFixturesThatDoNotAskForTheCluster:
    @pytest.fixture(autouse=True)
    def automatic(self):
        kubernetes.client.CoreV1Api().create_namespace({"metadata": {"name": "early"}})
        yield
        try_every_way("autouse-teardown")

    def teardown_method(self):
        kubernetes.client.CoreV1Api().delete_namespace("early")
        try_every_way("teardown-method")

    @classmethod
    def teardown_class(cls):
        try_every_way("teardown-class")

    def test_it(self, of_the_session, cluster):
        assert cluster.get("Namespace", "early")


@pytest.fixture
def keys_seen():
    yield (keys := [])
    before = list(keys)
    kubernetes.client.CoreV1Api().create_namespace({"metadata": {"name": "late"}})
    kubernetes.client.CoreV1Api().list_namespace()
    assert keys == before


def test_an_operator_does_not_outlive_the_fixtures_that_came_before_the_cluster(keys_seen, cluster):
    cluster.start(lambda name: keys_seen.append(name), watch="Namespace")
    cluster.settle()


def test_threads_are_left_running(cluster):
    def later(name):
        TEST_IS_OVER.wait()
        with ThreadPoolExecutor(1) as grandchild:
            grandchild.submit(try_every_way, name).result()

    finished = []
    thread = threading.Thread(target=lambda: finished.append(later("thread")))
    thread.start()
    LEFT_RUNNING.extend([lambda: thread.join() or finished.pop(), POOL.submit(later, "job").result])


def test_they_stay_guarded_while_a_unit_test_runs():
    TEST_IS_OVER.set()
    for finish in LEFT_RUNNING:
        finish()


@unless_isolated
def test_a_later_unit_test_sees_no_change():
    assert {name: os.environ[name] for name in ENVIRONMENT} == ENVIRONMENT
    POOL.submit(official, "unit-job").result()
    callers.with_kr8s("unit-kr8s")


@pytest.mark.skipif(not IS_ISOLATED, reason="needs --kvtest-isolate")
def test_an_isolated_unit_test_finds_no_cluster():
    try_every_way("isolated")
    with pytest.raises(UsageError, match="uses `cluster`"):
        official("isolated")


def test_the_last_test_is_a_cluster_test(cluster):
    assert cluster.get("Namespace", "default")
