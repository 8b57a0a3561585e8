"""The explorer on kopf and on mains, and the repeatability that it rests on."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import kopf
import pytest
from kubernetes import client, watch

pytestmark = pytest.mark.kvtest_needs("deterministic-loop")

EXAMPLE = Path(__file__).parents[3] / "examples/kopf-race"
STORED_TOKEN = "1:APuJ6wA6L23CNMQA0N4a1KeE"
"""The search now finds a shorter one, but users may have pinned this."""
TWO_KINDS = """
import kopf, kvtest, random, time

@kopf.on.resume("secrets")
@kopf.on.create("secrets")
@kopf.on.create("configmaps")
def mark(patch, retry, **_):
    time.sleep(random.random())
    if retry < 2:
        raise kopf.TemporaryError("later", delay=1000)
    patch.metadata.labels["at"] = str(time.time())

with kvtest.FakeCluster() as cluster:
    for kind in ("Secret", "ConfigMap"):
        for name in "abc":
            cluster.create({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}})
    cluster.start(kopf.get_default_registry(), virtual_time=True)
    cluster.clock.advance(hours=1)
    print(cluster.timeline)
"""


def test_the_timeline_does_not_depend_on_the_process():
    runs = [
        subprocess.Popen(
            [sys.executable, "-c", TWO_KINDS],
            env=os.environ | {"PYTHONHASHSEED": seed},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        for seed in "12"
    ]
    one, other = (run.communicate()[0] for run in runs)

    assert '"labels":{"at":' in one
    assert one == other


@pytest.mark.slow
def test_the_examples_race_is_found_and_replayed(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:kmock", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)

    replay = re.search(r"--kvtest-replay=\S+", run("--kvtest-explore=50"))

    assert "assert 2 == 1   (replayed" in run(replay[0])
    assert "assert 2 == 1   (replayed, 2 faults" in run(f"--kvtest-replay={STORED_TOKEN}")


@pytest.mark.kvtest_explore(12)
def test_kopfs_own_retries_raise_no_alarm_even_after_settle(cluster, registry, widget):
    kopf.on.create("widgets", id="made", registry=registry)(lambda **_: "yes")
    kopf.on.delete("widgets", registry=registry)(lambda **_: None)
    cluster.start(registry)
    made = widget()

    cluster.settle()

    assert cluster.get(made).raw["status"]["made"] == "yes"


@pytest.mark.kvtest_explore(20)
def test_a_main_that_dies_of_every_fault_raises_no_alarm(cluster, make):
    def main():
        api = client.CoreV1Api()
        for event in watch.Watch().stream(api.list_namespaced_config_map, cluster.namespace):
            api.patch_namespaced_config_map(event["object"].metadata.name, cluster.namespace, {"data": {"seen": "yes"}})

    cluster.spawn(main)
    made = cluster.create(make.config_map())

    cluster.settle()

    assert cluster.get(made).data["seen"] == "yes"


@pytest.mark.kvtest_explore(30)
def test_no_crash_comes_between_kopfs_two_patches(cluster, registry):
    cluster.apply(EXAMPLE / "crd.yaml")
    kopf.on.create("websites", id="deploy", registry=registry)(lambda patch, **_: patch.status.update(phase="Deployed"))
    cluster.start(registry)

    website = cluster.create({"apiVersion": "example.com/v1", "kind": "Website", "metadata": {"name": "blog"}})

    cluster.wait_for(website, phase="Deployed")


@pytest.mark.kvtest_needs("virtual-clock")
@pytest.mark.parametrize("resumes", [False, True])
def test_a_resume_handler_mends_the_status_that_such_a_crash_loses(cluster, registry, resumes):
    cluster.apply(EXAMPLE / "crd.yaml")
    for on in [kopf.on.create, kopf.on.resume] if resumes else [kopf.on.create]:
        on("websites", id="deploy", registry=registry)(lambda patch, **_: patch.status.update(phase="Deployed"))
    cluster.start(registry, virtual_time=True)
    cluster.faults.crash("patch", "Website")

    website = cluster.create({"apiVersion": "example.com/v1", "kind": "Website", "metadata": {"name": "blog"}})
    cluster.clock.advance(600)

    assert ("status" in cluster.get(website).raw) == resumes
