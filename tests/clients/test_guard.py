"""Whole runs of pytest beside a decoy for the developer's own cluster. The suite that they run is in guarded/."""

import shutil
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import pytest

from kvtest.plugin import options
from tests.clients.decoy import Decoy

pytestmark = pytest.mark.kvtest_cluster  # so that they run on a real server too

CLIENTS = ("kopf", "kr8s", "kubernetes_asyncio", "lightkube", "pykube")
needs_every_client = pytest.mark.skipif(not all(map(find_spec, CLIENTS)), reason=f"needs {', '.join(CLIENTS)}")


@pytest.fixture
def decoy(pytester, monkeypatch, pytestconfig):
    """Found in every way at once: in the usual place, in a KUBECONFIG list, and as the cluster around a pod."""
    with closing(Decoy(pytester.path)) as decoy:
        monkeypatch.setenv("DECOY", decoy.url)
        monkeypatch.setenv("KUBECONFIG", decoy.kubeconfig_list)
        monkeypatch.setenv("SECOND_FILE", str(decoy.exported[1]))
        monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
        monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(decoy.server_port))
        yield decoy


@pytest.fixture
def run(pytester, monkeypatch, request):
    arguments = ["-p", "kvtest.plugin", "cluster_tests.py"]
    if options.value(request.config, "backend") == "apiserver":
        arguments += [
            "--kvtest-backend=apiserver",
            f"--kvtest-k8s={(binaries := request.getfixturevalue('real_binaries')).k8s}",
        ]
        arguments += [f"--kvtest-assets={binaries.folder}"]
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    shutil.copytree(Path(__file__).with_name("guarded"), pytester.path, dirs_exist_ok=True)
    return lambda *more: pytester.runpytest_subprocess(*arguments, *more, timeout=310)


@needs_every_client
def test_only_unit_tests_reach_the_developers_cluster(decoy, run):
    run().assert_outcomes(passed=37, skipped=1)

    assert decoy.deleted == {"unit-before", "unit-job", "unit-kr8s", "unit-session-teardown"}


@needs_every_client
def test_in_an_isolated_run_nothing_does_even_in_a_conftest_on_an_xdist_worker(pytester, monkeypatch, decoy, run):
    monkeypatch.setenv("ISOLATED", "1")
    pytester.makeini("[pytest]\nkvtest_isolate = true")
    pytester.makeconftest("""
        import os

        assert os.environ["DECOY"] not in open(os.environ["KUBECONFIG"]).read()
        assert "KUBERNETES_SERVICE_HOST" not in os.environ
    """)

    run("-p", "xdist.plugin", "-n", "1").assert_outcomes(passed=31, skipped=7)

    assert not decoy.deleted


def test_the_kubeconfig_back_end_may_be_given_the_developers_own_file(pytester, monkeypatch, real):
    own = pytester.mkdir(".kube") / "config"
    own.write_bytes(real.kubeconfig.read_bytes())
    monkeypatch.setenv("KUBECONFIG", str(own))
    pytester.makepyfile("""
        from kubernetes import client

        def test_it(cluster):
            assert client.CoreV1Api().read_namespace(cluster.namespace).metadata.name != "default"
    """)

    run = pytester.runpytest_subprocess("--kvtest-isolate", "--kvtest-backend=kubeconfig", f"--kvtest-kubeconfig={own}")

    run.assert_outcomes(passed=1)
