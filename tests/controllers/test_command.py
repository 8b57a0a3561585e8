import logging
import re
import subprocess
import sys
from pathlib import Path

import pytest
import urllib3

from kvcontrollers import command
from kvcontrollers.actors import Settings, kubevirt_actors
from kvtest.api.core import ConfigMap, Pod
from kvtest.runtime import Actor, Controller


@pytest.fixture(autouse=True)
def untouched_process(monkeypatch):
    """The command's signal handlers and logging set-up would outlast the test."""
    handlers = []
    monkeypatch.setattr(command.signal, "signal", lambda _, handler: handlers.append(handler))
    monkeypatch.setattr(logging, "basicConfig", lambda **_: None)
    return handlers


def test_the_controllers_run_outside_pytest_until_terminated(cluster, make):
    cluster.need("own-controllers")
    ours = [actor.name for actor in kubevirt_actors(Settings(), print)]
    cluster.start("kubevirt", without=ours, admission_refusals=False)  # the test's user may not write a VMI's status
    program = [Path(sys.executable).with_name("kvcontrollers"), "--kubeconfig", cluster.kubeconfig]

    with subprocess.Popen(
        [*program, "--launcher-image=example.com/launcher:7", "--metrics-port=0"], stderr=subprocess.PIPE, text=True
    ) as running:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/metrics", running.stderr.readline())[0]
            cluster.wait_for(cluster.create(make.vmi()), phase="Running")
            with urllib3.PoolManager() as pool:
                metrics = pool.request("GET", address).data.decode()
        finally:
            running.terminate()
        log = running.stderr.read()

    assert running.returncode == 0, log
    assert cluster.list(Pod)[0].spec.containers[0].image == "example.com/launcher:7"
    assert "kvcontrollers_unexpected_exceptions_total 0.0" in metrics


def test_the_number_of_outdated_guests_is_served_as_a_gauge(cluster, make, spawn):
    cluster.need("own-controllers", "whole-cluster")
    kubevirt = cluster.start("kubevirt", without=["workload-updater"], admission_refusals=False)
    cluster.wait_for(cluster.create(make.vmi()), phase="Running")
    cluster.pause("vmi-controller")  # or the two would quarrel over which launcher is outdated
    program = [Path(sys.executable).with_name("kvcontrollers"), "--kubeconfig", cluster.kubeconfig, "--only=kubevirt"]

    running = spawn(*program, "--launcher-image=example.com/launcher:8", "--update-delay=0.1", "--metrics-port=0")

    address = re.search(r"http://127\.0\.0\.1:\d+/metrics", running.stderr.readline())[0]
    cluster.wait_for(kubevirt.installation, {"status": {"outdatedVirtualMachineInstanceWorkloads": 1}})
    with urllib3.PoolManager() as pool:
        assert "\nkubevirt_vmi_number_of_outdated 1.0\n" in pool.request("GET", address).data.decode()


def test_a_bug_is_logged_and_its_key_retried(cluster, monkeypatch, untouched_process, caplog):
    tries = []

    class Buggy(Controller):
        def __init__(self, context):
            super().__init__(context)
            self.watch(ConfigMap, labels="buggy").on_change(self.enqueue)

        def sync(self, key):
            tries.append(key)
            if len(tries) == 1:
                raise ZeroDivisionError
            untouched_process[0]()

    cluster.need("whole-cluster")
    monkeypatch.setattr(command, "GROUPS", {"buggy": command.Group(Settings, lambda _: [Actor("buggy", Buggy)])})
    target = cluster.create(ConfigMap(metadata={"name": "a", "labels": {"buggy": ""}}))

    assert command.main(["--kubeconfig", str(cluster.kubeconfig)]) == 0

    assert tries == [target.key] * 2
    assert "ZeroDivisionError\nRaised by buggy while syncing" in caplog.text


def test_a_missing_kubeconfig_is_one_line(tmp_path, capsys):
    assert command.main(["--kubeconfig", str(tmp_path / "nope")]) == 1
    assert capsys.readouterr().err == f"kvcontrollers: there is no kubeconfig at {tmp_path / 'nope'}\n"


@pytest.mark.parametrize("flag", ["--resync=0", "--resync=nan", "--resync=soon", "--metrics-port=70000"])
def test_a_value_that_makes_no_sense_is_refused(flag, capsys):
    with pytest.raises(SystemExit):
        command.main(["--kubeconfig", "config", flag])
    assert f"{flag.partition('=')[0]}: expected a" in capsys.readouterr().err
