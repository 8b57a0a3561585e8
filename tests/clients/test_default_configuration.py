import os
import socket
import subprocess
import sys
import textwrap
from contextlib import closing

import pytest
import requests
from kubernetes import client, config, stream
from kubernetes.config import load_config, load_incluster_config, load_kube_config

from kvtest import FakeCluster, UsageError
from kvtest.api.kubeconfigs import kubeconfig_text
from tests.clients.decoy import Decoy
from tests.clients.samples import config_map

DEVELOPERS = "https://127.0.0.1:65536/developers-own"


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


def test_a_fault_strikes_a_client_made_from_the_default_configuration(cluster):
    core = client.CoreV1Api()
    cluster.faults.fail("create", "ConfigMap", by="api-client", code=503)

    with pytest.raises(client.ApiException, match="503"):
        core.create_namespaced_config_map(cluster.namespace, config_map("a"))
    assert core.create_namespaced_config_map(cluster.namespace, config_map("a")).metadata.uid
    core.api_client.rest_client.pool_manager.clear()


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


def test_clusters_may_be_closed_in_any_order():
    before = os.environ.get("KUBECONFIG")
    first, second = FakeCluster("1.29").__enter__(), FakeCluster("1.34").__enter__()

    first.close()
    assert client.VersionApi().get_code().minor == "34"
    second.close()
    assert os.environ.get("KUBECONFIG") == before


def test_a_file_or_host_that_is_named_is_left_alone(tmp_path):
    (tmp_path / "home").mkdir()
    with closing(Decoy(tmp_path / "home")) as other, FakeCluster():
        core = client.CoreV1Api(config.new_client_from_config(str(other.exported[0])))
        assert core.api_client.configuration.host == other.url
        core.delete_namespaced_config_map("by-name", "default")

    assert other.deleted == {"by-name"}


def test_a_configuration_with_no_host_is_refused(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", None)
    with FakeCluster(), pytest.raises(UsageError, match="has no host"):
        client.VersionApi(client.ApiClient(client.Configuration("http://localhost"))).get_code()


def test_the_address_of_a_fake_with_no_socket_cannot_be_dialled(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", None)
    with FakeCluster(), pytest.raises(requests.exceptions.InvalidURL, match=r"reads-cluster\.kubeconfig"):
        requests.get(client.Configuration.get_default_copy().host)


def test_without_pytest_everything_is_undone_afterwards(developers_cluster):
    host = python("""
        import os, subprocess, sys, threading
        from kubernetes import client, config
        from kvtest import FakeCluster

        def state():
            patched = (client.rest.RESTClientObject, client.Configuration, subprocess.Popen, threading.Thread)
            patched += (config.incluster_config.InClusterConfigLoader,)
            location = config.kube_config.KUBE_CONFIG_DEFAULT_LOCATION
            return dict(os.environ), list(sys.meta_path), location, [dict(vars(each)) for each in patched]

        config.load_kube_config()
        before = state()
        with FakeCluster():
            config.load_incluster_config()
            ours = os.environ["KUBECONFIG"]
        assert state() == before
        assert not os.path.exists(ours)
        print(client.Configuration.get_default_copy().host)
    """)
    assert host.split() == [DEVELOPERS]


def test_monkeypatch_cannot_bring_the_tests_kubeconfig_back(pytester, developers_cluster):
    pytester.makepyfile(f"""
        import os, pytest

        def test_first(monkeypatch, cluster):
            monkeypatch.setenv("KUBECONFIG", "another")

        @pytest.fixture
        def set_first(monkeypatch):
            monkeypatch.setenv("KUBECONFIG", "yet-another")

        def test_set_before_the_cluster(set_first, cluster):
            pass

        def test_last():
            assert os.environ["KUBECONFIG"] == {str(developers_cluster)!r}
    """)
    pytester.runpytest("-p", "no:asyncio", "-p", "no:kmock").assert_outcomes(passed=3)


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


def test_exec_through_a_client_from_before_the_test_is_refused(developers_cluster):
    early = client.CoreV1Api()
    with FakeCluster(), pytest.raises(Exception, match="made before the test's cluster"):
        stream.stream(early.connect_get_namespaced_pod_exec, "a", "default", command=["ls"], stdout=True)


@pytest.mark.parametrize(
    ("command", "variables"),
    [
        (["sh", "-c", 'cat "$1"', "--kubeconfig", "config"], {}),
        (["sh", "-c", 'cat "$1"', b"--kubeconfig", b"config"], {}),
        (["sh", "-c", 'cat "$KUBECONFIG"'], {"KUBECONFIG": "config"}),
        (["env", "KUBECONFIG=config", "sh", "-c", 'cat "$KUBECONFIG"'], {}),
    ],
)
def test_a_child_cannot_name_the_developers_file_from_its_own_folder(tmp_path, monkeypatch, command, variables):
    monkeypatch.setenv("HOME", str(tmp_path))
    (folder := tmp_path / ".kube").mkdir()
    (folder / "config").write_text(kubeconfig_text(DEVELOPERS, "precious", "production"))
    with FakeCluster() as cluster:
        seen = subprocess.check_output(command, cwd=folder, env=os.environ | variables, text=True)
        assert cluster.backend.endpoint.socketless_address in seen
