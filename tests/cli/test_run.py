import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from kvtest.api.core import ConfigMap
from kvtest.api.diffs import contains
from kvtest.api.manifests import read_file
from kvtest.bundles.base import Bundle
from kvtest.cli import main, run
from kvtest.runtime import Actor, Controller
from tests.clients.samples import WIDGET_CRD, config_map, widget

EXAMPLES = Path(__file__).parents[2] / "examples"
DEMO = [EXAMPLES / "guest.yaml", EXAMPLES / "migration.yaml"]


@pytest.fixture
def kvtest(capsys):
    def call(*arguments, status=0):
        try:
            returned = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            returned = stop.code
        printed = capsys.readouterr()
        assert returned == status, printed.err
        return printed

    return call


@pytest.fixture
def file(tmp_path):
    def write(content, name="manifest.yaml"):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return tmp_path / name

    return write


def of_kind(printed, kind):
    return [obj for obj in json.loads(printed.out)["items"] if obj["kind"] == kind]


def test_the_demo_migrates_a_guest(kvtest):
    timeline, final = kvtest("run", *DEMO).out.split("\n\n")
    phases = re.findall(r"VMIM move-web +phase(?:=| \w+ -> )(\w+)", timeline)
    assert phases == ["Pending", "Scheduling", "Scheduled", "PreparingTarget", "TargetReady", "Running", "Succeeded"]
    assert "KubeVirt" not in timeline
    assert ["VMI", "web", "Running", "node02"] in [line.split() for line in final.splitlines()]


@pytest.mark.parametrize("output", ["text", "json"])
def test_two_processes_print_the_same_whatever_their_hash_seeds(output):
    command = [sys.executable, "-m", "kvtest", "run", "-o", output, *DEMO]
    first, second = (subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12")
    assert first == second


def test_another_seed_gives_other_names(kvtest):
    assert kvtest("run", DEMO[0], "--seed", 1).out != kvtest("run", DEMO[0]).out


@pytest.mark.parametrize("real_crds", [False, True])
def test_upstreams_guest_migrates(kvtest, shared, real_crds):
    examples = shared / "upstream/examples/kubevirt"
    crds = ["--crds", shared / "upstream/crds/kubevirt"] if real_crds else []
    printed = kvtest("run", examples / "vmi-migratable.yaml", examples / "migration-job.yaml", "-o", "json", *crds)
    [vmi], [migration] = (of_kind(printed, f"VirtualMachineInstance{suffix}") for suffix in ("", "Migration"))
    assert (vmi["status"]["phase"], migration["status"]["phase"]) == ("Running", "Succeeded")
    assert vmi["status"]["nodeName"] != vmi["status"]["migrationState"]["sourceNode"]


@pytest.mark.parametrize("real_crds", [False, True])
def test_upstreams_guests_keep_every_field(kvtest, shared, real_crds):
    files = sorted((shared / "upstream/examples/kubevirt").glob("vmi-*.yaml"))
    crds = ["--crds", shared / "upstream/crds/kubevirt"] if real_crds else []
    stored = of_kind(kvtest("run", *files, "-o", "json", *crds), "VirtualMachineInstance")
    for path, vmi in zip(files, stored, strict=True):
        assert contains(vmi, read_file(path)[0].object), path.name


def test_the_final_objects_say_why_one_is_waiting(kvtest, file):
    too_big = file(DEMO[0].read_text().replace("spec:\n", "spec:\n  nodeSelector: {disk: none}\n"))
    assert re.search(r"\nVMI web +Scheduling +- +.*0/3 nodes are available", kvtest("run", too_big).out)


def test_the_final_objects_say_why_a_vm_is_stopped_against_its_will(kvtest, file, make):
    vm = make.vm(name="web", spec={"instancetype": {"name": "u1.small"}})
    halted = make.vm(name="idle", run_strategy="Halted")
    printed = kvtest("run", file(vm.raw), file(halted.raw, "idle.yaml")).out
    assert re.search(r"\nVM web +Stopped +- +.*needs the instancetype u1.small", printed)
    assert re.search(r"\nVM idle +Stopped +-\n", printed)


def test_the_final_objects_say_why_a_transfer_failed(kvtest, file):
    both = file("\n---\n".join(path.read_text() for path in DEMO).replace("masquerade:", "bridge:"))
    assert re.search(r"\nVMIM move-web +Failed +- +.*does not use masquerade", kvtest("run", both).out)


def test_the_final_objects_put_an_ending_before_readiness(kvtest):
    assert re.search(r"\nPlan \S+ +Succeeded ", kvtest("run", EXAMPLES / "vm-import.yaml").out)


def test_namespaces_are_created_and_a_crd_may_come_in_a_later_file(kvtest, file):
    placed = widget("a") | {"metadata": {"name": "a", "namespace": "shop"}}
    assert "Widget shop/a" in kvtest("run", file(placed), file(WIDGET_CRD, "crd.yaml")).out


@pytest.mark.parametrize(("namespace", "warned"), [("kubevirt", False), ("virtualization", True)])
def test_a_second_kubevirt_object_draws_a_warning(kvtest, file, namespace, warned):
    metadata = {"name": "kubevirt", "namespace": namespace}
    printed = kvtest(
        "run", file({"apiVersion": "kubevirt.io/v1", "kind": "KubeVirt", "metadata": metadata, "spec": {}})
    )
    assert ("apply to kubevirt/kubevirt instead" in printed.err) == warned


def test_standard_input_and_warnings(kvtest, monkeypatch):
    text = b"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, name: b}"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text)))
    printed = kvtest("run", "-")
    assert "ConfigMap b" in printed.out
    assert printed.err == "Warning: <stdin>:3: 'name' is given twice; the last one counts\n"


def install(monkeypatch, *, pause, writes):
    """The only bundle is one whose controller looks at each ConfigMap again and again."""

    class Poller(Controller):
        def __init__(self, context):
            super().__init__(context)
            self.config_maps = self.watch(ConfigMap)
            self.config_maps.subscribe(on_add=self.enqueue)

        def sync(self, key):
            found = self.config_maps.get(key)
            self.recorder.warning(found, "Waiting", "for Godot")
            if writes:
                self.client.patch(found, {"data": {"n": str(int(found.data.get("n", 0)) + 1)}})
            self.queue.add_after(key, pause)

    class Polling(Bundle):
        name = "polling"

        def actors(self):
            return [Actor("poller", Poller)]

    monkeypatch.setattr(run, "bundle_names", lambda: [Polling])


def test_endless_polling_ends_after_twenty_quiet_minutes(kvtest, file, monkeypatch):
    install(monkeypatch, pause=60, writes=False)
    printed = kvtest("run", file(config_map("a")))
    assert re.search(r"\n20:00.000 +poller .*\n\nOBJECT.*\nConfigMap a .* for Godot", printed.out)
    assert printed.err == ""


def test_endless_change_reports_the_cap(kvtest, file, monkeypatch):
    install(monkeypatch, pause=600, writes=True)
    printed = kvtest("run", file(config_map("a")))
    assert "still changing at the cap of 6 virtual hours" in printed.err
    assert len(printed.out.splitlines()) < 20


def test_html_is_the_same_page_each_time(kvtest):
    page = kvtest("run", "-o", "html", *DEMO).out

    assert page.startswith("<!doctype html>")
    assert '"label":"VMIM move-web"' in page
    assert kvtest("run", "-o", "html", *DEMO).out == page


def test_html_is_printed_for_a_run_that_fails_too(kvtest, file, monkeypatch):
    install(monkeypatch, pause=0, writes=True)
    page = kvtest("run", "-o", "html", file(config_map("a")), status=1).out
    assert re.search(r'"failure":"[^"]*poller', page)


def test_a_hot_loop_fails_with_the_writes_that_repeat(kvtest, file, monkeypatch):
    install(monkeypatch, pause=0, writes=True)
    assert "poller patch ConfigMap a: data.n" in kvtest("run", file(config_map("a")), status=1).err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("kind: [", r":1: broken YAML"),
        ("# nothing", r": there are no objects to apply"),
        ("apiVersion: v1\nkind: Pdo\nmetadata: {name: a}", r":2: Pdo a: the server has no kind 'Pdo' in v1"),
        ("apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {}", r":4: Pod a: .*spec.containers: Required value"),
        ("apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n  namespace: B", r":5: Secret a: Namespace \"B\" is inv"),
        (DEMO[1].read_text(), r":\d+: VirtualMachineInstanceMigration move-web: admission webhook .* denied"),
    ],
    ids=["broken", "empty", "kind", "invalid", "namespace", "denied"],
)
def test_bad_input_gives_one_line_with_the_place_and_the_cause(kvtest, file, text, message):
    printed = kvtest("run", file(text), status=1)
    assert re.fullmatch(rf"kvtest run: .*manifest.yaml{message}.*\n", printed.err)
    assert printed.out == ""


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["run", "absent.yaml"], 1, "absent.yaml: no such file"),
        (["run", DEMO[0], "--k8s", "1.2"], 1, "Kubernetes 1.2 is not available"),
        (["run", DEMO[0], "--crds", DEMO[1]], 1, "--crds takes only CRDs"),
        (["run", DEMO[0], "--sead=1"], 2, "Did you mean '--seed'?"),
        (["rnu"], 2, "Did you mean 'run'?"),
    ],
)
def test_a_mistake_in_the_command_is_named(kvtest, arguments, status, message):
    assert message in kvtest(*arguments, status=status).err


def test_a_cron_job_runs_for_a_while_on_a_complete_cluster(kvtest, file, make):
    printed = kvtest("run", "--complete", file(make.cron_job(name="tick", schedule="*/8 * * * *").raw))

    assert printed.out.count("Created job tick-") == 2
    assert printed.out.count("Started container main") == 2
    assert not printed.err
