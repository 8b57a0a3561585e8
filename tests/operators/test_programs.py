import os
import select
import sys
import threading
from types import ModuleType

import pytest

import kvtest
from kvtest import UsageError

KOPF_OPERATOR = """
import kopf

@kopf.on.create("widgets")
def created(patch, logger, **_):
    logger.warning("oiling")
    logger.error("a tooth is missing")
    patch.status["phase"] = "Ready"
"""

HOLDS_A_COMMAND = """
import kvtest

with kvtest.FakeCluster() as cluster:
    program = cluster.start(["sh", "-c", "exec 3>life; echo ready; sleep 600"])
    print(cluster.wait_until(lambda: program.output), end="", flush=True)
    cluster.wait_for("ConfigMap", "never")
"""


def test_a_command_is_given_a_kubeconfig_and_its_environment(cluster):
    program = cluster.start(["sh", "-c", 'cat "$KUBECONFIG"; echo "$COLOUR"; sleep 600'], env={"COLOUR": "blue"})

    cluster.wait_until(lambda: "blue" in program.output)

    assert cluster.namespace in program.output
    assert "https://" in program.output


def test_a_command_that_exits_fails_the_wait_with_its_last_words(cluster):
    cluster.start(["sh", "-c", "echo no such flag >&2; exit 2"], name="manager")

    with pytest.raises(AssertionError, match=r"manager exited with status 2 before the test ended(.|\n)*no such flag"):
        cluster.wait_for("ConfigMap", "never")


def test_a_command_is_asked_to_stop_and_takes_its_children_along(tmp_path):
    os.mkfifo(tmp_path / "life")
    life = os.open(tmp_path / "life", os.O_RDONLY | os.O_NONBLOCK)
    script = "(trap '' TERM; exec 3>life; echo ready; sleep 600) & trap 'echo bye; exit' TERM; echo set; wait"
    with kvtest.FakeCluster() as cluster:
        program = cluster.start(["sh", "-c", script], cwd=tmp_path)
        cluster.wait_until(lambda: "ready" in program.output and "set" in program.output)
        assert not select.select([life], [], [], 0)[0]

    has_hung_up = select.select([life], [], [], 30)[0]
    os.close(life)
    assert has_hung_up
    assert "bye" in program.output


def test_output_is_attached_to_a_failure_outside_pytest():
    def fail():
        with kvtest.FakeCluster() as cluster:
            program = cluster.start(["sh", "-c", "echo leader lost; sleep 600"], name="manager")
            cluster.wait_until(lambda: program.output)
            cluster.wait_for("ConfigMap", "never", timeout=0)

    with pytest.raises(AssertionError, match="manager last said: leader lost") as failure:
        fail()

    assert failure.value.__notes__ == ["The output of manager:\nleader lost"]


@pytest.mark.parametrize(
    ("what", "options", "message"),
    [
        ("bin/no-such-manager", {}, "cannot start .*no-such-manager.*No such file"),
        ("no_such_operator.py", {}, "there is no file .*no_such_operator.py"),
        (["true"], {"cdw": "."}, "Did you mean 'cwd'"),
        ([], {}, "a command is a list of strings"),
        (42, {}, "cannot start 42"),
    ],
)
def test_what_cannot_be_started_is_refused_with_the_cause(cluster, what, options, message):
    with pytest.raises(UsageError, match=message):
        cluster.start(what, **options)


def test_a_kopf_file_runs_as_kopf_would_run_it(cluster, gear, tmp_path):
    (tmp_path / "widgets.py").write_text(KOPF_OPERATOR)

    operator = cluster.start(tmp_path / "widgets.py")

    cluster.wait_for(gear, phase="Ready")
    assert "oiling" in operator.output
    cluster.wait_until(lambda: "gear] a tooth is missing" in str(cluster.timeline))
    with pytest.raises(kvtest.WaitTimeout, match=r"widgets logged: .*a tooth is missing"):
        cluster.wait_for(gear, "gone", timeout=0)


@pytest.mark.parametrize("form", ["module", "registry"])
def test_imported_kopf_handlers_run_on_a_thread_that_leaves_nothing_behind(cluster, gear, form):
    import kopf

    module, registry, usual = ModuleType("widgets"), kopf.OperatorRegistry(), kopf.get_default_registry()
    cluster.kubeconfig.stat()
    threads = set(threading.enumerate())
    kopf.set_default_registry(registry)
    try:
        exec(KOPF_OPERATOR, vars(module))
        operator = cluster.start(module if form == "module" else registry)
    finally:
        kopf.set_default_registry(usual)

    cluster.wait_for(gear, phase="Ready")
    operator.stop()
    assert "oiling" in operator.output
    # The server starts its own threads as requests come, and they last as long as the cluster.
    assert {thread for thread in threading.enumerate() if not thread.name.startswith("kvtest-https")} <= threads


def test_a_kopf_operator_that_cannot_start_fails_the_wait(cluster):
    import kopf

    registry = kopf.OperatorRegistry()

    @kopf.on.startup(registry=registry)
    def configure(**_):
        raise kopf.PermanentError("no licence")

    operator = cluster.start(registry)

    with pytest.raises(AssertionError, match="kopf stopped before the test ended"):
        cluster.wait_for("ConfigMap", "never")
    assert "no licence" in operator.output


def test_a_command_dies_with_a_test_run_that_is_killed(spawn, tmp_path):
    os.mkfifo(tmp_path / "life")
    life = os.open(tmp_path / "life", os.O_RDONLY | os.O_NONBLOCK)
    run = spawn(sys.executable, "-c", HOLDS_A_COMMAND, cwd=tmp_path, env=os.environ | {"TMPDIR": str(tmp_path)})
    assert run.stdout.readline() == "ready\n"

    run.kill()

    has_hung_up = select.select([life], [], [], 30)[0]
    os.close(life)
    assert has_hung_up
