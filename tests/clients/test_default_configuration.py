import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from kubernetes import client, config, stream
from kubernetes.config import load_config, load_incluster_config, load_kube_config

from kvtest import FakeCluster, NotSupported, UsageError
from kvtest.api.kubeconfigs import kubeconfig_text
from tests.clients.samples import config_map

DEVELOPERS = "https://127.0.0.1:0/developers-own"


@pytest.fixture
def developers_cluster(tmp_path, monkeypatch):
    """A developer's kubeconfig, loaded before the test as an operator's module might load it."""
    path = tmp_path / "developer.kubeconfig"
    path.write_text(kubeconfig_text(DEVELOPERS, "precious", "production"))
    monkeypatch.setenv("KUBECONFIG", str(path))
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    monkeypatch.setattr(config.kube_config, "KUBE_CONFIG_DEFAULT_LOCATION", str(path))
    monkeypatch.setattr(client.Configuration, "_default", None)
    load_kube_config()
    return path


def python(script):
    done = subprocess.run([sys.executable, "-c", textwrap.dedent(script)], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("load", [load_kube_config, load_incluster_config, load_config, lambda: None])
def test_each_loader_or_none_leads_to_the_tests_cluster(developers_cluster, cluster, load):
    load()
    with client.ApiClient() as api_client:
        client.CoreV1Api(api_client).create_namespaced_config_map(cluster.namespace, config_map("a"))
        api_client.rest_client.pool_manager.clear()
    assert cluster.get("ConfigMap", "a").uid


def test_the_context_names_the_tests_namespace(developers_cluster, cluster):
    assert config.list_kube_config_contexts()[1]["context"]["namespace"] == cluster.namespace


def test_a_client_made_before_the_test_is_refused(developers_cluster):
    early = client.CoreV1Api()
    with FakeCluster(), pytest.raises(UsageError, match="made before the test's cluster"):
        early.list_namespace()


def test_a_configuration_made_before_the_test_is_refused(developers_cluster):
    early = client.Configuration.get_default_copy()
    with FakeCluster(), pytest.raises(UsageError, match="made before the test's cluster"):
        client.CoreV1Api(client.ApiClient(early)).list_namespace()


@pytest.mark.parametrize("spelling", ["~/.kube/config", "{home}/.kube/config"])
def test_naming_the_usual_file_leads_to_the_tests_cluster(developers_cluster, tmp_path, monkeypatch, spelling):
    (tmp_path / ".kube").mkdir()
    (tmp_path / ".kube/config").write_text(developers_cluster.read_text())
    monkeypatch.setenv("HOME", str(tmp_path))

    with FakeCluster() as cluster:
        load_kube_config(spelling.format(home=tmp_path))
        assert client.CoreV1Api().read_namespace("default").metadata.uid == cluster.get("ns", "default").uid


def test_a_client_kept_from_an_earlier_test_reaches_the_current_cluster():
    with FakeCluster():
        kept = client.CoreV1Api(config.new_client_from_config())
    with FakeCluster() as cluster:
        kept.create_namespaced_config_map("default", config_map("a"))
        assert cluster.get("ConfigMap", "a").uid


def test_of_two_clusters_the_inner_is_the_default_and_each_client_keeps_its_own():
    with FakeCluster("1.29"):
        outer = client.VersionApi()
        with FakeCluster("1.34"):
            assert (outer.get_code().minor, client.VersionApi().get_code().minor) == ("29", "34")
        assert client.VersionApi().get_code().minor == "29"


def test_everything_is_undone_afterwards(developers_cluster):
    def state():
        patched = (client.rest.RESTClientObject, client.Configuration, config.incluster_config.InClusterConfigLoader)
        location = config.kube_config.KUBE_CONFIG_DEFAULT_LOCATION
        return dict(os.environ), list(sys.meta_path), location, [dict(vars(each)) for each in patched]

    before = state()
    with FakeCluster():
        load_incluster_config()
        ours = Path(os.environ["KUBECONFIG"])
    assert state() == before
    assert client.Configuration.get_default_copy().host == DEVELOPERS
    assert not ours.exists()


def test_monkeypatch_cannot_bring_the_tests_kubeconfig_back(pytester, developers_cluster):
    pytester.makepyfile(f"""
        import os

        def test_first(monkeypatch, cluster):
            monkeypatch.setenv("KUBECONFIG", "another")

        def test_second():
            assert os.environ["KUBECONFIG"] == {str(developers_cluster)!r}
    """)
    pytester.runpytest("-p", "no:asyncio", "-p", "no:kmock").assert_outcomes(passed=2)


def test_a_subprocess_does_not_inherit_the_developers_cluster(developers_cluster, cluster):
    seen = python("import os; print(open(os.environ['KUBECONFIG']).read(), 'KUBERNETES_SERVICE_HOST' in os.environ)")
    assert DEVELOPERS not in seen
    assert seen.endswith("False\n")


def test_the_client_may_first_be_imported_during_the_test(developers_cluster):
    hosts = python("""
        import socket, sys, kvtest

        with kvtest.FakeCluster() as cluster:
            assert not {"kubernetes", "aiohttp", "urllib3"} & set(sys.modules)
            from kubernetes import client, config

            socket.socket.connect = None
            for load in (config.load_kube_config, config.load_incluster_config, config.load_config):
                load()
                assert client.CoreV1Api().read_namespace("default").metadata.uid == cluster.get("ns", "default").uid
        config.load_config()
        print(client.Configuration.get_default_copy().host)
    """)
    assert hosts.split() == [DEVELOPERS]


@pytest.mark.kvtest_needs("fake-server")
def test_exec_is_refused_by_name(cluster):
    with pytest.raises(NotSupported, match="does not model exec"):
        stream.stream(client.CoreV1Api().connect_get_namespaced_pod_exec, "a", "default", command=["ls"], stdout=True)
