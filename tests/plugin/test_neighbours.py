"""kvtest in somebody else's project, beside their tests and plugins."""

from importlib.metadata import entry_points

import pytest

UNTOUCHED = """
import sys

def test_nothing_heavy_is_imported():
    heavy = {"kubernetes", "faker", "freezegun", "aiohttp", "yaml", "kvtest.fakes", "kvtest.cluster"}
    assert not heavy & sys.modules.keys()
"""

TIDY = """
import datetime, gc, logging, os, socket, sys, tempfile, threading

import freezegun, kopf, pytest
from kubernetes import client, config

def state():
    gc.collect()
    return {
        "threads": threading.enumerate(),
        "sockets": [obj for obj in gc.get_objects() if type(obj) is socket.socket and obj.fileno() >= 0],
        "variables": {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"},
        "patches": [client.rest.RESTClientObject.request, datetime.datetime, list(sys.meta_path)],
        "handlers": list(logging.getLogger("kopf").handlers),
        "files": [name for name in os.listdir(tempfile.gettempdir()) if name.startswith("kvtest")],
    }

states = []

def test_before():
    states.append(state())

@freezegun.freeze_time("2031-05-04")
def test_under_the_users_own_freeze(cluster):
    assert client.CoreV1Api(cluster.api_client).read_namespace("default").metadata.creation_timestamp.year == 2025

@pytest.mark.kvtest_freeze_time
def test_every_kind_of_operator(cluster):
    seen, registry = [], kopf.OperatorRegistry()
    kopf.on.event("services", registry=registry)(lambda **_: seen.append("kopf"))
    config.load_kube_config()
    cluster.start(lambda core: seen.append(core.list_node().kind))
    cluster.start(registry)
    command = cluster.start(["sh", "-c", "echo up; sleep 600"])
    cluster.wait_until(lambda: command.output and {"kopf", "NodeList"} <= set(seen))

def test_after():
    assert state() == states[0]
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)
    with freezegun.freeze_time("2031-05-04"):
        assert client.V1Job().kind is None
"""

FROZEN_FIRST = """
import datetime

import pytest, urllib3
from freezegun import freeze_time
from kubernetes import client

RECENT_DATE = urllib3.connection.RECENT_DATE

@pytest.fixture
def frozen():
    with freeze_time("2010-06-01"):
        yield

def test_frozen_first(frozen, cluster):
    assert client.CoreV1Api(cluster.api_client).read_namespace("default")
    assert cluster.kubeconfig
    assert datetime.date.today().year == 2010

def test_later():
    import trustme

    assert datetime.date.today().year > 2010
    assert urllib3.connection.RECENT_DATE == RECENT_DATE
    assert trustme.CA().issue_cert("localhost", not_before=datetime.datetime(2020, 1, 1))
"""


@pytest.fixture
def run(pytester, monkeypatch):
    """With kvtest as the only plugin: Faker, for one, has a plugin of its own, which imports it."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("TMPDIR", str(pytester.mkdir("scratch")))
    return lambda *arguments: pytester.runpytest_subprocess("-p", "kvtest.plugin", "-W", "error", *arguments)


def test_a_test_that_does_not_use_kvtest_imports_nothing_heavy(pytester, run):
    pytester.makepyfile(UNTOUCHED)

    run().assert_outcomes(passed=1)


def test_with_fakers_plugin_off_only_make_imports_it(pytester):
    pytester.makepyfile(UNTOUCHED + "\ndef test_make(make): assert make.pod().name")
    # Whatever else is installed may import the same modules, as kmock and pytest-kind do.
    others = [plugin for plugin in entry_points(group="pytest11") if plugin.dist.name not in ("kvtest", "Faker")]
    without_others = [f"-pno:{plugin.name}" for plugin in others]

    pytester.runpytest_subprocess("-p", "no:faker", *without_others).assert_outcomes(passed=2)


def test_nothing_is_left_behind_after_a_test(pytester, run):
    pytester.makepyfile(TIDY)

    run().assert_outcomes(passed=4)


def test_a_fixture_may_freeze_the_time_before_the_first_cluster(pytester, run):
    pytester.makepyfile(FROZEN_FIRST)

    run().assert_outcomes(passed=2)


@pytest.mark.real_server
def test_a_fixture_may_freeze_the_time_before_a_real_server_starts(real_binaries, pytester, run):
    pytester.makepyfile(FROZEN_FIRST)
    real = "--kvtest-backend=apiserver", f"--kvtest-k8s={real_binaries.k8s}", f"--kvtest-assets={real_binaries.folder}"

    run(*real).assert_outcomes(passed=2)


def test_a_mistyped_option_or_ini_key_is_answered_with_the_nearest(pytester, run):
    run("--kvtest-bakend=fake").stderr.fnmatch_lines(["*no option '--kvtest-bakend'. Did you mean '--kvtest-backend'?"])

    pytester.makeini("[pytest]\nkvtest_crd = config")

    run().stderr.fnmatch_lines(["*no ini key 'kvtest_crd'. Did you mean 'kvtest_crds'?"])


def test_a_mistyped_back_end_is_answered_with_the_nearest(run):
    run("--kvtest-backend=apiservr").stderr.fnmatch_lines(["*not 'apiservr'. Did you mean 'apiserver'?"])


@pytest.mark.parametrize("strictness", ["-Wignore", "-Werror", "--strict-markers"])
def test_a_mistyped_marker_is_answered_with_the_nearest(pytester, run, strictness):
    pytester.makepyfile("import pytest\n@pytest.mark.kvtest_freez_time\ndef test_it(cluster): pass")

    result = run(strictness)

    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines(["kvtest has no marker 'kvtest_freez_time'. Did you mean 'kvtest_freeze_time'?"])


def test_a_mistyped_fixture_is_answered_only_if_the_nearest_is_ours(pytester, run):
    pytester.makepyfile("def test_ours(clustr): pass\ndef test_theirs(tmp_pth): pass")

    result = run()

    result.stdout.fnmatch_lines(["There is no fixture 'clustr'. Did you mean 'cluster'?"])
    result.stdout.no_fnmatch_line("*Did you mean 'tmp_path'*")


def test_a_project_may_have_options_of_its_own_under_our_prefix(pytester, run):
    pytester.makeconftest(
        'def pytest_addoption(parser): parser.addoption("--kvtest-mine"); parser.addini("kvtest_mine", "")'
    )
    pytester.makeini("[pytest]\nkvtest_mine = 1\nmarkers = kvtest_mine(why): ours")
    pytester.makepyfile("import pytest\n@pytest.mark.kvtest_mine\ndef test_it(): pass")

    run("--kvtest-mine=1").assert_outcomes(passed=1)
