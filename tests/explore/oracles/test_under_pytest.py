"""The comparisons as a user meets them: with kopf, with a command, and through the marker and the report."""

import re
import sys

import pytest

from tests.explore.oracles.widgets import CRD, widget

pytestmark = pytest.mark.slow

KOPF = f"""
import kopf, pytest
from kubernetes.client import ApiException, CoreV1Api

def furnish(delay):
    def handler(name, namespace, **_):
        try:
            CoreV1Api().create_namespaced_config_map(namespace, {{"metadata": {{"name": name}}}})
        except ApiException as error:
            if error.status != 409:
                raise kopf.TemporaryError("later", delay=delay)
    return handler

def install(cluster, on, handler, **options):
    cluster.apply({CRD!r})
    on("widgets", id="furnish", registry=(registry := kopf.OperatorRegistry()), **options)(handler)
    cluster.start(registry, name="operator")
    cluster.create({widget()})
    cluster.wait_until(lambda: "a" in [each.name for each in cluster.list("ConfigMap")])

def test_hangs(cluster):
    install(cluster, kopf.on.create, furnish(300))

def test_retries_after_a_minute(cluster):
    install(cluster, kopf.on.create, furnish(60))

def test_polls(cluster):
    install(cluster, kopf.timer, furnish(300), interval=300)
"""
COMMAND = """
import json, ssl, sys, time, urllib.error, urllib.request, yaml

config = yaml.safe_load(open(sys.argv[1]))
server, token = config["clusters"][0]["cluster"]["server"], config["users"][0]["user"]["token"]
trusted = __import__("base64").b64decode(config["clusters"][0]["cluster"]["certificate-authority-data"]).decode()

def create(name):
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    body = json.dumps({"metadata": {"name": name}}).encode()
    request = urllib.request.Request(f"{server}/api/v1/namespaces/default/secrets", body, headers)
    try:
        return urllib.request.urlopen(request, context=ssl.create_default_context(cadata=trusted))
    except urllib.error.HTTPError:
        return None

while True:
    if create("first") or sys.argv[2] == "sound":
        create("second")
    time.sleep(300)
"""


@pytest.fixture
def run(pytester, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return lambda *arguments: pytester.runpytest_subprocess("-p", "kvtest.plugin", "--strict-markers", *arguments)


def test_kopfs_hang_is_reported_and_replayed_until_the_reports_line_allows_it(run, pytester):
    tests = pytester.makepyfile(test_kopf=KOPF)
    found = run("--kvtest-explore=16")
    found.assert_outcomes(failed=1, passed=2)
    replay = ("-k", "hangs", re.search(r"--kvtest-replay=\S+", found.stdout.str())[0])
    run(*replay).stdout.fnmatch_lines(["Stalled: operator *(replayed, 1 fault)", "*operator's timer for a task *"])

    marker = re.search(r"^@pytest.mark.kvtest_allow.*", found.stdout.str(), re.MULTILINE)[0]
    tests.write_text(KOPF.replace("def test_hangs", f"{marker}\ndef test_hangs"))
    run(*replay).assert_outcomes(passed=1)


@pytest.mark.skipif(sys.platform != "linux", reason="lock-step needs Linux")
@pytest.mark.parametrize(("manner", "outcome"), [("sound", "passed"), ("hasty", "failed")])
def test_a_commands_end_state_counts_only_if_a_restart_does_not_mend_it(run, pytester, manner, outcome):
    program = pytester.makepyfile(program=COMMAND)
    pytester.makeconftest("import kvtest.explore.attempt as attempt\nattempt._SLOWEST_RETRY = 2")
    pytester.makepyfile(
        test_command=f"""
        def test_it(cluster):
            cluster.start({[sys.executable, str(program), "{kubeconfig}", manner]}, name="program")
            cluster.settle()
        """
    )
    result = run("--kvtest-explore=5")
    result.assert_outcomes(**{outcome: 1})
    assert ("Missing at rest: Secret objects" in result.stdout.str()) is (outcome == "failed")
