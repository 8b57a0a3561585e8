"""Faults by hand, `settle` and `start` for operators in real time: commands, and kopf on its thread."""

import sys
from pathlib import Path

import kopf
import pytest

from kvtest import KvtestWarning, UsageError, WaitTimeout
from tests.clients.samples import WIDGET_CRD, widget

COPIER = [sys.executable, "-IS", Path(__file__).with_name("copier.py"), "--kubeconfig={kubeconfig}"]


@pytest.fixture
def registry(cluster):
    cluster.apply(WIDGET_CRD)
    return kopf.OperatorRegistry()


@pytest.fixture
def copier(cluster):
    program = cluster.start([*COPIER, cluster.namespace], name="copier")
    cluster.wait_until(lambda: "watching" in program.output)
    return program


def original(cluster, name="a"):
    return cluster.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "labels": {"copy": ""}}})


def copies(cluster):
    return [secret for secret in cluster.list("Secret") if secret.metadata.generate_name]


def test_only_a_whole_argument_or_value_names_the_kubeconfig(cluster):
    script = 'printf "%s\\n" "$KUBECONFIG" "$OWN" "$@" end; sleep 600'
    kept = ["{.items[*]}", "${kubeconfig}", "print(f'{kubeconfig}')"]
    arguments = ["sh", "-c", script, "-", "{kubeconfig}", "--kubeconfig={kubeconfig}", *kept]
    program = cluster.start(arguments, env={"OWN": "{kubeconfig}"})
    cluster.wait_until(lambda: program.output.endswith("end\n"))

    path, *rest = program.output.splitlines()
    assert Path(path).is_file()
    assert rest == [path, path, f"--kubeconfig={path}", *kept, "end"]


def test_a_command_is_killed_and_started_again_and_its_output_carries_on(cluster):
    program = cluster.start(["sh", "-c", "trap 'echo bye; exit' TERM; echo up; sleep 600 & wait"], name="op")
    cluster.wait_until(lambda: program.output)

    cluster.faults.restart("op")

    cluster.wait_until(lambda: program.output == "up\nup\n")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells whether a process is idle")
def test_settle_waits_for_a_command_unless_it_is_paused(cluster, copier):
    with cluster.pause("copier"):
        original(cluster)
        cluster.settle()
        assert not copies(cluster)
    cluster.settle()
    assert len(copies(cluster)) == 1


def test_a_commands_watch_lags(cluster, copier):
    with cluster.faults.lag("copier", "ConfigMap"):
        original(cluster)
        cluster.settle()
        assert "ADDED" not in copier.output
    cluster.wait_until(lambda: copies(cluster))


def test_a_command_lists_again_after_a_gap_and_a_refused_watch(cluster, copier):
    cluster.faults.fail("watch", "ConfigMap", by="copier")
    with cluster.faults.watch_gap("copier", "ConfigMap"):
        original(cluster)

    cluster.wait_until(lambda: copier.output.count("watching") == 2)
    assert "ERROR 410" in copier.output
    assert "HTTP Error 500" in copier.output
    assert len(copies(cluster)) == 1


def test_a_stalled_command_gets_no_replies(cluster, copier):
    cluster.faults.stall("copier", 600)
    original(cluster)
    cluster.wait_until(lambda: "ADDED" in copier.output)
    cluster.settle()
    assert not copies(cluster)

    with pytest.warns(KvtestWarning, match="clock.advance does not move the timers of copier"):
        cluster.clock.advance(600)
    cluster.wait_until(lambda: copies(cluster))


@pytest.mark.parametrize("fault", ["crash", "lose_reply"])
def test_a_command_that_forgets_its_create_repeats_it(cluster, copier, fault):
    getattr(cluster.faults, fault)("create", "Secret", by="copier")

    cluster.wait_for(original(cluster), {"metadata": {"labels": {"copy": "done"}}})

    assert len(copies(cluster)) == 2


def test_a_command_restarts_from_an_old_list(cluster, copier):
    before = original(cluster)
    cluster.wait_for(before, {"metadata": {"labels": {"copy": "done"}}})

    cluster.faults.restart("copier", stale=before)

    cluster.wait_until(lambda: len(copies(cluster)) == 2)
    with pytest.raises(UsageError, match="has not listed them with resourceVersion=0"):
        cluster.faults.restart("copier", stale=copies(cluster)[0])


def test_programs_may_share_a_name_until_a_fault_needs_to_tell_them_apart(cluster):
    first, _ = (cluster.start(["sleep", "600"]) for _ in range(2))
    with pytest.raises(UsageError, match="2 programs are called 'sleep'"):
        cluster.faults.restart("sleep")
    first.stop()
    cluster.faults.restart("sleep")


def test_a_program_that_was_stopped_frees_its_name(cluster):
    cluster.start(["sleep", "600"], name="op").stop()

    with pytest.raises(UsageError, match="'op'"):
        cluster.faults.restart("op")
    cluster.start(lambda: None, name="op", watch="ConfigMap")
    cluster.settle()


def test_start_and_settle_wait_for_kopf_unless_it_is_paused(cluster, registry):
    sizes = []

    @kopf.on.update("widgets", registry=registry)
    def update(spec, **_):
        sizes.append(spec["size"])

    cluster.start(registry, name="op")
    gear = cluster.create(widget("gear"))
    cluster.settle()
    with cluster.pause("op"):
        cluster.patch(gear, {"spec": {"size": 7}})
        cluster.settle()
        assert sizes == []
    cluster.settle()
    assert sizes == [7]


def test_kopf_restarts_with_none_of_its_clean_up(cluster, registry):
    seen = []
    kopf.on.startup(registry=registry)(lambda **_: seen.append("startup"))
    kopf.on.cleanup(registry=registry)(lambda **_: seen.append("cleanup"))
    kopf.on.resume("widgets", registry=registry)(lambda **_: seen.append("resume"))
    kopf.on.create("widgets", registry=registry)(lambda **_: seen.append("create"))
    operator = cluster.start(registry, name="op")
    cluster.create(widget("gear"))
    cluster.settle()

    cluster.faults.restart("op")
    operator.stop()

    assert seen == ["startup", "create", "startup", "resume", "cleanup"]


def test_kopf_crashes_at_a_call_and_writes_no_more(cluster, registry):
    from kubernetes import client

    cluster.faults.crash("create", "Secret", by="op")

    @kopf.on.create("widgets", registry=registry)
    def create(namespace, patch, **_):
        core = client.CoreV1Api()
        try:
            core.create_namespaced_secret(namespace, {"metadata": {"generateName": "copy-"}})
        finally:
            core.create_namespaced_config_map(namespace, {"metadata": {"generateName": "tidied-"}})
        patch.status["phase"] = "Ready"

    cluster.start(registry, name="op")
    cluster.wait_for(cluster.create(widget("gear")), phase="Ready")

    assert len(copies(cluster)) == 2
    assert len([one for one in cluster.list("ConfigMap") if one.metadata.generate_name]) == 1


def test_kopf_meets_a_gap_and_then_crashes_at_a_call_of_its_own(cluster, registry):
    creations, endings = [], []
    kopf.on.create("widgets", registry=registry)(lambda name, **_: creations.append(name))

    @kopf.daemon("widgets", registry=registry)
    def tend(stopped, **_):
        endings.append(stopped.wait())

    cluster.faults.crash("patch", "Widget", by="op", skip=1, after=False)  # the first adds its finalizer
    cluster.start(registry, name="op")
    with cluster.faults.watch_gap("op", "Widget"):
        cluster.create(widget("gear"))
        cluster.settle()
        assert creations == []

    cluster.wait_until(lambda: creations == ["gear", "gear"] and endings)


def test_an_exception_that_kopf_catches_is_on_the_timeline_and_in_a_failed_wait(cluster, registry):
    @kopf.on.create("widgets", id="create", errors=kopf.ErrorsMode.PERMANENT, registry=registry)
    def create(spec, **_):
        return spec["teeth"]

    cluster.start(registry, name="op")
    gear = cluster.create(widget("gear"))
    cluster.settle()

    with pytest.raises(WaitTimeout, match=r"op logged: Widget gear: Handler 'create' failed.*KeyError"):
        cluster.wait_for(gear, phase="Ready", timeout=0)
    assert "KeyError" in str(cluster.timeline)
