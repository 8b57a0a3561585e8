"""The inner tests run in the order in which they are written, each on what the earlier ones have left."""

import pytest

SHARING = """
import os, time, pytest, kvtest

AT_START = os.environ.get("KUBECONFIG")

def config_map(name):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}}

def names(cluster):
    return {each.name for each in cluster.list("ConfigMap")}

@pytest.fixture(scope="session")
def shared(session_cluster):
    session_cluster.start("kubernetes", nodes=1).keep_pending("stuck=yes")
    session_cluster.faults.fail("delete", "Secret", by="test", times=None)
    session_cluster.create(config_map("from-the-fixture"))

    @session_cluster.invariant(after=["ConfigMap"])
    def none_is_banned(world):
        return not world.new or world.new.name != "banned"

    return session_cluster

def reconcile(obj):
    seen.append(obj)

seen = []

def test_fails_and_leaves_trouble_behind(shared, make):
    shared.create(config_map("from-the-first"))
    shared.start(reconcile, watch="ConfigMap")
    shared.kubernetes.keep_pending()
    shared.kubernetes.kill_node("node01")
    shared.pause("scheduler")
    shared.faults.fail("create", "ConfigMap", by="test", times=None)
    shared.invariant(lambda world: False, at_rest=True)
    shared.invariant(lambda world: False, after=["Pod"])
    shared.backend.fail(AssertionError("left over"))
    assert False

def test_objects_stay_and_the_trouble_has_gone(shared, make):
    shared.create(config_map("from-the-second"))
    assert {"from-the-fixture", "from-the-first"} <= names(shared)
    seen.clear()
    shared.wait_for(shared.create(make.pod()), phase="Running")
    assert not seen
    shared.start(reconcile, watch="ConfigMap")
    shared.wait_until(lambda: seen)

def test_what_the_fixture_set_up_stays(shared, make):
    pod = shared.create(make.pod(labels={"stuck": "yes"}))
    shared.wait_for(pod, {"status": {"containerStatuses": [{"state": {"waiting": {"reason": "ImagePullBackOff"}}}]}})
    with pytest.raises(AssertionError, match="none is banned"):
        shared.create(config_map("banned"))
    with pytest.raises(kvtest.ApiError, match="injected"):
        shared.delete("Secret", "any")

def test_fails_by_its_unfired_fault(shared):
    shared.create(config_map("from-the-fourth"))
    shared.faults.fail("create", "Service")

@pytest.mark.parametrize("again", range(2))
def test_each_is_warned(shared, again):
    with pytest.warns(kvtest.KvtestWarning, match="no objects"):
        shared.apply([])

class TestAFixtureOfAClass:
    @pytest.fixture(scope="class", autouse=True)
    @staticmethod
    def refusing(shared):
        shared.faults.fail("list", "ConfigMap", by="test", times=None)

    @pytest.mark.parametrize("again", range(2))
    def test_keeps_its_fault(self, shared, again):
        with pytest.raises(kvtest.ApiError):
            names(shared)

def test_three_clusters_are_apart_and_the_narrowest_is_the_default(shared, module_cluster, cluster):
    from kubernetes import client, config

    config.load_kube_config()
    client.CoreV1Api().create_namespaced_config_map(cluster.namespace, config_map("by-default"))
    assert "by-default" in names(cluster) - names(shared) - names(module_cluster)
    assert "from-the-fixture" in names(shared) - names(cluster) - names(module_cluster)

def test_the_default_is_the_cluster_that_was_asked_for(shared):
    from kubernetes import client, config

    config.load_kube_config()
    assert client.CoreV1Api().read_namespaced_config_map("from-the-fixture", shared.namespace)

@pytest.mark.kvtest_min_k8s("9.0")
def test_is_skipped(shared, make):
    assert False

def test_fetches_it_late(request):
    request.getfixturevalue("shared").faults.fail("list", "ConfigMap", by="test", times=None)

def test_without_a_cluster_nothing_has_changed():
    assert os.environ.get("KUBECONFIG") == AT_START

def test_no_fault_is_left(shared, make):
    assert names(shared)
"""

MODULE = """
import time, pytest
from kubernetes import client, config

@pytest.fixture(scope="module")
def api():
    config.load_kube_config()
    api = client.CoreV1Api()
    api.create_namespace({"metadata": {"name": "once"}})
    yield api
    config.load_kube_config()
    client.CoreV1Api().delete_namespace("once")

@pytest.mark.kvtest_freeze_time
def test_a_fixture_that_comes_first_finds_it(api, module_cluster):
    assert module_cluster.get("Namespace", "once")
    assert time.time() == module_cluster.clock.now().timestamp()

def test_time_has_thawed(api, module_cluster):
    assert api.read_namespace("once")
    assert time.time() != module_cluster.clock.now().timestamp()

def test_the_last_uses_none():
    pass
"""


@pytest.fixture
def run(pytester, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return lambda *arguments: pytester.runpytest_subprocess("-p", "kvtest.plugin", *arguments, timeout=120)


def check_sharing(result):
    result.assert_outcomes(passed=11, failed=2, skipped=1)
    first, _, second = result.stdout.str().partition("_ test_fails_by_its_unfired_fault _")
    assert "from-the-first" in first
    assert "A fault never fired, because no such call was made: create Service\n" in second
    assert "from-the-fourth" in second
    assert "from-the-first" not in second
    assert "from-the-fixture" not in first + second


def test_each_test_takes_its_own_trouble_away_and_none_is_explored(pytester, run):
    pytester.makepyfile(SHARING)

    result = run("-W", "error", "--kvtest-explore=5", "--kvtest-report=pages")

    check_sharing(result)
    result.stdout.fnmatch_lines(["* left out: session_cluster is shared, *", "*::test_fails_and_leaves_trouble_behind"])
    [page] = pytester.path.glob("pages/*unfired*")
    assert "from-the-fourth" in page.read_text()
    assert "from-the-first" not in page.read_text()


def test_each_module_and_version_has_a_cluster_of_its_own(pytester, run):
    pytester.makepyfile(test_one=MODULE, test_two=MODULE)

    run("-W", "error", "--kvtest-k8s=1.31,1.34").assert_outcomes(passed=10)


@pytest.mark.real_server
def test_on_a_real_server_no_reset_wipes_a_shared_cluster(real_binaries, pytester, run):
    pytester.makepyfile(SHARING)
    binaries = f"--kvtest-k8s={real_binaries.k8s}", f"--kvtest-assets={real_binaries.folder}"

    check_sharing(run("--kvtest-backend=apiserver", *binaries))
